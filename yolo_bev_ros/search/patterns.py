"""The expanding-square and sector searches, carried along by the drift."""

import math
from collections.abc import Iterable, Iterator

from yolo_bev_ros.search.plane import towards
from yolo_bev_ros.search.route import MOST_LEGS, Route

SPACING_RATIO = 0.8
"""Of the sweep width: neighbouring strips overlap, so that position error leaves no gap."""


def expanding_square(radius_m: float, sweep_width_m: float, first_leg_deg: float) -> list[complex]:
    """Legs of 1, 1, 2, 2, 3... spacings, turning to starboard, until that radius is covered."""
    spacing_m = sweep_width_m * SPACING_RATIO
    laps = min(max(math.ceil(radius_m / spacing_m - 0.5), 1), MOST_LEGS // 4)
    spacings = [leg // 2 + 1 for leg in range(4 * laps)] + [2 * laps]
    return [count * spacing_m * towards(first_leg_deg + 90 * leg) for leg, count in enumerate(spacings)]


def sector(radius_m: float, sweep_width_m: float, first_leg_deg: float) -> list[complex]:
    """The legs of three triangles with 120-degree turns to starboard, each ending over the datum."""
    radius_m = max(radius_m, sweep_width_m)
    return [count * radius_m * towards(first_leg_deg + 120 * leg) for leg, count in enumerate((1, 1, 2, 1, 2, 1, 1))]


def drifting_corners(
    route: Route, datum_m: complex, drift_mps: complex, legs_m: Iterable[complex]
) -> Iterator[complex]:
    """For `route.follow`: the datum and each leg's end, where they have drifted to when the drone arrives."""
    in_water_m = datum_m
    for leg_m in (0j, *legs_m):
        in_water_m += leg_m
        corner_m = in_water_m + drift_mps * route.time_s
        for _ in range(4):
            corner_m = in_water_m + drift_mps * (
                route.time_s + abs(corner_m - route.corners_m[-1]) / route.flight.speed_mps
            )
        yield corner_m
