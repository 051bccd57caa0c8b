"""Two cameras at once: one person is one alert, and two people are never one."""

import pytest
from scripted import Thing, place
from several_cameras import Ship, drone, in_bursts, is_inside, overboard, people_at_the_end, run_late

from yolo_bev_ros.alerts.hold import WAIT_S
from yolo_bev_ros.alerts.overlap import LATEST_S
from yolo_bev_ros.records import AlertState

PAST_THE_WAIT_S = WAIT_S + 2
ERRORS = {"fix_error_m": (3.0, -2.0), "yaw_bias_deg": 4.0, "yaw_deg": 180.0}


def test_a_person_seen_by_two_cameras_is_one_alert_with_a_smaller_ellipse_and_a_picture_from_each():
    ship = Ship(a=drone((1, 1)), b=drone(**ERRORS))
    (alone,) = ship.fly(2)
    ship.scenes["b"].things = [Thing(1, 1)]
    (shared,) = ship.fly(6)
    assert shared.position.ellipse_95[0] < 0.9 * alone.position.ellipse_95[0]
    assert is_inside(shared, place(1, 1))
    assert [seen.camera_id for seen in ship.watch.sightings(shared.id)] == ["a", "b"]
    assert not ship.watch.possible_contacts()

    ship.watch.close_alert(shared.id, AlertState.RESCUED)
    assert [alert.state for alert in ship.fly(6)] == [AlertState.RESCUED]


@pytest.mark.parametrize(
    ("seen_by_a", "seen_by_b", "b_changes", "people"),
    [
        pytest.param([(36, 0)], [(43, 0)], {"drone_m": (79, 0)}, 2, id="on each side of where the views meet"),
        pytest.param([(0, 0)], [(3, 0)], {"drone_m": (42, 0)}, 2, id="one just outside the other's view"),
        pytest.param([(-6, 0)], [(6, 0)], {}, 2, id="12 m apart, and each missed by one camera"),
        pytest.param([(0, 0), (4, 0)], [(0, 0), (0, 5)], {}, 3, id="each camera misses another of three"),
        pytest.param([(0, 0)], [(0, 0), (3, 0)], ERRORS, 2, id="one camera sees both"),
        pytest.param([(0, 0), (3, 0), (6, 0)], [(0, 0), (3, 0), (6, 0)], ERRORS, 3, id="a row, seen by both"),
    ],
)
def test_there_are_never_fewer_alerts_than_people(seen_by_a, seen_by_b, b_changes, people):
    alerts = Ship(a=drone(*seen_by_a), b=drone(*seen_by_b, **b_changes)).fly(PAST_THE_WAIT_S)
    assert people <= len(alerts) <= people + (len(seen_by_a) == 2)
    assert all(any(is_inside(alert, place(*each)) for alert in alerts) for each in seen_by_a + seen_by_b)


def test_water_behind_a_mask_is_not_in_view():
    mask = {"cameras.b.camera.mask": "0.4,0.4 0.52,0.4 0.52,0.6 0.4,0.6"}
    assert len(Ship(mask, a=drone((0, 0)), b=drone((0, 0), (5, 0))).fly(PAST_THE_WAIT_S)) == 2


def test_two_people_who_were_taken_for_one_are_parted_when_they_drift_apart():
    ship = Ship(a=drone((0, 0)), b=drone((2, 0)))
    (alert,) = ship.fly(3)
    assert is_inside(alert, place(0, 0)) and is_inside(alert, place(2, 0))
    ship.scenes["b"].things[0].velocity_mps = (1.5, 0)
    assert len(ship.fly(12 + PAST_THE_WAIT_S)) == 2


def test_a_camera_that_has_just_lost_someone_knows_that_a_person_6_m_away_is_another():
    ship = Ship(a=drone((0, 0)), b=drone((0, 0)))
    assert len(ship.fly(2)) == 1
    ship.scenes["b"].things = []
    ship.fly(1.6)
    ship.scenes["b"].things = [Thing(6, 0)]
    assert len(ship.fly(PAST_THE_WAIT_S)) == 2


def test_someone_who_waited_for_proof_alerts_though_their_camera_has_died():
    ship = Ship(a=drone((36, 0)), b=drone((43, 0), drone_m=(79, 0)))
    ship.fly(1.2)
    del ship.scenes["b"]
    first, second = ship.fly(WAIT_S + LATEST_S)
    assert second.camera_id == "b" and second.may_be == (first.id,)


def test_someone_who_waits_for_proof_alerts_though_they_are_then_suppressed():
    ship = Ship(a=drone((36, 0)), b=drone((43, 0), drone_m=(79, 0)))
    assert len(ship.fly(1.2)) == 1
    ship.watch.set_standby(True)
    assert len(ship.fly(WAIT_S)) == 2


def test_someone_who_dives_while_waiting_for_proof_is_still_one_person():
    ship = Ship(a=drone((36, 0)), b=drone((43, 0), drone_m=(79, 0)))
    ship.fly(1.2)
    ship.watch._camera("b").tracker.forget()
    assert len(ship.fly(PAST_THE_WAIT_S + 1)) == 2


def test_two_drones_and_a_stern_camera_give_one_alert_for_each_of_three_people_though_two_are_late(tmp_path):
    several = overboard(seed=2, seconds=20)
    late_s = {"drone2": in_bursts(3.0, 1.0), "stern": in_bursts(2.0, 0.5)}
    with run_late(several, tmp_path, late_s, remote=["drone2"]) as watch:
        alerts = watch.alerts()
        seen_by = [{seen.camera_id for seen in watch.sightings(alert.id)} for alert in alerts]
    assert seen_by == [set(several.cameras)] * 3
    assert all(any(is_inside(alert, person) for alert in alerts) for person in people_at_the_end(several))
