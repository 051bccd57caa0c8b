import json
import math
from datetime import datetime, time, timezone
from xml.etree import ElementTree

import pynmea2
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from pynmea2.nmea_utils import dm_to_sd
from ship.alerting import ALERT, closing, event

from yolo_bev_ros.records import AlertState, EventKind, Origin, Position
from yolo_bev_ros.settings.ship import ShipSettings
from yolo_bev_ros.ship.cot import CotChannel
from yolo_bev_ros.ship.nmea.output import NmeaChannel
from yolo_bev_ros.ship.signalk import notification as notification_of
from yolo_bev_ros.ship.webhook import document

MOB_FIELDS = "emitter status activated source date time lat lat_dir lon lon_dir course speed mmsi battery"


class MOB(pynmea2.TalkerSentence):
    """pynmea2 checks its framing and checksum, but has to be told its fields."""

    fields = tuple((name, name) for name in MOB_FIELDS.split())


class ALR(pynmea2.TalkerSentence):
    fields = tuple((name, name) for name in ("time", "number", "condition", "acknowledged", "text"))


def sentences(alert_event, channel=None):
    lines = (channel or NmeaChannel(ShipSettings(mmsi=2_320_001))).encode(alert_event)
    assert all(len(line) <= 82 and line.startswith(b"$") and line.endswith(b"\r\n") for line in lines)
    parsed = [pynmea2.parse(line.decode("ascii"), check=True) for line in lines]
    assert all(len(sentence.data) == len(sentence.fields) for sentence in parsed)
    return {sentence.sentence_type: sentence for sentence in parsed}


def cot(alert_event):
    return [ElementTree.fromstring(xml) for xml in CotChannel(ShipSettings()).encode(alert_event)]


def notification(alert_event):
    return notification_of(alert_event.alert)


def test_an_alert_in_nmea():
    found = sentences(event())
    assert ",".join(found["MOB"].data) == "ABCDE,A,120000,0,010624,120105,3330.0000,S,07015.0000,W,,,002320001,"
    target = found["TLL"]
    assert (target.target_number, target.target_name, target.target_status) == (99, "MOB-ABCDE", "T")
    assert target.timestamp == time(12, 1, 5, tzinfo=timezone.utc)
    assert found["WPL"].waypoint_id == "MOB-ABCDE"
    assert sentences(event(manual=True))["MOB"].status == "M"


@given(st.floats(0.001, 90), st.sampled_from((1, -1)), st.floats(-180, 360))
@example(59.99999999, -1, 179.99999999)
def test_any_position_reads_back_within_a_fifth_of_a_metre(latitude, sign, longitude):
    found = sentences(event(origin=Origin.SIMULATION, position=Position(sign * latitude, longitude, 1, 1)))
    assert list(found) == ["MOB", "TLL", "WPL", "ALR"]
    for sentence in list(found.values())[:3]:
        assert float(sentence.lat[2:]) < 60 and float(sentence.lon[3:]) < 60 and float(sentence.lon) <= 18_000
        assert dm_to_sd(sentence.lat) * {"N": 1, "S": -1}[sentence.lat_dir] == pytest.approx(sign * latitude, abs=1e-6)
        east = dm_to_sd(sentence.lon) * {"E": 1, "W": -1}[sentence.lon_dir]
        assert math.remainder(east - longitude, 360) == pytest.approx(0, abs=1e-6)


def test_a_closing_clears_every_output():
    channel = NmeaChannel(ShipSettings())
    sentences(event(), channel)
    found = sentences(closing(), channel)
    assert (list(found), found["MOB"].status, found["TLL"].target_status) == (["MOB", "TLL", "ALR"], "V", "L")
    assert found["ALR"].condition == "V"
    assert notification(closing()) is None
    marker, _ = cot(closing())
    assert marker.get("stale") == marker.get("time") and marker.get("uid") == cot(event())[0].get("uid")


def test_every_output_says_who_an_alert_may_be_and_whom_it_was_joined_to():
    doubtful = event(may_be=("11111111", "22222222"))
    texts = [notification(doubtful)["message"], document(doubtful)["text"], cot(doubtful)[0].findtext("detail/remarks")]
    assert all(text.endswith("; may be 11111 or 22222") for text in texts)
    assert sentences(doubtful)["ALR"].text == "MAN OVERBOARD ABCDE MAY BE 11111 OR 22222"
    joined = event(EventKind.CLOSED, state=AlertState.JOINED, joined_to="11111111")
    assert document(joined)["text"] == "Man overboard ABCDE is the same person as 11111"
    assert (document(joined)["state"], document(joined)["joined_to"]) == ("joined", "11111111")
    assert (sentences(joined)["MOB"].status, sentences(joined)["ALR"].condition) == ("V", "V")
    assert notification(joined) is None and cot(joined)[1].get("type") == "b-a-o-can"


