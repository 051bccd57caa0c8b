"""Moves a route's corners uphill on the chance of success, to close the gaps and overlaps that its draft has."""

import math

import numpy as np

from yolo_bev_ros.search.route import ACCELERATION_MPS2, Array, Route, Targets

STEPS, BATCH, LEGS = 90, 2048, 90
FIRST_STEP_RATIO, EDGE_RATIO = 0.15, 0.25
"""Of the sweep width: how far a corner moves at first, and over how much the strip's edge is blurred."""
MOMENTUM_KEPT, POWER_KEPT = 0.8, 0.95
"""As in the Adam optimiser."""


def polished_corners(start: Route, draft: Route, targets: Targets) -> list[complex]:
    """The corners to follow from `start`. Each step looks at another batch of the targets, so as not to fit any."""
    corners_m = _subdivided(np.array(draft.corners_m[len(start.corners_m) - 1 :]))
    momentum, power = np.zeros_like(corners_m), np.zeros(len(corners_m))
    batches = max(len(targets.weights) // BATCH, 1)
    for step in range(STEPS):
        batch = slice(step % batches * BATCH, (step % batches + 1) * BATCH)
        slope = _slope(_Legs(start, corners_m), targets, batch)
        momentum += (slope - momentum) * (1 - MOMENTUM_KEPT)
        power += (np.abs(slope) ** 2 - power) * (1 - POWER_KEPT)
        scale = np.sqrt((power + power.mean() / 10) / (1 - POWER_KEPT ** (step + 1))) + 1e-30
        corners_m[1:] += (momentum / scale)[1:] * FIRST_STEP_RATIO * start.flight.sweep_width_m * (1 - step / STEPS)
    return [complex(corner_m) for corner_m in corners_m[1:]]


class _Legs:
    """A route's legs, a row each, timed as `Route` times them."""

    def __init__(self, start: Route, corners_m: Array) -> None:
        self.flight, legs_m = start.flight, np.diff(corners_m)
        self.edge_m, self.lengths_m = self.flight.sweep_width_m * EDGE_RATIO, np.abs(legs_m) + 1e-3
        self.headings, self.middles_m = legs_m / self.lengths_m, corners_m[:-1] + legs_m / 2
        self.turns, self.turn_rate_s = (
            np.diff(self.headings, prepend=start.heading),
            self.flight.speed_mps / (4 * ACCELERATION_MPS2),
        )
        legs_s = self.lengths_m / self.flight.speed_mps
        self.ends_s = start.time_s + np.cumsum(legs_s + self.turn_rate_s * np.abs(self.turns) ** 2)
        self.middles_s = self.ends_s - legs_s / 2
        self.flown_shares = np.clip((self.flight.endurance_s - self.ends_s) / legs_s + 1, 0, 1)

    def near(self, places_m: Array, velocities_mps: Array) -> tuple[Array, Array]:
        """The leg and the target of each pair in which the target is in the leg's strip, or on its blurred edge."""
        terms = places_m.real, places_m.imag, velocities_mps.real, velocities_mps.imag, np.ones_like(places_m.real)

        def distances_m(axes: Array) -> Array:
            drifted = axes * self.middles_s
            factors = axes.real, axes.imag, drifted.real, drifted.imag, -(self.middles_m * axes.conj()).real
            # Not a matrix product: BLAS would start threads for it, which fight the detector's and take 40 ms a call.
            return np.abs(np.einsum("kl,kt->lt", np.array(factors, np.float32), np.array(terms, np.float32)))

        is_abreast = distances_m(self.headings) < (self.lengths_m[:, None] / 2 + self.edge_m).astype(np.float32)
        is_beside = distances_m(1j * self.headings) < self.flight.sweep_width_m / 2 + self.edge_m
        return np.divmod(np.flatnonzero(is_abreast & is_beside), len(places_m))

    def blurred(self, inside_m: Array) -> tuple[Array, Array]:
        """A smooth step from 0 outside an edge to 1 inside it, and its slope."""
        ratio = np.clip(inside_m / self.edge_m, -1, 1)
        return 0.5 + ratio * (0.75 - 0.25 * ratio * ratio), 0.75 * (1 - ratio * ratio) / self.edge_m


def _subdivided(corners_m: Array) -> Array:
    legs_m = np.abs(np.diff(corners_m))
    parts = np.maximum(np.round(legs_m * LEGS / legs_m.sum()), 1).astype(int) * (legs_m > 0)
    pieces = [np.linspace(a, b, n + 1)[1:] for a, b, n in zip(corners_m, corners_m[1:], parts, strict=False)]
    return np.concatenate((corners_m[:1], *pieces))


def _slope(legs: _Legs, targets: Targets, batch: slice) -> Array:
    """How the weight found changes as each corner moves east and north, with the time that this costs."""
    flight, places_m, velocities_mps = legs.flight, targets.places_m[batch], targets.velocities_mps[batch]
    leg, target = legs.near(places_m, velocities_mps)

    def by_leg(values: Array) -> Array:
        return np.bincount(leg, values, len(legs.lengths_m))

    # For each pair, in the leg's own frame: real is ahead and imaginary is to the left.
    back, half_m = legs.headings.conj()[leg], legs.lengths_m[leg] / 2
    drifts_mps = velocities_mps[target] * back
    offsets_m = (places_m[target] - legs.middles_m[leg]) * back + drifts_mps * legs.middles_s[leg]
    along_m, across_m = offsets_m.real, offsets_m.imag + drifts_mps.imag * offsets_m.real / flight.speed_mps
    side, side_slope = legs.blurred(flight.sweep_width_m / 2 - np.abs(across_m))
    (front, front_slope), (rear, rear_slope) = legs.blurred(half_m - along_m), legs.blurred(half_m + along_m)

    # Hazards add up over the legs, and a target is still missing with exp(-sum).
    chances, window = flight.pass_chance * targets.visibilities[batch][target], front + rear - 1
    hazards, hazard_slopes = -np.log1p(-chances * side), chances * side_slope / (1 - chances * side)
    exposures = np.bincount(target, hazards * window * legs.flown_shares[leg], len(places_m))
    missed = (targets.weights[batch] * np.exp(-exposures))[target]

    # What is gained by moving the leg to the left, and by moving each of its ends outwards.
    leftwards = missed * window * hazard_slopes * np.sign(across_m)
    ahead, behind = missed * hazards * front_slope, missed * hazards * rear_slope
    shift, twist = by_leg(leftwards), by_leg(leftwards * along_m - (ahead - behind) * across_m) / legs.lengths_m
    delays = -by_leg(leftwards * drifts_mps.imag + (ahead - behind) * drifts_mps.real)
    stretch = _stretch_slope(legs, delays, by_leg(missed * hazards * window))
    slope = np.zeros(len(shift) + 1, complex)
    slope[1:] += legs.headings * (by_leg(ahead) + 1j * (shift / 2 + twist) + stretch)
    slope[:-1] += legs.headings * (-by_leg(behind) + 1j * (shift / 2 - twist) - stretch)
    return slope


def _stretch_slope(legs: _Legs, delays: Array, yields: Array) -> Array:
    """What is gained, through time alone, by moving each leg's end. `delays` is the gain if a leg is a second later.

    A second more on one leg lets all later targets drift on, and is cut from the end of the battery.
    """
    flight, last = legs.flight, slice(-max(len(delays) // 10, 1), None)
    end_rate = yields[last].sum() * flight.speed_mps / legs.lengths_m[last].sum()
    overrun = math.exp(np.clip((legs.ends_s[-1] / flight.endurance_s - 1) * 20, -2, 2))
    second_worths = np.cumsum(delays[::-1])[::-1] - end_rate * overrun
    bends = second_worths * 2 * legs.turn_rate_s * legs.turns
    bends[:-1] -= bends[1:].copy()
    return np.asarray(second_worths / flight.speed_mps + 1j * (bends * legs.headings.conj()).imag / legs.lengths_m)
