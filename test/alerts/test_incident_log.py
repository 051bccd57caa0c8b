import shutil
import sqlite3
import threading
from contextlib import closing
from pathlib import Path

import pytest
from loopback import wait_for
from scripted import Scene, Thing, metres_between, place

from yolo_bev_ros.alerts.incident_log import IncidentLog
from yolo_bev_ros.alerts.journal import default_log_file
from yolo_bev_ros.records import AlertState, EventKind, Level, Origin, Zone


@pytest.fixture
def log_file(tmp_path):
    return tmp_path / "ship" / "log.sqlite3"


def scene_on(log_file, **fields):
    return Scene([Thing(5, 3)], {"alerts.log_file": log_file}, **fields)


def stored(log_file):
    with closing(IncidentLog(log_file)) as log:
        return [entry.event.alert for entry in log.latest()]


def test_an_alert_is_on_the_disk_before_anyone_hears_of_it(log_file):
    scene, on_disk = scene_on(log_file), []
    scene.watch.add_listener(lambda event: on_disk.append(event.alert in stored(log_file)))
    scene.fly(0.6)
    scene.watch.acknowledge(scene.alerts[0].id)
    assert on_disk == [True, True]


def test_a_restart_restores_alerts_and_zones_and_doubles_nobody(log_file):
    scene = scene_on(log_file)
    zone = Zone("a'; DROP TABLE zones; --", (place(100, 0), place(200, 0), place(200, 90)))
    scene.watch.set_zones([zone])
    scene.things.append(Thing(-9, 0))
    scene.fly(1)
    first, second = scene.alerts
    before = scene.watch.acknowledge(first.id), scene.watch.close_alert(second.id, AlertState.RESCUED)
    scene.events.clear()
    scene.start()  # without closing, as after a crash
    assert tuple(scene.alerts) == before
    assert [(event.kind, event.alert.id) for event in scene.events] == [(EventKind.RESTORED, first.id)]
    assert scene.watch.situation().zones == (zone,)
    scene.things.pop()
    scene.wait(20)
    scene.fly(2)
    assert [(alert.state, alert.in_view) for alert in scene.alerts] == [
        (AlertState.ACKNOWLEDGED, True),
        (AlertState.RESCUED, False),
    ]
    assert [event.kind for event in scene.watch.history(second.id)] == [EventKind.RAISED, EventKind.CLOSED]


@pytest.mark.parametrize("origin", [Origin.REPLAY, Origin.SIMULATION])
def test_only_live_and_drill_alerts_enter_the_ships_log(log_file, origin):
    scene = scene_on(log_file, origin=origin)
    scene.fly(1)
    assert scene.alerts
    assert not log_file.exists()
    scene_on(log_file).watch.raise_by_hand(drill=True)
    assert [alert.origin for alert in stored(log_file)] == [Origin.DRILL]


def test_each_namespace_has_its_own_log():
    assert len({default_log_file(name) for name in ("/", "/a", "/a/b", "/a_b")}) == 4


def test_a_locked_log_delays_no_alert_and_catches_up(log_file):
    scene = scene_on(log_file)
    with closing(sqlite3.connect(log_file)) as other:
        other.execute("BEGIN IMMEDIATE")
        scene.fly(1)
        assert scene.events[0].kind is EventKind.RAISED
        assert "not stored" in scene.check("incident log").message
    scene.fly(1.1)
    assert scene.check("incident log").level is Level.OK
    assert [alert.id for alert in stored(log_file)] == [scene.alerts[0].id]


@pytest.mark.parametrize(
    ("script", "cause"),
    [
        ("PRAGMA user_version = 99", "newer release"),
        ("PRAGMA application_id = 0", "another program"),
        (None, "not a data"),
    ],
)
def test_a_file_that_is_not_ours_to_write_is_left_alone_and_alerts_go_out(log_file, script, cause):
    IncidentLog(log_file).close()
    if script:
        with closing(sqlite3.connect(log_file)) as database:
            database.execute(script)
    else:
        log_file.write_text("the captain's notes\n" * 100)
    before = log_file.read_bytes()
    scene = scene_on(log_file)
    scene.fly(2)
    assert scene.events[0].kind is EventKind.RAISED
    assert cause in scene.check("incident log").message
    assert log_file.read_bytes() == before


def test_a_broken_listener_keeps_the_alert_from_no_other(log_file):
    scene, heard = scene_on(log_file), []
    scene.watch.add_listener(lambda event: 1 / 0)
    scene.watch.add_listener(heard.append)
    scene.fly(1)
    assert heard[0].kind is EventKind.RAISED


