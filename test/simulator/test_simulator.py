import itertools
from dataclasses import replace
from functools import cache

import cv2
import numpy as np
import pytest
from pyproj import Geod
from scipy.spatial.transform import Rotation

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.geoid import geoid_height_m
from yolo_bev_ros.message_types import deserialize, serialize
from yolo_bev_ros.records import Attitude, Calibration, Current, Fix, Frame, LatLon, RelativeAltitude, ShipFix, Wind
from yolo_bev_ros.sources.simulator import ANTENNA_HEIGHT_M, DECK_HEIGHT_M, Scenario, Simulator, Story
from yolo_bev_ros.sources.truth import TRUTH_TYPE, truth_from_message, truth_message

SMALL = {"width_px": 642, "height_px": 361}
WGS84 = Geod(ellps="WGS84")


def distance_m(a, b):
    return WGS84.inv(a[1], a[0], b[1], b[0])[2]


@cache
def telemetry_of(simulator):
    return list(simulator.sensors.telemetry())


def of_type(simulator, kind):
    return [record for record in telemetry_of(simulator) if type(record) is kind]


def spans_in_sight(simulator, step_s=0.1):
    """Of the first person, in seconds flown."""
    times = np.arange(0, simulator.stage.seconds, step_s)
    seen = [any(p.box_xyxy for p in simulator.truth(simulator.scenario.start_s + t).people[:1]) for t in times]
    runs = [
        [t for t, _ in run] for shown, run in itertools.groupby(zip(times, seen, strict=True), lambda x: x[1]) if shown
    ]
    return [(run[0], run[-1]) for run in runs]


@pytest.mark.parametrize("story", Story)
def test_a_seed_gives_one_flight_whenever_it_starts(story):
    scenario = Scenario(seed=5, story=story, seconds=0.2, **SMALL)
    first, later, other = (
        [record.image for record in Simulator(each).records() if isinstance(record, Frame)]
        for each in (scenario, replace(scenario, start_s=1000.123), replace(scenario, seed=6))
    )
    assert len(first) == 6 and first[0].shape == (361, 642, 3)
    assert np.array_equal(first, later)
    assert not np.array_equal(first[0], other[0]) and not np.array_equal(first[0], first[1])


def test_true_boxes_hold_what_is_drawn():
    scenario = Scenario(seed=1, story=Story.CROWD, people=8, debris=0, pitch_deg=-55, person_px=30)
    peopled, time_s = Simulator(scenario), scenario.start_s + 1
    changed = cv2.absdiff(peopled.picture(time_s), Simulator(replace(scenario, people=0)).picture(time_s)).max(axis=2)
    boxes = [person.box_xyxy for person in peopled.truth(time_s).people if person.box_xyxy]
    assert len(boxes) >= 6
    for left, top, right, bottom in np.round(boxes).astype(int):
        assert changed[top:bottom, left:right].max() > 30
        changed[top - 3 : bottom + 3, left - 3 : right + 3] = 0
    assert changed.max() < 60  # only foam lies outside


@pytest.mark.parametrize("place", [LatLon(49.2, -6.4), LatLon(-17, 179.9999)])
def test_the_telemetry_leads_from_a_box_to_its_true_place(place):
    scenario = Scenario(seed=2, story=Story.CROWD, people=6, pitch_deg=-55, height_m=60, yaw_bias_deg=0, place=place)
    simulator = Simulator(scenario)
    lens, fix, attitude = (of_type(simulator, kind)[0] for kind in (Calibration, Fix, Attitude))
    to_ned = Rotation.from_euler("ZYX", (attitude.yaw_deg, attitude.pitch_deg, attitude.roll_deg), degrees=True)
    people = [person for person in simulator.truth(scenario.start_s).people if person.box_xyxy]
    assert people
    for person in people:
        x, y = np.reshape(person.box_xyxy, (2, 2)).mean(axis=0)
        north, east, down = to_ned.apply((lens.fx_px, x - lens.cx_px, y - lens.cy_px))
        bearing_deg, range_m = np.degrees(np.arctan2(east, north)), 60 * np.hypot(east, north) / down
        longitude, latitude, _ = WGS84.fwd(fix.longitude_deg, fix.latitude_deg, bearing_deg, range_m)
        assert distance_m((latitude, longitude), person.place) < 4.5


def test_instruments_err_about_the_truth():
    simulator = Simulator(Scenario(story=Story.CROWD, seconds=300, height_m=80, yaw_bias_deg=10, report_weather=True))
    sea_level_m = geoid_height_m(*simulator.scenario.place)
    errors = {
        "fix": [fix.altitude_m - sea_level_m - 80 for fix in of_type(simulator, Fix)],
        "ship": [fix.altitude_m - sea_level_m - ANTENNA_HEIGHT_M for fix in of_type(simulator, ShipFix)],
        "relative": [each.height_m + DECK_HEIGHT_M - 80 for each in of_type(simulator, RelativeAltitude)],
        "yaw": [(a.yaw_deg - simulator.stage.first_view.yaw_deg) % 360 - 10 for a in of_type(simulator, Attitude)],
    }
    for name, error in errors.items():
        assert abs(np.mean(error)) < 2 and 0.2 < np.std(error) < 3.5, name
    assert of_type(simulator, Wind)[0].speed_mps == simulator.stage.weather.wind_speed_mps
    assert of_type(simulator, Current) and not of_type(Simulator(Scenario(seconds=2)), Current)


