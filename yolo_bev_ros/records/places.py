"""Places on the sea, and the camera's place above it."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple, get_args

from yolo_bev_ros.records.telemetry import Calibration

CHI_SQUARE_95 = -2 * math.log(0.05)
"""The squared Mahalanobis distance that holds 95% of a two-dimensional normal distribution."""


class LatLon(NamedTuple):
    latitude_deg: float
    longitude_deg: float


@dataclass(frozen=True)
class Position:
    """A WGS 84 position on the sea, with its covariance in metres east and north."""

    latitude_deg: float
    longitude_deg: float
    east_variance_m2: float
    north_variance_m2: float
    east_north_covariance_m2: float = 0.0

    @property
    def lat_lon(self) -> LatLon:
        return LatLon(self.latitude_deg, self.longitude_deg)

    @property
    def ellipse_95(self) -> tuple[float, float, float]:
        """Semi-major axis (m), semi-minor axis (m), and the major axis's bearing (0 to 180 degrees)."""
        mean = (self.east_variance_m2 + self.north_variance_m2) / 2
        half_difference = (self.north_variance_m2 - self.east_variance_m2) / 2
        spread = math.hypot(half_difference, self.east_north_covariance_m2)
        bearing_deg = math.degrees(math.atan2(self.east_north_covariance_m2, half_difference)) / 2 % 180
        return math.sqrt(CHI_SQUARE_95 * (mean + spread)), math.sqrt(CHI_SQUARE_95 * max(mean - spread, 0)), bearing_deg


class FallPoint(NamedTuple):
    """Where someone went in, if they fell that long after their datum's time."""

    after_s: float
    place: LatLon
    sigma_m: float


@dataclass(frozen=True)
class Datum:
    """The last known position of someone, and how they were seen to move. Drift is predicted from it."""

    time_s: float
    position: Position
    east_mps: float = 0.0
    north_mps: float = 0.0
    velocity_sigma_mps: float | None = None
    """None if no motion was measured."""
    track: tuple[FallPoint, ...] = ()
    """The ship's, if the time of the fall is vague. The time and the position are then those of its middle."""


@dataclass(frozen=True)
class Pose:
    """The camera at one frame's time. Angles are those of Attitude; sigmas are standard deviations."""

    time_s: float
    latitude_deg: float
    longitude_deg: float
    height_m: float
    """Above the sea."""
    yaw_deg: float | None
    """None with no heading from any source."""
    pitch_deg: float
    roll_deg: float
    lens: Calibration
    """Scaled to the frame."""
    horizontal_sigma_m: float
    height_sigma_m: float
    yaw_sigma_deg: float
    tilt_sigma_deg: float
    focal_sigma_ratio: float
    timing_sigma_m: tuple[float, float] = (0.0, 0.0)
    """How far east and north the drone flies in the error between the stamps of pictures and fixes."""
    assumed: tuple[str, ...] = ()
    """Which of "height", "tilt", "heading" and "lens" were not measured."""
    turn_deg: tuple[float, float] = (0.0, 0.0)
    """How far yaw and pitch have just changed. If the picture is late, its aim is wrong by up to this much."""


@dataclass(frozen=True)
class Zone:
    """An area, drawn by the operator, in which people raise no alert."""

    name: str
    corners: tuple[LatLon, ...]


Pattern = Literal["best_route", "expanding_square", "sector"]
PATTERNS: tuple[Pattern, ...] = get_args(Pattern)


@dataclass(frozen=True)
class SearchPlan:
    """One drone's route, for one battery at most."""

    alert_id: str
    pattern: Pattern
    waypoints: tuple[LatLon, ...]
    """The first is `start` in a best route, and otherwise the datum as it will be when the drone gets there."""
    sweep_width_m: float
    height_m: float
    """The height above the sea at which the camera has that sweep width."""
    speed_mps: float = 8.0
    length_m: float = 0.0
    duration_s: float = 0.0
    """This and the length are from `start` to the last waypoint."""
    success_chance: float | None = None
    """That it finds a missing person whom no earlier drone's route finds. None if nobody is missing."""
    camera_id: str = ""
    start: LatLon | None = None
    """Where the drone is, or will launch."""
    deck_height_m: float | None = None
