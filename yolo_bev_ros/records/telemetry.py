"""What the drone, its camera and the ship say about themselves, whichever driver or file it came from."""

from dataclasses import dataclass
from typing import Literal

AltitudeDatum = Literal["ellipsoid", "sea_level", "unknown"]


@dataclass(frozen=True)
class _AntennaFix:
    time_s: float
    latitude_deg: float
    longitude_deg: float
    altitude_m: float | None = None
    datum: AltitudeDatum = "unknown"
    """What altitude_m is measured from. NavSatFix promises the ellipsoid, but not every driver keeps to that."""
    horizontal_sigma_m: float | None = None
    vertical_sigma_m: float | None = None

    @property
    def usable(self) -> bool:
        """Receivers without a lock report NaN or 0,0."""
        in_range = abs(self.latitude_deg) <= 90 and abs(self.longitude_deg) <= 360
        return in_range and max(abs(self.latitude_deg), abs(self.longitude_deg)) > 1e-6


@dataclass(frozen=True)
class Fix(_AntennaFix):
    """The drone's position, WGS 84."""


@dataclass(frozen=True)
class ShipFix(_AntennaFix):
    """The position of the ship's antenna, WGS 84."""


@dataclass(frozen=True)
class RelativeAltitude:
    """The drone's height above where it took off."""

    time_s: float
    height_m: float


@dataclass(frozen=True)
class Attitude:
    """The camera's attitude: forward-right-down to north-east-down is Rz(yaw) Ry(pitch) Rx(roll).

    Forward is the optical axis, so a pitch of -90 looks straight down, with the top of the picture towards yaw.
    """

    time_s: float
    yaw_deg: float | None
    """Clockwise from true north; None where the source knows only the tilt."""
    pitch_deg: float
    roll_deg: float = 0.0
    extra_yaw_sigma_deg: float = 0.0
    extra_tilt_sigma_deg: float = 0.0
    """Errors that this source has, beyond those in the position settings."""


@dataclass(frozen=True)
class Heading:
    """Where the drone's nose points, clockwise from true north. It stands in for an unknown camera yaw."""

    time_s: float
    heading_deg: float


@dataclass(frozen=True)
class Calibration:
    """A camera's intrinsics, for pictures of width_px by height_px. Pixel centres are whole numbers, as in OpenCV."""

    time_s: float
    width_px: int
    height_px: int
    fx_px: float
    fy_px: float
    cx_px: float
    cy_px: float
    distortion: tuple[float, ...] = ()
    """In OpenCV's order: up to 14 coefficients, or the 4 of the equidistant model."""
    equidistant: bool = False


@dataclass(frozen=True)
class FieldOfView:
    """All that video metadata knows of the lens."""

    time_s: float
    horizontal_deg: float


@dataclass(frozen=True)
class ShipHeading:
    time_s: float
    heading_deg: float
    """Clockwise from true north."""


@dataclass(frozen=True)
class ShipAttitude:
    """The ship's pitch, bow up, and her roll, starboard side down."""

    time_s: float
    pitch_deg: float
    roll_deg: float


@dataclass(frozen=True)
class Mount:
    """Where a fixed camera is from the ship's antenna. Its angles are those of Attitude, with yaw from the bow."""

    time_s: float
    forward_m: float
    starboard_m: float
    up_m: float
    yaw_deg: float
    pitch_deg: float
    roll_deg: float
    age_s: float | None = None
    """Of the oldest moving joint that places it, at that time. None if no joint moves."""


@dataclass(frozen=True)
class Wind:
    """The true wind."""

    time_s: float
    from_deg: float
    speed_mps: float


@dataclass(frozen=True)
class Current:
    time_s: float
    towards_deg: float
    speed_mps: float


ShipMotion = ShipFix | ShipHeading | ShipAttitude
Telemetry = (
    Fix | RelativeAltitude | Attitude | Heading | Calibration | FieldOfView | Mount | ShipMotion | Wind | Current
)


@dataclass(frozen=True)
class CameraTelemetry:
    """In a recording of several cameras, a reading with the name of the camera that it belongs to."""

    camera_id: str
    reading: Telemetry

    @property
    def time_s(self) -> float:
        return self.reading.time_s
