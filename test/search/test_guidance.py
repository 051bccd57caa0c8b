"""The drone flies by the guidance, through the follower."""

import math
from dataclasses import replace

import pytest
from guided import GuidedFlight
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import Scene, Thing, place

from yolo_bev_ros.message_types import deserialize, serialize
from yolo_bev_ros.outputs.messages.search import guidance_from, guidance_message
from yolo_bev_ros.records import LatLon
from yolo_bev_ros.records.search import Guidance, GuidanceMode, Waypoint
from yolo_bev_ros.search.follower import Aircraft, Follower
from yolo_bev_ros.settings.follower import FollowerSettings
from yolo_bev_ros.sources.simulator import Scenario, Simulator, Story
from yolo_bev_ros.sources.simulator.drone import ObedientDrone
from yolo_bev_ros.sources.simulator.guided import GuidedSimulator

SETTINGS = {"search.current_speed_mps": 0.3, "search.current_towards_deg": 90, "search.endurance_min": 3}
GO = Guidance(
    "", GuidanceMode.SEARCH, "searching", Waypoint(place(0, 200), 0, 9, 9, 40, 30, 10, -90), "a", ship=place(0, 0)
)


def flight_over(*things):
    return GuidedFlight(Scene(list(things), SETTINGS, ship_m=(0, 0), height_m=35, rate_hz=4))


def test_the_drone_finds_someone_reported_late_stays_over_them_and_goes_on_if_they_are_someone_else():
    flight = flight_over(person := Thing(135, 20, velocity_mps=(0.3, 0.05)))
    scene = flight.scene
    flight.fly(1)
    assert flight.guidance.mode is GuidanceMode.HOLD
    reported = scene.watch.raise_by_hand(time_s=scene.time_s - 60, place=place(100, 0))
    assert flight.fly(120, until=lambda: flight.guidance.mode is GuidanceMode.STAY)
    framed = []
    flight.fly(15, until=lambda: framed.append(scene.box_of(person) is not None))
    (_, found) = scene.alerts
    assert (found.may_be, flight.guidance.alert_id) == ((reported.id,), found.id)
    assert sum(framed) > 0.9 * len(framed)
    scene.watch.someone_else(found.id)
    assert flight.fly(2, until=lambda: flight.guidance.mode is not GuidanceMode.STAY)
    assert flight.fly(25, until=lambda: flight.guidance.mode is GuidanceMode.SEARCH)


def test_the_drone_keeps_two_people_in_view_while_it_can_and_then_the_selected_one():
    flight = flight_over(first := Thing(0, 5, velocity_mps=(0, 1)), second := Thing(0, -5, 0.85, velocity_mps=(0, 0.4)))
    scene, framed = flight.scene, []
    flight.fly(12)
    assert scene.box_of(first)
    assert scene.box_of(second)
    scene.watch.select(min(scene.alerts, key=lambda alert: alert.position.latitude_deg).id)
    flight.fly(35, until=lambda: framed.append(scene.box_of(second) is not None))
    assert all(framed)
    assert not scene.box_of(first)


def test_a_possible_contact_gets_one_closer_look():
    flight = flight_over(glimpse := Thing(15, 5, score=0.5))
    flight.fly(5)
    flight.scene.things.remove(glimpse)
    assert flight.fly(5, until=lambda: flight.guidance.mode is GuidanceMode.INSPECT)
    assert flight.fly(20, until=lambda: flight.guidance.mode is GuidanceMode.HOLD)
    assert abs(flight.drone.place_m - (15 + 5j)) < 6
    assert flight.drone.height_m < 26
    assert not flight.fly(3, until=lambda: flight.guidance.mode is GuidanceMode.INSPECT)


def test_a_drone_with_no_picture_is_told_to_hold():
    flight = flight_over(Thing(0, 5))
    flight.fly(2)
    flight.scene.wait(3)
    assert flight.scene.watch.situation().search.guidance[0].reason == "no live picture"


