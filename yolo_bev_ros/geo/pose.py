"""The camera's pose at a frame's time, from whatever telemetry there is."""

import math
from collections import defaultdict
from dataclasses import dataclass
from typing import Any, NamedTuple

from yolo_bev_ros.geo.calibration import doubt_about, from_field_of_view, read_calibration_file, scaled_to
from yolo_bev_ros.geo.earth import bearing_deg_of
from yolo_bev_ros.geo.fixes import Motion, motion_at
from yolo_bev_ros.geo.height import Height, height_above_sea
from yolo_bev_ros.geo.rotations import euler_from_rotation, rotation_between, rotation_from_euler, trimmed
from yolo_bev_ros.geo.timeline import Timeline
from yolo_bev_ros.records import (
    Attitude,
    Calibration,
    FieldOfView,
    Fix,
    Heading,
    Mount,
    Pose,
    RelativeAltitude,
    ShipFix,
    Telemetry,
)
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.settings.camera import CameraSettings

TYPICAL_FOV_DEG = 70.0
FOV_STALE_AFTER_S = 5.0
FOCAL_SIGMA_RATIOS = {"calibrated": 0.01, "field of view": 0.04, "doubtful": 0.15, "assumed": 0.3}
UNKNOWN_TILT_SIGMA_DEG = 35.0
AIRFRAME_TILT_SIGMA_DEG = 10.0
NOSE_YAW_SIGMA_DEG = 20.0
COURSE_YAW_SIGMA_DEG = 45.0
MIN_COURSE_SPEED_MPS = 2.0
# How quickly a value goes wrong after its last sample.
FIX_AGEING_MPS, TILT_AGEING_DEGPS, YAW_AGEING_DEGPS = 2.0, 2.0, 5.0
LATE_PICTURE_SIGMAS = (1.5, 3.0, 5.0)
"""A picture may be later than it says by several position.timing_sigma_s, and then shows an earlier aim."""
SHAKE_DEG = 1.5
"""Less than this between two attitudes is noise, not a turn."""


@dataclass(frozen=True)
class PoseEstimate:
    pose: Pose
    """With no fix, its latitude and longitude mean nothing; it still relates pixels to each other."""
    located: bool
    height: Height
    doubts: tuple[str, ...]
    speed_mps: float = 0.0
    aboard: Mount | None = None
    """Of a fixed camera: its place on the ship, with `up_m` from the sea."""


class _Aim(NamedTuple):
    yaw_deg: float | None
    pitch_deg: float
    roll_deg: float
    yaw_sigma_deg: float
    tilt_sigma_deg: float
    assumed: tuple[str, ...]


