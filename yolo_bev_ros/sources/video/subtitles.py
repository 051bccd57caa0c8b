"""The telemetry that DJI drones write as subtitles, in its several dialects."""

import math
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from datetime import datetime, timezone
from pathlib import Path

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings.video import VideoSettings
from yolo_bev_ros.sources.video.sample import BAROMETRIC_SIGMA_M, Sample, horizontal_fov_deg, plausible_date_s

MAX_FILE_BYTES = 500_000_000
"""About four hours of the wordiest dialect at 60 frames per second."""
GPS_SIGMA_M = 3.0
METRES_PER_DEGREE = 111_000

_NUMBER = r"[-+]?\d{1,9}(?:\.\d{1,20})?"
_TRIPLE = rf"\s*\(\s*({_NUMBER})[^\d,]{{0,4}},\s*({_NUMBER})[^\d,]{{0,4}},\s*({_NUMBER})[^\d,)]{{0,4}}\)"
_TIMECODE = re.compile(r"(\d{1,3}):(\d\d):(\d\d)(?:[,.](\d{1,6}))?\s*--?>")
_DATE = re.compile(r"(\d{4})[-./](\d\d?)[-./](\d\d?)[\st]+(\d\d?):(\d\d):(\d\d)(?:[.,:](\d{1,3})(?:[,:]?(\d{3}))?)?")
# Each number must be seen to end, as a power loss cuts the last entry anywhere.
_NAMED = re.compile(
    r"\b(latitude|longt?itude|rel_alt|abs_alt|altitude|gb_yaw|gb_pitch|gb_roll|focal_len|dzoom_ratio|barometer|hb)"
    rf"\s*[:(]\s*({_NUMBER})(?=[\]\sm)<]|,(?!\d))"
)
_GPS = re.compile(rf"(?:gps|rtk)\s*\(\s*({_NUMBER})\s*,\s*({_NUMBER})\s*(?:,\s*([^(),\s]{{1,20}})\s*)?\)")
_HEIGHT = re.compile(rf"\bh[\s=:]\s*({_NUMBER})\s*(m|ft)\b")
_GIMBAL_PITCH_ROLL_YAW = re.compile(rf"g\.pry{_TRIPLE}")
_AIRFRAME_PITCH_ROLL_YAW = re.compile(rf"f\.pry{_TRIPLE}")
_AIRFRAME_YAW = re.compile(rf"drone\s*:\s*yaw\s*:\s*({_NUMBER}),")


@dataclass
class Entry:
    start_s: float | None = None
    lines: list[str] = field(default_factory=list)


def subtitles_beside(video: Path) -> Path | None:
    name = f"{video.stem}.srt".lower()
    return next((path for path in sorted(video.parent.iterdir()) if path.name.lower() == name), None)


def read_subtitles(path: Path, settings: VideoSettings, aspect: float = 16 / 9) -> list[Sample]:
    """One sample for each entry that has any text. `aspect` is the video's width over its height."""
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError(f"{path}: subtitles of over {MAX_FILE_BYTES // 10**6} MB are not read")
    with path.open(encoding="utf-8-sig", errors="replace") as lines:
        try:
            return samples_from_entries(_entries(lines), settings, aspect)
        except InputError as error:
            raise InputError(f"{path}: {error}") from None


def samples_from_entries(entries: Iterable[Entry], settings: VideoSettings, aspect: float) -> list[Sample]:
    parser = _Parser(settings, aspect)
    samples = [sample for entry in entries if entry.lines and (sample := parser.parse(entry))]
    if (start_s := parser.start_date_s) is not None:
        samples = [s if s.date_s is not None else replace(s, date_s=start_s + s.time_s) for s in samples]
    return sorted(parser.in_true_order(samples), key=lambda sample: sample.time_s)


def _entries(lines: Iterable[str]) -> Iterator[Entry]:
    """An entry starts at its number or its timecode; edited files lose either, and their blank lines."""
    entry = Entry()
    for line in lines:
        if "\0" in line.strip("\0\n"):
            raise InputError("it is not UTF-8 text; save it as UTF-8")
        text = line.strip().strip("\ufeff\0")
        timecode = _TIMECODE.match(text)
        if timecode or text.isdigit():
            yield entry
            entry = Entry()
        elif text:
            entry.lines.append(line)
        if timecode:
            hours, minutes, seconds, fraction = timecode.groups("0")
            entry.start_s = int(hours) * 3600 + int(minutes) * 60 + float(f"{seconds}.{fraction}")
    yield entry


