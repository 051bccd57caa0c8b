"""A log of NMEA 0183 sentences, on the time that its own GPS gives."""

import re
from collections.abc import Iterator
from datetime import datetime, timezone
from pathlib import Path

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Telemetry, Traffic
from yolo_bev_ros.ship.nmea.framing import Sentence, SentenceSplitter
from yolo_bev_ros.ship.nmea.instruments import ShipInstruments
from yolo_bev_ros.ship.nmea.traffic import TrafficReader

DAY_S = 86_400
CHUNK_BYTES = 65_536
TIME_FIELDS = {"GGA": 0, "GNS": 0, "RMC": 0, "ZDA": 0, "GLL": 4}


def is_nmea_log(path: Path) -> bool:
    return path.is_file() and len(_opening_sentences(path)) > 0


def read_nmea_log(
    path: Path, near_s: float | None = None, traffic: TrafficReader | None = None
) -> Iterator[Telemetry | Traffic]:
    """A log with no date is put on the day nearest to `near_s`, or else on the first day of 1970.

    Vessels and beacons are among the records only if there is a reader for them.
    """
    instruments, count = ShipInstruments(), 0
    # Only the start is searched: a receiver that gives the date gives it every few seconds.
    dates = map(_date_s, _opening_sentences(path))
    near_s = next((date_s for date_s in dates if date_s is not None), near_s)
    time_s = None
    for sentence in _sentences(path):
        if (of_day_s := _time_of_day_s(sentence)) is not None:
            days = 0 if near_s is None else round((near_s - of_day_s) / DAY_S)
            near_s = time_s = _date_s(sentence) or of_day_s + days * DAY_S
        if time_s is not None and (record := instruments.read(sentence, time_s)):
            count += 1
            yield record
        elif time_s is not None and traffic and (report := traffic.read(sentence, time_s)):
            yield report
    if not count:
        raise InputError(f"{path}: no NMEA 0183 position, heading or wind with a time and a right checksum")


def _opening_sentences(path: Path) -> list[Sentence]:
    with path.open("rb") as file:
        return SentenceSplitter().feed(file.read(CHUNK_BYTES))


def _sentences(path: Path) -> Iterator[Sentence]:
    splitter = SentenceSplitter()
    with path.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            yield from splitter.feed(chunk)


def _time_of_day_s(sentence: Sentence) -> float | None:
    index = TIME_FIELDS.get(sentence.kind, len(sentence.fields))
    time = re.fullmatch(r"([0-2]\d)([0-5]\d)([0-6]\d(?:\.\d+)?)", "".join(sentence.fields[index : index + 1]))
    return int(time[1]) * 3600 + int(time[2]) * 60 + float(time[3]) if time else None


def _date_s(sentence: Sentence) -> float | None:
    if sentence.kind == "RMC" and sentence.fields[1:2] == ["A"]:
        text = "".join(sentence.fields[8:9])
    elif sentence.kind == "ZDA" and len(sentence.fields) > 3:
        text = sentence.fields[1] + sentence.fields[2] + sentence.fields[3][-2:]
    else:
        return None
    try:
        day = datetime.strptime(text, "%d%m%y").replace(tzinfo=timezone.utc)
    except ValueError:
        return None
    of_day_s = _time_of_day_s(sentence)
    return None if of_day_s is None else day.timestamp() + of_day_s
