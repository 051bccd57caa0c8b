"""Where one missing person may be: particles, each with a drift of its own, weighted by what has been searched."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from yolo_bev_ros.geo.drift import WANDER_M2PS
from yolo_bev_ros.geo.earth import covariance_m2
from yolo_bev_ros.records import Datum, Position
from yolo_bev_ros.records.places import CHI_SQUARE_95
from yolo_bev_ros.records.search import Look
from yolo_bev_ros.search.chance import HARD_SHARE, HARD_VISIBILITY, is_in_view, pass_chances
from yolo_bev_ros.search.drift import Drift, expected_velocity_mps
from yolo_bev_ros.search.plane import vector_m
from yolo_bev_ros.search.route import SAME_PASS_S, Array

PLANNING_COUNT, JUDGING_COUNT = 8192, 4096
PLANNING, JUDGING = slice(0, PLANNING_COUNT), slice(PLANNING_COUNT, None)
"""A route steers at the very particles that it was planned on, so chances are worked out on the others."""
LONGEST_PASS_S = 30.0
"""A hover counts as a new pass this often."""
LOOKS_AT_ONCE = 16
SAME_DRIFT_RATIO = 0.12
"""Of the drift's sigma. A smaller change in its mean or its sigma is not worth new particles."""


class _Draws(NamedTuple):
    """Uniform numbers, and round normal ones, with a row for each particle."""

    fall: Array
    part: Array
    hardness: Array
    velocity: Array
    start: Array
    wander: Array
    pose_error: Array


@cache
def _draws() -> _Draws:
    """Multiples of irrational numbers fill a space more evenly than random ones, and are the same in every run."""
    steps = np.array((0.7548776662, 0.5698402910, 0.6180339887, *np.sqrt((2, 3, 7, 11, 13, 17, 19, 23))))
    uniform = (0.5 + np.outer(steps, np.arange(1, PLANNING_COUNT + JUDGING_COUNT + 1))) % 1
    normal = np.sqrt(-2 * np.log1p(-uniform[[0, 5, 7, 9]])) * np.exp(2j * np.pi * uniform[[1, 6, 8, 10]])
    return _Draws(*uniform[2:5], *normal.astype(np.complex64))


