"""The pose of a camera that is fixed to the ship, from her position, heading, roll and pitch."""

import math
from dataclasses import replace

import numpy as np

from yolo_bev_ros.geo.earth import bearing_deg_of, displaced
from yolo_bev_ros.geo.fixes import Motion, motion_at
from yolo_bev_ros.geo.height import LOWEST_M, UNSET_ANTENNA_M, UNSET_ANTENNA_SIGMA_M, Height
from yolo_bev_ros.geo.pose import FIX_AGEING_MPS, FOCAL_SIGMA_RATIOS, MIN_COURSE_SPEED_MPS, PoseEstimate, PoseEstimator
from yolo_bev_ros.geo.rotations import euler_from_rotation, rotation_from_euler
from yolo_bev_ros.records import Fix, Mount, Pose, ShipAttitude, ShipFix, ShipHeading
from yolo_bev_ros.settings import Settings

SHIP_STALE_AFTER_S, TILT_STALE_AFTER_S, JOINT_STALE_AFTER_S = 10.0, 1.5, 5.0
HEAVE_SIGMA_M = 0.5
"""Also for a change of draught."""
UNMEASURED_TILT_SIGMA_DEG = 3.0
COURSE_SIGMA_DEG = 10.0
"""Of a ship's course over the ground, taken for her heading."""
TURN_AGEING_DEGPS, TILT_AGEING_DEGPS = 1.0, 1.5
NO_MOUNT = Mount(0.0, 0.0, 0.0, 0.0, 0.0, -90.0, 0.0)


