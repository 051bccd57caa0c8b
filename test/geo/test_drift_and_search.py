from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted import metres_between, place

from yolo_bev_ros.geo.drift import Weather, predict
from yolo_bev_ros.geo.earth import ellipse_outline, offset_m, range_bearing
from yolo_bev_ros.geo.search_patterns import expanding_square, sector
from yolo_bev_ros.records import Current, Datum, Position, Wind

START = Position(54, 7, 25, 25)


def test_drift_is_the_current_plus_leeway_downwind():
    weather = Weather(Wind(0, 0, 10), Current(0, 90, 0.5))
    assert metres_between(predict(Datum(0, START), 600, weather), place(300, -57.6)) < 0.1


def test_well_observed_drift_outweighs_no_knowledge_of_the_weather():
    assert metres_between(predict(Datum(0, START, 0.4, 0, 0.03), 100, Weather()), place(40, 0)) < 1


def test_the_ellipse_grows_and_more_so_the_less_is_known():
    def radius_m(time_s, weather):
        return predict(Datum(0, START), time_s, weather).ellipse_95[0]

    known = Weather(Wind(0, 0, 5), Current(0, 90, 0.5))
    assert START.ellipse_95[0] < radius_m(60, known) < radius_m(600, known) < radius_m(600, Weather())


def test_the_square_has_legs_1_1_2_2_3_and_turns_to_starboard():
    legs = [range_bearing(*leg) for leg in pairwise(expanding_square(Position(54, 7, 4000, 4000), 100, 20))]
    assert np.array(legs[:5]) == pytest.approx(
        np.array([(80, 20), (80, 110), (160, 200), (160, 290), (240, 20)]), abs=0.01
    )


@given(st.floats(10, 300), st.floats(40, 200))
def test_the_square_passes_within_half_a_sweep_of_the_whole_ellipse(sigma_m, sweep_m):
    datum = Position(-16, 179.9999, sigma_m**2, sigma_m**2 / 2)
    path_m = np.array([offset_m(datum, waypoint) for waypoint in expanding_square(datum, sweep_m, 30)])
    starts_m, legs_m = path_m[:-1], np.diff(path_m, axis=0)
    for point_m in (offset_m(datum, corner) for corner in ellipse_outline(datum)):
        along = (((point_m - starts_m) * legs_m).sum(1) / (legs_m**2).sum(1)).clip(0, 1)
        assert np.hypot(*(starts_m + along[:, None] * legs_m - point_m).T).min() < 0.57 * sweep_m


def test_the_sector_search_is_nine_radii_long_and_ends_on_the_datum():
    waypoints = sector(START, 70, 0)
    assert sum(metres_between(*leg) for leg in pairwise(waypoints)) == pytest.approx(9 * 70)
    assert metres_between(waypoints[-1], START) < 0.01
