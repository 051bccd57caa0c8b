"""The life of an alert: latch, operator, suppression, drift and search."""

import pytest
from scripted import Scene, Thing, metres_between, place

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.earth import mahalanobis_squared
from yolo_bev_ros.records import AlertState, ContactState, EventKind, LatLon, Level, Origin, Zone
from yolo_bev_ros.records.places import CHI_SQUARE_95

SQUARE = Zone("rescue boat", (place(-10, -10), place(10, -10), place(10, 10), place(-10, 10)))


def alerted(*things, **fields):
    scene = Scene(list(things) or [Thing(5, 3)], **fields)
    scene.fly(1)
    return scene, scene.alerts[0].id


def test_an_alert_outlasts_its_person_and_is_repeated_each_second():
    scene, _ = alerted()
    scene.events.clear()
    scene.wait(3600)
    assert [event.kind for event in scene.events] == [EventKind.UPDATED] * 3600
    assert (scene.alerts[0].state, scene.alerts[0].in_view) == (AlertState.ACTIVE, False)


def test_range_and_bearing_are_from_the_ship():
    scene, _ = alerted(ship_m=(105, 3))
    assert (scene.alerts[0].range_m, scene.alerts[0].bearing_deg) == pytest.approx((100, 270), abs=0.1)


def test_an_acknowledged_alert_stays_silent_and_follows_its_person_and_then_their_drift():
    scene, alert_id = alerted(Thing(-15, 0, velocity_mps=(0.5, 0)))
    scene.watch.acknowledge(alert_id)
    scene.fly(59)
    seen = scene.alerts[0].position
    assert metres_between(seen, place(15, 0)) < 0.1
    scene.wait(100)
    (alert,) = scene.alerts
    assert alert.state is AlertState.ACKNOWLEDGED
    assert metres_between(alert.position, place(65, 0)) < 8
    assert alert.position.ellipse_95[0] > 2 * seen.ellipse_95[0]


def test_closing_mutes_the_contact_while_it_is_tracked_and_can_be_undone():
    scene, alert_id = alerted()
    scene.watch.close_alert(alert_id, AlertState.FALSE_ALARM)
    assert [contact.state for contact in scene.fly(15).contacts] == [ContactState.MUTED]
    assert not scene.watch.situation().alerts
    assert scene.watch.reopen(alert_id).state is AlertState.ACTIVE
    assert [contact.alert_id for contact in scene.fly(1).contacts] == [alert_id]


def test_a_closed_alert_does_not_hide_the_next_person_in_that_place():
    scene, alert_id = alerted()
    scene.watch.close_alert(alert_id, AlertState.RESCUED)
    scene.things = []
    scene.fly(6)
    scene.things = [Thing(5, 3)]
    scene.fly(1)
    assert [alert.state for alert in scene.alerts] == [AlertState.RESCUED, AlertState.ACTIVE]


def test_wrong_commands_name_the_cause_and_repeated_ones_do_nothing():
    scene, alert_id = alerted()
    with pytest.raises(InputError, match="no alert 'nobody'"):
        scene.watch.acknowledge("nobody")
    with pytest.raises(InputError, match="rescued or as a false alarm"):
        scene.watch.close_alert(alert_id, AlertState.ACTIVE)
    for _ in range(2):
        scene.watch.close_alert(alert_id.upper(), AlertState.RESCUED)
    with pytest.raises(InputError, match="reopen it first"):
        scene.watch.acknowledge(alert_id)
    assert [event.kind for event in scene.events].count(EventKind.CLOSED) == 1


@pytest.mark.parametrize("origin", list(Origin))
def test_an_alert_says_where_it_came_from(origin):
    (alert,) = alerted(origin=origin)[0].alerts
    assert (alert.origin, alert.is_test) == (origin, origin is not Origin.LIVE)


def test_replays_repeat_their_ids_and_live_watches_never_do():
    assert alerted(origin=Origin.REPLAY)[1] == alerted(origin=Origin.REPLAY)[1]
    assert alerted(origin=Origin.SIMULATION)[1] != alerted(origin=Origin.SIMULATION)[1]


def test_standby_shows_the_person_as_suppressed_and_alerts_when_it_ends():
    scene = Scene([Thing(5, 3)], {"alerts.standby": True})
    (contact,) = scene.fly(2).contacts
    assert (contact.state, contact.suppressed_because) == (ContactState.SUPPRESSED, "standby")
    assert scene.check("alerting").level is Level.WARN
    scene.watch.set_standby(False)
    assert not scene.alerts
    scene.fly(0.1)
    assert len(scene.alerts) == 1


@pytest.mark.parametrize(("ship_m", "alerts"), [((10, 0), 0), (None, 0), ((900, 0), 1)])
def test_crew_on_deck_do_not_alert_but_a_low_look_far_from_the_ship_does(ship_m, alerts):
    scene = Scene([Thing(0.5, 0)], height_m=4, ship_m=ship_m)
    (contact,) = scene.fly(2).contacts
    assert len(scene.alerts) == alerts
    assert contact.suppressed_because == (None if alerts else "below the minimum height")


def test_a_swimmer_beside_the_hull_alerts():
    scene, _ = alerted(Thing(5, 0), Thing(0, 0, score=0.95, length_m=12, class_id=1), ship_m=(0, 0))
    assert scene.alerts[0].range_m == pytest.approx(5, abs=0.1)


