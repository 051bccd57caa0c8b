"""Boxes placed on the sea."""

from dataclasses import dataclass

import numpy as np
from scipy.spatial import KDTree

from yolo_bev_ros.geo.projection import positions_of
from yolo_bev_ros.records import PERSON, Detections, FloatArray, Image, Position
from yolo_bev_ros.tracking.foam import is_foam
from yolo_bev_ros.tracking.viewpoint import Viewpoint

BOX_WOBBLE_RATIO = 0.2
"""Of a box's size: limbs and splashes move its centre."""
JITTER_RATIO, MAX_JITTER_M = 0.07, 0.5
"""The share of the pose's error that is new in every frame."""
NESTED_RATIO, SAME_BOX_OVERLAP, RIVAL_DISCOUNT = 0.7, 0.4, 0.2


@dataclass(eq=False, slots=True)
class Sighting:
    time_s: float
    aim_measured: bool
    detection_index: int
    class_name: str
    score: float
    is_foam: bool
    is_rivalled: bool
    """Its score was lowered, as it may be a float or debris."""
    box_xyxy: FloatArray
    plane_m: FloatArray
    bias_m: FloatArray
    """As in SeaPoints."""
    noise_m: float
    metres_per_px: float
    position: Position | None
    camera_bearing_deg: float | None
    length_range_m: tuple[float, float] | None
    """The least and most that its longer side can be; None where the scale is unknown."""

    @property
    def is_person(self) -> bool:
        return self.class_name == PERSON


def centres_and_sizes(boxes_xyxy: FloatArray) -> tuple[FloatArray, FloatArray]:
    return (boxes_xyxy[:, :2] + boxes_xyxy[:, 2:]) / 2, boxes_xyxy[:, 2:] - boxes_xyxy[:, :2]


def sightings_of(detections: Detections, image: Image, view: Viewpoint) -> list[Sighting]:
    if not len(detections):
        return []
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
    # Scale goes with slant range, so it is as uncertain as the range is.
    slant_m = np.hypot(np.hypot(*points.offsets_m.T), pose.height_m)
    margins = 1 + 2 * (pose.height_sigma_m / pose.height_m + np.radians(pose.tilt_sigma_deg) * slant_m / pose.height_m)
    knows_scale = points.on_sea & (set(pose.assumed) <= {"heading"})
    length_ranges_m = np.column_stack((lengths_m / margins, lengths_m * margins)).tolist()
    columns = zip(
        kept.tolist(),
        found.names,
        scores[kept].tolist(),
        foam.tolist(),
        (scores[kept] < found.scores).tolist(),
        found.boxes_xyxy,
        planes_m,
        points.bias_m,
        noises_m,
        points.metres_per_px.tolist(),
        positions,
        [None] * len(found) if pose.yaw_deg is None else points.bearings_deg.tolist(),
        [tuple(lengths) if known else None for lengths, known in zip(length_ranges_m, knows_scale, strict=True)],
        strict=True,
    )
    aim_measured = not {"tilt", "heading"} & set(pose.assumed)
    return [Sighting(pose.time_s, aim_measured, *row) for row in columns]


def _jitter_m(bias_m: FloatArray) -> FloatArray:
    return np.minimum(JITTER_RATIO * np.sqrt(np.square(bias_m).sum((1, 2)) / 2), MAX_JITTER_M)


def _weighed_against_neighbours(detections: Detections) -> FloatArray:
    """Scores, lowered for a person that is as well explained as another thing, and nil for a part of a better person.

    Whoever holds a lifebuoy scores higher as a person than an empty one does, so a limited discount tells them apart.
    """
    scores, is_person = detections.scores.copy(), detections.is_person
    centres_xy, sizes_px = centres_and_sizes(detections.boxes_xyxy)
    reach_px = sizes_px[is_person].max(initial=0)
    # Boxes come best first, and so does each pair.
    better, worse = KDTree(centres_xy).query_pairs(reach_px, np.inf, output_type="ndarray").T
    first, second = detections.boxes_xyxy[better], detections.boxes_xyxy[worse]
    shared = np.maximum(np.minimum(first, second)[:, 2:] - np.maximum(first, second)[:, :2], 0).prod(1)
    better_areas, worse_areas = sizes_px[better].prod(1), sizes_px[worse].prod(1)
    rivalled = (is_person[worse] != is_person[better]) & (
        shared > SAME_BOX_OVERLAP * (better_areas + worse_areas - shared)
    )
    person, rival = np.where(is_person[better], (better, worse), (worse, better))[:, rivalled]
    discounts = (scores[rival] - scores[person] + RIVAL_DISCOUNT).clip(0, RIVAL_DISCOUNT)
    np.minimum.at(scores, person, np.maximum(scores[person] - discounts, 0))
    # A box on the head and another on the whole body must not become two alerts.
    nested = is_person[worse] & is_person[better] & (shared > NESTED_RATIO * np.minimum(better_areas, worse_areas))
    scores[worse[nested]] = 0
    return scores
