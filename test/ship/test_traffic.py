"""AIS and MOB sentences, from their bytes to alerts and vessels in a real watch."""

import pyais
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scripted import Scene, Thing, metres_between, place
from ship.alerting import event

from yolo_bev_ros.records import AlertState, BeaconReport, EventKind, Origin, Vessel, VesselDetails
from yolo_bev_ros.settings.ship import ShipSettings
from yolo_bev_ros.ship.nmea.framing import Sentence, SentenceSplitter, framed
from yolo_bev_ros.ship.nmea.log import read_nmea_log
from yolo_bev_ros.ship.nmea.output import NmeaChannel
from yolo_bev_ros.ship.nmea.traffic import TrafficReader

CREW, OTHER_CREW, ACTIVE, UNDER_TEST = 972_001_234, 972_005_678, 14, 15


def ais(mmsi, at=None, message_type=1, **fields):
    latitude_deg, longitude_deg = place(*at) if at else (91, 181)
    values = {"type": message_type, "mmsi": mmsi, "lat": latitude_deg, "lon": longitude_deg, "status": ACTIVE, **fields}
    return "\r\n".join(pyais.encode_dict(values, talker_id="AI", sentence_type="VDM")).encode()


def mob(status="M", activated="120000", emitter="", source="6", position=("", "", "", "")):
    fields = [emitter, status, activated, source, "010624", "120000", *position, "", "", "", "0"]
    return framed(Sentence("SD", "MOB", fields))


def hear(scene, data):
    reader = TrafficReader()
    for sentence in SentenceSplitter().feed(data):
        if report := reader.read(sentence, scene.time_s):
            scene.watch.feed(report)
    scene.watch.flush()


@pytest.fixture
def scene():
    scene = Scene(ship_m=(-500, 0))
    scene.wait(2)
    yield scene
    scene.watch.close()


def test_a_beacon_has_one_alert_which_follows_it_through_a_restart(scene):
    hear(scene, ais(CREW))
    assert scene.alerts[0].position is None and str(scene.alerts[0].beacon) == "AIS-MOB 972001234"
    for minute in range(6):
        hear(scene, ais(CREW, (60 * minute, 900)) + ais(CREW, message_type=14, text="MOB ACTIVE"))
        scene.wait(60)
        if minute == 1:
            scene.watch.close()
            scene.start()
    (alert,) = scene.alerts
    assert metres_between(alert.position, place(360, 900)) < min(10, alert.position.ellipse_95[0])
    assert [each.kind for each in scene.events].count(EventKind.RAISED) == 1 and not alert.is_test


def test_a_camera_never_moves_a_beacons_alert_and_two_beacons_are_two_people(scene):
    hear(scene, ais(CREW, (0, 12)) + ais(OTHER_CREW, (0, 14)))
    scene.things = [Thing(0, 0)]
    scene.fly(3)
    first, second, seen = scene.alerts
    assert metres_between(first.position, place(0, 12)) < 1
    assert (second.may_be, set(seen.may_be)) == ((), {first.id, second.id})
    scene.watch.same_person(first.id, seen.id)
    scene.wait(10)
    hear(scene, ais(CREW, (0, 13)))
    assert len(scene.alerts) == 3


def test_a_closed_beacon_is_quiet_until_it_has_been_switched_off_and_on(scene):
    hear(scene, ais(CREW, (0, 0)))
    scene.watch.close_alert(scene.alerts[0].id, AlertState.RESCUED)
    for silent_s, alerts in ((200, 1), (200, 1), (400, 2)):
        scene.wait(silent_s)
        hear(scene, ais(CREW, (0, 0)))
        assert len(scene.alerts) == alerts


@pytest.mark.parametrize(
    "data", [ais(CREW, (0, 0), status=UNDER_TEST), ais(CREW, message_type=14, text="MOB TEST"), mob("T")]
)
def test_a_beacon_under_test_is_a_drill_and_hides_no_real_alarm(scene, data):
    scene.watch.set_standby(True)
    hear(scene, data * 8)
    hear(scene, ais(CREW, (0, 0)))
    assert [alert.origin for alert in scene.alerts] == [Origin.DRILL, Origin.LIVE]


