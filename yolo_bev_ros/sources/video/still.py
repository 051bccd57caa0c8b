"""A photograph, with the position and attitude in its EXIF and XMP."""

import math
import re
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path
from typing import Any

from PIL import Image as Pillow

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Frame, Record
from yolo_bev_ros.settings.video import VideoSettings
from yolo_bev_ros.sources.pictures import read_picture
from yolo_bev_ros.sources.video.sample import BAROMETRIC_SIGMA_M, Sample, horizontal_fov_deg, plausible_date_s

EXIF_DIRECTORY, GPS_DIRECTORY = 0x8769, 0x8825
ORIENTATION, TAKEN, TAKEN_FRACTION, TAKEN_ZONE, DIGITAL_ZOOM, FOCAL_35 = 0x112, 0x9003, 0x9291, 0x9011, 0xA404, 0xA405
LATITUDE, LONGITUDE, ALTITUDE, GPS_TIME, GPS_STATUS, GPS_DATE = 2, 4, 6, 7, 9, 29
"""The hemisphere or sign of each of the first three is in the tag before it."""
XMP_SEARCH_BYTES = 2**20

_XMP_NUMBER = re.compile(r":(\w{1,40})(?:\s*=\s*[\"']|>)\s*([-+]?\d{1,9}(?:\.\d{1,20})?)\s*[\"'<]")
_SKYDIO_CAMERA = re.compile(r"CameraOrientationNED(.{0,600}?)(?:/>|CameraOrientationNED>)", re.DOTALL)


def read_still(path: Path | str, settings: VideoSettings | None = None) -> Iterator[Record]:
    """A recording of one picture: its telemetry, then its frame."""
    image, sample = read_picture(Path(path)), still_sample(Path(path), settings or VideoSettings())
    time_s = sample.date_s or 0.0
    records: list[Record] = [*sample.records(time_s), Frame(time_s, image)]
    return iter(records)


def still_sample(path: Path, settings: VideoSettings) -> Sample:
    try:
        with Pillow.open(path) as picture:
            tags = picture.getexif()
            exif, gps = tags.get_ifd(EXIF_DIRECTORY), tags.get_ifd(GPS_DIRECTORY)
            aspect = picture.width / picture.height
            if tags.get(ORIENTATION) in (5, 6, 7, 8):
                aspect = 1 / aspect
    except Exception as error:  # on damaged tags, Pillow raises whatever its parser trips over
        raise InputError(f"{path}: not a readable picture ({error})") from None
    xmp = _xmp_text(path)
    numbers = {name: float(value) for name, value in _XMP_NUMBER.findall(xmp)}
    focal_length_mm = _number(exif.get(FOCAL_35)) or None
    unzoomed = (_number(exif.get(DIGITAL_ZOOM)) or 1) <= 1.005
    date_s, date_is_utc = _date(exif, gps, settings.utc_offset_h)
    yaw_deg, pitch_deg, roll_deg = _camera_angles(xmp, numbers)
    sample = Sample(
        date_s=plausible_date_s(date_s),
        date_is_utc=date_is_utc,
        relative_altitude_m=numbers.get("RelativeAltitude"),
        yaw_deg=yaw_deg,
        pitch_deg=pitch_deg,
        roll_deg=roll_deg,
        heading_deg=numbers["FlightYawDegree"] % 360 if "FlightYawDegree" in numbers else None,
        horizontal_fov_deg=horizontal_fov_deg(focal_length_mm, aspect) if focal_length_mm and unzoomed else None,
        focal_length_mm=focal_length_mm,
    )
    return _with_position(sample, gps, numbers)


def _xmp_text(path: Path) -> str:
    """Read as text: makers write the same values as attributes or elements, and not always as valid XML."""
    with path.open("rb") as file:
        head = file.read(XMP_SEARCH_BYTES)
    start = head.find(b"<rdf:RDF")
    return head[start:].partition(b"</rdf:RDF>")[0].decode(errors="replace") if start >= 0 else ""


