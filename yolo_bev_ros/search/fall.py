"""The datum of someone who fell from the ship at an unknown moment."""

import math
from collections.abc import Sequence

import numpy as np

from yolo_bev_ros.geo.earth import covariance_m2, position_at
from yolo_bev_ros.records import Datum
from yolo_bev_ros.records.places import CHI_SQUARE_95, FallPoint
from yolo_bev_ros.search.plane import place_at, vector_m

TRACK_POINTS = 49


def datum_along(datums: Sequence[Datum]) -> Datum:
    """From the datums that falls at evenly spaced times would have."""
    falls = [(datum.time_s, datum.position) for datum in datums]
    (first_s, first), (last_s, _) = falls[0], falls[-1]
    middle_s, track_m = (first_s + last_s) / 2, np.array([vector_m(first, position) for _, position in falls])
    covariance = np.cov(track_m.real, track_m.imag, bias=True) + np.mean([covariance_m2(each) for _, each in falls], 0)
    # The track itself spreads people along her course, so only the error across it is added to each point.
    track = tuple(
        FallPoint(time_s - middle_s, position.lat_lon, position.ellipse_95[1] / math.sqrt(CHI_SQUARE_95))
        for time_s, position in falls
    )
    return Datum(middle_s, position_at(place_at(first, complex(track_m.mean())), covariance), track=track)