def test_a_log_in_format_1_opens_whole(tmp_path):
    scene = scene_on(shutil.copy(Path(__file__).with_name("incidents-format-1.sqlite3"), tmp_path))
    seen, drill = scene.alerts
    assert (seen.state, drill.state, drill.origin) == (AlertState.ACKNOWLEDGED, AlertState.RESCUED, Origin.DRILL)
    assert metres_between(seen.position, place(5, 3)) < 0.1
    assert seen.chip_jpeg.startswith(b"\xff\xd8")
    assert [event.kind for event in scene.watch.history(seen.id)][:2] == [EventKind.RAISED, EventKind.ACKNOWLEDGED]
    assert [zone.name for zone in scene.watch.situation().zones] == ["beach"]
    (sighting,) = scene.watch.sightings(seen.id)
    assert (sighting.chip_jpeg, sighting.chip_box_xyxy) == (seen.chip_jpeg, seen.chip_box_xyxy)
    assert (seen.camera_id, drill.camera_id) == ("", None)
    assert metres_between(sighting.position, place(5, 3)) < 0.1


def test_upgrading_a_log_keeps_every_row_and_reading_one_changes_nothing(tmp_path):
    path = Path(shutil.copy(Path(__file__).with_name("incidents-format-1.sqlite3"), tmp_path))
    query, before = "SELECT number, alert_id, kind, time_s, datum_json FROM events", path.read_bytes()
    with closing(IncidentLog(path, read_only=True)) as log:
        read = log.latest()
    assert path.read_bytes() == before
    with closing(sqlite3.connect(path)) as database:
        rows = database.execute(query).fetchall()
        with closing(IncidentLog(path)) as log:
            assert (log.latest(), log.damaged_rows) == (read, 0)
        assert database.execute(query).fetchall() == rows
        assert database.execute("PRAGMA user_version").fetchone() == (2,)


def test_answers_the_selection_and_possible_contacts_survive_a_restart(log_file):
    scene = scene_on(log_file)
    scene.things += [Thing(-9, 0), Thing(-20, 9)]
    by_hand = scene.watch.raise_by_hand(place=place(0, 0))
    scene.fly(1)
    scene.things = [Thing(20, -9, score=0.62)]
    scene.fly(0.8)
    scene.wait(3)
    _, joined, other, chosen = scene.alerts
    scene.watch.same_person(joined.id), scene.watch.someone_else(other.id), scene.watch.select(chosen.id)

    def standing():
        listed = [*scene.alerts, *scene.watch.possible_contacts()]
        return [(a.id, a.state, a.may_be, a.ruled_out, a.joined_to, a.joined, a.selected) for a in listed]

    before = standing()
    scene.start()
    scene.wait(1)
    assert standing() == before
    assert [state for _, state, *_ in before].count(AlertState.POSSIBLE) == 1
    assert metres_between(scene.alerts[0].position, place(5, 3)) < 0.5
    scene.watch.undo(joined.id)
    assert scene.alerts[0].id == by_hand.id
    assert metres_between(scene.alerts[0].position, place(0, 0)) < 0.5


@pytest.mark.parametrize("host_offset_s", [0, 1e6])
def test_the_log_knows_when_the_watch_was_down(log_file, host_offset_s):
    scene = scene_on(log_file, host_offset_s=host_offset_s)
    scene.wait(25)
    stopped_s, scene.time_s = scene.time_s, scene.time_s + 600
    scene.watch.close()
    scene.start()
    scene.wait(1)
    scene.fly(0)
    assert scene.watch.downtime() == [pytest.approx((stopped_s, stopped_s + 601), abs=0.01)]


@pytest.mark.parametrize("stalls", ["disk", "listener"])
def test_frames_and_telemetry_go_on_while_the_disk_or_a_listener_hangs(log_file, monkeypatch, stalls):
    scene, stalled, released, append = scene_on(log_file), threading.Event(), threading.Event(), IncidentLog.append

    def stall(*_):
        stalled.set()
        assert released.wait(60)

    if stalls == "disk":
        monkeypatch.setattr(IncidentLog, "append", lambda log, entries: (entries and stall(), append(log, entries)))
        monkeypatch.setattr("yolo_bev_ros.alerts.log_keeper.LONGEST_WAIT_S", 60)
    else:
        scene.watch.add_listener(stall)
    scene.flushes = False
    scene.fly(1)
    assert stalled.wait(10)
    scene.things.append(Thing(-9, 0))
    scene.fly(2)
    assert len(scene.alerts) == 2
    released.set()
    scene.watch.flush()
    assert [event.alert.id for event in scene.events if event.kind is EventKind.RAISED] == [a.id for a in scene.alerts]


