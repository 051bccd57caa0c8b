"""Compares the camera's reported tilt with the horizon, whenever that is in view."""

import math
from collections import deque

import numpy as np

from yolo_bev_ros.records import Check, Image, Level, Pose
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.settings.camera import CameraSettings
from yolo_bev_ros.tracking.horizon import horizon_tilt

LOOK_EVERY_S = 1.0
LOOKS_KEPT, LEAST_LOOKS = 30, 10
WARN_DEG, LARGEST_ERROR_DEG = 2.0, 15.0
"""An edge that is further than this from where the horizon should be is something else."""
AGREEING_RATIO = 0.8


class TiltCheck:
    """It only warns. What it has found stands until the horizon says otherwise, or a trim is changed."""

    def __init__(self, settings: Settings) -> None:
        self._fixed, self._camera, self._looked_s = settings.fixed, settings.camera, -math.inf
        self._errors_deg: deque[tuple[float, float]] = deque(maxlen=LOOKS_KEPT)

    def set_trims(self, camera: CameraSettings) -> None:
        """Starts afresh, if they have changed."""
        if camera != self._camera:
            self._camera = camera
            self._errors_deg.clear()

    def see(self, image: Image, pose: Pose, time_s: float) -> None:
        """Looks at one picture a second, if the camera is said to point high enough."""
        top_deg = pose.pitch_deg + math.degrees(math.atan(pose.lens.cy_px / pose.lens.fy_px))
        is_measured = not {"tilt", "lens"} & set(pose.assumed) and not any(pose.turn_deg)
        if abs(time_s - self._looked_s) < LOOK_EVERY_S or top_deg < -LARGEST_ERROR_DEG or not is_measured:
            return
        self._looked_s = time_s
        if seen := horizon_tilt(image, pose.lens, pose.height_m):
            errors_deg = seen[0] - pose.pitch_deg, seen[1] - pose.roll_deg
            if max(map(abs, errors_deg)) < LARGEST_ERROR_DEG:
                self._errors_deg.append(errors_deg)

    def checks(self) -> list[Check]:
        """None until the horizon has been seen often enough."""
        if len(errors_deg := np.array(self._errors_deg.copy())) < LEAST_LOOKS:
            return []
        middle_deg = np.median(errors_deg, axis=0)
        is_steady = np.mean(np.abs(errors_deg - middle_deg) < WARN_DEG / 2, axis=0) >= AGREEING_RATIO
        trims = (
            ("pitch", "camera.pitch_trim_deg", self._camera.pitch_trim_deg),
            ("roll", "fixed.roll_deg", self._fixed.roll_deg)
            if self._fixed.is_set
            else ("roll", "camera.mount_roll_deg", self._camera.mount_roll_deg),
        )
        advice = [
            f"the {angle} is {abs(error_deg):.1f}° out: set {name} to {now_deg + error_deg:.1f}"
            for (angle, name, now_deg), error_deg, steady in zip(trims, middle_deg, is_steady, strict=True)
            if steady and abs(error_deg) > WARN_DEG
        ]
        if advice:
            return [Check("horizon", Level.WARN, f"by the horizon, {'; '.join(advice)}")]
        return [Check("horizon", Level.OK, "it shows no steady error in the tilt")]
