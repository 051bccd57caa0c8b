"""The drift model, and the particles that are drawn from it."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import metres_between, place

from yolo_bev_ros.geo.earth import mahalanobis_squared
from yolo_bev_ros.records import Current, Datum, Position, Wind
from yolo_bev_ros.records.places import CHI_SQUARE_95
from yolo_bev_ros.search.cloud import Cloud
from yolo_bev_ros.search.drift import CurrentSample, Weather, drifts_of, predict
from yolo_bev_ros.search.plane import places_at

START = Position(54, 7, 25, 25)
SLACK = Weather(Wind(0, 0, 0), Current(0, 90, 0))


def holds(position, east_m, north_m):
    return mahalanobis_squared(position, place(east_m, north_m)) < CHI_SQUARE_95


def test_drift_is_the_current_plus_leeway_downwind():
    weather = Weather(Wind(0, 0, 10), Current(0, 90, 0.5))
    assert metres_between(predict(Datum(0, START), 600, weather), place(300, -57.6)) < 0.1


def test_well_observed_drift_outweighs_no_knowledge_of_the_weather():
    assert metres_between(predict(Datum(0, START, 0.4, 0, 0.03), 100, Weather()), place(40, 0)) < 1


def test_the_ellipse_grows_and_more_so_the_less_is_known():
    def radius_m(time_s, weather):
        return predict(Datum(0, START), time_s, weather).ellipse_95[0]

    assert START.ellipse_95[0] < radius_m(60, SLACK) < radius_m(600, SLACK) < radius_m(600, Weather())


def test_an_unknown_stream_of_three_knots_stays_inside_the_ellipse():
    assert holds(predict(Datum(0, START), 600, Weather()), 1.543 * 600, 0)


@pytest.mark.parametrize("weather", [Weather(), SLACK])
@pytest.mark.parametrize("speed_mps", [0.3, 0.5, 0.8])
def test_a_swimmer_is_inside_the_ellipse_whether_they_stop_or_go_on(weather, speed_mps):
    predicted = predict(Datum(0, START, speed_mps, 0, 0.05), 600, weather)
    assert holds(predicted, 0, 0)
    assert holds(predicted, speed_mps * 600, 0)


def test_what_else_was_seen_to_drift_moves_and_narrows_the_ellipse():
    seen = Weather(seen=(CurrentSample("", 1.2j, 0.05), CurrentSample("a", 1.3j, 0.05)))
    blind, told = (predict(Datum(0, START), 600, weather) for weather in (Weather(), seen))
    assert metres_between(told, place(0, 750)) < 200
    assert told.ellipse_95[1] < 0.7 * blind.ellipse_95[1]


@settings(max_examples=15, derandomize=True, deadline=None)
@given(
    st.sampled_from([Weather(), SLACK, Weather(Wind(0, 40, 20)), Weather(seen=(CurrentSample("", 1j, 0.05),))]),
    st.floats(0, 2),
    st.sampled_from([None, 0.03, 0.3]),
    st.floats(1, 3600),
)
def test_the_ellipse_holds_about_95_percent_of_the_particles(weather, speed_mps, sigma_mps, time_s):
    datum = Datum(0, Position(-16, 179.9999, 900, 100, 200), speed_mps, 0, sigma_mps)
    cloud, predicted = Cloud(datum, drifts_of(datum, weather), 0), predict(datum, time_s, weather)
    particles = places_at(cloud.origin, cloud.places_m(time_s, slice(800)))
    assert 0.92 < np.mean([mahalanobis_squared(predicted, each) < CHI_SQUARE_95 for each in particles]) < 0.999
