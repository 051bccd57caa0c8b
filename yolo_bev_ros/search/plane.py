"""Between places and level vectors."""

import numpy as np
from numpy.typing import ArrayLike

from yolo_bev_ros.geo.earth import WGS84, Place, bearing_deg_of, displaced, east_north, offset_m
from yolo_bev_ros.records import LatLon


def vector_m(origin: Place, place: Place) -> complex:
    """From one place to the other."""
    return complex(*offset_m(origin, place))


def place_at(origin: Place, vector: complex) -> LatLon:
    """That many metres from the origin."""
    return displaced(origin, vector.real, vector.imag)


def places_at(origin: Place, vectors_m: ArrayLike) -> tuple[LatLon, ...]:
    """As `place_at`, for many at once."""
    vectors = np.asarray(vectors_m, complex)
    start = [origin.longitude_deg] * len(vectors), [origin.latitude_deg] * len(vectors)
    longitudes_deg, latitudes_deg, _ = WGS84.fwd(
        *start, (90 - np.angle(vectors, deg=True)).tolist(), abs(vectors).tolist()
    )
    return tuple(map(LatLon, latitudes_deg, longitudes_deg))


def towards(bearing_deg: float) -> complex:
    """The unit vector of a bearing."""
    return complex(*east_north(1.0, bearing_deg))


def bearing_of(vector: complex) -> float:
    """In degrees, clockwise from true north."""
    return bearing_deg_of(vector.real, vector.imag)


def limited(vector: complex, most: float) -> complex:
    """Shortened to that length, if it is longer."""
    return vector * most / abs(vector) if abs(vector) > most else vector
