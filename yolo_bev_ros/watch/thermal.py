"""What the watch does differently for a thermal camera."""

import math
from dataclasses import replace

import numpy as np

from yolo_bev_ros.detection.thermal import stretched
from yolo_bev_ros.geo.projection import project
from yolo_bev_ros.records import Check, Detections, Frame, Image, Level, Pose
from yolo_bev_ros.records.boxes import centres_of, sizes_of
from yolo_bev_ros.settings.thermal import ThermalSettings

PERSON_M = (0.1, 3.0)
"""From a part of a head to a whole body with its warmed water."""
GREY_SAMPLES, MOST_GREY_SPREAD = 24, 1
GREY_CHECK_EVERY_S = 1.0
UNPROVEN = Check("thermal", Level.WARN, "unproven: it has been tried only on drawn pictures, never on people in water")
NO_COLOUR = Check(
    "thermal",
    Level.WARN,
    "the pictures have no colour; if they are thermal, nobody is found until thermal.palette is set",
)


class ThermalView:
    """Stretches a thermal camera's pictures, and keeps the warm spots of a person's size. It leaves others alone."""

    def __init__(self, settings: ThermalSettings) -> None:
        self._settings, self._is_grey, self._judged_s = settings, False, math.inf

    def prepare(self, frame: Frame) -> Frame:
        """The frame as it is searched and shown."""
        if self._settings.is_set:
            return replace(frame, image=stretched(frame.image, self._settings.palette == "black_hot"))
        if abs(frame.time_s - self._judged_s) >= GREY_CHECK_EVERY_S:
            self._judged_s, self._is_grey = frame.time_s, _is_grey(frame.image)
        return frame

    def person_sized(self, found: Detections, pose: Pose) -> Detections:
        """With the scale only guessed, every spot is kept."""
        if not self._settings.is_set or not len(found) or {"height", "lens"} & set(pose.assumed):
            return found
        points = project(pose, centres_of(found.boxes_xyxy))
        lengths_m = sizes_of(found.boxes_xyxy).max(1) * points.metres_per_px
        if "tilt" in pose.assumed:
            return found[points.on_sea & (lengths_m > PERSON_M[0] / 2)]
        return found[points.on_sea & (lengths_m > PERSON_M[0]) & (lengths_m < PERSON_M[1])]

    def checks(self) -> list[Check]:
        """A thermal camera's health is never plain green."""
        return [UNPROVEN] if self._settings.is_set else [NO_COLOUR] * self._is_grey


def _is_grey(image: Image) -> bool:
    """Whether it shows something, in no colour at all."""
    if image.ndim != 3 or not image.size:
        return False
    sample = image[:: max(len(image) // GREY_SAMPLES, 1), :: max(image.shape[1] // GREY_SAMPLES, 1)]
    return bool(np.ptp(sample, axis=2).max() <= MOST_GREY_SPREAD < np.ptp(sample))
