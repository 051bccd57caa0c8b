"""What else is found at sea, as capsules, and the people who are on it or hold on to it."""

import math
from collections.abc import Callable
from itertools import pairwise

import numpy as np
from numpy.random import Generator

from yolo_bev_ros.records import PERSON, FloatArray
from yolo_bev_ros.sources.simulator.sprites import SIGNALS
from yolo_bev_ros.sources.simulator.textures import pick
from yolo_bev_ros.training.scenes import CLUTTER_NAME
from yolo_bev_ros.training.synthetic.people import DARK, any_colour, crew, swimmer
from yolo_bev_ros.training.synthetic.solids import Capsules, capsule, moved

Group = list[tuple[str, Capsules]]
"""Bodies that are rendered together, each with its class."""

WHITE = ((240, 240, 238), (215, 218, 220))
EARTH = ((60, 50, 35), (110, 90, 55), (45, 50, 35), (130, 125, 115), (150, 115, 60), (85, 55, 45), (30, 32, 30))
GREYS = ((35, 38, 45), (70, 80, 90), (110, 115, 115), (95, 85, 70))
PERSON_SHARE, HOLDING_SHARE = 0.5, 0.25


def any_group(rng: Generator, from_low: bool) -> Group:
    """A swimmer or some other thing, at a random heading."""
    if rng.random() < PERSON_SHARE:
        return [(PERSON, swimmer(rng, from_low))]
    group = MAKERS[rng.integers(len(MAKERS))](rng)
    name, thing = group[0]
    if name != CLUTTER_NAME and rng.random() < HOLDING_SHARE:
        beside_m = (thing[:, 1] - thing[:, 6]).min() - rng.uniform(0, 0.3)
        group.append((PERSON, moved(swimmer(rng, True), (rng.normal(0, 0.2), beside_m, 0))))
    heading_rad = rng.uniform(0, math.tau)
    return [(name, moved(body, angles_rad=(heading_rad, 0, 0))) for name, body in group]


def any_stranded(rng: Generator) -> Group:
    """What lies about on a beach."""
    return (_weed, _rock, _litter)[rng.choice(3, p=(0.45, 0.4, 0.15))](rng)


def _chain(points_m: FloatArray, radii_m: FloatArray, rgb: FloatArray) -> Capsules:
    steps = zip(pairwise(points_m), pairwise(radii_m), strict=True)
    return np.vstack([capsule(*ends, radii, rgb) for ends, radii in steps])


def _navigation_buoy(rng: Generator) -> Group:
    paint = pick(rng, (*SIGNALS, SIGNALS[1], (30, 130, 70), *DARK[:1], *WHITE[:1]))
    base_m, height_m, top_m = rng.uniform((0.25, 0.8, 0.03), (0.8, 3, 0.25))
    parts = [capsule((0, 0, -0.3), (0, 0, rng.uniform(-0.3, 0.2)), base_m, paint * rng.uniform(0.4, 1))]
    if rng.random() < 0.4:
        feet_m = 0.6 * base_m * np.array(((1, 0, 0), (0, 1, 0), (-1, 0, 0), (0, -1, 0)))
        parts += [capsule(foot_m, (0, 0, height_m), 0.04, paint) for foot_m in feet_m]
    else:
        parts.append(capsule((0, 0, 0), (0, 0, height_m), (rng.uniform(0.1, 0.8) * base_m, top_m), paint))
    band = paint if rng.random() < 0.6 else any_colour(rng)
    parts.append(capsule((0, 0, height_m), (0, 0, height_m * rng.uniform(1, 1.3)), rng.uniform(0.04, 0.25), band))
    return [("buoy", moved(np.vstack(parts), angles_rad=rng.normal(0, 0.15, 3)))]


def _float(rng: Generator) -> Group:
    end_m = (rng.choice((0, 0.3)), 0, 0.08)
    return [("buoy", capsule((0, 0, 0.08), end_m, 0.25, pick(rng, SIGNALS + WHITE)))]


def _lifebuoy(rng: Generator) -> Group:
    angles = np.linspace(0, math.tau, 17)
    points_m = 0.3 * np.column_stack((np.cos(angles), np.sin(angles), 0 * angles + 0.05))
    ring = _chain(points_m, np.full(17, rng.uniform(0.05, 0.1)), pick(rng, SIGNALS))
    if rng.random() < 0.6:
        ring[::4, 8:] = pick(rng, WHITE)
    return [("lifebuoy", ring)]


