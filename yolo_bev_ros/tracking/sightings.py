"""Boxes placed on the sea."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.geo.projection import positions_of
from yolo_bev_ros.records import PERSON, Detections, FloatArray, Position
from yolo_bev_ros.tracking.viewpoint import Viewpoint

BOX_WOBBLE_RATIO = 0.2
"""Of a box's size: limbs and splashes move its centre."""
JITTER_RATIO, MAX_JITTER_M = 0.07, 0.5
"""The share of the pose's error that is new in every frame."""
NESTED_RATIO = 0.7


@dataclass(frozen=True, eq=False)
class Sighting:
    time_s: float
    detection_index: int
    class_name: str
    score: float
    box_xyxy: FloatArray
    plane_m: FloatArray
    bias_m: FloatArray
    """As in SeaPoints."""
    noise_m: float
    position: Position | None
    camera_bearing_deg: float | None
    length_range_m: tuple[float, float] | None
    """The least and most that its longer side can be; None where the scale is unknown."""
    aim_measured: bool

    @property
    def is_person(self) -> bool:
        return self.class_name == PERSON


def centres_and_sizes(boxes_xyxy: FloatArray) -> tuple[FloatArray, FloatArray]:
    return (boxes_xyxy[:, :2] + boxes_xyxy[:, 2:]) / 2, boxes_xyxy[:, 2:] - boxes_xyxy[:, :2]


def sightings_of(detections: Detections, view: Viewpoint) -> list[Sighting]:
    kept = np.flatnonzero(~_is_part_of_a_better_person(detections))
    found, pose = detections[kept], view.pose
    centres_xy, sizes_px = centres_and_sizes(found.boxes_xyxy)
    planes_m, points = view.look(centres_xy)
    lengths_m = sizes_px.max(1, initial=0) * points.metres_per_px
    noises_m = np.sqrt(points.noise_m**2 + (BOX_WOBBLE_RATIO * lengths_m) ** 2 + jitter_m(points.bias_m) ** 2).tolist()
    positions = positions_of(pose, points) if view.estimate.located else [None] * len(found)
    bearings_deg = points.bearings_deg.tolist()
    # Scale goes with slant range, so it is as uncertain as the range is.
    slant_m = np.hypot(np.hypot(*points.offsets_m.T), pose.height_m)
    margins = 1 + 2 * (pose.height_sigma_m / pose.height_m + np.radians(pose.tilt_sigma_deg) * slant_m / pose.height_m)
    knows_scale = points.on_sea & (set(pose.assumed) <= {"heading"})
    return [
        Sighting(
            time_s=pose.time_s,
            detection_index=int(kept[row]),
            class_name=name,
            score=float(found.scores[row]),
            box_xyxy=found.boxes_xyxy[row],
            plane_m=planes_m[row],
            bias_m=points.bias_m[row],
            noise_m=noises_m[row],
            position=positions[row],
            camera_bearing_deg=None if pose.yaw_deg is None else bearings_deg[row],
            length_range_m=(lengths_m[row] / margins[row], lengths_m[row] * margins[row]) if knows_scale[row] else None,
            aim_measured=not {"tilt", "heading"} & set(pose.assumed),
        )
        for row, name in enumerate(found.names)
    ]


def jitter_m(bias_m: FloatArray) -> FloatArray:
    return np.minimum(JITTER_RATIO * np.sqrt(np.square(bias_m).sum((1, 2)) / 2), MAX_JITTER_M)


def _is_part_of_a_better_person(detections: Detections) -> NDArray[np.bool_]:
    """A box on the head and another on the whole body must not become two alerts."""
    people = np.flatnonzero(detections.is_person)
    boxes = detections.boxes_xyxy[people]
    sides = (np.minimum(boxes[:, None, 2:], boxes[:, 2:]) - np.maximum(boxes[:, None, :2], boxes[:, :2])).clip(0)
    shared = sides[..., 0] * sides[..., 1]
    areas = shared.diagonal()
    nested = np.zeros(len(detections), bool)
    nested[people] = np.tril(shared > NESTED_RATIO * np.minimum(areas[:, None], areas), -1).any(1)
    return nested
