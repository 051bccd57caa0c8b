"""Clocks that step, restarts and late pictures must not move a person."""

from collections import deque

import pytest
from scripted import Scene, Thing, metres_between, place

from yolo_bev_ros.geo.earth import mahalanobis_squared
from yolo_bev_ros.records import Origin
from yolo_bev_ros.records.places import CHI_SQUARE_95

DAY_S = 86_400.0
CURRENT = {"search.current_speed_mps": 0.5, "search.current_towards_deg": 90}


def drifting(**fields):
    """Seen at 0, 0, and then out of sight."""
    scene = Scene([Thing(-0.75, 0, velocity_mps=(0.5, 0))], CURRENT, steady_s=500.0, **fields)
    scene.fly(1.5)
    scene.things = []
    return scene


def assert_drifted_for(scene, seconds):
    alert = scene.alerts[0]
    assert alert.updated_s - alert.last_seen_s == pytest.approx(seconds, abs=1.2)
    assert metres_between(alert.position, place(0.5 * seconds, 0)) < 1


@pytest.mark.parametrize("host_offset_s", [0, 300 * DAY_S, -300 * DAY_S])
@pytest.mark.parametrize("set_by_s", [0, 3600, -400 * DAY_S])
def test_a_restart_makes_an_alert_older_by_the_time_that_passed_whatever_the_clocks_say(host_offset_s, set_by_s):
    scene = drifting(host_offset_s=host_offset_s)
    scene.time_s, scene.steady_s = scene.time_s + 60, scene.steady_s + 60
    scene.host_offset_s += set_by_s
    scene.start()
    scene.wait(1)
    assert_drifted_for(scene, 61)
    scene.fly(1)
    assert_drifted_for(scene, 62)
    assert scene.alerts[0].updated_s == pytest.approx(scene.time_s)


@pytest.mark.parametrize(("set_by_s", "drifts_s"), [(0, 61), (-400 * DAY_S, 0), (400 * DAY_S, 0)])
def test_after_a_reboot_an_unbelievable_clock_moves_nobody(monkeypatch, set_by_s, drifts_s):
    scene = drifting()
    monkeypatch.setattr("yolo_bev_ros.alerts.clock.BOOT_ID", "another")
    scene.time_s, scene.steady_s, scene.host_offset_s = scene.time_s + 60, 20.0, set_by_s
    scene.start()
    scene.wait(1)
    assert metres_between(scene.alerts[0].position, place(0.5 * drifts_s, 0)) < 1
    assert ("Not drifted" in scene.alerts[0].note) == (not drifts_s)


@pytest.mark.parametrize("step_s", [120, -120, 5, -DAY_S])
@pytest.mark.parametrize("stepped", ["host", "drone", "both"])
def test_a_clock_that_steps_moves_neither_a_missing_person_nor_the_ships_track(step_s, stepped):
    scene = drifting(ship_m=(0, 0), ship_velocity_mps=(10, 0), rate_hz=2)
    scene.wait(240)
    scene.time_s += step_s * (stepped != "host")
    scene.host_offset_s += {"host": step_s, "drone": -step_s, "both": 0}[stepped]
    scene.fly(2)
    scene.wait(118)
    assert_drifted_for(scene, 360)
    fallen = scene.watch.raise_by_hand(time_s=scene.watch.situation().time_s - 300)
    assert metres_between(fallen.position, place(scene.ship_m[0] - 3000 + 150, 0)) < 15


def test_real_alerts_drift_on_while_a_bag_from_another_day_is_played():
    scene = drifting(rate_hz=2)
    scene.watch.origin, host_s = Origin.REPLAY, scene.time_s
    scene.time_s, scene.host_offset_s = scene.time_s - 50 * DAY_S, 50 * DAY_S
    scene.fly(60)
    assert_drifted_for(scene, 60)
    assert scene.alerts[0].updated_s == pytest.approx(host_s + 60)


@pytest.mark.parametrize("late_frames", [1, 3, 5])
@pytest.mark.parametrize(("yaw_step_deg", "pitch_step_deg", "frames"), [(6, 0, 20), (6, 0, 3), (0, -6, 9), (2, 0, 30)])
def test_a_late_picture_in_a_slew_neither_moves_nor_doubles_a_person(late_frames, yaw_step_deg, pitch_step_deg, frames):
    scene = Scene([Thing(0, 69)], pitch_deg=-30)
    scene.fly(2)
    aims_deg = deque([(0, -30)] * late_frames)
    for frame in range(frames + 20):
        if frame < frames:
            scene.yaw_deg, scene.pitch_deg = scene.yaw_deg + yaw_step_deg, scene.pitch_deg + pitch_step_deg
        aims_deg.append((scene.yaw_deg, scene.pitch_deg))
        scene.pictured_aim_deg = aims_deg.popleft()
        scene.fly(0)
    (alert,) = scene.alerts
    assert metres_between(alert.position, place(0, 69)) < 4


@pytest.mark.parametrize(("deck_m", "height_m"), [(30, 60), (30, 90), (45, 80), (0, 60)])
def test_a_deck_whose_height_is_unset_leaves_the_person_inside_the_ellipse(deck_m, height_m):
    person = Thing(0, height_m * 1.19)
    scene = Scene([person], {"position.deck_height_m": None}, height_m=height_m, deck_m=deck_m, pitch_deg=-40)
    scene.fly(1)
    assert mahalanobis_squared(scene.alerts[0].position, place(0, person.north_m)) < CHI_SQUARE_95


def test_an_alarm_raised_before_the_watch_knows_the_time_drifts_from_then():
    scene = Scene(settings=CURRENT)
    scene.watch.raise_by_hand(place=place(0, 0))
    scene.wait(11)
    assert_drifted_for(scene, 10)