class FixedPoseEstimator(PoseEstimator):
    """Feed it the ship's telemetry, and the camera's lens. It needs no fix of its own."""

    def __init__(self, settings: Settings) -> None:
        super().__init__(settings)
        self._fixed = fixed = settings.fixed
        self._is_mount_stale = False
        antenna_m = settings.position.ship_antenna_height_m
        self._antenna_m = antenna_m or UNSET_ANTENNA_M
        self._is_height_known = fixed.height_m is not None or antenna_m is not None
        if fixed.height_m is not None:
            place_m = fixed.forward_m or 0.0, fixed.starboard_m, fixed.height_m - self._antenna_m
            self.feed(Mount(0.0, *place_m, fixed.yaw_deg or 0.0, fixed.pitch_deg or 0.0, fixed.roll_deg))

    def newest_s(self, kind: type) -> float | None:
        return super().newest_s(ShipFix if kind is Fix else kind)

    def at(self, time_s: float, width_px: int, height_px: int, ship: Fix | ShipFix | None = None) -> PoseEstimate:
        found: Mount | None = self._timelines[Mount].latest(time_s)
        self._is_mount_stale = bool(
            found and found.age_s is not None and time_s - found.time_s + found.age_s > JOINT_STALE_AFTER_S
        )
        found = None if self._is_mount_stale else found
        mount = found or NO_MOUNT
        mount = replace(mount, pitch_deg=mount.pitch_deg + self._camera.pitch_trim_deg)
        motion = motion_at(self._timelines[ShipFix], time_s, SHIP_STALE_AFTER_S)
        heading_deg, heading_sigma_deg, assumed = self._ship_heading(time_s, motion)
        pitch_deg, roll_deg, motion_sigma_deg = self._ship_tilt(time_s)
        is_level = motion_sigma_deg == UNMEASURED_TILT_SIGMA_DEG
        hull_to_ned = rotation_from_euler(heading_deg or 0.0, pitch_deg, roll_deg)
        yaw_deg, pitch_deg, roll_deg = euler_from_rotation(
            hull_to_ned @ rotation_from_euler(mount.yaw_deg, mount.pitch_deg, mount.roll_deg)
        )
        north_m, east_m, down_m = (hull_to_ned @ (mount.forward_m, mount.starboard_m, -mount.up_m)).tolist()
        # She rolls about her waterline, so the antenna swings too, and its fix already says so.
        height_m = max(self._antenna_m * float(hull_to_ned[2, 2]) - down_m, LOWEST_M)
        lever_m, sigma_deg = math.hypot(mount.forward_m, mount.starboard_m), self._fixed.angle_sigma_deg
        height_sigma_m = math.hypot(
            HEAVE_SIGMA_M if self._is_height_known else UNSET_ANTENNA_SIGMA_M,
            lever_m * math.radians(motion_sigma_deg) / 2,
        )
        yaw_sigma_deg = math.hypot(sigma_deg, heading_sigma_deg)
        lens, quality, lens_doubt = self._lens(time_s, width_px, height_px)
        ours = motion or Motion(ShipFix(time_s, 0.0, 0.0), 0.0, 0.0, 0.0)
        is_aimed = heading_deg is not None and found is not None
        latitude_deg, longitude_deg = displaced(ours.fix, east_m * is_aimed, north_m * is_aimed)
        pose = Pose(
            time_s=time_s,
            latitude_deg=latitude_deg,
            longitude_deg=longitude_deg,
            height_m=height_m,
            yaw_deg=yaw_deg if is_aimed else None,
            pitch_deg=pitch_deg,
            roll_deg=roll_deg,
            lens=lens,
            horizontal_sigma_m=math.hypot(
                ours.fix.horizontal_sigma_m or self._trust.fix_sigma_m,
                ours.age_s * FIX_AGEING_MPS / 4,
                lever_m * (math.radians(yaw_sigma_deg) if is_aimed else 0.5),
            ),
            height_sigma_m=height_sigma_m,
            yaw_sigma_deg=yaw_sigma_deg,
            tilt_sigma_deg=math.hypot(sigma_deg, motion_sigma_deg),
            focal_sigma_ratio=FOCAL_SIGMA_RATIOS[quality],
            timing_sigma_m=(ours.east_mps * self._trust.timing_sigma_s, ours.north_mps * self._trust.timing_sigma_s),
            assumed=("tilt",) * is_level + assumed + ("lens",) * (quality == "assumed"),
        )
        doubts = (
            ("the ship gives no roll and pitch",) * is_level
            + ("position.ship_antenna_height_m is not set",) * (not self._is_height_known)
            + ((lens_doubt,) if lens_doubt else ())
        )
        height = Height(height_m, height_sigma_m, "its place on the ship")
        aboard = replace(mount, up_m=mount.up_m + self._antenna_m) if found and self._is_height_known else None
        return PoseEstimate(pose, bool(motion and found), height, doubts, ours.speed_mps, aboard=aboard)

    def why_not_located(self) -> str | None:
        if self._is_mount_stale:
            return f"TF has stopped telling where {self._fixed.frame_id} points"
        if self._timelines[Mount].samples:
            return None
        return f"TF does not join {self._fixed.frame_id} to {self._fixed.antenna_frame_id}"

    def _ship_heading(self, time_s: float, motion: Motion | None) -> tuple[float | None, float, tuple[str, ...]]:
        """Her heading, its sigma beyond the mount's, and whether it is assumed."""
        if bracket := self._timelines[ShipHeading].around(time_s, SHIP_STALE_AFTER_S):
            before, after, fraction, age_s = bracket
            turn_deg = (after.heading_deg - before.heading_deg + 180) % 360 - 180
            return before.heading_deg + turn_deg * fraction, age_s * TURN_AGEING_DEGPS, ()
        if motion and motion.speed_mps >= MIN_COURSE_SPEED_MPS:
            return bearing_deg_of(motion.east_mps, motion.north_mps), COURSE_SIGMA_DEG, ("heading",)
        return None, 0.0, ("heading",)

    def _ship_tilt(self, time_s: float) -> tuple[float, float, float]:
        """Her pitch and roll, and their sigma beyond the mount's."""
        if not (bracket := self._timelines[ShipAttitude].around(time_s, TILT_STALE_AFTER_S)):
            return 0.0, 0.0, UNMEASURED_TILT_SIGMA_DEG
        before, after, fraction, age_s = bracket
        first, second = np.array([(each.pitch_deg, each.roll_deg) for each in (before, after)])
        pitch_deg, roll_deg = (first + (second - first) * fraction).tolist()
        return pitch_deg, roll_deg, age_s * TILT_AGEING_DEGPS
