"""Boxes placed on the sea."""

from dataclasses import dataclass

import numpy as np

from yolo_bev_ros.geo.projection import positions_of
from yolo_bev_ros.records import PERSON, Detections, FloatArray, Image, Position
from yolo_bev_ros.tracking.foam import is_foam
from yolo_bev_ros.tracking.viewpoint import Viewpoint

BOX_WOBBLE_RATIO = 0.2
"""Of a box's size: limbs and splashes move its centre."""
JITTER_RATIO, MAX_JITTER_M = 0.07, 0.5
"""The share of the pose's error that is new in every frame."""
NESTED_RATIO, SAME_BOX_OVERLAP, MAX_RIVAL_DISCOUNT = 0.7, 0.4, 0.2


@dataclass(frozen=True, eq=False)
class Sighting:
    time_s: float
    detection_index: int
    class_name: str
    score: float
    is_foam: bool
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


def sightings_of(detections: Detections, image: Image, view: Viewpoint) -> list[Sighting]:
    scores = _weighed_against_neighbours(detections)
    kept = np.flatnonzero(scores > 0)
    found, pose = detections[kept], view.pose
    foam = found.is_person
    foam[foam] = is_foam(image, found.boxes_xyxy[foam])
    centres_xy, sizes_px = centres_and_sizes(found.boxes_xyxy)
    planes_m, points = view.look(centres_xy)
    lengths_m = sizes_px.max(1, initial=0) * points.metres_per_px
    noises_m = np.sqrt(points.noise_m**2 + (BOX_WOBBLE_RATIO * lengths_m) ** 2 + _jitter_m(points.bias_m) ** 2).tolist()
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
            score=float(scores[kept[row]]),
            is_foam=bool(foam[row]),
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


def _jitter_m(bias_m: FloatArray) -> FloatArray:
    return np.minimum(JITTER_RATIO * np.sqrt(np.square(bias_m).sum((1, 2)) / 2), MAX_JITTER_M)


def _weighed_against_neighbours(detections: Detections) -> FloatArray:
    """Scores, lowered for a person that is better explained as another thing, and nil for a part of a better person.

    Whoever holds a lifebuoy scores higher as a person than an empty one does, so a limited discount tells them apart.
    """
    scores, people = detections.scores.copy(), np.flatnonzero(detections.is_person)
    boxes, own = detections.boxes_xyxy, detections.boxes_xyxy[people, None]
    shared = (np.minimum(own[..., 2:], boxes[:, 2:]) - np.maximum(own[..., :2], boxes[:, :2])).clip(0).prod(2)
    areas = centres_and_sizes(boxes)[1].prod(1)
    same_box = shared > SAME_BOX_OVERLAP * (areas[people, None] + areas - shared)
    rival_scores = (scores * (same_box & ~detections.is_person)).max(1, initial=0)
    scores[people] -= (rival_scores - scores[people]).clip(0, MAX_RIVAL_DISCOUNT)
    # A box on the head and another on the whole body must not become two alerts.
    nested = shared[:, people] > NESTED_RATIO * np.minimum(areas[people, None], areas[people])
    scores[people[np.tril(nested, -1).any(1)]] = 0
    return scores