def test_a_bag_played_to_a_live_watch_raises_tests_that_stay_out_of_the_log_and_hide_nobody(log_file):
    scene = scene_on(log_file)
    scene.watch.origin = Origin.REPLAY
    scene.fly(1)
    assert scene.watch.history(scene.alerts[0].id)[0].kind is EventKind.RAISED
    scene.watch.origin = Origin.LIVE
    scene.fly(1)
    assert [alert.origin for alert in scene.alerts] == [Origin.REPLAY, Origin.LIVE]
    assert [alert.origin for alert in stored(log_file)] == [Origin.LIVE]


def test_a_watch_that_keeps_crashing_still_stores_where_it_last_saw_each_person(log_file):
    scene = scene_on(log_file)
    scene.fly(1)
    scene.watch.acknowledge(scene.alerts[0].id)
    for _ in range(12):
        scene.time_s += 5
        scene.start()
        scene.fly(1.5)
    (alert,) = stored(log_file)
    assert scene.time_s - alert.last_seen_s < 2
    assert alert.state is AlertState.ACKNOWLEDGED


def test_a_restart_before_the_fix_is_back_doubles_nobody(log_file):
    scene = scene_on(log_file)
    scene.fly(9)
    scene.watch.acknowledge(scene.alerts[0].id)
    scene.telemetry = ()
    scene.time_s += 12
    scene.start()
    scene.fly(1)
    assert [(alert.state, alert.in_view) for alert in scene.alerts] == [(AlertState.ACKNOWLEDGED, True)]


@pytest.mark.parametrize(
    "change",
    [
        "alert_json = 'oops'",
        "alert_json = replace(hex(zeroblob(2000)), '0', '[')",
        "datum_json = json_set(datum_json, '$.east_mps', 'x')",
        "datum_json = json_set(datum_json, '$.time_s', 1e308)",
        "datum_json = json_set(datum_json, '$.position.latitude_deg', 91)",
    ],
)
def test_a_damaged_row_is_named_and_gives_way_to_the_one_before(log_file, change):
    scene = scene_on(log_file)
    scene.fly(1)
    alerts = scene.watch.acknowledge(scene.alerts[0].id), scene.watch.raise_by_hand()
    with closing(sqlite3.connect(log_file)) as database, database:
        database.execute(f"UPDATE events SET {change} WHERE kind = 'acknowledged'")
    scene.start()
    scene.fly(1)
    assert [(alert.id, alert.state) for alert in scene.alerts] == [(alert.id, AlertState.ACTIVE) for alert in alerts]
    assert "damaged rows were skipped: 1" in scene.check("incident log").message


def test_a_disk_that_hangs_holds_one_alert_back_briefly_and_stores_each_once(log_file, monkeypatch):
    scene, answering, append = scene_on(log_file), threading.Event(), IncidentLog.append

    def stalling(log, entries):
        assert not entries or answering.wait(60)
        append(log, entries)

    monkeypatch.setattr(IncidentLog, "append", stalling)
    monkeypatch.setattr("yolo_bev_ros.alerts.log_keeper.LONGEST_WAIT_S", 0.1)
    ids = [scene.watch.raise_by_hand().id for _ in range(3)]
    assert [event.alert.id for event in scene.events] == ids
    assert "the disk does not answer" in scene.check("incident log").message
    answering.set()
    wait_for(lambda: scene.check("incident log").level is Level.OK)
    assert [len(scene.watch.history(alert.id)) for alert in stored(log_file)] == [1, 1, 1]


@pytest.mark.parametrize("mishap", ["the telemetry comes late", "it is killed again before any frame"])
def test_a_ragged_restart_doubles_nobody(log_file, mishap):
    scene = scene_on(log_file, velocity_mps=(0, 0.6), noise=0.5)
    for _ in range(3):
        scene.fly(2)
        scene.time_s, scene.drone_m = scene.time_s + 8, (scene.drone_m[0] + 4, 0)
        scene.start()
        if mishap == "the telemetry comes late":
            telemetry, scene.telemetry = scene.telemetry, ()
            scene.fly(1.5)
            scene.telemetry = telemetry
        else:
            scene.wait(3)
            scene.start()
    scene.fly(2)
    assert [alert.in_view for alert in scene.alerts] == [True]


def test_a_newcomer_who_is_passed_while_the_telemetry_is_awaited_still_alerts(log_file):
    scene = scene_on(log_file)
    scene.fly(2)
    scene.time_s, scene.telemetry, scene.things = scene.time_s + 8, (), [Thing(-15, -9)]
    scene.start()
    scene.fly(1)
    scene.things = []
    scene.fly(3)
    assert len(scene.alerts) == 2
