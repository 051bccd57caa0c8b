"""Whether a position lies in an exclusion zone."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.earth import WGS84, Place, covariance_m2, offset_m
from yolo_bev_ros.records import FloatArray, Position, Zone
from yolo_bev_ros.records.places import CHI_SQUARE_95

MAX_ZONES, MAX_CORNERS, MAX_NAME_LENGTH = 100, 500, 200
RASTER_PX = 256
SIGMAS_95 = math.sqrt(CHI_SQUARE_95)
LEAST_M_PER_DEG_OF_LATITUDE = 110_000.0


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


def sigmas_inside(corners_m: FloatArray, spread_m2: FloatArray) -> float:
    """How deep the origin lies in a polygon, in sigmas of that covariance. It is negative outside."""
    # Measured in its own sigmas, the ellipse is a circle.
    corners = np.linalg.solve(np.linalg.cholesky(spread_m2 + np.eye(2) * 1e-6), corners_m.T).T
    return cv2.pointPolygonTest(np.ascontiguousarray(corners, np.float32), (0, 0), measureDist=True)


class ZoneShape:
    """A zone's outline in metres, worked out once so that testing a position is cheap."""

    def __init__(self, zone: Zone) -> None:
        self.zone, self._origin = zone, zone.corners[0]
        latitudes_deg, longitudes_deg = np.transpose(zone.corners)
        from_latitudes_deg, from_longitudes_deg = np.tile(self._origin, (len(zone.corners), 1)).T
        bearings_deg, _, ranges_m = WGS84.inv(from_longitudes_deg, from_latitudes_deg, longitudes_deg, latitudes_deg)
        bearings_rad = np.radians(bearings_deg)
        self._corners_m = np.column_stack((np.sin(bearings_rad), np.cos(bearings_rad))) * ranges_m[:, None]
        self._reach_m = float(ranges_m.max())
        self.inner_radius_m = self._inner_radius_m()
        """Of the largest circle that fits inside."""

    def holds(self, position: Position) -> bool:
        """Whether the whole of the position's 95% ellipse is inside."""
        if abs(position.latitude_deg - self._origin.latitude_deg) * LEAST_M_PER_DEG_OF_LATITUDE > self._reach_m:
            return False
        place_m = offset_m(self._origin, position)
        if math.hypot(*place_m) > self._reach_m:
            return False
        return sigmas_inside(self._corners_m - place_m, covariance_m2(position)) >= SIGMAS_95

    def touches(self, origin: Place, outline_m: Sequence[tuple[float, float]]) -> bool:
        """Whether it may overlap that outline, which is in metres east and north of the origin."""
        centre_m = [sum(each) / len(outline_m) for each in zip(*outline_m, strict=True)]
        radius_m = max(math.dist(centre_m, corner_m) for corner_m in outline_m)
        apart_m = abs(origin.latitude_deg - self._origin.latitude_deg) * LEAST_M_PER_DEG_OF_LATITUDE
        if apart_m > self._reach_m + radius_m + math.hypot(*centre_m):
            return False
        return bool(self.are_near(origin, np.array([centre_m]), radius_m)[0])

    def are_near(self, origin: Place, offsets_m: FloatArray, range_m: float) -> NDArray[np.bool_]:
        """For [N, 2] places east and north of the origin: whether each is inside, or within that range of the edge."""
        places_m = offsets_m + offset_m(self._origin, origin)
        near = np.asarray(np.hypot(*places_m.T) < self._reach_m + range_m)
        corners_m = self._corners_m.astype(np.float32)
        near[near] = [cv2.pointPolygonTest(corners_m, each, True) > -range_m for each in places_m[near].tolist()]
        return near

    def _inner_radius_m(self) -> float:
        """From a drawing of the zone. One too thin to draw has half its width."""
        corners_m = self._corners_m.astype(np.float32)
        width_m = min(cv2.minAreaRect(corners_m)[1])
        m_per_px = max(float(np.ptp(corners_m, axis=0).max()), 1e-3) / RASTER_PX
        mask = np.zeros((RASTER_PX + 3, RASTER_PX + 3), np.uint8)
        cv2.fillPoly(mask, [np.round((corners_m - corners_m.min(0)) / m_per_px + 1).astype(np.int32)], 1)
        return min(float(cv2.distanceTransform(mask, cv2.DIST_L2, 5).max()) * m_per_px, width_m / 2)