@pytest.mark.parametrize("seed", range(20))
def test_a_drop_shows_one_person_of_10_to_40_pixels(seed):
    simulator = Simulator(Scenario(seed=seed, story=Story.DROP, fps=10))
    boxes = [truth.people[0].box_xyxy if truth.people else None for truth in simulator.truths()]
    shown = [box for box in boxes if box]
    assert not any(boxes[:6]) and len(shown) >= 20
    whole = next(box for box in shown if box[1] > 0)
    assert 10 <= max(whole[2] - whole[0], whole[3] - whole[1]) <= 40


def test_people_go_under_for_up_to_a_second():
    spans = spans_in_sight(Simulator(Scenario(seed=3, story=Story.CROWD, seconds=40, debris=0)), step_s=0.05)
    gaps = [after[0] - before[1] - 0.05 for before, after in itertools.pairwise(spans)]
    assert len(gaps) >= 3 and min(gaps) > 0.2 and max(gaps) < 1.06


def test_whitecaps_last_one_to_five_seconds():
    simulator = Simulator(Scenario(story=Story.CROWD, sea_state=1, **SMALL))
    whitecaps, view, lives = simulator._sea.whitecaps, simulator.stage.view(0), {}
    for time_s in np.arange(0, 60, 0.1):
        rows, places_m, _ = whitecaps.alive(view, time_s)
        for row, central in zip(rows, view.shows(places_m, margin_px=-30), strict=True):
            lives.setdefault(row, []).append((time_s, central))
    whole = [life[-1][0] - life[0][0] for life in lives.values() if 0 < life[0][0] < 54 and life[0][1]]
    assert len(whole) > 20 and 0.79 < min(whole) < 2 and 4 < max(whole) <= 5


def test_the_sea_fills_every_frame_of_a_long_tilted_search():
    simulator = Simulator(Scenario(story=Story.SEARCH, people=0, seconds=600, fps=0.1, pitch_deg=-40, **SMALL))
    for time_s in simulator.frame_times_s:
        tiles = cv2.resize(simulator.picture(time_s), (16, 9), interpolation=cv2.INTER_AREA).mean(axis=2)
        assert tiles.min() > 0.7 * np.median(tiles)
        assert not simulator.truth(time_s).people


@pytest.mark.parametrize("seed", range(4))
def test_opposite_passes_both_see_the_person(seed):
    simulator = Simulator(Scenario(seed=seed, story=Story.PASSES, debris=0))
    spans = spans_in_sight(simulator, step_s=0.25)
    assert max(after[0] - before[1] for before, after in itertools.pairwise(spans)) > 3
    assert simulator.stage.view(spans[-1][1]).yaw_deg - simulator.stage.view(spans[0][0]).yaw_deg == pytest.approx(180)


def test_a_revisit_finds_the_person_where_they_have_drifted():
    simulator = Simulator(Scenario(seed=1, story=Story.REVISIT, unseen_s=300, skip_unseen=True, fps=2, debris=0))
    assert np.diff(simulator.frame_times_s).max() == pytest.approx(300.5)
    spans = spans_in_sight(simulator, step_s=1)
    assert max(after[0] - before[1] for before, after in itertools.pairwise(spans)) > 300
    first, *_, last = (truth.people[0].place for truth in simulator.truths())
    expected_m = np.linalg.norm(simulator.stage.floaters[0].drift_mps) * simulator.stage.seconds
    assert distance_m(first, last) == pytest.approx(expected_m, abs=1.5)


@pytest.mark.parametrize("seed", range(3))
def test_the_overboard_story_ends_in_a_rescue(seed):
    simulator = Simulator(Scenario(seed=seed))
    at = {
        s: {thing.id: thing for thing in simulator.truth(simulator.scenario.start_s + s).objects} for s in (1, 50, 59)
    }
    assert "ship" in at[1] and "person-1" not in at[1] and "person-1" not in at[59]
    assert distance_m(at[50]["person-1"].place, at[50]["boat-1"].place) < 4
    spans = spans_in_sight(simulator, step_s=0.25)
    assert spans[0][0] < 8 and max(after[0] - before[1] for before, after in itertools.pairwise(spans)) <= 1.5


def test_what_the_ship_hides_has_no_box():
    simulator = Simulator(Scenario(people=0, debris=1))
    debris, time_s = simulator.stage.floaters[0], simulator.scenario.start_s
    debris.at_s = 0
    for starboard_m, shown in ((0, False), (10, True)):
        debris.place_m = simulator.stage.ship.place_m(0, starboard_m=starboard_m)
        assert (debris.name in {thing.id for thing in simulator.truth(time_s).objects}) is shown


def test_truth_survives_its_message():
    simulator = Simulator(Scenario(story=Story.SEARCH, people=6, debris=40))
    truth = simulator.truth(simulator.frame_times_s[150])
    read = truth_from_message(deserialize(serialize(truth_message(truth, "camera")), TRUTH_TYPE), 0)
    assert {thing.box_xyxy is None for thing in truth.objects} == {True, False}
    for before, after in zip(truth.objects, read.objects, strict=True):
        assert (after.id, after.class_name) == (before.id, before.class_name)
        assert after.box_xyxy == pytest.approx(before.box_xyxy) and distance_m(after.place, before.place) < 1e-3


@pytest.mark.parametrize("wrong", [{"seconds": 0}, {"people": -1}, {"fps": float("nan")}, {"pitch_deg": -21}])
def test_impossible_scenarios_are_refused(wrong):
    with pytest.raises(InputError):
        Simulator(Scenario(**wrong))
