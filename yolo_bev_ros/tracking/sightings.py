"""Boxes placed on the sea."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.spatial import KDTree

from yolo_bev_ros.geo.projection import positions_of
from yolo_bev_ros.records import PERSON, Detections, FloatArray, Image, Position
from yolo_bev_ros.tracking.foam import is_foam
from yolo_bev_ros.tracking.viewpoint import Viewpoint

BOX_WOBBLE_RATIO = 0.2
"""Of a box's size: limbs and splashes move its centre."""
JITTER_RATIO, MAX_JITTER_M = 0.07, 0.5
"""The share of the pose's error that is new in every frame."""
NESTED_RATIO, SAME_BOX_OVERLAP = 0.7, 0.4


@dataclass(eq=False, slots=True)
class Sighting:
    time_s: float
    aim_measured: bool
    detection_index: int
    class_name: str
    score: float
    is_foam: bool
    rival_score: float
    """Of another class in the same box."""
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
    rival_scores, is_part = _compare_neighbours(detections)
    kept = np.flatnonzero(~is_part)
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
        found.scores.tolist(),
        foam.tolist(),
        rival_scores[kept].tolist(),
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


def _compare_neighbours(detections: Detections) -> tuple[FloatArray, NDArray[np.bool_]]:
    """For each person, the best score of another class in the same box; and whether it is part of a better person."""
    is_person = detections.is_person
    centres_xy, sizes_px = centres_and_sizes(detections.boxes_xyxy)
    # Boxes come best first, and so does each pair.
    better, worse = KDTree(centres_xy).query_pairs(sizes_px[is_person].max(initial=0), np.inf, output_type="ndarray").T
    first, second = detections.boxes_xyxy[better], detections.boxes_xyxy[worse]
    shared = np.maximum(np.minimum(first, second)[:, 2:] - np.maximum(first, second)[:, :2], 0).prod(1)
    better_areas, worse_areas = sizes_px[better].prod(1), sizes_px[worse].prod(1)
    same_box = shared > SAME_BOX_OVERLAP * (better_areas + worse_areas - shared)
    rivalled = same_box & (is_person[worse] != is_person[better])
    person, rival = np.where(is_person[better], (better, worse), (worse, better))[:, rivalled]
    rival_scores, is_part = np.zeros(len(detections)), np.zeros(len(detections), bool)
    np.maximum.at(rival_scores, person, detections.scores[rival])
    # A box on the head and another on the whole body must not become two alerts.
    nested = shared > NESTED_RATIO * np.minimum(better_areas, worse_areas)
    is_part[worse[nested & is_person[worse] & is_person[better]]] = True
    return rival_scores, is_part
