"""Short distances on the WGS 84 ellipsoid, as metres east and north of a place."""

import math
from functools import cache
from typing import Protocol

import numpy as np
from pyproj import Geod, Transformer

from yolo_bev_ros.records import FloatArray, LatLon, Position

WGS84 = Geod(ellps="WGS84")


class Place(Protocol):
    @property
    def latitude_deg(self) -> float: ...

    @property
    def longitude_deg(self) -> float: ...


@cache
def to_earth_centred() -> Transformer:
    """From longitude, latitude and height above the ellipsoid."""
    return Transformer.from_pipeline("+proj=cart +ellps=WGS84")


def range_bearing(origin: Place, place: Place) -> tuple[float, float]:
    """Metres, and degrees clockwise from true north."""
    bearing_deg, _, range_m = WGS84.inv(
        origin.longitude_deg, origin.latitude_deg, place.longitude_deg, place.latitude_deg
    )
    return range_m, bearing_deg % 360


def east_north(length: float, bearing_deg: float) -> tuple[float, float]:
    return length * math.sin(math.radians(bearing_deg)), length * math.cos(math.radians(bearing_deg))


def bearing_deg_of(east: float, north: float) -> float:
    return math.degrees(math.atan2(east, north)) % 360


def offset_m(origin: Place, place: Place) -> tuple[float, float]:
    """East and north."""
    return east_north(*range_bearing(origin, place))


def displaced(origin: Place, east_m: float, north_m: float) -> LatLon:
    longitude_deg, latitude_deg, _ = WGS84.fwd(
        origin.longitude_deg, origin.latitude_deg, bearing_deg_of(east_m, north_m), math.hypot(east_m, north_m)
    )
    return LatLon(latitude_deg, longitude_deg)


def covariance_m2(position: Position) -> FloatArray:
    """[2, 2], east then north."""
    cross_m2 = position.east_north_covariance_m2
    return np.array(((position.east_variance_m2, cross_m2), (cross_m2, position.north_variance_m2)))


def position_at(place: Place, covariance: FloatArray) -> Position:
    (east_m2, cross_m2), (_, north_m2) = covariance.tolist()
    return Position(place.latitude_deg, place.longitude_deg, east_m2, north_m2, cross_m2)


def mahalanobis_squared(position: Position, place: Place) -> float:
    """Under CHI_SQUARE_95, the place is inside the position's 95% ellipse."""
    miss_m = np.array(offset_m(position, place))
    return float(miss_m @ np.linalg.solve(covariance_m2(position), miss_m))


def ellipse_outline(position: Position, corners: int = 36) -> tuple[LatLon, ...]:
    """The 95% ellipse, anticlockwise and not closed."""
    major_m, minor_m, bearing_deg = position.ellipse_95
    axes_m = np.array((east_north(major_m, bearing_deg), east_north(minor_m, bearing_deg - 90)))
    angles = np.linspace(0, 2 * np.pi, corners, endpoint=False)
    return tuple(displaced(position, *point) for point in np.column_stack((np.cos(angles), np.sin(angles))) @ axes_m)
