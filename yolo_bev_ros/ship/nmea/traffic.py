"""AIS and MOB sentences to vessels and beacon reports."""

import re
from typing import Any

from yolo_bev_ros.notation import KNOT_MPS
from yolo_bev_ros.records import Beacon, BeaconKind, BeaconReport, LatLon, ShipFix, Traffic, Vessel, VesselDetails
from yolo_bev_ros.ship.nmea.framing import Sentence, framed
from yolo_bev_ros.ship.nmea.instruments import Fields

BEACON_PREFIXES = {970: BeaconKind.AIS_SART, 972: BeaconKind.AIS_MOB, 974: BeaconKind.AIS_EPIRB}
POSITION_BITS = {1: 168, 2: 168, 3: 168, 18: 168, 19: 312}
DETAIL_TYPES, SAFETY_TEXT = (5, 24), 14
UNDER_TEST = 15
"""A beacon's navigational status. It is 14 when active."""
NO_RECEIVER_SECOND = 63
NO_SPEED_KN, NO_COURSE_DEG = 102.3, 360.0
MOST_FRAGMENTS_HELD = 100


class TrafficReader:
    """Reads one link. It joins AIS messages that take several sentences, and passes over damaged ones."""

    def __init__(self) -> None:
        self._fragments: dict[tuple[str, ...], list[str]] = {}

    def read(self, sentence: Sentence, time_s: float) -> Traffic | None:
        """The vessel or beacon in a sentence. The ship's own VDO is neither."""
        if sentence.kind == "MOB":
            return _from_mob_sentence(sentence, time_s)
        if sentence.kind == "VDM" and len(sentence.fields) >= 6 and (payload := self._whole_payload(sentence)):
            return _from_ais(payload, sentence.fields[5], time_s)
        return None

    def _whole_payload(self, sentence: Sentence) -> str | None:
        count, number, sequence, channel, payload = sentence.fields[:5]
        key = sentence.talker, count, sequence, channel
        earlier = self._fragments.pop(key, [])
        parts = [payload] if number == "1" else [*earlier, payload]
        if number != str(len(parts)) or len(number) > 1:
            return None
        if number == count:
            return "".join(parts)
        if len(self._fragments) >= MOST_FRAGMENTS_HELD:
            self._fragments.clear()
        self._fragments[key] = parts
        return None


def _from_ais(payload: str, fill_bits: str, time_s: float) -> Traffic | None:
    import pyais  # It takes a sixth of a second, and most watches have no AIS.

    if not re.fullmatch(r"[0-W`-w]{7,},[0-5]", f"{payload},{fill_bits}"):
        return None
    try:
        line = framed(Sentence("AI", "VDM", ["1", "1", "", "A", payload, fill_bits]))
        message: dict[str, Any] = pyais.decode(b"!" + line[1:].strip()).asdict()
    except (pyais.exceptions.AISBaseException, ValueError):
        return None
    mmsi, message_type, place = message["mmsi"], message["msg_type"], None
    if has_position := 6 * len(payload) >= POSITION_BITS.get(message_type, 10**6):
        place = _usable(message["lat"], message["lon"])
    if kind := BEACON_PREFIXES.get(mmsi // 10**6):
        beacon, text = Beacon(kind, str(mmsi)), message.get("text") or ""
        if has_position:
            is_own_fix = message["second"] != NO_RECEIVER_SECOND
            return BeaconReport(time_s, beacon, message.get("status") == UNDER_TEST, place, is_own_fix)
        is_alarm = message_type == SAFETY_TEXT and ("ACTIVE" in text or "TEST" in text)
        return BeaconReport(time_s, beacon, "ACTIVE" not in text) if is_alarm else None
    if place:
        speed_kn, course_deg = message["speed"], message["course"]
        speed_mps = speed_kn * KNOT_MPS if speed_kn < NO_SPEED_KN else None
        course_deg = course_deg if course_deg < NO_COURSE_DEG else None
        return Vessel(time_s, mmsi, *place, course_deg, speed_mps, message.get("shipname") or "")
    if message_type in DETAIL_TYPES:
        length_m = (message.get("to_bow") or 0) + (message.get("to_stern") or 0)
        return VesselDetails(time_s, mmsi, message.get("shipname") or "", float(length_m))
    return None


def _from_mob_sentence(sentence: Sentence, time_s: float) -> BeaconReport | None:
    fields = Fields(sentence.fields)
    if fields.text(1) not in ("A", "M", "T"):
        return None
    emitter, source = fields.text(0).upper(), fields.text(3)
    beacon = Beacon(BeaconKind.SENTENCE, emitter if re.fullmatch("[0-9A-F]{5}", emitter) else sentence.talker)
    place = _usable(fields.degrees_minutes(6, "NS", 90), fields.degrees_minutes(8, "EW", 180))
    is_test = fields.text(1) == "T"
    return BeaconReport(time_s, beacon, is_test, None if source == "6" else place, source == "1", fields.text(2))


def _usable(latitude_deg: float | None, longitude_deg: float | None) -> LatLon | None:
    """AIS sends 91 and 181 for none."""
    if latitude_deg is None or longitude_deg is None or abs(longitude_deg) > 180:
        return None
    return LatLon(latitude_deg, longitude_deg) if ShipFix(0, latitude_deg, longitude_deg).usable else None
