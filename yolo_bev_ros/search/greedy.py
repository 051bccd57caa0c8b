"""Chooses, leg by leg, the straight line that finds the most for each second flown. It suits a cloud of any shape."""

import math
from collections.abc import Iterator

import numpy as np

from yolo_bev_ros.search.route import MOST_LEGS, SAME_PASS_S, Array, Route, Targets

COMPASS_HEADINGS, AIMED_HEADINGS = 24, 8
LENGTH_STEP_RATIO = 1.3
LEG_COST_S = 5.0
"""Added to each leg's time when legs are compared, so that a lucky clump of particles is not worth a turn."""


def greedy_corners(route: Route, targets: Targets) -> Iterator[complex]:
    """For `route.follow`, which must sweep those same targets. It ends early if nobody can be reached."""
    while not route.is_spent and (corner_m := _best_corner(route, targets)) is not None:
        yield corner_m


def _best_corner(route: Route, targets: Targets) -> complex | None:
    flight, left_s, legs_left = route.flight, route.left_s, MOST_LEGS + 1 - len(route.corners_m)
    gains = targets.weights * targets.visibilities
    shortest_s = min(max(flight.sweep_width_m / flight.speed_mps, left_s / legs_left), left_s)
    if not gains.any():
        return None
    steps = math.ceil(math.log(left_s / shortest_s, LENGTH_STEP_RATIO)) + 1
    legs_s = np.minimum(shortest_s * LENGTH_STEP_RATIO ** np.arange(steps), left_s)
    headings = _headings(route, targets, gains)
    abeam_s, inside = route.meetings(targets, headings)
    rows, columns = np.nonzero(inside)
    abeam_s = abeam_s[rows, columns]
    gains = gains[columns] * (np.abs(route.time_s + abeam_s - targets.swept_s[columns]) > SAME_PASS_S)
    cells = rows * (steps + 1) + np.searchsorted(legs_s, abeam_s)
    found = np.bincount(cells, gains, len(headings) * (steps + 1)).reshape(len(headings), -1)[:, :-1].cumsum(1)
    rates = found / (legs_s + LEG_COST_S + route.turn_s(headings)[:, None])
    row, step = np.unravel_index(rates.argmax(), rates.shape)
    if not rates.any() and route.time_s - targets.swept_s.max() > SAME_PASS_S:
        return None
    return route.corners_m[-1] + complex(headings[row] * legs_s[step] * flight.speed_mps)


def _headings(route: Route, targets: Targets, gains: Array) -> Array:
    """All round, starting straight ahead; and at some of the targets, which from afar would lie between those."""
    totals = gains.cumsum()
    chosen = np.searchsorted(totals, totals[-1] * (np.arange(AIMED_HEADINGS) + 0.5) / AIMED_HEADINGS)
    velocities_mps = targets.velocities_mps[chosen]
    offsets_m = targets.places_m[chosen] + velocities_mps * route.time_s - route.corners_m[-1]
    aimed = np.angle(offsets_m + velocities_mps * np.abs(offsets_m) / route.flight.speed_mps)
    compass = np.angle(route.heading) + np.linspace(0, 2 * np.pi, COMPASS_HEADINGS, endpoint=False)
    return np.exp(1j * np.concatenate((compass, aimed)))