def test_a_repeated_mob_sentence_is_one_alert_at_the_ship_and_a_new_press_is_another(scene):
    for data in (mob("V"), mob("E"), mob(), mob(), mob(activated="120100")):
        hear(scene, data)
        scene.wait(10)
    assert [metres_between(alert.position, place(-500, 0)) < 1 for alert in scene.alerts] == [True, True]
    hear(scene, ais(CREW, (-520, 0)))
    assert len(scene.alerts[-1].may_be) == 2
    hear(scene, mob("A", emitter="0A1B2", source="1", position=("5400.600", "N", "00700.000", "E")))
    assert scene.alerts[-1].position.lat_lon == pytest.approx((54.01, 7.0))


def test_our_own_sentences_raise_nothing_and_those_of_another_watch_are_not_sent_back(scene):
    channel = NmeaChannel(ShipSettings())
    scene.watch.raise_by_hand()
    ours = b"".join(channel.encode(scene.events[0]))
    scene.watch.close_alert(scene.alerts[0].id, AlertState.FALSE_ALARM)
    scene.watch.close()
    scene.start()
    hear(scene, ours)
    assert len(scene.alerts) == 1
    hear(scene, b"".join(channel.encode(event())))
    assert len(scene.alerts) == 2
    assert [line[3:6] for line in channel.encode(scene.events[-1])] == [b"TLL", b"WPL", b"ALR"]


def test_boats_are_matched_to_vessels_and_one_with_no_ais_is_marked(scene):
    def names():
        return [contact.ais_name for contact in scene.watch.situation().contacts]

    scene.things = [Thing(east_m, 0, length_m=5, class_id=1) for east_m in (-15, 15)]
    scene.fly(2)
    assert names() == [None, None]
    under_way = ais(244_000_001, (-14, -150), status=0, speed=10, course=0)
    hear(scene, ais(244_000_001, message_type=5, shipname="<b>SEA GULL</b>", to_bow=8, to_stern=2) + under_way)
    scene.wait(27)
    scene.fly(2)
    (vessel,) = scene.watch.situation().vessels
    assert metres_between(vessel, place(-14, 0)) < 8 and not scene.alerts
    by_longitude = sorted(scene.watch.situation().contacts, key=lambda contact: contact.position.longitude_deg)
    assert [contact.ais_name for contact in by_longitude] == ["<B>SEA GULL</B>", ""]
    scene.wait(600)
    assert scene.watch.situation().vessels == ()


def test_the_real_log_gives_what_pyais_reads_from_it_and_no_beacon(shared):
    path = shared / "data/formats/nmea/merrimac.log"
    records = list(read_nmea_log(path, traffic=TrafficReader()))
    lines = path.read_bytes().splitlines()
    start = next(number for number, line in enumerate(lines) if line[3:6] in (b"GGA", b"GLL", b"RMC", b"ZDA"))
    messages = [each.decode() for each in pyais.IterMessages(line for line in lines[start:] if b"VDM" in line)]
    expected = [(m.mmsi, m.lat, m.lon) for m in messages if m.msg_type in (1, 2, 3, 18, 19) and m.lat <= 90]
    assert [(r.mmsi, r.latitude_deg, r.longitude_deg) for r in records if isinstance(r, Vessel)] == expected
    names = {record.name for record in records if isinstance(record, VesselDetails)} - {""}
    assert names == {m.shipname for m in messages if m.msg_type in (5, 24) and getattr(m, "shipname", "")}
    assert len(expected) > 100 and names and not any(isinstance(record, BeaconReport) for record in records)


@given(st.sampled_from("1235>BCHK"), st.text("0123456789:;<=>?@ABW`aw~", max_size=80), st.sampled_from("0259x"))
def test_any_payload_gives_a_usable_record_or_none(first, rest, fill):
    for payload in (first + rest, first + ais(CREW, (0, 0)).decode().split(",")[5][1:7] + rest):
        record = TrafficReader().read(Sentence("AI", "VDM", ["1", "1", "", "A", payload, fill]), 0.0)
        position = record if isinstance(record, Vessel) else getattr(record, "place", None)
        assert position is None or (abs(position.latitude_deg) <= 90 and abs(position.longitude_deg) <= 180)
