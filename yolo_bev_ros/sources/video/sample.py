"""One reading of a video's telemetry, whether from KLV, a subtitle or a still."""

import math
from dataclasses import dataclass

from yolo_bev_ros.records import AltitudeDatum, Attitude, FieldOfView, Fix, Heading, RelativeAltitude, Telemetry

BAROMETRIC_SIGMA_M = 100.0
"""DJI's absolute altitude follows the weather; real files are off by over 100 m."""
LAST_DATE_S = 2**33


@dataclass(frozen=True, slots=True)
class Sample:
    """None means that the source does not say. Angles are those of Attitude."""

    time_s: float = 0.0
    """From the start of the video."""
    date_s: float | None = None
    """The source's own clock, as seconds since 1970."""
    date_is_utc: bool = True
    """False where that clock is a local time of unknown zone."""
    latitude_deg: float | None = None
    longitude_deg: float | None = None
    horizontal_sigma_m: float | None = None
    altitude_m: float | None = None
    datum: AltitudeDatum = "unknown"
    vertical_sigma_m: float | None = None
    relative_altitude_m: float | None = None
    yaw_deg: float | None = None
    pitch_deg: float | None = None
    roll_deg: float | None = None
    heading_deg: float | None = None
    horizontal_fov_deg: float | None = None
    focal_length_mm: float | None = None
    """The 35 mm equivalent, as stated."""

    def fix(self, time_s: float = 0.0) -> Fix | None:
        if self.latitude_deg is None or self.longitude_deg is None:
            return None
        sigmas_m = self.horizontal_sigma_m, self.vertical_sigma_m
        fix = Fix(time_s, self.latitude_deg, self.longitude_deg, self.altitude_m, self.datum, *sigmas_m)
        return fix if fix.usable else None

    def records(self, time_s: float) -> list[Telemetry]:
        records: list[Telemetry] = []
        if fix := self.fix(time_s):
            records.append(fix)
        if self.relative_altitude_m is not None:
            records.append(RelativeAltitude(time_s, self.relative_altitude_m))
        if self.heading_deg is not None:
            records.append(Heading(time_s, self.heading_deg))
        if self.pitch_deg is not None:
            records.append(Attitude(time_s, self.yaw_deg, self.pitch_deg, self.roll_deg or 0.0))
        if self.horizontal_fov_deg is not None and 0 < self.horizontal_fov_deg < 170:
            records.append(FieldOfView(time_s, self.horizontal_fov_deg))
        return records


def plausible_date_s(date_s: float | None) -> float | None:
    """A clock that was never set, or a damaged digit, can give any year."""
    return date_s if date_s is not None and 0 < date_s < LAST_DATE_S else None


def horizontal_fov_deg(focal_length_mm: float, aspect: float) -> float | None:
    """From a 35 mm equivalent focal length and the picture's width over its height.

    Makers state it for the whole sensor's diagonal, and crop wide formats from the sensor's full width.
    """
    long_aspect = max(aspect, 1 / aspect)
    if not 1.2 < long_aspect < 1.95 or not 10 <= focal_length_mm <= 5000:
        return None  # A panorama, a fisheye or a crop: no pinhole of that focal length.
    sensor_aspect = long_aspect if long_aspect < 1.55 else 4 / 3
    long_side_mm = math.hypot(36, 24) / math.hypot(1, 1 / sensor_aspect)
    return math.degrees(2 * math.atan(long_side_mm * min(aspect, 1) / 2 / focal_length_mm))
