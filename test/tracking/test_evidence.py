"""What is enough for an alert, what is only a possible contact, and what is neither."""

import numpy as np
import pytest
from scripted import Scene, Thing, metres_between, place

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import AlertState, EventKind, Level, Origin

FULL, BARE = ("fix", "height", "attitude", "lens"), ("fix",)
CROSS_XYXY = (465, 255, 495, 285)


def scene_of(*things, **fields):
    return Scene(list(things), origin=Origin.SIMULATION, **fields)


def with_a_cross(scene):
    box_of = scene.box_of
    scene.things.append(cross := Thing(0, 0))
    scene.box_of = lambda thing: (
        (*(CROSS_XYXY + np.tile(scene.random.normal(0, 1, 2), 2)), 0.87, 0) if thing is cross else box_of(thing)
    )
    return scene


def with_a_possible_contact():
    scene = scene_of(Thing(5, 3, score=0.62))
    scene.fly(0.8)
    scene.things = []
    scene.fly(3)
    (possible,) = scene.watch.situation().possible_contacts
    return scene, possible


@pytest.mark.parametrize(("up_s", "under_s"), [(4.5, 0.5), (3, 2), (2, 2)])
@pytest.mark.parametrize("rate_hz", [2, 10])
def test_the_evidence_for_a_faint_person_outlives_their_dives(up_s, under_s, rate_hz):
    scene = scene_of(rate_hz=rate_hz, noise=0.5)
    for _ in range(7):
        for things, seconds in (([Thing(5, 3, score=0.5)], up_s), ([], under_s)):
            scene.things = things
            scene.fly(seconds)
    assert len(scene.alerts) == 1


@pytest.mark.parametrize(("score", "rate_hz", "speed_mps"), [(0.6, 10, 20), (0.97, 1, 15), (0.97, 1, 25), (0.7, 2, 15)])
def test_someone_passed_too_fast_to_be_sure_of_leaves_a_trace(score, rate_hz, speed_mps):
    scene = scene_of(Thing(5, 3, score), rate_hz=rate_hz, drone_m=(0, -4 * speed_mps), velocity_mps=(0, speed_mps))
    scene.fly(10)
    (trace,) = [*scene.alerts, *scene.watch.possible_contacts()]
    assert metres_between(trace.position, place(5, 3)) < 1
    assert trace.chip_jpeg.startswith(b"\xff\xd8")


@pytest.mark.parametrize("rate_hz", [10, 30])
def test_a_stall_between_three_frames_is_no_evidence(rate_hz):
    scene = scene_of(rate_hz=rate_hz)
    scene.fly(1)
    scene.things = [Thing(5, 3, score=0.99)]
    scene.fly(2 / rate_hz)
    scene.time_s += 0.4
    scene.fly(0)
    assert not scene.alerts


def test_a_sea_of_glints_at_2_frames_a_second_raises_no_alert_but_a_person_in_it_does():
    scene = scene_of(rate_hz=2, noise=1)
    person = Thing(0, 0)
    for frame in range(216):
        spots = scene.random.uniform((-12, -7, 0.55), (12, 7, 0.99), (3, 3))
        scene.things = [*(Thing(*spot) for spot in spots), *[person] * (frame >= 200)]
        scene.fly(0)
        assert frame >= 200 or not scene.alerts
    assert len(scene.alerts) == 1
    assert len(scene.watch.possible_contacts()) < 10


def test_a_glimpse_that_later_frames_disprove_leaves_nothing():
    scene = scene_of(Thing(5, 3, score=0.99))
    scene.fly(0)
    scene.things = []
    scene.fly(5)
    assert not scene.watch.possible_contacts()


def test_a_possible_contact_stays_in_silence_until_it_is_dismissed_and_that_can_be_undone():
    scene, possible = with_a_possible_contact()
    scene.wait(1000)
    assert [each.id for each in scene.watch.situation().possible_contacts] == [possible.id]
    with pytest.raises(InputError, match="raise it first"):
        scene.watch.acknowledge(possible.id)
    assert scene.watch.dismiss_possible(possible.id).state is AlertState.DISMISSED
    assert not scene.watch.situation().possible_contacts
    assert scene.watch.undo(possible.id).state is AlertState.POSSIBLE
    assert not scene.events
    assert not scene.alerts