class Cloud:
    """Places are level vectors from `origin`. A weight is the chance that someone there would still be missing."""

    def __init__(self, datum: Datum, drifts: list[Drift], unseen_since_s: float) -> None:
        """Looks from before `unseen_since_s` say nothing about this person."""
        draws, self.datum, self.origin = _draws(), datum, datum.position.lat_lon
        self.unseen_since_s, self._drift = unseen_since_s, _summary(drifts)
        shares, means_mps, variances, _ = map(np.array, zip(*drifts, strict=True))
        parts = np.minimum(np.searchsorted(shares.cumsum(), draws.part), len(drifts) - 1)
        self.velocities_mps = (means_mps[parts] + np.sqrt(variances)[parts] * draws.velocity).astype(np.complex64)
        starts_m, afters_s = _starts(datum, draws)
        self._starts_m, self._afters_s = starts_m.astype(np.complex64), afters_s.astype(np.float32)
        self._fastest_mps = float(np.abs(self.velocities_mps).max())
        self.visibilities = np.where(draws.hardness < HARD_SHARE, HARD_VISIBILITY, 1.0)
        self.weights = np.ones(len(parts))
        self._looked_s = np.full(len(parts), -np.inf)
        self._in_view_s, self._pass_chances = np.zeros(len(parts)), np.zeros(len(parts))

    @property
    def found_chance(self) -> float:
        """That the person would have been found by now."""
        return 1 - float(self.weights[JUDGING].mean())

    def has_drifts(self, drifts: list[Drift]) -> bool:
        """Whether its particles still stand for that drift."""
        (velocity_mps, sigma_mps), (new_velocity_mps, new_sigma_mps) = self._drift, _summary(drifts)
        return max(abs(new_velocity_mps - velocity_mps), abs(new_sigma_mps - sigma_mps)) < SAME_DRIFT_RATIO * sigma_mps

    def places_m(self, time_s: float, chosen: Array | slice = slice(None)) -> Array:
        """Of the particles at that time."""
        afloat_s = np.maximum(np.float32(time_s - self.datum.time_s) - self._afters_s[chosen], 0)
        drifted_m = self._starts_m[chosen] + self.velocities_mps[chosen] * afloat_s
        return np.asarray(drifted_m + _draws().wander[chosen] * np.sqrt(WANDER_M2PS * afloat_s))

    def add_looks(self, looks: Sequence[Look]) -> None:
        """Lowers the weights wherever those looks, in order of time, found nobody."""
        looks = [look for look in looks if look.time_s > self.unseen_since_s]
        for first in range(0, len(looks), LOOKS_AT_ONCE):
            batch = looks[first : first + LOOKS_AT_ONCE]
            cameras_m, time_s = [vector_m(self.origin, look.place) for look in batch], batch[0].time_s
            reach_m = max(
                abs(camera_m - cameras_m[0])
                + max(math.hypot(*corner_m) for corner_m in look.outline_m)
                + 3 * look.sigma_m
                + self._fastest_mps * abs(look.time_s - time_s)
                for camera_m, look in zip(cameras_m, batch, strict=True)
            )
            near = np.flatnonzero(np.abs(self.places_m(time_s) - cameras_m[0]) < reach_m)
            for camera_m, look in zip(cameras_m, batch, strict=True) if len(near) else ():
                self._add_look(look, camera_m, near)

    def widening(self, predicted: Position, time_s: float) -> float:
        """What its covariance must be multiplied by for its ellipse to hold 95% of the weight that is left."""
        misses_m = self.places_m(time_s, JUDGING) - vector_m(self.origin, predicted)
        (east, cross), (_, north) = np.linalg.inv(covariance_m2(predicted) + np.eye(2) * 1e-6)
        distances = east * misses_m.real**2 + 2 * cross * misses_m.real * misses_m.imag + north * misses_m.imag**2
        order = distances.argsort()
        totals = self.weights[JUDGING][order].cumsum()
        return max(float(distances[order[np.searchsorted(totals, 0.95 * totals[-1])]]) / CHI_SQUARE_95, 1.0)

    def _add_look(self, look: Look, camera_m: complex, near: Array) -> None:
        offsets_m = self.places_m(look.time_s, near) + _draws().pose_error[near] * look.sigma_m - camera_m
        inside = is_in_view(look, offsets_m) & (self._afters_s[near] <= look.time_s - self.datum.time_s)
        if not len(seen := near[inside]):
            return
        is_same_pass = (look.time_s - self._looked_s[seen] < SAME_PASS_S) & (self._in_view_s[seen] < LONGEST_PASS_S)
        in_view_s = self._in_view_s[seen] * is_same_pass + look.duration_s
        before = self._pass_chances[seen] * is_same_pass
        after = np.maximum(before, pass_chances(look, offsets_m[inside], in_view_s))
        visibilities = self.visibilities[seen] * 0.999  # so that no weight is ever nil
        self.weights[seen] *= (1 - visibilities * after) / (1 - visibilities * before)
        self._looked_s[seen], self._in_view_s[seen], self._pass_chances[seen] = look.time_s, in_view_s, after


def _summary(drifts: list[Drift]) -> tuple[complex, float]:
    velocity_mps = expected_velocity_mps(drifts)
    variance = sum(each.share * (each.variance + abs(each.velocity_mps - velocity_mps) ** 2 / 2) for each in drifts)
    return velocity_mps, math.sqrt(variance)


def _starts(datum: Datum, draws: _Draws) -> tuple[Array, Array]:
    """Where each particle went into the water or was last seen, and how long after the datum's time."""
    if not datum.track:
        (east, cross), (_, north) = np.linalg.cholesky(covariance_m2(datum.position) + np.eye(2) * 1e-6).T
        return draws.start.real * complex(east, cross) + draws.start.imag * 1j * north, np.zeros(len(draws.start))
    afters_s, _, sigmas_m = zip(*datum.track, strict=True)
    falls_s = afters_s[0] + draws.fall * (afters_s[-1] - afters_s[0])
    track_m = [vector_m(datum.position, point.place) for point in datum.track]
    return np.interp(falls_s, afters_s, track_m) + draws.start * np.interp(falls_s, afters_s, sigmas_m), falls_s
