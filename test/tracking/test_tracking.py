"""One alert for each person, and none for a glint."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scripted import HEIGHT_PX, WIDTH_PX, Scene, Thing, metres_between, place

from yolo_bev_ros.geo.earth import mahalanobis_squared
from yolo_bev_ros.records import AlertState, ContactState, EventKind, Origin
from yolo_bev_ros.records.places import CHI_SQUARE_95

seeds = st.integers(0, 10_000)


def scene_of(*things, **fields):
    return Scene(list(things), origin=Origin.SIMULATION, **fields)


@pytest.mark.parametrize("rate_hz", [2, 5, 10, 30, 60])
def test_a_person_alerts_within_a_second_and_once_at_any_frame_rate(rate_hz):
    scene = scene_of(Thing(5, 3), rate_hz=rate_hz)
    scene.fly(3)
    (raised,) = [event for event in scene.events if event.kind is EventKind.RAISED]
    assert 0.25 < raised.time_s - raised.alert.first_seen_s < 1.01
    assert metres_between(raised.alert.position, place(5, 3)) < 0.01
    assert raised.alert.chip_jpeg.startswith(b"\xff\xd8")


@pytest.mark.parametrize("rate_hz", [2, 10, 60])
def test_a_glint_never_alerts_however_bright_or_often(rate_hz):
    scene = scene_of(rate_hz=rate_hz, noise=1)
    for _ in range(5):
        scene.things = [Thing(5, 3, score=0.99)]
        scene.fly(0.2)
        scene.things = []
        scene.fly(1)
    assert not scene.alerts


def test_a_lasting_but_doubtful_thing_and_a_boat_do_not_alert():
    scene = scene_of(Thing(5, 3, score=0.5), Thing(-9, 0, length_m=5, class_id=1))
    scene.fly(1)
    scene.things[0].score = 0.35
    states = {contact.class_name: contact.state for contact in scene.fly(10).contacts}
    assert states == {"person": ContactState.TENTATIVE, "boat": ContactState.OBJECT}
    assert not scene.alerts


@settings(max_examples=8)
@given(seeds, st.floats(0, 6.3))
def test_two_people_2_m_apart_are_two_alerts_through_noise_and_dives(seed, angle):
    people = [Thing(4, 0), Thing(4 + 2 * np.cos(angle), 2 * np.sin(angle))]
    scene = scene_of(noise=1, seed=seed, drone_m=(0, -10), velocity_mps=(0, 2))
    for visible in (people, people[:1], people, people[1:], [], people):
        scene.things = visible
        scene.fly(1)
    assert len(scene.alerts) == 2


def test_a_box_inside_another_is_the_same_person():
    scene = scene_of(Thing(5, 3, length_m=1.8), Thing(5.4, 3, score=0.85, length_m=0.6))
    scene.fly(2)
    assert len(scene.alerts) == 1


def test_a_head_and_legs_are_one_alert_and_two_people_who_part_are_two():
    scene = scene_of(Thing(5, 3, length_m=0.9), Thing(6, 3, length_m=0.9))
    scene.things[1].score = 0.7
    scene.fly(3)
    assert len(scene.alerts) == 1
    scene.things[1].velocity_mps = (0.5, 0)
    scene.fly(3)
    assert len(scene.alerts) == 2


def test_a_contact_keeps_its_id_through_a_dive_and_a_swing_of_the_camera_and_is_looked_for():
    person = Thing(8, 0)
    scene = scene_of(person, velocity_mps=(1, 0))
    before = scene.fly(2).contact_ids
    scene.things, scene.yaw_deg = [], 40
    scene.fly(1)
    scene.things = [person]
    assert scene.fly(0.1).contact_ids == before
    assert scene.detector.followed[0] == pytest.approx(scene.box_of(person)[:4], abs=4)


@settings(max_examples=6)
@given(seeds, st.sampled_from([-10, 10]), st.sampled_from([-90, -45]))
def test_opposite_passes_with_10_degrees_of_yaw_bias_name_the_first_alert(seed, bias_deg, pitch_deg):
    scene = scene_of(Thing(22, 0), drone_m=(0, -110), velocity_mps=(0, 12), pitch_deg=pitch_deg, rate_hz=5)
    scene.random, scene.noise, scene.yaw_bias_deg = np.random.default_rng(seed), 1, bias_deg
    scene.fly(18)
    first_pass_s = scene.alerts[0].last_seen_s
    scene.yaw_deg, scene.velocity_mps = 180, (0, -12)
    scene.fly(12)
    first, second = scene.alerts
    assert (first.last_seen_s, second.may_be) == (first_pass_s, (first.id,))
    assert all(mahalanobis_squared(alert.position, place(22, 0)) < CHI_SQUARE_95 for alert in (first, second))


@pytest.mark.parametrize("first_stays", [True, False])
def test_a_newcomer_inside_an_acknowledged_ellipse_sounds_again(first_stays):
    scene = scene_of(Thing(0, 0), noise=0.3)
    scene.fly(3)
    first = scene.watch.acknowledge(scene.alerts[0].id)
    assert mahalanobis_squared(first.position, place(8, 0)) < CHI_SQUARE_95
    scene.things = [*scene.things[:first_stays], Thing(8, 0)]
    scene.fly(1)
    assert [alert.state for alert in scene.alerts] == [AlertState.ACKNOWLEDGED, AlertState.ACTIVE]


def test_averaging_does_not_shrink_the_shared_error():
    scene = scene_of(Thing(20, 10), yaw_bias_deg=10, noise=0.5)
    scene.fly(1)
    early = scene.alerts[0].position
    scene.fly(20)
    late = scene.alerts[0].position
    assert late.ellipse_95[0] > 0.97 * early.ellipse_95[0]
    assert mahalanobis_squared(late, place(20, 10)) < CHI_SQUARE_95


def test_a_yaw_bias_on_a_moving_drone_is_not_taken_for_drift():
    scene = scene_of(Thing(5, 0), drone_m=(0, -120), velocity_mps=(0, 8), pitch_deg=-40, yaw_bias_deg=8)
    scene.fly(13)
    scene.wait(600)
    assert mahalanobis_squared(scene.alerts[0].position, place(5, 0)) < CHI_SQUARE_95


@pytest.mark.parametrize("people", [1, 4])
def test_a_jump_in_the_fix_doubles_nobody(people):
    scene = scene_of(*(Thing(4 * index, index**2) for index in range(people)), noise=0.5)
    scene.fly(2)
    scene.fix_error_m = (15, -20)
    scene.fly(3)
    assert len(scene.alerts) == people


def test_a_pan_that_the_telemetry_missed_doubles_nobody():
    scene = scene_of(*(Thing(4 * index - 8, index**2 - 8) for index in range(5)), noise=0.3, rate_hz=2)
    scene.fly(3)
    scene.drone_m, scene.fix_error_m = (9, 2), (-9, -2)
    scene.fly(3)
    assert len(scene.alerts) == 5


@pytest.mark.parametrize("telemetry", [(), ("fix",), ("fix", "height"), ("attitude", "height", "lens")])
def test_a_fast_pass_with_little_or_no_telemetry_is_one_alert(telemetry):
    scene = scene_of(Thing(6, 0), telemetry=telemetry, drone_m=(0, -30), velocity_mps=(0, 10), noise=1)
    scene.fly(6)
    (alert,) = scene.alerts
    if "fix" in telemetry:
        assert mahalanobis_squared(alert.position, place(6, 0)) < CHI_SQUARE_95
    else:
        assert alert.position is None


def test_a_fix_that_comes_and_goes_keeps_the_alert_and_its_best_position():
    scene = scene_of(Thing(6, 4), telemetry=())
    scene.fly(2)
    for telemetry in (("fix", "height", "attitude", "lens"), ("fix",), ()):
        scene.telemetry = telemetry
        scene.fly(5)
        (alert,) = scene.alerts
        assert alert.in_view
        assert metres_between(alert.position, place(6, 4)) < 1


def test_someone_near_the_horizon_alerts_with_a_bearing_only():
    scene = scene_of(Thing(600, 600, length_m=12), yaw_deg=40, pitch_deg=-10)
    scene.fly(2)
    (alert,) = scene.alerts
    assert alert.position is None
    assert alert.camera_bearing_deg == pytest.approx(45, abs=0.1)


def test_fifty_people_are_fifty_alerts():
    scene = scene_of(*(Thing(4 * (index % 10) - 18, 4 * (index // 10) - 8) for index in range(50)), noise=1)
    scene.fly(4)
    assert len(scene.alerts) == 50


def test_stamps_that_jump_back_do_not_double_the_alert():
    scene = scene_of(Thing(0, 0, velocity_mps=(0.4, 0)))
    scene.fly(20)
    scene.time_s -= 20
    scene.fly(3)
    (alert,) = scene.alerts
    assert alert.in_view
    assert alert.last_seen_s == pytest.approx(scene.time_s)


def paint(scene, thing, colour, inset_px=0):
    left, top, right, bottom = np.round(scene.box_of(thing)[:4]).astype(int) + np.multiply((1, 1, -1, -1), inset_px)
    scene.image[top:bottom, left:right] = colour


def fly_live(scene, seconds):
    """With ripples in a strip of its picture, so that it does not count as frozen."""
    for _ in range(round(seconds * scene.rate_hz)):
        scene.image[:100] = scene.sea[scene.frames % 64 :][:100]
        scene.fly(0)


@pytest.mark.parametrize(("head", "seconds"), [(None, 6), ((30, 30, 40), 0.3), ((40, 110, 240), 0.3)])
def test_pure_foam_must_outlast_any_whitecap_but_a_head_in_a_splash_alerts_at_once(head, seconds):
    scene = scene_of(splash := Thing(5, 3, length_m=2))
    scene.image = scene.random.normal((90, 70, 30), 3, (HEIGHT_PX, WIDTH_PX, 3)).astype(np.uint8)
    paint(scene, splash, (235, 235, 230))
    if head:
        paint(scene, splash, head, inset_px=15)
    fly_live(scene, seconds - 0.1)
    assert not scene.alerts
    fly_live(scene, 0.4)
    assert len(scene.alerts) == 1


@pytest.mark.parametrize("rate_hz", [5, 60])
def test_a_whitecap_over_someone_who_went_under_does_not_carry_their_alert_off(rate_hz):
    scene = Scene([splash := Thing(5, 3, length_m=2)], origin=Origin.SIMULATION, rate_hz=rate_hz)
    scene.fly(2)
    went_under_s = scene.time_s
    scene.image = scene.random.normal((90, 70, 30), 3, (HEIGHT_PX, WIDTH_PX, 3)).astype(np.uint8)
    paint(scene, splash, (235, 235, 230))
    fly_live(scene, 2)
    (alert,) = scene.alerts
    assert alert.last_seen_s - went_under_s < 0.3
    assert not alert.in_view


def test_a_sea_full_of_glints_does_not_hide_a_new_person(monkeypatch):
    monkeypatch.setattr("yolo_bev_ros.tracking.tracker.MAX_TRACKS", 6)
    scene = scene_of(*(Thing(east_m, -8, score=0.45) for east_m in range(-20, 20, 4)))
    assert len(scene.fly(1).contacts) == 6
    scene.things.append(Thing(5, 3))
    assert len(scene.fly(1).contacts) == 6
    (alert,) = scene.alerts
    assert metres_between(alert.position, place(5, 3)) < 0.5


@pytest.mark.parametrize("rival_score", [0.0, 0.7])
def test_a_faint_person_alerts_by_lasting_even_if_they_look_more_like_debris(rival_score):
    scene = scene_of(Thing(5, 3, score=0.45), Thing(5, 3, score=rival_score, class_id=1))
    scene.fly(5.5)
    assert not scene.alerts
    scene.fly(1)
    assert len(scene.alerts) == 1


@pytest.mark.parametrize(("person_score", "alerts"), [(0.62, 0), (0.8, 1)])
def test_a_float_is_no_person_but_hides_nobody_who_holds_it(person_score, alerts):
    scene = scene_of(Thing(5, 3, score=0.92, class_id=1), Thing(5.1, 3, score=person_score))
    scene.fly(10)
    assert len(scene.alerts) == alerts


@pytest.mark.parametrize("rate_hz", [5, 30])
def test_a_large_faint_wave_beside_a_dive_does_not_take_the_track_and_leave_the_person_to_alert_again(rate_hz):
    person, wave = Thing(0, 0, length_m=0.8), Thing(1.2, 0, score=0.47, length_m=3, velocity_mps=(1, 0))
    scene = scene_of(person, rate_hz=rate_hz)
    scene.fly(2)
    scene.things = [wave]
    scene.fly(1.5)
    assert metres_between(scene.alerts[0].position, place(0, 0)) < 0.3
    scene.things = [wave, person]
    scene.fly(2)
    assert len(scene.alerts) == 1


@pytest.mark.parametrize(("away_m", "sounds"), [(3, False), (16, True), (24, True)])
def test_someone_who_turns_up_far_from_a_lost_person_does_not_pass_in_silence(away_m, sounds):
    scene = scene_of(Thing(-12, 0))
    scene.fly(1)
    scene.watch.acknowledge(scene.alerts[0].id)
    scene.things = []
    scene.fly(8)
    scene.things = [Thing(away_m - 12, 0)]
    scene.fly(1)
    assert any(alert.state is AlertState.ACTIVE for alert in scene.alerts) == sounds


def test_a_large_box_on_a_boat_alongside_does_not_take_a_swimmers_track():
    scene = scene_of(person := Thing(0, 0, length_m=1.6), rate_hz=4)
    scene.fly(2)
    scene.things = [Thing(2.2, 0, score=0.8, length_m=3.5)]
    scene.fly(0)
    assert metres_between(scene.alerts[0].position, place(0, 0)) < 0.1
    scene.things = [person]
    scene.fly(2)
    assert len(scene.alerts) == 1