def command(guidance=GO, aircraft=None, heard_s=0.0, **limits):
    follower = Follower(FollowerSettings(**limits))
    follower.hear(
        guidance_from(deserialize(serialize(sent := guidance_message(guidance, 0)), sent.__msgtype__)), heard_s
    )
    return follower.command(aircraft or Aircraft(0, place(0, 0), 30), 0)


@pytest.mark.parametrize(
    ("fault", "words"),
    [
        ({"heard_s": -3.5}, "no fresh guidance"),
        ({"camera_id": "other"}, "no fresh guidance"),
        ({"aircraft": Aircraft(-2, place(0, 0), 30)}, "no fresh position"),
        ({"aircraft": Aircraft(0, place(0, 0), 0.2)}, "not taken off"),
        ({"aircraft": Aircraft(0, LatLon(math.nan, 7), 30)}, "not a usable number"),
        ({"guidance": replace(GO, waypoint=GO.waypoint._replace(speed_mps=math.inf))}, "not a usable number"),
        ({"guidance": replace(GO, is_test=True)}, "is a test"),
        ({"guidance": replace(GO, ship=None)}, "ship's position is unknown"),
        ({"guidance": Guidance("", GuidanceMode.HOLD, "no live picture")}, "no live picture"),
    ],
)
def test_the_follower_holds_on_anything_stale_or_in_doubt(fault, words):
    reason, *rest = command(**fault)
    assert words in reason
    assert rest == [0, 0, None]


def test_the_follower_flies_a_test_when_told_to_and_climbs_before_it_moves():
    assert command(replace(GO, is_test=True), obey_tests=True).velocity_mps == pytest.approx(9j, abs=0.01)
    low = command(aircraft=Aircraft(0, place(0, 0), 6))
    assert (low.velocity_mps, low.climb_mps) == (0, 2.5)


@settings(max_examples=12, derandomize=True, deadline=None)
@given(st.complex_numbers(max_magnitude=2000), st.floats(-50, 900), st.floats(0, 60))
def test_no_guidance_takes_the_drone_past_the_followers_limits(target_m, height_m, speed_mps):
    waypoint = Waypoint(place(target_m.real, target_m.imag), speed_mps, 0, speed_mps, height_m, height_m, 0, -90)
    follower, drone = Follower(FollowerSettings(max_range_m=150, max_height_m=50)), ObedientDrone(0j, 30)
    for step in range(150):
        follower.hear(replace(GO, waypoint=waypoint), step / 5)
        aircraft = Aircraft(step / 5, place(drone.place_m.real, drone.place_m.imag), drone.height_m)
        drone.fly(follower.command(aircraft, step / 5), 0.2)
        assert abs(drone.place_m) < 151
        assert 15 <= drone.height_m <= 50
        assert abs(drone.velocity_mps) < 15.01


def test_the_simulators_drone_is_flown_by_its_pilot_until_it_is_told_to_search():
    scenario = Scenario(story=Story.MISSING, width_px=320, height_px=180, height_m=30)
    simulator, piloted = GuidedSimulator(scenario), Simulator(scenario).stage.view
    assert simulator.stage.view(5).place_m == pytest.approx(piloted(5).place_m)
    assert not any(person.box_xyxy for truth in list(simulator.truths())[::90] for person in truth.people)
    simulator = GuidedSimulator(scenario)
    target = Waypoint(place(-60, 40, scenario.place), 0, 0, 9, 24, 21, 200, -60)
    for time_s in range(25):
        simulator.hear(replace(GO, waypoint=target, ship=scenario.place, is_test=True))
        view = simulator.stage.view(time_s)
    assert (*view.place_m, view.height_m, view.yaw_deg % 360, view.pitch_deg) == pytest.approx(
        (-60, 40, 24, 200, -60), abs=0.5
    )
    assert simulator.picture(scenario.start_s + 24).mean(axis=(1, 2)).min() > 20