@pytest.mark.parametrize("by_operator", [True, False])
def test_a_possible_contact_becomes_an_alert_under_its_own_id(by_operator):
    scene, possible = with_a_possible_contact()
    if by_operator:
        scene.watch.raise_possible(possible.id)
    else:
        scene.things = [Thing(5, 3)]
        scene.fly(1)
    assert [(alert.id, alert.state) for alert in scene.alerts] == [(possible.id, AlertState.ACTIVE)]
    assert scene.events[0].kind is EventKind.RAISED
    assert not scene.watch.possible_contacts()
    with pytest.raises(InputError, match="has become an alert"):
        scene.watch.dismiss_possible(possible.id)


def test_past_the_limit_the_weakest_possible_contact_gives_way_and_health_says_so(monkeypatch):
    for module in ("alerts.register", "watch.core"):
        monkeypatch.setattr(f"yolo_bev_ros.{module}.MAX_POSSIBLE_CONTACTS", 2)
    scene = scene_of(Thing(-9, 0, 0.63), Thing(0, 0, 0.61), Thing(9, 0, 0.62))
    scene.fly(0.8)
    scene.wait(3)
    assert [round(each.confidence, 2) for each in scene.watch.possible_contacts()] == [0.63, 0.62]
    assert scene.check("possible contacts").level is Level.WARN


@pytest.mark.parametrize("telemetry", [FULL, BARE])
@pytest.mark.parametrize(("speed_mps", "rate_hz"), [(4, 10), (15, 10), (8, 30), (8, 3)])
def test_a_burnt_in_cross_raises_nothing_in_flight_or_in_a_later_hover_and_hides_nobody(telemetry, speed_mps, rate_hz):
    scene = scene_of(telemetry=telemetry, velocity_mps=(0, speed_mps), rate_hz=rate_hz, noise=0.3)
    scene.fly(1)
    with_a_cross(scene).fly(5)
    scene.velocity_mps = (0, 0)
    scene.fly(3)
    assert not scene.alerts
    assert not scene.watch.possible_contacts()
    scene.things.append(Thing(4, scene.drone_m[1]))
    scene.fly(2)
    assert len(scene.alerts) == 1


def test_an_alert_raised_on_a_cross_in_a_hover_does_not_fly_along():
    scene = with_a_cross(scene_of())
    scene.fly(2)
    scene.velocity_mps = (0, 10)
    scene.fly(10)
    (alert,) = scene.alerts
    assert metres_between(alert.position, place(0, 0)) < 10


def test_a_person_whom_the_gimbal_holds_in_the_middle_of_the_picture_is_no_mark():
    scene = scene_of(drone_m=(0, -120), velocity_mps=(0, 8))
    for frame in range(80):
        scene.things = [Thing(0, 0)] * (frame > 10)
        scene.pitch_deg = -np.degrees(np.arctan2(40, -scene.drone_m[1] - 0.8))
        scene.fly(0)
    (alert,) = scene.alerts
    assert alert.in_view


def test_a_person_far_ahead_who_hardly_moves_in_the_picture_is_no_mark():
    scene = scene_of(telemetry=BARE, pitch_deg=-10, drone_m=(0, -300), velocity_mps=(0, 10))
    scene.fly(1)
    scene.things = [Thing(0, 0, length_m=3)]
    scene.fly(4)
    assert len(scene.alerts) == 1


def test_a_person_whom_the_drone_follows_in_a_tideway_is_no_mark():
    scene = scene_of(Thing(2, 1, velocity_mps=(1.5, 0)), velocity_mps=(1.5, 0), noise=0.3)
    scene.fly(10)
    (alert,) = scene.alerts
    assert alert.in_view


def test_where_whitecaps_last_long_two_in_a_row_are_no_person_but_a_faint_person_still_is():
    scene = scene_of(rate_hz=5)
    for things, seconds in (([Thing(-9, 0, 0.5)], 5), ([], 6), ([Thing(9, 0, 0.5)], 3.5), ([Thing(9.5, 0, 0.5)], 3.5)):
        scene.things = things
        scene.fly(seconds)
    assert not scene.alerts
    scene.fly(1.5)
    assert len(scene.alerts) == 1
