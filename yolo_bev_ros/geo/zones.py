"""Whether a position lies in an exclusion zone."""

import cv2
import numpy as np

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.earth import offset_m
from yolo_bev_ros.records import Position, Zone

MAX_ZONES, MAX_CORNERS, MAX_NAME_LENGTH = 100, 500, 200


def check_zones(zones: tuple[Zone, ...]) -> None:
    if len(zones) > MAX_ZONES:
        raise InputError(f"{len(zones)} exclusion zones are more than the limit of {MAX_ZONES}")
    for zone in zones:
        if len(zone.name) > MAX_NAME_LENGTH:
            raise InputError(f"a zone's name is longer than the limit of {MAX_NAME_LENGTH} characters")
        if not 3 <= len(zone.corners) <= MAX_CORNERS:
            raise InputError(f"zone {zone.name!r} has {len(zone.corners)} corners; it needs 3 to {MAX_CORNERS}")
        if not all(
            abs(latitude_deg) <= 90 and abs(longitude_deg) <= 360 for latitude_deg, longitude_deg in zone.corners
        ):
            raise InputError(f"zone {zone.name!r} has a corner that is no latitude and longitude")


def is_inside(position: Position, zone: Zone) -> bool:
    """A position too vague to tell, with an ellipse wider than the zone, is not inside."""
    corners_m = np.array([offset_m(zone.corners[0], corner) for corner in zone.corners], np.float32)
    inside = cv2.pointPolygonTest(corners_m, offset_m(zone.corners[0], position), measureDist=False) >= 0
    return inside and position.ellipse_95[0] <= np.ptp(corners_m, axis=0).max()