def _wood(rng: Generator) -> Group:
    length_m, colour = rng.uniform(0.4, 1.5), pick(rng, (*EARTH[:2], (175, 140, 95), (200, 180, 140)))
    rows_m = 0.09 * np.arange(rng.integers(1, 7))
    return [("wood", np.vstack([capsule((-length_m, y, 0), (length_m, y, 0), 0.07, colour) for y in rows_m]))]


def _hull(half_length_m: float, half_beam_m: float, radius_m: float, height_m: float, rgb: FloatArray) -> Capsules:
    """Planks side by side, which meet at the bow."""
    bow_m, count = (half_length_m, 0, 1.2 * height_m), min(2 + int(1.6 * half_beam_m / radius_m), 9)
    planks = [
        np.array(((-half_length_m, 0.85 * y, height_m), (0.3 * half_length_m, y, height_m), bow_m))
        for y in np.linspace(-half_beam_m, half_beam_m, count)
    ]
    return np.vstack([_chain(plank, radius_m * np.array((1, 1, 0.6)), rgb) for plank in planks])


def _boat(rng: Generator) -> Group:
    half_length_m, slimness, radius_m = rng.uniform((1.2, 0.08, 0.18), (4, 0.3, 0.4))
    paint = pick(rng, WHITE) if rng.random() < 0.5 else any_colour(rng)
    parts = [_hull(half_length_m, slimness * half_length_m, radius_m, 0.1, paint)]

    def on_deck() -> FloatArray:
        return rng.uniform((-0.8, -0.6 * slimness, 0), (0.4, 0.6 * slimness, 0)) * half_length_m + (0, 0, radius_m)

    for place_m in [on_deck() for _ in range(rng.integers(1, 7))]:
        end_m = place_m + np.array((rng.uniform(0, 0.3) * half_length_m, 0, rng.uniform(0, 0.2)))
        parts.append(capsule(place_m, end_m, rng.uniform(0.05, 0.16) * half_length_m, any_colour(rng)))
    if rng.random() < 0.25:
        parts.append(capsule((0, 0, 0), (0, 0, rng.uniform(1, 2.5) * half_length_m), 0.04, pick(rng, WHITE + DARK)))
    return [("boat", np.vstack(parts)), *((CLUTTER_NAME, crew(rng, on_deck())) for _ in range(rng.integers(4)))]


def _board(rng: Generator) -> Group:
    board = _hull(rng.uniform(1, 1.7), 0.25, 0.07, 0.02, pick(rng, WHITE) if rng.random() < 0.4 else any_colour(rng))
    return [("surfboard", board), *((CLUTTER_NAME, crew(rng, np.zeros(3))) for _ in range(rng.integers(2)))]


def _bird(rng: Generator) -> Group:
    plumage = pick(rng, WHITE + WHITE + DARK + GREYS)
    wing, flies = plumage * rng.uniform(0.4, 1), rng.random() < 0.5
    head_m = np.array((0.22, 0, 0.03 if flies else rng.uniform(0.12, 0.3)))
    parts = [
        capsule((0.08, 0, 0.02), (-0.28, 0, 0.07), (0.085, 0.02), plumage),
        capsule((0.1, 0, 0.03), head_m, (0.04, 0.035), plumage),
        capsule(head_m, head_m + np.array((0.09, 0, -0.01)), (0.016, 0.005), pick(rng, SIGNALS + DARK)),
    ]
    flap = rng.normal(0.05, 0.12)
    for side in (-1, 1):
        spread = ((0, 0, 0.04), (0.07, 0.28 * side, flap), (-0.08, 0.62 * side, 1.3 * flap))
        folded = ((0.04, 0.04 * side, 0.05), (-0.1, 0.03 * side, 0.07), (-0.3, 0, 0.09))
        parts.append(_chain(np.array(spread if flies else folded), np.array((0.065, 0.055, 0.008)), wing))
    return [(CLUTTER_NAME, moved(np.vstack(parts), (0, 0, 2 * flies)))]


