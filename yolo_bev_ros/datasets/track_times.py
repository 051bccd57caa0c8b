"""A logger's times as Unix seconds. The recording's date settles day-month order and units; a zone is never guessed."""

import re
import warnings
from collections.abc import Callable, Collection, Mapping
from contextlib import suppress
from datetime import datetime, timedelta, timezone
from functools import partial

from dateutil import parser

from yolo_bev_ros.errors import InputError

EPOCH = datetime(1970, 1, 1)
SPREADSHEET_EPOCH = datetime(1899, 12, 30)
LONGEST_WAIT_S = 900
"""For suggesting zones: how long a recording may run before the logger starts."""
NUMBER = re.compile(r"[+-]?\d+([.,]\d*)?(e\+?\d+)?", re.IGNORECASE)

Reading = Callable[[str], datetime]


def utc_text(time_s: float) -> str:
    with suppress(OverflowError):
        return f"{EPOCH + timedelta(seconds=time_s):%Y-%m-%d %H:%M:%S} UTC"
    return f"{time_s:g} s"


def read_times_s(
    texts: Mapping[int, str], title_words: Collection[str], start_s: float, utc_offset_h: float | None
) -> list[float]:
    """`texts` is by line number, and `start_s` is when the recording starts."""
    if not texts:
        return []
    first, *_, last = [*texts.values(), *texts.values()]
    readings = _numeric_readings(start_s) if NUMBER.fullmatch(first) else _written_readings(start_s)
    reading = min(readings, key=lambda each: _distance_s(each, first, start_s) + _distance_s(each, last, start_s))
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", parser.UnknownTimezoneWarning)
        moments = [_moment(reading, text, line_number) for line_number, text in texts.items()]
    times_s = [_seconds(moment) for moment in moments]
    if all(moment.tzinfo for moment in moments):
        return times_s
    if utc_offset_h is None and not {"utc", "gmt", "z"} & set(title_words):
        _refuse_an_unclear_zone(min(times_s), max(times_s), start_s)
    ahead_s = 3600 * (utc_offset_h or 0)
    return [time_s - (0 if moment.tzinfo else ahead_s) for time_s, moment in zip(times_s, moments, strict=True)]


def _numeric_readings(start_s: float) -> list[Reading]:
    def counted(origin: datetime, unit_s: float, text: str) -> datetime:
        return origin + timedelta(seconds=float(text.replace(",", ".")) * unit_s)

    unix = EPOCH.replace(tzinfo=timezone.utc)
    readings: list[Reading] = [partial(counted, unix, unit_s) for unit_s in (1, 1e-3, 1e-6, 1e-9)]
    # On a clock that counts from a boot or a simulation's start, small numbers can only be seconds.
    return [*readings, partial(counted, SPREADSHEET_EPOCH, 86_400)] if start_s > 1e8 else readings[:1]


def _written_readings(start_s: float) -> list[Reading]:
    midnight = EPOCH + timedelta(days=start_s // 86_400)

    def written(day_first: bool, year_first: bool, text: str) -> datetime:
        with suppress(ValueError):
            if ":" in text:
                return datetime.fromisoformat(text)
        if not re.search(r"\d:\d|\d{6}", text):
            raise ValueError("no time of day")
        # dateutil reads "UTC+2" the POSIX way, as two hours behind.
        plain = re.sub(r"(UTC|GMT)\s*(?=[+-]\d)", "", text)
        return parser.parse(plain, default=midnight, dayfirst=day_first, yearfirst=year_first)

    return [partial(written, *order) for order in ((False, False), (True, False), (False, True))]


def _distance_s(reading: Reading, text: str, start_s: float) -> float:
    with warnings.catch_warnings(), suppress(ValueError, ArithmeticError):
        warnings.simplefilter("ignore", parser.UnknownTimezoneWarning)
        return abs(_seconds(reading(text)) - start_s)
    return float("inf")


def _moment(reading: Reading, text: str, line_number: int) -> datetime:
    try:
        moment = reading(text)
        moment.utcoffset()  # an impossible zone shows only when it is used
        return moment
    except (ValueError, ArithmeticError) as error:
        raise InputError(f"line {line_number}: {text[:40]!r} is not a time, such as 2026-06-01T12:00:00Z") from error


def _seconds(moment: datetime) -> float:
    return moment.replace(tzinfo=moment.tzinfo or timezone.utc).timestamp()


def _refuse_an_unclear_zone(first_s: float, last_s: float, start_s: float) -> None:
    """Times with no zone are UTC only if no other zone would make them meet the recording."""
    zones_h = [half / 2 for half in range(-24, 29) if first_s - LONGEST_WAIT_S <= start_s + half * 1800 <= last_s]
    if zones_h and zones_h != [0]:
        fitting = f"{zones_h[0]:g}" if len(zones_h) == 1 else f"anything from {zones_h[0]:g} to {zones_h[-1]:g}"
        raise InputError(f"its times name no zone: give --utc-offset HOURS ({fitting} would meet the recording)")
