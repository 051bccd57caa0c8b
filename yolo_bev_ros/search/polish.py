"""Moves a route's corners uphill on the chance of success, to close the gaps and overlaps that its first draft has."""

import math

import numpy as np

from yolo_bev_ros.search.route import ACCELERATION_MPS2, Array, Route, Targets

STEPS, BATCH = 60, 2048
LEGS = 90
FIRST_STEP_RATIO, EDGE_RATIO = 0.25, 0.2
"""Of the sweep width: how far a corner moves at first, and over how much the strip's edge is blurred."""


def polished_corners(start: Route, draft: Route, targets: Targets) -> list[complex]:
    """The corners to follow from `start`. Each step looks at another batch of the targets, so as not to fit any."""
    corners_m = _subdivided(np.array(draft.corners_m[len(start.corners_m) - 1 :]))
    momentum, power = np.zeros_like(corners_m), np.zeros(len(corners_m))
    batches = max(len(targets.weights) // BATCH, 1)
    for step in range(STEPS):
        batch = slice(step % batches * BATCH, (step % batches + 1) * BATCH)
        slope = _slope(start, corners_m, targets, batch)
        momentum, power = 0.8 * momentum + 0.2 * slope, 0.95 * power + 0.05 * np.abs(slope) ** 2
        scale = np.sqrt((power + power.mean() / 10) / (1 - 0.95 ** (step + 1))) + 1e-30
        corners_m[1:] += (momentum / scale)[1:] * FIRST_STEP_RATIO * start.flight.sweep_width_m * (1 - step / STEPS)
    return corners_m[1:].tolist()


def _subdivided(corners_m: Array) -> Array:
    legs_m = np.abs(np.diff(corners_m))
    parts = np.maximum(np.round(legs_m * LEGS / legs_m.sum()), 1).astype(int) * (legs_m > 0)
    pieces = [np.linspace(a, b, n + 1)[1:] for a, b, n in zip(corners_m, corners_m[1:], parts, strict=False)]
    return np.concatenate((corners_m[:1], *pieces))


def _slope(start: Route, corners_m: Array, targets: Targets, batch: slice) -> Array:
    """How the weight found changes as each corner moves east and north, with the time that this costs."""
    flight, legs_m = start.flight, np.diff(corners_m)
    speed_mps, half_m, edge_m = flight.speed_mps, flight.sweep_width_m / 2, flight.sweep_width_m * EDGE_RATIO
    lengths_m = np.abs(legs_m) + 1e-3
    headings = legs_m / lengths_m
    turns = np.diff(headings, prepend=start.heading)
    turn_rate_s = speed_mps / (4 * ACCELERATION_MPS2)
    ends_s = start.time_s + np.cumsum(lengths_m / speed_mps + turn_rate_s * np.abs(turns) ** 2)
    middles_s, middles_m = ends_s - lengths_m / speed_mps / 2, corners_m[:-1] + legs_m / 2

    places_m, velocities_mps = targets.places_m[batch], targets.velocities_mps[batch]
    terms = np.stack(
        (places_m.real, places_m.imag, velocities_mps.real, velocities_mps.imag, np.ones_like(places_m.real))
    )

    def distances_m(axes: Array) -> Array:
        rows = (axes.real, axes.imag, axes.real * middles_s, axes.imag * middles_s, -(middles_m / axes).real)
        return np.abs(np.array(rows, np.float32).T @ terms)

    reach_m = (lengths_m[:, None] / 2 + edge_m).astype(np.float32)
    near = (distances_m(1j * headings) < half_m + edge_m) & (distances_m(headings) < reach_m)
    leg, target = np.divmod(np.flatnonzero(near), len(places_m))
    back = headings.conj()[leg]
    drifts_mps = velocities_mps[target] * back
    offsets_m = (places_m[target] - middles_m[leg]) * back + drifts_mps * middles_s[leg]
    along_m = offsets_m.real
    across_m = offsets_m.imag + drifts_mps.imag * along_m / speed_mps

    def ramp(inside_m: Array) -> tuple[Array, Array]:
        ratio = np.clip(inside_m / edge_m, -1, 1)
        return 0.5 + ratio * (0.75 - 0.25 * ratio * ratio), 0.75 * (1 - ratio * ratio) / edge_m

    (side, side_slope), (front, front_slope) = ramp(half_m - np.abs(across_m)), ramp(lengths_m[leg] / 2 - along_m)
    rear, rear_slope = ramp(lengths_m[leg] / 2 + along_m)
    window = front + rear - 1
    chances = flight.pass_chance * targets.visibilities[batch][target]
    hazards, hazard_slopes = -np.log1p(-chances * side), chances * side_slope / (1 - chances * side)
    flown = np.clip((flight.endurance_s - ends_s) * speed_mps / lengths_m + 1, 0, 1)
    exposures = np.bincount(target, hazards * window * flown[leg], len(places_m))
    missed = (targets.weights[batch] * np.exp(-exposures))[target]

    def by_leg(values: Array) -> Array:
        return np.bincount(leg, values, len(legs_m))

    leftwards = missed * window * hazard_slopes * np.sign(across_m)
    ahead, behind = missed * hazards * front_slope, missed * hazards * rear_slope
    shift = by_leg(leftwards)
    twist = by_leg(leftwards * along_m - (ahead - behind) * across_m) / lengths_m
    slope = np.zeros_like(corners_m)
    slope[1:] += headings * (by_leg(ahead) + 1j * (shift / 2 + twist))
    slope[:-1] += headings * (-by_leg(behind) + 1j * (shift / 2 - twist))

    # A second more on one leg lets all later targets drift on, and is cut from the end of the battery.
    delays = -by_leg(leftwards * drifts_mps.imag + (ahead - behind) * drifts_mps.real)
    last = slice(-max(len(legs_m) // 10, 1), None)
    end_rate = by_leg(missed * hazards * window)[last].sum() * speed_mps / lengths_m[last].sum()
    second_worth = np.cumsum(delays[::-1])[::-1] - end_rate * math.exp(
        np.clip((ends_s[-1] / flight.endurance_s - 1) * 20, -2, 2)
    )
    bends = second_worth * 2 * turn_rate_s * turns
    bends[:-1] -= bends[1:].copy()
    stretch = headings * (second_worth / speed_mps + 1j * (bends / headings).imag / lengths_m)
    slope[1:] += stretch
    slope[:-1] -= stretch
    return slope
