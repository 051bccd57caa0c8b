"""Waypoints of the expanding-square and sector searches."""

import math

import numpy as np

from yolo_bev_ros.geo.earth import displaced, east_north
from yolo_bev_ros.records import LatLon, Position

SPACING_RATIO = 0.8
"""Of the sweep width: neighbouring strips overlap, so that position error leaves no gap."""
MAX_LAPS = 25
"""Keeps a mission within what autopilots hold."""


def expanding_square(datum: Position, sweep_width_m: float, first_leg_deg: float) -> tuple[LatLon, ...]:
    """Legs of 1, 1, 2, 2, 3... spacings, turning to starboard, until the 95% ellipse is covered."""
    spacing_m = sweep_width_m * SPACING_RATIO
    laps = min(max(math.ceil(datum.ellipse_95[0] / spacing_m - 0.5), 1), MAX_LAPS)
    spacings = [leg // 2 + 1 for leg in range(4 * laps)] + [2 * laps]
    return _fly(datum, [(count * spacing_m, first_leg_deg + 90 * leg) for leg, count in enumerate(spacings)])


def sector(datum: Position, sweep_width_m: float, first_leg_deg: float) -> tuple[LatLon, ...]:
    """Three triangles with 120-degree turns to starboard, each ending over the datum."""
    radius_m = max(datum.ellipse_95[0], sweep_width_m)
    radii = (1, 1, 2, 1, 2, 1, 1)
    return _fly(datum, [(count * radius_m, first_leg_deg + 120 * leg) for leg, count in enumerate(radii)])


def _fly(datum: Position, legs: list[tuple[float, float]]) -> tuple[LatLon, ...]:
    corners_m = np.cumsum([east_north(length_m, bearing_deg) for length_m, bearing_deg in legs], axis=0)
    return (datum.lat_lon, *(displaced(datum, *corner_m) for corner_m in corners_m))
