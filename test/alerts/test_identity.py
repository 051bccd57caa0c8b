"""Who is who: a known person is never lost to another contact, and only the operator joins two alerts."""

import pytest
from scripted import Scene, Thing, metres_between, place

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.earth import mahalanobis_squared
from yolo_bev_ros.records import AlertState, ContactState, EventKind, Origin
from yolo_bev_ros.records.places import CHI_SQUARE_95

FULL, BARE = ("fix", "height", "attitude", "lens"), ("fix",)
either_telemetry = pytest.mark.parametrize("telemetry", [FULL, BARE])


def found_again():
    """Someone is seen, missed for ten minutes, and met where they have drifted to."""
    scene = Scene([Thing(0, 0, velocity_mps=(0.3, -0.2))])
    scene.fly(1)
    scene.watch.acknowledge(scene.alerts[0].id)
    scene.wait(600)
    scene.drone_m = (180, -120)
    scene.fly(4)
    return scene, *scene.alerts


def test_a_plank_far_off_leaves_a_missing_person_alone_and_closing_it_closes_only_the_plank():
    scene = Scene([Thing(0, 0)])
    scene.fly(1)
    scene.things, scene.drone_m = [], (800, 0)
    scene.wait(600)
    scene.things = [Thing(800, 0, score=0.85)]
    scene.fly(1)
    _, plank = scene.alerts
    scene.watch.close_alert(plank.id, AlertState.FALSE_ALARM)
    (person,) = (situation := scene.watch.situation()).alerts
    assert metres_between(person.position, place(0, 0)) < 0.1
    assert (situation.selected.id, situation.search_plan.alert_id) == (person.id, person.id)


def test_someone_found_again_sounds_as_their_own_alert_which_names_the_missing_one():
    _, missing, found = found_again()
    assert (missing.state, missing.in_view, missing.selected) == (AlertState.ACKNOWLEDGED, False, True)
    assert (found.state, found.in_view, found.may_be) == (AlertState.ACTIVE, True, (missing.id,))


def test_same_person_joins_their_sightings_and_undo_gives_each_its_own_again():
    scene, missing, found = found_again()
    joined = scene.watch.same_person(found.id)
    assert (joined.state, joined.joined_to) == (AlertState.JOINED, missing.id)
    assert [contact.alert_id for contact in scene.fly(2).contacts] == [missing.id]
    (one,) = scene.watch.situation().alerts
    assert (one.id, one.joined, one.in_view, one.first_seen_s) == (missing.id, (found.id,), True, missing.first_seen_s)
    assert metres_between(one.position, place(scene.things[0].east_m, scene.things[0].north_m)) < 0.5
    assert (one.drift_east_mps, one.drift_north_mps) == pytest.approx((0.3, -0.2), abs=0.02)
    assert [seen.chip_jpeg for seen in scene.watch.sightings(one.id)] == [missing.chip_jpeg, found.chip_jpeg]

    scene.watch.undo(found.id)
    first, second = scene.alerts
    assert metres_between(first.position, missing.position) < 1
    assert (first.chip_jpeg, first.last_seen_s) == (missing.chip_jpeg, missing.last_seen_s)
    assert (second.state, second.in_view, second.may_be) == (AlertState.ACTIVE, True, (missing.id,))
    heard = [event.kind for event in scene.events if event.alert.id == found.id and event.kind is not EventKind.UPDATED]
    assert heard == [EventKind.RAISED, EventKind.CLOSED, EventKind.REOPENED]


def test_someone_else_and_false_alarm_can_be_undone():
    scene, missing, found = found_again()
    answered = scene.watch.someone_else(found.id)
    assert (answered.may_be, answered.ruled_out) == ((), (missing.id,))
    assert scene.watch.undo(found.id).may_be == (missing.id,)
    scene.watch.close_alert(found.id, AlertState.FALSE_ALARM)
    undone = scene.watch.undo(found.id)
    assert (undone.state, undone.may_be) == (AlertState.ACTIVE, (missing.id,))


