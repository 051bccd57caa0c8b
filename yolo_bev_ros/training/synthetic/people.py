"""People in any pose and clothes, as capsules."""

import math
from typing import Any

import numpy as np
from numpy.random import Generator

from yolo_bev_ros.records import FloatArray
from yolo_bev_ros.sources.simulator.sprites import CLOTHES, HAIR, SIGNALS, SKINS
from yolo_bev_ros.sources.simulator.textures import pick
from yolo_bev_ros.training.synthetic.solids import Capsules, capsule, moved

SKIN_TONES = (*SKINS, (240, 195, 185), (215, 160, 140), (185, 125, 100))
DARK = ((18, 18, 22), (25, 30, 50), (40, 40, 42))


def any_colour(rng: Generator) -> FloatArray:
    """Of cloth or paint."""
    return pick(rng, CLOTHES + DARK) if rng.random() < 0.65 else rng.uniform(10, 245, 3)


def swimmer(rng: Generator, from_low: bool) -> Capsules:
    """Someone in the water at the origin: lying at the surface, or upright with little more than the head out."""
    if rng.random() < (0.25 if from_low else 0.65):
        roll_rad = rng.choice((0, math.pi)) + rng.normal(0, 0.5)
        body = moved(_body(rng, (0.2, 3.0), 0.35), angles_rad=(roll_rad, rng.uniform(0.95, 1.6), 0))
        return moved(body, (0, 0, rng.uniform(-0.13, 0.04)), (rng.uniform(0, math.tau), 0, 0))
    body = _body(rng, (0.15, 1.7) if rng.random() < 0.75 else (0.8, 3.0), 0.6)
    shoulder_height_m = rng.choice((-0.08, 0.03, 0.2, 0.5), p=(0.25, 0.35, 0.25, 0.15)) + rng.normal(0, 0.04)
    return moved(body, (0, 0, shoulder_height_m), (rng.uniform(0, math.tau), *rng.normal(0, 0.17, 2)))


def crew(rng: Generator, deck_m: FloatArray) -> Capsules:
    """Someone who sits or stands at a place on a deck."""
    stands = rng.random() < 0.5
    body = _body(rng, (0.1, 0.9), 0.08, hip_bend_rad=0 if stands else 1.4)
    return moved(body, deck_m + np.array((0, 0, 1.4 if stands else 0.7)), (rng.uniform(0, math.tau), 0, 0))


def _body(rng: Generator, arm_lift_rad: tuple[float, float], kick_rad: float, hip_bend_rad: float = 0) -> Capsules:
    """Upright and facing the camera, with the origin between the shoulders."""
    skin, girth = pick(rng, SKIN_TONES), rng.uniform(0.85, 1.25)
    top, shorts = any_colour(rng), any_colour(rng)
    outfit = rng.choice(("swimwear", "shirt", "covered", "wetsuit"), p=(0.42, 0.2, 0.16, 0.22))
    if outfit == "wetsuit":
        top = shorts = pick(rng, DARK)
    chest = skin if outfit == "swimwear" else top
    forearm, leg = (top, shorts) if outfit in ("covered", "wetsuit") else (skin, skin)
    jacket = pick(rng, SIGNALS) if rng.random() < 0.22 else None
    has_strap = outfit == "swimwear" and rng.random() < 0.35
    parts = [_head(rng, skin), capsule((-0.15, 0, -0.03), (0.15, 0, -0.03), 0.065 * girth, chest)]
    for side in (-1, 1):
        parts.append(capsule((0.06 * side, 0, -0.11), (0.04 * side, 0, -0.42), np.array((0.11, 0.1)) * girth, chest))
        parts.append(capsule((0.05 * side, 0, -0.5), (0.08 * side, 0, -0.6), 0.108 * girth, shorts))
        if has_strap:
            parts.append(capsule((0, 0, -0.16), (0.065 * side, -0.02, -0.17), 0.115 * girth, shorts))
        if jacket is not None:
            parts.append(capsule((0.09 * side, -0.01, -0.02), (0.08 * side, -0.04, -0.28), (0.11, 0.135), jacket))
        arm = _direction(side, rng.uniform(*arm_lift_rad), rng.normal(0.4, 0.7))
        lower_arm = _unit(arm + rng.normal((-0.2 * side, -0.3, 0.1), 0.45))
        parts += _limb((0.19 * side, 0, -0.03), (0.29 * arm, 0.27 * lower_arm), 0.052 * girth, (chest, forearm, skin))
        thigh = _direction(side, hip_bend_rad + abs(rng.normal(0.1, kick_rad)), rng.normal(hip_bend_rad or 0.5, 0.6))
        shin = _unit(thigh + rng.normal((0, 0.5, -0.3), 0.4) * (2 * kick_rad + hip_bend_rad))
        parts += _limb((0.09 * side, 0, -0.6), (0.42 * thigh, 0.4 * shin), 0.082 * girth, (leg, leg, skin))
    return np.vstack(parts)


def _head(rng: Generator, skin: FloatArray) -> Capsules:
    likely_hair: tuple[Any, ...] = (*HAIR, HAIR[0], HAIR[0], HAIR[1], skin)
    hair = any_colour(rng) if rng.random() < 0.12 else pick(rng, likely_hair)
    parts = [
        capsule((0, 0, 0), (0, 0, 0.12), 0.052, skin),
        capsule((0, -0.03, 0.135), (0, -0.01, 0.2), (0.058, 0.083), skin),
        capsule((0, -0.085, 0.185), (0, -0.098, 0.16), 0.014, skin),
        capsule((-0.018, -0.082, 0.125), (0.018, -0.082, 0.125), 0.01, 0.5 * skin),
        *(capsule((x, -0.079, 0.195), (1.8 * x, -0.07, 0.195), 0.014, 0.3 * skin) for x in (-0.024, 0.024)),
        capsule((0, 0.002, 0.228), (0, 0.035, rng.choice((0.19, 0.19, 0.19, 0.03))), (0.088, 0.078), hair),
    ]
    return moved(np.vstack(parts), angles_rad=rng.normal(0, (0.5, 0.25, 0.12)))


def _limb(joint_m: tuple, segments_m: tuple, radius_m: float, colours: tuple) -> list[Capsules]:
    """Two segments and a hand or foot."""
    points_m = np.cumsum((joint_m, *segments_m, 0.35 * segments_m[1]), axis=0)
    radii_m = radius_m * np.array((1, 0.76, 0.52, 0.62))
    return [capsule(points_m[i], points_m[i + 1], radii_m[i : i + 2], colours[i]) for i in range(3)]


def _direction(side: int, lift_rad: float, forward_rad: float) -> FloatArray:
    outwards = math.sin(lift_rad)
    return np.array((side * outwards * math.cos(forward_rad), -outwards * math.sin(forward_rad), -math.cos(lift_rad)))


def _unit(vector: FloatArray) -> FloatArray:
    return vector / np.linalg.norm(vector)