def test_open_alerts_never_share_a_target_number():
    channel = NmeaChannel(ShipSettings())
    numbers = [sentences(event(id=f"{n:08x}"), channel)["TLL"].target_number for n in range(100)]
    assert len(set(numbers)) == 100
    assert list(sentences(event(id="ffffffff"), channel)) == ["MOB", "WPL", "ALR"]
    sentences(closing(id="00000007"), channel)
    assert sentences(event(EventKind.UPDATED, id="ffffffff"), channel)["TLL"].target_number == numbers[7]
    assert "TLL" not in sentences(closing(id="00000007"), channel)


@pytest.mark.parametrize("origin", Origin)
def test_all_but_live_alerts_are_marked_as_tests(origin):
    raised, is_test = event(origin=origin, manual=True), origin is not Origin.LIVE
    found, (marker, *_), value, body = sentences(raised), cot(raised), notification(raised), document(raised)
    texts = [found["TLL"].target_name, found["WPL"].waypoint_id, value["message"], body["text"]]
    texts += [marker.find("detail/contact").get("callsign"), marker.findtext("detail/remarks")]
    assert [text.startswith("TEST") for text in texts] == [is_test] * 6
    assert [found["MOB"].status == "T", "opex" in marker.attrib, value["data"]["test"], body["test"]] == [is_test] * 4


@pytest.mark.parametrize("position", [None, Position(0, 0, 1, 1), Position(math.nan, 4, 1, 1)])
def test_no_position_is_never_sent_as_one(position):
    raised = event(position=position, camera_bearing_deg=45)
    found = sentences(raised)
    assert list(found) == ["MOB", "ALR"]
    assert (found["MOB"].status, found["MOB"].source, found["MOB"].lat, found["MOB"].lon) == ("A", "6", "", "")
    assert "position" not in notification(raised)
    assert document(raised)["latitude"] is document(raised)["longitude"] is None
    assert document(raised)["text"] == "MAN OVERBOARD ABCDE, position unknown, bearing 045°T from the drone"
    channel = CotChannel(ShipSettings())
    assert channel.encode(raised) == [] and "no position" in channel.caveat
    assert channel.encode(event(EventKind.UPDATED)) and channel.caveat is None


def test_tak_gets_an_emergency_that_links_to_the_marker_and_is_cancelled():
    marker, alarm = cot(event())
    assert (alarm.get("type"), alarm.find("detail/emergency").get("type")) == ("b-a-o-tbl", "Man overboard")
    assert alarm.find("detail/link").attrib == {"uid": marker.get("uid"), "type": marker.get("type"), "relation": "p-p"}
    _, cancel = cot(closing())
    assert (cancel.get("uid"), cancel.get("type")) == (alarm.get("uid"), "b-a-o-can")
    assert cancel.find("detail/emergency").get("cancel") == "true" and cancel.get("stale") > cancel.get("time")
    assert cot(event(origin=Origin.DRILL))[1].find("detail/emergency").get("type").startswith("TEST")
    assert len(cot(event(origin=Origin.REPLAY))) == 1


@pytest.mark.parametrize(("speed_mps", "marks"), [(0, 1), (0.5, 6), (20, 10)])
def test_a_waypoint_is_sent_again_only_when_it_is_out_of_date(speed_mps, marks):
    channel = NmeaChannel(ShipSettings())
    events = (
        event(EventKind.UPDATED, updated_s=second, position=Position(50 + second * speed_mps / 111_000, 4, 1, 1))
        for second in range(600)
    )
    assert sum("WPL" in sentences(each, channel) for each in events) == marks
    assert "WPL" in sentences(event(EventKind.RESTORED, updated_s=600), channel)


def test_an_old_alert_is_fresh_on_tak():
    marker, _ = cot(event())
    assert marker.find("point").attrib == {"lat": "-33.5000000", "lon": "-70.2500000", "ce": "12.2"} | dict.fromkeys(
        ("hae", "le"), "9999999.0"
    )
    assert datetime.strptime(marker.get("stale"), "%Y-%m-%dT%H:%M:%S.%f%z") > datetime.now(timezone.utc)


def test_the_webhook_carries_the_picture_only_on_request():
    raised = event(chip_jpeg=b"jpeg", range_m=420.0, bearing_deg=90.0)
    body = json.loads(json.dumps(document(raised), allow_nan=False))
    assert (body["id"], body["event"], body["latitude"], body["first_seen"]) == (
        ALERT.id,
        "raised",
        -33.5,
        "2024-06-01T12:00:00.000Z",
    )
    assert body["text"] == "MAN OVERBOARD ABCDE at 33°30.000'S 070°15.000'W, within 12 m, 420 m at 090°T from the ship"
    assert "picture_jpeg_base64" not in body
    assert document(raised, with_picture=True)["picture_jpeg_base64"] == "anBlZw=="