def test_wrong_answers_are_refused_with_the_cause():
    scene, missing, found = found_again()
    drill = scene.watch.raise_by_hand(drill=True, place=place(180, -120))
    for arguments, cause in (((found.id, found.id), "itself"), ((found.id, drill.id), "drill"), ((drill.id,), "which")):
        with pytest.raises(InputError, match=cause):
            scene.watch.same_person(*arguments)
    scene.watch.same_person(found.id), scene.watch.same_person(found.id, missing.id)
    with pytest.raises(InputError, match="was joined"):
        scene.watch.same_person(missing.id, found.id)
    with pytest.raises(InputError, match="was joined"):
        scene.watch.close_alert(found.id, AlertState.FALSE_ALARM)


@pytest.mark.parametrize("drill", [False, True])
def test_a_camera_never_moves_an_alarm_raised_by_hand(drill):
    scene = Scene(ship_m=(20, 0))
    scene.fly(1)
    by_hand = scene.watch.raise_by_hand(drill)
    scene.things = [Thing(19, 0)]
    scene.fly(1)
    first, seen = scene.alerts
    assert (first.camera_id, first.in_view) == (None, False)
    assert metres_between(first.position, place(20, 0)) < 0.1
    assert (seen.origin, seen.may_be, seen.selected) == (Origin.LIVE, () if drill else (by_hand.id,), drill)


@either_telemetry
@pytest.mark.parametrize("apart_m", [46, 150])
def test_people_passed_one_after_another_are_an_alert_each(telemetry, apart_m):
    people = [Thing(3, apart_m * number) for number in range(4)]
    scene = Scene(people, telemetry=telemetry, drone_m=(0, -50), velocity_mps=(0, 15), noise=0.5, rate_hz=5)
    scene.fly((3 * apart_m + 80) / 15)
    assert len(scene.alerts) == 4
    for alert, person in zip(scene.alerts, people, strict=True):
        assert mahalanobis_squared(alert.position, place(person.east_m, person.north_m)) < CHI_SQUARE_95


@either_telemetry
@pytest.mark.parametrize(("away_m", "after_s"), [(0, 2), (4, 0.1), (6, 1), (6, 4.5), (25, 3)])
def test_a_closed_alert_mutes_nobody_else(telemetry, away_m, after_s):
    scene = Scene([Thing(-10, 0)], telemetry=telemetry)
    scene.fly(2)
    scene.watch.close_alert(scene.alerts[0].id, AlertState.RESCUED)
    scene.things = []
    scene.fly(after_s)
    scene.things = [Thing(away_m - 10, 0)]
    scene.fly(1)
    assert [alert.state for alert in scene.alerts] == [AlertState.RESCUED, AlertState.ACTIVE]


@pytest.mark.parametrize("velocity_mps", [(0, 0), (5, 0)])
def test_a_deckhand_closed_as_a_false_alarm_alerts_on_falling_in(velocity_mps):
    deckhand = Thing(0, 0, velocity_mps=velocity_mps)
    scene = Scene([deckhand], drone_m=(10, 0), velocity_mps=(velocity_mps[0] / 5, 0))
    scene.fly(2)
    for alert in scene.alerts:
        scene.watch.close_alert(alert.id, AlertState.FALSE_ALARM)
    deckhand.velocity_mps = (velocity_mps[0], -3)
    scene.fly(1)
    deckhand.velocity_mps = (0, 0)
    scene.fly(2)
    assert scene.watch.situation().alerts[-1].in_view


@either_telemetry
@pytest.mark.parametrize(("away_m", "after_s"), [(10, 5), (30, 40), (6, 2), (1, 15)])
def test_a_newcomer_never_takes_the_alert_of_someone_who_sank(telemetry, away_m, after_s):
    scene = Scene([Thing(-15, 0)], telemetry=telemetry, rate_hz=5)
    scene.fly(2)
    sunk = scene.watch.acknowledge(scene.alerts[0].id)
    scene.things = []
    scene.fly(after_s)
    scene.things = [Thing(away_m - 15, 0)]
    scene.fly(1)
    first, second = scene.alerts
    assert (first.last_seen_s, second.state) == (sunk.last_seen_s, AlertState.ACTIVE)


