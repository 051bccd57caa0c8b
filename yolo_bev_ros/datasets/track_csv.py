"""Tracks in CSV, as GPS loggers, phone apps and spreadsheets save them."""

import csv
import re
from collections.abc import Sequence
from itertools import islice
from typing import NamedTuple

from yolo_bev_ros.datasets.track_times import read_times_s
from yolo_bev_ros.errors import InputError

DELIMITERS = (",", ";", "\t", "|", " ")
HEADER_SEARCH_LINES = 50
COLUMN_WORDS = {
    "latitude": {"lat", "latitude"},
    "longitude": {"lon", "lng", "long", "longitude"},
    "time": {"time", "timestamp", "datetime", "stamp", "utc", "epoch", "unixtime", "t", "seconds"},
    "date": {"date"},
    "north_south": {"ns"},
    "east_west": {"ew"},
    "group": {"dummy", "person", "device", "tracker", "name", "id", "track"},
}
NOT_THE_VALUE = {"accuracy", "error", "err", "sigma", "std", "zone", "offset", "home", "ship", "drone"}
BLANKS = {"", "-", "--", "nan", "na", "n/a", "#n/a", "null", "none"}
ANGLE = re.compile(
    r"""([NSEW]?) \s* ([+-]?) (\d+ (?:\.\d*)? (?:E[+-]\d+)?)  # a hemisphere, a sign and degrees
    (?:[^\w.]+ ([\d.]+))? (?:[^\w.]+ ([\d.]+))?               # minutes and seconds
    [^\w.+-]* ([NSEW]?)""",
    re.ASCII | re.VERBOSE,
)


class TrackPoint(NamedTuple):
    time_s: float
    latitude_deg: float
    longitude_deg: float
    group: str = ""


def read_csv_points(text: str, start_s: float, utc_offset_h: float | None) -> list[TrackPoint]:
    lines = text.replace("\0", "").splitlines()
    header_at, delimiter = _find_header(lines)
    header = _cells(lines[header_at], delimiter)
    columns = _columns(header)
    places: list[tuple[float, float]] = []
    times, groups = {}, []
    for number, line in enumerate(lines[header_at + 1 :], header_at + 2):
        cells = _cells(line, delimiter)
        row = {role: cells[index] if index < len(cells) else "" for role, index in columns.items()}
        if line.startswith("#") or cells == header or {row["latitude"].lower(), row["longitude"].lower()} & BLANKS:
            continue
        if not places and not re.search(r"\d", row["latitude"]):
            continue  # a row of units
        if any(cells[len(header) :]):
            raise InputError(f"line {number} has more cells than the header; are there unquoted decimal commas?")
        latitude_deg = _degrees(row["latitude"] + row.get("north_south", ""), "NS", 90, number)
        places.append((latitude_deg, _degrees(row["longitude"] + row.get("east_west", ""), "EW", 360, number)))
        times[number] = _date_and_time(row.get("date", ""), row.get("time", ""))
        groups.append(row.get("group", ""))
    time_words = {word for role in ("date", "time") if role in columns for word in _words(header[columns[role]])}
    times_s = read_times_s(times, time_words, start_s, utc_offset_h)
    return [TrackPoint(time_s, *place, group) for time_s, place, group in zip(times_s, places, groups, strict=True)]


def _cells(line: str, delimiter: str) -> list[str]:
    try:
        return [cell.strip() for cell in next(csv.reader([line], delimiter=delimiter, skipinitialspace=True), [])]
    except csv.Error as error:
        raise InputError(f"it is not CSV: {error}") from error


def _words(title: str) -> set[str]:
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z]{2})", " ", title).lower()
    return set(re.findall(r"[a-z]+", re.sub(r"\b(n|e)/(s|w)\b", r"\1\2", spaced)))


def _columns(header: Sequence[str]) -> dict[str, int]:
    """By role. Of several times, the one in UTC is best and one since the start is worst."""
    titles = [_words(title) for title in header]
    ranked = sorted(
        (index for index, words in enumerate(titles) if not words & NOT_THE_VALUE),
        key=lambda index: (
            bool(titles[index] & {"elapsed", "boot"}),
            "utc" not in titles[index],
            "local" in titles[index],
            "id" in titles[index],
        ),
    )
    columns: dict[str, int] = {}
    for index in ranked:
        roles = [role for role, words in COLUMN_WORDS.items() if words & titles[index]]
        if "date" in roles and not titles[index] & {"time", "timestamp"}:
            roles = ["date"]
        elif roles[:1] in (["latitude"], ["longitude"]) and titles[index] & {"dir", "direction", "hemisphere", "ref"}:
            roles = ["north_south" if roles[0] == "latitude" else "east_west"]
        if roles:
            columns.setdefault(roles[0], index)
    return columns


def _find_header(lines: Sequence[str]) -> tuple[int, str]:
    for index, line in enumerate(islice(lines, HEADER_SEARCH_LINES)):
        for delimiter in DELIMITERS:
            roles = _columns(_cells(line, delimiter)).keys()
            if (
                {"latitude", "longitude"} <= roles
                and roles & {"time", "date"}
                and _splits_alike(lines, index, delimiter)
            ):
                return index, delimiter
    raise InputError("no header row names a time, a latitude and a longitude (such as time,latitude,longitude)")


def _splits_alike(lines: Sequence[str], header_at: int, delimiter: str) -> bool:
    """Spaces also part the words of a title, which has not as many as the row below it."""
    return delimiter != " " or len({len(line.split()) for line in lines[header_at : header_at + 2]}) == 1


def _date_and_time(date: str, time: str) -> str:
    # A time column may be whole in itself, with the date repeated beside it.
    return time if re.search(r"\d[-/]\d+[-/]\d|\d{9}", time) else f"{date} {time}".strip()


def _degrees(text: str, hemispheres: str, most_deg: float, line_number: int) -> float:
    """Decimal degrees, or degrees with minutes and seconds; signed, or with a hemisphere's letter."""
    plain = text.upper().replace(",", ".").replace("\N{MINUS SIGN}", "-").lstrip("'")
    if (match := ANGLE.fullmatch(plain)) and (letter := match[1] + match[6]) in ("", *hemispheres):
        try:
            whole, minutes, seconds = (float(part or 0) for part in match.group(3, 4, 5))
        except ValueError:
            whole = minutes = seconds = float("inf")
        if (degrees := whole + minutes / 60 + seconds / 3600) <= most_deg and max(minutes, seconds) < 60:
            return -degrees if match[2] == "-" or letter == hemispheres[1] else degrees
    kind = "latitude" if hemispheres == "NS" else "longitude"
    raise InputError(f"line {line_number}: {text[:40]!r} is not a {kind} in degrees, such as 49.2031 or 49 12.186 N")