def _sea_animal(rng: Generator) -> Group:
    skin, bend, girth_m = pick(rng, GREYS) * rng.uniform(0.6, 1.6), rng.normal(0, 0.12), rng.uniform(0.17, 0.36)
    spine_m = np.array(((1.3, 0, 0), (0.6, 0, 0), (-0.3, bend, 0), (-1.4, 3 * bend, 0)))
    parts = [_chain(spine_m, girth_m * np.array((0.35, 1, 0.85, 0.15)), skin)]
    roll_rad = rng.normal(0, 0.5)
    for joint, reach_m in ((1, rng.uniform(0.4, 0.8)), (2, 0.3), (3, rng.uniform(0.15, 0.45))):
        tips_m = spine_m[joint] + np.array(((-0.3, reach_m, 0), (-0.3, -reach_m, 0)))
        parts += [capsule(spine_m[joint], tip_m, (0.2 * reach_m, 0.015), skin) for tip_m in tips_m]
    parts.append(capsule(spine_m[2], spine_m[2] + (-0.2, 0, 2 * girth_m), (0.15, 0.02), skin))
    return [(CLUTTER_NAME, moved(np.vstack(parts), (0, 0, -rng.uniform(0.05, 0.45)), (0, roll_rad, 0)))]


def _weed(rng: Generator) -> Group:
    colour, drift = pick(rng, EARTH), rng.normal(0, (0.1, 0.1, 0))
    strands = [
        _chain(rng.normal(drift, (0.17, 0.17, 0.03), (5, 3)).cumsum(0), rng.uniform(0.01, 0.08, 5), colour * shade)
        for shade in rng.uniform(0.6, 1.3, rng.integers(2, 8))
    ]
    return [(CLUTTER_NAME, moved(np.vstack(strands), (0, 0, -rng.uniform(0, 0.15))))]


def _plant(rng: Generator) -> Group:
    """Reeds, flowers or stakes on the near shore, with the water behind them."""
    stalk, head, parts = pick(rng, EARTH), any_colour(rng), []
    for foot_m in rng.normal(0, (0.2, 0.2, 0), (rng.integers(1, 6), 3)):
        points_m = foot_m + np.vstack(((0, 0, 0), rng.normal((0, 0, 0.3), 0.07, (4, 3)))).cumsum(0)
        parts.append(_chain(points_m, rng.uniform(0.008, 0.03, 5), stalk))
        for place_m in points_m[rng.integers(1, 5, 4)]:
            tip_m, colour = place_m + rng.normal(0, 0.12, 3), head if place_m[2] > 0.9 else stalk
            parts.append(capsule(place_m, tip_m, (rng.uniform(0.02, 0.08), 0.01), colour))
    return [(CLUTTER_NAME, np.vstack(parts))]


def _rock(rng: Generator) -> Group:
    colour, spread_m = pick(rng, EARTH), rng.uniform((0.15, 0.1, 0.03), (0.6, 0.4, 0.2))
    lumps = [
        capsule(place_m, place_m + rng.normal(0, 0.15, 3), rng.uniform(0.06, 0.3, 2), colour * rng.uniform(0.6, 1.3))
        for place_m in rng.normal(0, spread_m, (rng.integers(6, 24), 3))
    ]
    return [(CLUTTER_NAME, moved(np.vstack(lumps), (0, 0, -rng.uniform(0, 0.45))))]


def _litter(rng: Generator) -> Group:
    colours, thickest_m = [any_colour(rng) for _ in range(rng.integers(1, 4))], rng.uniform(0.04, 0.25)
    pieces = [
        capsule(
            rng.normal(0, (0.3, 0.2, 0.08)),
            rng.normal(0, (0.3, 0.2, 0.08)),
            rng.uniform(0.02, thickest_m),
            colours[i % len(colours)],
        )
        for i in range(rng.integers(1, 7))
    ]
    return [(CLUTTER_NAME, np.vstack(pieces))]


MAKERS: tuple[Callable[[Generator], Group], ...] = (
    *(_boat, _sea_animal) * 3,
    *(_navigation_buoy, _weed, _plant) * 2,
    *(_float, _lifebuoy, _wood, _board, _litter, _rock, _bird),
)