class PoseEstimator:
    def __init__(self, settings: Settings) -> None:
        self._camera, self._trust = settings.camera, settings.position
        self._camera_as_read = settings.camera
        path = settings.camera.calibration_file
        self._lens_on_file = read_calibration_file(path.expanduser()) if path else None
        self._timelines: dict[type, Timeline[Any]] = defaultdict(Timeline)

    def feed(self, sample: Telemetry) -> None:
        if is_usable(sample):
            if isinstance(sample, Attitude):
                sample = trimmed(sample, self._camera, self._camera_as_read)
            self._timelines[type(sample)].add(sample)

    def set_trims(self, camera: CameraSettings) -> None:
        """They apply to the telemetry that arrives from now on."""
        self._camera = camera

    def newest_s(self, kind: type) -> float | None:
        samples = self._timelines[kind].samples
        return samples[-1].time_s if samples else None

    def why_not_located(self) -> str | None:
        """A cause other than a missing fix."""
        return None

    def at(self, time_s: float, width_px: int, height_px: int, ship: Fix | ShipFix | None = None) -> PoseEstimate:
        trust = self._trust
        motion = motion_at(self._timelines[Fix], time_s, trust.stale_after_s)
        height = height_above_sea(trust, self._relative_altitude_m(time_s), motion.fix if motion else None, ship)
        aim = self._aim(time_s, motion)
        lens, quality, lens_doubt = self._lens(time_s, width_px, height_px)
        flight = motion or Motion(Fix(time_s, 0.0, 0.0), 0.0, 0.0, 0.0)
        pose = Pose(
            time_s=time_s,
            latitude_deg=flight.fix.latitude_deg,
            longitude_deg=flight.fix.longitude_deg,
            height_m=height.metres,
            yaw_deg=aim.yaw_deg,
            pitch_deg=aim.pitch_deg,
            roll_deg=aim.roll_deg,
            lens=lens,
            horizontal_sigma_m=math.hypot(
                flight.fix.horizontal_sigma_m or trust.fix_sigma_m, flight.age_s * FIX_AGEING_MPS
            ),
            height_sigma_m=height.sigma_m,
            yaw_sigma_deg=aim.yaw_sigma_deg,
            tilt_sigma_deg=aim.tilt_sigma_deg,
            focal_sigma_ratio=FOCAL_SIGMA_RATIOS[quality],
            timing_sigma_m=(flight.east_mps * trust.timing_sigma_s, flight.north_mps * trust.timing_sigma_s),
            assumed=("height",) * height.assumed + aim.assumed + ("lens",) * (quality == "assumed"),
            turn_deg=self._recent_turn_deg(time_s, aim),
        )
        doubts = height.doubts + ((lens_doubt,) if lens_doubt else ())
        return PoseEstimate(pose, motion is not None, height, doubts, flight.speed_mps)

    def _recent_turn_deg(self, time_s: float, aim: _Aim) -> tuple[float, float]:
        """The most that yaw and pitch differ from what they were when a late picture may have been exposed."""
        yaw_deg = pitch_deg = 0.0
        for sigmas in () if "tilt" in aim.assumed else LATE_PICTURE_SIGMAS:
            earlier_s = time_s - sigmas * self._trust.timing_sigma_s
            if (earlier := self._timelines[Attitude].earliest(earlier_s)) and earlier_s <= earlier.time_s <= time_s:
                pitch_deg = max(pitch_deg, abs(aim.pitch_deg - earlier.pitch_deg))
                if aim.yaw_deg is not None and earlier.yaw_deg is not None:
                    # Looking straight down, yaw and roll are one turn, which may be shared between them in any way.
                    roll_deg = (aim.roll_deg - earlier.roll_deg) * math.sin(math.radians(aim.pitch_deg))
                    yaw_deg = max(yaw_deg, abs((aim.yaw_deg - earlier.yaw_deg - roll_deg + 180) % 360 - 180))
        return yaw_deg * (yaw_deg > SHAKE_DEG), pitch_deg * (pitch_deg > SHAKE_DEG)

    def _around(self, kind: type, time_s: float) -> tuple[Any, Any, float, float] | None:
        return self._timelines[kind].around(time_s, self._trust.stale_after_s)

    def _relative_altitude_m(self, time_s: float) -> float | None:
        if not (bracket := self._around(RelativeAltitude, time_s)):
            return None
        before, after, fraction, _ = bracket
        return float(before.height_m + (after.height_m - before.height_m) * fraction)

    def _aim(self, time_s: float, motion: Motion | None) -> _Aim:
        camera, trust = self._camera, self._trust
        assumed: tuple[str, ...] = ()
        if bracket := self._around(Attitude, time_s):
            before, after, fraction, age_s = bracket
            yaw_deg, pitch_deg, roll_deg = _angles_between(before, after, fraction)
            tilt_sigma_deg = math.hypot(trust.tilt_sigma_deg, age_s * TILT_AGEING_DEGPS, before.extra_tilt_sigma_deg)
            if yaw_deg is not None:
                yaw_sigma_deg = math.hypot(trust.yaw_sigma_deg, age_s * YAW_AGEING_DEGPS, before.extra_yaw_sigma_deg)
                return _Aim(yaw_deg, pitch_deg, roll_deg, yaw_sigma_deg, tilt_sigma_deg, ())
        elif camera.mount_pitch_deg is None:
            pitch_deg, roll_deg, tilt_sigma_deg, assumed = -90.0, 0.0, UNKNOWN_TILT_SIGMA_DEG, ("tilt",)
        else:
            pitch_deg, roll_deg = camera.mount_pitch_deg + camera.pitch_trim_deg, camera.mount_roll_deg
            tilt_sigma_deg, assumed = AIRFRAME_TILT_SIGMA_DEG, ("tilt",)
        nose_deg, yaw_sigma_deg = self._nose(time_s, motion)
        yaw_deg = None if nose_deg is None else (nose_deg + camera.mount_yaw_deg) % 360
        return _Aim(yaw_deg, pitch_deg, roll_deg, yaw_sigma_deg, tilt_sigma_deg, (*assumed, "heading"))

    def _nose(self, time_s: float, motion: Motion | None) -> tuple[float | None, float]:
        """A stand-in for the camera's yaw, and its sigma."""
        if bracket := self._around(Heading, time_s):
            before, after, fraction, _ = bracket
            turn_deg = (after.heading_deg - before.heading_deg + 180) % 360 - 180
            return before.heading_deg + turn_deg * fraction, NOSE_YAW_SIGMA_DEG
        if motion and motion.speed_mps >= MIN_COURSE_SPEED_MPS:
            return bearing_deg_of(motion.east_mps, motion.north_mps), COURSE_YAW_SIGMA_DEG
        return None, self._trust.yaw_sigma_deg

    def _lens(self, time_s: float, width_px: int, height_px: int) -> tuple[Calibration, str, str | None]:
        """The lens, its key in FOCAL_SIGMA_RATIOS, and any doubt about it."""
        if lens := self._timelines[Calibration].latest(time_s) or self._lens_on_file:
            doubt = doubt_about(lens, width_px, height_px)
            return scaled_to(lens, width_px, height_px), "doubtful" if doubt else "calibrated", doubt
        reported = self._timelines[FieldOfView].around(time_s, FOV_STALE_AFTER_S)
        fov_deg = self._camera.horizontal_fov_deg or (reported[0].horizontal_deg if reported else None)
        lens = from_field_of_view(fov_deg or TYPICAL_FOV_DEG, width_px, height_px)
        return lens, "field of view" if fov_deg else "assumed", None


def is_usable(sample: Telemetry) -> bool:
    if not all(math.isfinite(value) for value in vars(sample).values() if isinstance(value, float)):
        return False
    if isinstance(sample, FieldOfView):
        return 0 < sample.horizontal_deg < 180
    return sample.usable if isinstance(sample, Fix | ShipFix) else True


def _angles_between(before: Attitude, after: Attitude, fraction: float) -> tuple[float | None, float, float]:
    if before is after or before.yaw_deg is None or after.yaw_deg is None:
        nearer = after if fraction > 0.5 else before
        return nearer.yaw_deg, nearer.pitch_deg, nearer.roll_deg
    first, second = (
        rotation_from_euler(each.yaw_deg or 0.0, each.pitch_deg, each.roll_deg) for each in (before, after)
    )
    return euler_from_rotation(rotation_between(first, second, fraction))
