"""How times, positions, ranges, bearings and names are written, wherever a person or an instrument reads them."""

from collections.abc import Iterator
from datetime import datetime, timezone
from itertools import count

NAUTICAL_MILE_M = 1852
KNOT_MPS = NAUTICAL_MILE_M / 3600

AngleParts = tuple[str, str, str]
"""Degrees, decimal minutes and hemisphere."""


def utc(time_s: float) -> datetime:
    return datetime.fromtimestamp(round(time_s, 3), timezone.utc)


def iso_time(time_s: float) -> str:
    return utc(time_s).isoformat(timespec="milliseconds").replace("+00:00", "Z")


def wrapped_longitude_deg(longitude_deg: float) -> float:
    return longitude_deg if abs(longitude_deg) <= 180 else (longitude_deg + 180) % 360 - 180


def degrees_minutes(latitude_deg: float, longitude_deg: float, decimals: int) -> tuple[AngleParts, AngleParts]:
    return _parts(latitude_deg, 2, "NS", decimals), _parts(wrapped_longitude_deg(longitude_deg), 3, "EW", decimals)


def latitude_longitude(latitude_deg: float, longitude_deg: float) -> tuple[str, str]:
    """As on a chart: 53°10.812'N and 005°25.703'E."""
    latitude, longitude = degrees_minutes(latitude_deg, longitude_deg, 3)
    return "{}°{}'{}".format(*latitude), "{}°{}'{}".format(*longitude)


def distance(range_m: float) -> str:
    return f"{range_m:.0f} m" if range_m < NAUTICAL_MILE_M else f"{range_m / NAUTICAL_MILE_M:.2f} NM"


def bearing(bearing_deg: float) -> str:
    return f"{round(bearing_deg) % 360:03d}°T"


def numbered(name: str) -> Iterator[str]:
    """name, name_2, name_3 and so on, for finding one that is free."""
    return (name if number == 1 else f"{name}_{number}" for number in count(1))


def _parts(angle_deg: float, width: int, hemispheres: str, decimals: int) -> AngleParts:
    # Rounding comes first, or 59.9996 minutes would read 60.000.
    scale = 10**decimals
    degrees, minutes = divmod(round(abs(angle_deg) * 60 * scale), 60 * scale)
    return f"{degrees:0{width}d}", f"{minutes / scale:0{decimals + 3}.{decimals}f}", hemispheres[bool(angle_deg < 0)]