@either_telemetry
def test_ten_people_who_are_each_hidden_half_the_time_are_ten_alerts(telemetry):
    people = [Thing(5 * (number % 5) - 10, 5 * (number // 5)) for number in range(10)]
    scene = Scene(telemetry=telemetry, noise=0.3, rate_hz=5)
    for turn in range(6):
        scene.things = people[turn % 2 :: 2]
        scene.fly(3)
    assert len(scene.alerts) == 10


@pytest.mark.parametrize("steps", [1, 15])
def test_panning_to_someone_near_the_horizon_raises_a_second_alert_with_a_bearing(steps):
    scene = Scene([Thing(0, 69), Thing(400, 0, length_m=6)], pitch_deg=-30)
    scene.fly(2)
    for step in range(1, steps + 1):
        scene.yaw_deg, scene.pitch_deg = 90 * step / steps, -30 + 24 * step / steps
        scene.fly(0)
    scene.fly(3)
    near, far = scene.alerts
    assert not near.in_view
    assert metres_between(near.position, place(0, 69)) < 1
    assert (far.position, far.camera_bearing_deg) == (None, pytest.approx(90, abs=0.5))


def test_the_selected_alert_stays_selected_until_it_closes_or_another_is_chosen():
    scene = Scene(people := [Thing(-20, 0), Thing(20, 0)], rate_hz=5)
    scene.fly(1)
    first, second = (alert.id for alert in scene.alerts)
    for visible in (people[:1], people[1:], people):
        scene.things = visible
        scene.fly(3)
        assert scene.watch.situation().selected.id == first
    assert scene.watch.select(second).selected
    assert [alert.selected for alert in scene.watch.situation().alerts] == [False, True]
    scene.watch.close_alert(second, AlertState.RESCUED)
    assert scene.watch.situation().search_plan.alert_id == first
    scene.watch.reopen(second)
    assert scene.watch.situation().selected.id == first


def test_after_a_closing_the_selection_goes_to_someone_out_of_sight_and_never_to_a_drill():
    scene = Scene(people := [Thing(-20, 0), Thing(0, 0), Thing(20, 0)])
    drill = scene.watch.raise_by_hand(drill=True, place=place(0, 100))
    scene.fly(1)
    scene.things = people[:2]
    scene.fly(2)
    _, first, _, missing = scene.alerts
    assert first.selected
    with pytest.raises(InputError, match="is a test"):
        scene.watch.select(drill.id)
    scene.watch.close_alert(first.id, AlertState.RESCUED)
    assert scene.watch.situation().selected.id == missing.id


def test_two_clear_people_who_cling_together_are_two_alerts():
    scene = Scene([Thing(5, 3, length_m=0.9), Thing(6, 3, length_m=0.9)])
    scene.fly(4)
    first, second = scene.alerts
    assert second.may_be == (first.id,)


def test_touching_boxes_in_the_corner_of_a_wide_lens_with_no_heading_raise_no_error():
    corner = [Thing(25.5, 13.5, length_m=0.9), Thing(26.3, 14, 0.8, 0.9)]
    scene = Scene(corner, {"camera.horizontal_fov_deg": 84}, telemetry=("fix", "height"))
    for visible in (corner, corner[1:], corner):
        scene.things = visible
        assert ContactState.ALERTED in [contact.state for contact in scene.fly(2).contacts]


def test_each_picture_of_a_person_is_kept():
    scene = Scene([person := Thing(0, 0)], rate_hz=2)
    for _ in range(3):
        scene.things = [person]
        scene.fly(31)
        scene.things = []
        scene.fly(3)
    (alert,) = scene.alerts
    pictures = [seen.chip_jpeg for seen in scene.watch.sightings(alert.id)]
    assert (len(set(pictures)), pictures[-1]) == (3, alert.chip_jpeg)


@pytest.mark.parametrize("size_px", [(384, 256), (640, 360)])
@pytest.mark.parametrize(("gap_s", "late_s"), [(0.0, 0.0), (0.5, 0.0), (1.2, 1.0), (1.8, 2.0), (4.0, 1.0)])
def test_publishers_that_restart_under_a_moving_drone_keep_the_alert(size_px, gap_s, late_s):
    """The pictures stop for `gap_s` and may come back at another size. The telemetry comes `late_s` after them."""
    scene = Scene([Thing(0, 0)], {"position.stale_after_s": 1}, drone_m=(-9, 0), velocity_mps=(2, 0))
    scene.size_px = (384, 256)
    scene.fly(2)
    telemetry, scene.telemetry, scene.size_px = scene.telemetry, ("height", "lens"), size_px
    scene.wait(gap_s, 0.1)
    scene.fly(late_s)
    scene.telemetry = telemetry
    scene.fly(2)

    assert [alert.in_view for alert in scene.alerts] == [True]
