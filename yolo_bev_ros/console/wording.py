"""Positions, times and states as the bridge reads them, on the page and in the report."""

from datetime import timedelta

from yolo_bev_ros.geo.earth import Place
from yolo_bev_ros.outputs.exports import fields
from yolo_bev_ros.records import Alert, AlertState

NAUTICAL_MILE_M = 1852
STATES = {
    AlertState.ACTIVE: "Not acknowledged",
    AlertState.ACKNOWLEDGED: "Acknowledged",
    AlertState.RESCUED: "Rescued",
    AlertState.FALSE_ALARM: "False alarm",
}


def latitude_longitude(place: Place) -> tuple[str, str]:
    """In degrees and decimal minutes."""
    longitude_deg = (place.longitude_deg + 180) % 360 - 180
    return _degrees_minutes(place.latitude_deg, 2, "NS"), _degrees_minutes(longitude_deg, 3, "EW")


def distance(range_m: float) -> str:
    return f"{range_m:.0f} m" if range_m < NAUTICAL_MILE_M else f"{range_m / NAUTICAL_MILE_M:.2f} NM"


def bearing(bearing_deg: float) -> str:
    return f"{round(bearing_deg) % 360:03d}°T"


def utc(time_s: float) -> str:
    return f"{fields.utc(time_s):%Y-%m-%d %H:%M:%S}"


def duration(seconds: float) -> str:
    return str(timedelta(seconds=max(0, round(seconds))))


def test_mark(alert: Alert) -> str:
    return f"TEST: {alert.origin.value}" if alert.is_test else ""


def _degrees_minutes(angle_deg: float, width: int, hemispheres: str) -> str:
    # Rounding comes first, or 59.9996 minutes would read 60.000.
    degrees, thousandths = divmod(round(abs(angle_deg) * 60_000), 60_000)
    return f"{degrees:0{width}d}°{thousandths / 1000:06.3f}'{hemispheres[angle_deg < 0]}"
