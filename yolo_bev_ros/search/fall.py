"""The datum of someone who fell from the ship at an unknown moment."""

import math
from collections.abc import Sequence

import numpy as np

from yolo_bev_ros.geo.earth import position_at
from yolo_bev_ros.records import Datum
from yolo_bev_ros.records.places import CHI_SQUARE_95, FallPoint
from yolo_bev_ros.search.plane import place_at, vector_m

TRACK_POINTS = 49


def datum_along(falls: Sequence[Datum]) -> Datum:
    """From the datums that falls at evenly spaced times would have."""
    first, middle_s = falls[0].position, (falls[0].time_s + falls[-1].time_s) / 2
    # The track itself spreads people along her course, so each point keeps only its error across that.
    track = tuple(
        FallPoint(fall.time_s - middle_s, fall.position.lat_lon, fall.position.ellipse_95[1] / math.sqrt(CHI_SQUARE_95))
        for fall in falls
    )
    track_m = np.array([vector_m(first, point.place) for point in track])
    own_m2 = np.eye(2) * np.mean([point.sigma_m**2 for point in track])
    covariance_m2 = np.cov(track_m.real, track_m.imag, bias=True) + own_m2
    return Datum(middle_s, position_at(place_at(first, complex(track_m.mean())), covariance_m2), track=track)