def _with_position(sample: Sample, gps: dict[int, Any], numbers: dict[str, float]) -> Sample:
    latitude_deg, longitude_deg = _degrees(gps, LATITUDE, "N", "S"), _degrees(gps, LONGITUDE, "E", "W")
    if latitude_deg is None or longitude_deg is None:
        latitude_deg, longitude_deg = (
            numbers.get("GpsLatitude"),
            numbers.get("GpsLongitude", numbers.get("GpsLongtitude")),
        )
    if gps.get(GPS_STATUS) != "V":
        sample = replace(sample, latitude_deg=latitude_deg, longitude_deg=longitude_deg)
    altitude_m = _number(gps.get(ALTITUDE))
    if altitude_m and gps.get(ALTITUDE - 1) in (1, b"\x01"):
        altitude_m = -altitude_m
    if "AbsoluteAltitude" in numbers:
        return replace(sample, altitude_m=numbers["AbsoluteAltitude"], vertical_sigma_m=BAROMETRIC_SIGMA_M)
    # EXIF promises sea level, but cameras also write heights above the ellipsoid or the take-off point.
    return replace(sample, altitude_m=altitude_m)


def _number(value: Any) -> float | None:
    try:
        return float(value) if math.isfinite(float(value)) else None
    except (TypeError, ValueError, ZeroDivisionError):
        return None


def _sexagesimal(parts: Any) -> float | None:
    numbers = [_number(part) for part in parts] if isinstance(parts, tuple) else [_number(parts)]
    return None if None in numbers else sum((number or 0) / 60**place for place, number in enumerate(numbers[:3]))


def _degrees(gps: dict[int, Any], tag: int, positive: str, negative: str) -> float | None:
    sign = {positive: 1, negative: -1}.get(str(gps.get(tag - 1))[:1].upper())
    degrees = _sexagesimal(gps.get(tag))
    return sign * abs(degrees) if sign and degrees is not None else None


def _camera_angles(xmp: str, numbers: dict[str, float]) -> tuple[float | None, float | None, float | None]:
    """Yaw, pitch and roll, as DJI and Autel, Parrot, or Skydio name them."""
    for pattern in ("Gimbal{}Degree", "Camera{}Degree"):
        if pattern.format("Pitch") in numbers:
            yaw, pitch, roll = (numbers.get(pattern.format(axis)) for axis in ("Yaw", "Pitch", "Roll"))
            # Some DJI models that do not record the gimbal write zeros.
            return (yaw, pitch, roll) if yaw or pitch or roll else (None, None, None)
    group = _SKYDIO_CAMERA.search(xmp)
    angles = {name: float(value) for name, value in _XMP_NUMBER.findall(group[1] if group else "")}
    return angles.get("Yaw"), angles.get("Pitch"), angles.get("Roll")


def _date(exif: dict[int, Any], gps: dict[int, Any], utc_offset_h: float | None) -> tuple[float | None, bool]:
    """Seconds since 1970, and whether they are known to be UTC."""
    gps_day_s, gps_hours = _parsed(f"{gps.get(GPS_DATE)} 00:00:00"), _sexagesimal(gps.get(GPS_TIME))
    if gps_day_s is not None and gps_hours is not None:
        return gps_day_s + gps_hours * 3600, True
    if (taken_s := _parsed(str(exif.get(TAKEN)))) is None:
        return None, False
    taken_s += _number(f"0.{exif.get(TAKEN_FRACTION, 0)}") or 0
    if utc_offset_h is None and (zone := re.match(r"([-+])(\d\d):(\d\d)", str(exif.get(TAKEN_ZONE)))):
        utc_offset_h = float(f"{zone[1]}1") * (int(zone[2]) + int(zone[3]) / 60)
    return taken_s - 3600 * (utc_offset_h or 0), utc_offset_h is not None


def _parsed(text: str) -> float | None:
    try:
        return datetime.strptime(text[:19], "%Y:%m:%d %H:%M:%S").replace(tzinfo=timezone.utc).timestamp()
    except ValueError:
        return None