class _Parser:
    """Holds what one entry teaches about the others: the clock's start, the order in GPS(a, b), the zoom's meaning."""

    def __init__(self, settings: VideoSettings, aspect: float) -> None:
        self._settings = settings
        self._aspect = aspect
        self.start_date_s: float | None = None
        self._unzoomed_mm: set[float] = set()
        self._unordered_example: str | None = None

    def parse(self, entry: Entry) -> Sample | None:
        text = "".join(entry.lines).lower().replace("\u2212", "-")
        date_s = self._date_s(text)
        if date_s is not None and self.start_date_s is None:
            self.start_date_s = date_s - (entry.start_s or 0.0)
        if entry.start_s is not None:
            time_s = entry.start_s
        elif date_s is not None and self.start_date_s is not None:
            time_s = date_s - self.start_date_s
        else:
            return None
        named = dict(_NAMED.findall(text.replace("longtitude", "longitude")))
        numbers = {name: float(value) for name, value in named.items()}
        latitude_deg, longitude_deg, sigma_m = self._position(text, named)
        yaw_deg, pitch_deg, roll_deg = _gimbal(text, numbers)
        focal_length_mm = _focal_length_mm(named.get("focal_len"))
        return Sample(
            time_s=time_s,
            date_s=date_s,
            date_is_utc=self._settings.utc_offset_h is not None,
            latitude_deg=latitude_deg,
            longitude_deg=longitude_deg,
            horizontal_sigma_m=sigma_m,
            # A bare "altitude" is above the take-off point on some drones and above the sea on others.
            altitude_m=numbers.get("abs_alt", numbers.get("altitude")),
            vertical_sigma_m=BAROMETRIC_SIGMA_M,
            relative_altitude_m=_relative_altitude_m(text, numbers),
            yaw_deg=yaw_deg,
            pitch_deg=pitch_deg,
            roll_deg=roll_deg,
            heading_deg=_heading_deg(text),
            horizontal_fov_deg=self._fov_deg(focal_length_mm, numbers.get("dzoom_ratio", 1.0), text),
            focal_length_mm=focal_length_mm,
        )

    def in_true_order(self, samples: list[Sample]) -> list[Sample]:
        """A latitude beyond 90 degrees overrules the dialect's order, and settles it for an unknown dialect."""
        pairs = [(abs(s.latitude_deg), abs(s.longitude_deg)) for s in samples if s.latitude_deg and s.longitude_deg]
        swapped = sum(90 < first <= 180 and second <= 90 for first, second in pairs)
        if swapped > len(pairs) / 2:
            return [replace(s, latitude_deg=s.longitude_deg, longitude_deg=s.latitude_deg) for s in samples]
        if self._unordered_example and pairs and all(second <= 90 for _, second in pairs):
            raise InputError(
                f"cannot tell latitude from longitude in {self._unordered_example.upper()}; "
                "set video.gps_order to lat_lon or lon_lat"
            )
        return samples

    def _date_s(self, text: str) -> float | None:
        if not (date := _DATE.search(text)):
            return None
        year, month, day, hour, minute, second = map(int, date.groups()[:6])
        try:
            whole_s = datetime(year, month, day, hour, minute, second, tzinfo=timezone.utc).timestamp()
        except ValueError:
            return None
        fraction_s = float(f"0.{date[7] or 0}{date[8] or ''}")
        return plausible_date_s(whole_s + fraction_s - 3600 * (self._settings.utc_offset_h or 0))

    def _position(self, text: str, named: dict[str, str]) -> tuple[float | None, float | None, float | None]:
        if "latitude" in named and "longitude" in named:
            latitude, longitude = named["latitude"], named["longitude"]
        elif gps := _GPS.search(text):
            latitude, longitude = (gps[1], gps[2]) if self._latitude_first(gps) else (gps[2], gps[1])
        else:
            return None, None, None
        decimals = max(len(number.partition(".")[2]) for number in (latitude, longitude))
        rounding_m = METRES_PER_DEGREE / 10**decimals / math.sqrt(12)
        return float(latitude), float(longitude), math.hypot(GPS_SIGMA_M, rounding_m) if rounding_m > 1 else None

    def _latitude_first(self, gps: re.Match[str]) -> bool:
        """Matrices write latitude, longitude and metres; the others longitude, latitude and a count of satellites."""
        if self._settings.gps_order != "auto":
            return self._settings.gps_order == "lat_lon"
        third = gps[3] or ""
        if not (third.endswith("m") or third.isdigit() or "h.s" in gps.string):
            self._unordered_example = gps[0]
        return third.endswith("m") and "h.s" not in gps.string

    def _fov_deg(self, focal_length_mm: float | None, zoom: float, text: str) -> float | None:
        """Only some drones count digital zoom into the focal length: the unzoomed entries show which."""
        if focal_length_mm is None or "pp_warp_status" in text:
            return None  # Electronic stabilisation crops and warps the picture by an unstated amount.
        zoom = zoom / 10_000 if zoom >= 1000 else zoom
        if zoom <= 1.005:
            self._unzoomed_mm.add(round(focal_length_mm))
        elif round(focal_length_mm) in self._unzoomed_mm and round(focal_length_mm / zoom) not in self._unzoomed_mm:
            focal_length_mm *= zoom
        elif round(focal_length_mm / zoom) not in self._unzoomed_mm:
            return None
        return horizontal_fov_deg(focal_length_mm, self._aspect)


def _focal_length_mm(text: str | None) -> float | None:
    """Whole numbers are tenths of a millimetre."""
    return (float(text) if "." in text or int(text) < 100 else int(text) / 10) or None if text else None


def _relative_altitude_m(text: str, numbers: dict[str, float]) -> float | None:
    for name in ("rel_alt", "barometer", "hb"):
        if name in numbers:
            return numbers[name]
    height = _HEIGHT.search(text)
    return float(height[1]) * (0.3048 if height[2] == "ft" else 1) if height else None


def _gimbal(text: str, numbers: dict[str, float]) -> tuple[float | None, float | None, float | None]:
    """Yaw, pitch and roll."""
    if {"gb_yaw", "gb_pitch", "gb_roll"} <= numbers.keys():
        return numbers["gb_yaw"], numbers["gb_pitch"], numbers["gb_roll"]
    if angles := _GIMBAL_PITCH_ROLL_YAW.search(text):
        return float(angles[3]), float(angles[1]), float(angles[2])
    return None, None, None


def _heading_deg(text: str) -> float | None:
    found = _AIRFRAME_PITCH_ROLL_YAW.search(text) or _AIRFRAME_YAW.search(text)
    return float(found.groups()[-1]) % 360 if found else None