def test_a_zone_suppresses_only_those_whose_whole_ellipse_is_inside_it():
    scene = Scene([Thing(-5, 0), Thing(15, 0)])
    scene.watch.set_zones([Zone("beach", (place(-60, -40), place(10, -40), place(10, 40), place(-60, 40)))])
    assert [contact.suppressed_because for contact in scene.fly(2).contacts] == ["in zone beach", None]
    assert not scene.watch.situation().useless_zones
    scene.things[0].velocity_mps = (1, 0)
    scene.fly(8)
    assert len(scene.alerts) == 2


def test_a_zone_narrower_than_the_ellipse_suppresses_nobody_and_is_said_to_be_useless():
    scene = Scene([Thing(0, 14)], telemetry=("fix",))
    scene.watch.set_zones([Zone("pier", (place(-300, -6), place(300, -6), place(300, 6), place(-300, 6)))])
    scene.fly(1)
    assert len(scene.alerts) == 1
    assert scene.watch.situation().useless_zones == ("pier",)
    assert "pier: narrower than" in scene.check("zones").message


@pytest.mark.parametrize("ship_m", [(30, 0), (200, 0), None])
@pytest.mark.parametrize("deck_is_set", [True, False])
def test_a_swimmer_seen_from_just_above_a_high_deck_alerts(ship_m, deck_is_set):
    scene = Scene([Thing(0.5, 0.5)], {"position.deck_height_m": 30 if deck_is_set else None}, ship_m=ship_m)
    scene.height_m, scene.deck_m = 32, 30
    scene.fly(1)
    assert len(scene.alerts) == 1


def test_crew_on_a_high_deck_far_from_the_antenna_do_not_alert():
    # Someone 1.5 m long, 3 m below the camera, covers as much as 16 m of the sea.
    scene = Scene([Thing(0, 0, length_m=16)], {"position.deck_height_m": 30}, ship_m=(250, 0), height_m=33, deck_m=30)
    assert [contact.state for contact in scene.fly(2).contacts] == [ContactState.SUPPRESSED]


def test_a_low_look_at_the_water_away_from_a_low_deck_alerts():
    scene = Scene(height_m=40, velocity_mps=(20, 0), rate_hz=5)
    scene.fly(10)
    scene.height_m, scene.velocity_mps, scene.things = 4, (0, 0), [Thing(200, 0)]
    scene.fly(4)
    assert len(scene.alerts) == 1


@pytest.mark.parametrize("telemetry", [("fix", "height", "attitude", "lens"), ("fix", "height", "attitude")])
def test_a_zoom_that_the_telemetry_does_not_tell_hides_nobody(telemetry):
    scene = Scene([Thing(2, 1, length_m=1.8)], {"camera.horizontal_fov_deg": 69}, telemetry=telemetry, zoom=3)
    scene.fly(1)
    assert len(scene.alerts) == 1


def test_a_position_too_vague_to_be_in_a_zone_alerts():
    scene = Scene([Thing(25, 0)], telemetry=("fix",))
    scene.watch.set_zones([SQUARE])
    scene.fly(1)
    assert len(scene.alerts) == 1


@pytest.mark.parametrize(
    "zone",
    [
        Zone("line", SQUARE.corners[:2]),
        Zone("flat", (place(0, 0), place(50, 50), place(90, 90))),
        Zone("off", (*SQUARE.corners, LatLon(95, 0))),
    ],
)
def test_a_bad_zone_is_refused(zone):
    with pytest.raises(InputError, match=zone.name):
        Scene().watch.set_zones([zone])


@pytest.mark.parametrize("ago_s", [None, 300])
def test_a_manual_alarm_starts_from_where_the_ship_was(ago_s):
    scene = Scene(ship_m=(0, 0), ship_velocity_mps=(6, 0))
    scene.wait(400)
    alert = scene.watch.raise_by_hand(time_s=ago_s and scene.time_s - ago_s)
    assert (alert.manual, alert.origin, alert.first_seen_s) == (True, Origin.LIVE, scene.time_s - (ago_s or 0))
    assert metres_between(alert.position, place(6 * (400 - (ago_s or 0)), 0)) < 0.5


def test_a_manual_alarm_from_before_the_ships_track_is_reckoned_back_and_says_so():
    scene = Scene(ship_m=(0, 0), ship_velocity_mps=(6, 0))
    scene.wait(10)
    alert = scene.watch.raise_by_hand(time_s=scene.time_s - 610)
    assert metres_between(alert.position, place(-3600, 0)) < 5
    assert mahalanobis_squared(alert.position, place(-3300, 1000)) < CHI_SQUARE_95
    assert alert.note.startswith("Reckoned back 10.0 minutes")


def test_a_manual_alarm_needs_no_position_but_refuses_a_wrong_time_or_place():
    scene = Scene(telemetry=())
    scene.wait(1)
    assert scene.watch.raise_by_hand().position is None
    with pytest.raises(InputError, match="time of the fall"):
        scene.watch.raise_by_hand(time_s=scene.time_s + 3600)
    with pytest.raises(InputError, match="not a usable"):
        scene.watch.raise_by_hand(place=LatLon(0, 0))


@pytest.mark.parametrize(
    ("fields", "score", "alerts"),
    [({"height_m": 4}, 0.9, 1), ({"settings": {"alerts.standby": True}}, 0.9, 1), ({}, 0.52, 2)],
)
def test_neither_the_crew_nor_a_doubtful_shape_takes_over_a_missing_persons_alert(fields, score, alerts):
    scene = Scene([Thing(0.5, 0, score)], ship_m=(20, 0), **fields)
    scene.wait(1)
    scene.watch.raise_by_hand()
    scene.fly(8)
    assert len(scene.alerts) == alerts
    assert metres_between(scene.alerts[0].position, place(20, 0)) < 0.1
