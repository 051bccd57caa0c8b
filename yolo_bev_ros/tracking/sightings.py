"""Boxes placed on the sea."""

from dataclasses import dataclass
from itertools import repeat
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.geo.projection import positions_of
from yolo_bev_ros.records import Detections, FloatArray, Image, Position
from yolo_bev_ros.records.boxes import centres_of, points_in_boxes, sizes_of
from yolo_bev_ros.tracking.foam import is_foam
from yolo_bev_ros.tracking.marks import FixedMarks
from yolo_bev_ros.tracking.scores import judge
from yolo_bev_ros.tracking.viewpoint import Viewpoint

BOX_WOBBLE_RATIO = 0.2
"""Of a box's size: limbs and splashes move its centre."""
JITTER_RATIO, MAX_JITTER_M = 0.07, 0.5
"""The share of the pose's error that is new in every frame."""
NESTED_RATIO, SAME_BOX_OVERLAP = 0.7, 0.4
SETTLED_REACH_RATIO = 0.25
"""Of a settled person's box: what is centred this near its middle is that person."""


@dataclass(eq=False, slots=True)
class Sighting:
    """One box in one frame, placed on the sea."""

    time_s: float
    detection_index: int
    class_name: str
    is_person: bool
    score: float
    is_foam: bool
    rival_score: float
    """Of another class in the same box."""
    box_xyxy: FloatArray
    bias_m: FloatArray
    """As in SeaPoints."""
    noise_m: float
    metres_per_px: float
    position: Position | None
    camera_bearing_deg: float | None
    length_m: float
    offset_m: list[float]
    may_be_mark: bool
    """It seems to stay put in the picture while the view moves."""
    discounted_score: float
    weight: float
    is_clear: bool
    is_plausible: bool
    """These four are as in Verdicts."""


class Sightings(NamedTuple):
    """One frame's, each on its own and as the arrays that the filters take."""

    each: list[Sighting]
    planes_m: FloatArray
    bias_m: FloatArray
    noises_m: FloatArray
    is_person: NDArray[np.bool_]
    is_clear: NDArray[np.bool_]
    lengths_m: FloatArray

    def measurements(self, rows: list[int]) -> tuple[FloatArray, FloatArray, FloatArray]:
        chosen = np.array(rows)
        return self.planes_m[chosen], self.bias_m[chosen], self.noises_m[chosen]


def sightings_of(
    detections: Detections,
    image: Image,
    view: Viewpoint,
    neutral_score: float,
    settled_xyxy: FloatArray,
    marks: FixedMarks,
) -> Sightings | None:
    """Places and judges a frame's boxes, less parts of people and proven marks. Settled boxes skip the foam test."""
    rival_scores, is_part = _compare_neighbours(detections)
    kept, pose = np.flatnonzero(~is_part), view.pose
    planes_m, points = view.look(centres_of(detections.boxes_xyxy[kept]))
    may_be_mark, is_mark = marks.judge(
        detections.boxes_xyxy[kept], view.camera_m + points.offsets_m, points.metres_per_px, view.time_s, view.is_moving
    )
    if is_mark.all():
        return None
    if is_mark.any():
        kept, may_be_mark = kept[~is_mark], may_be_mark[~is_mark]
        planes_m, points = view.look(centres_of(detections.boxes_xyxy[kept]))
    found, rival_scores = detections[kept], rival_scores[kept]
    is_person, centres_xy = found.is_person, centres_of(found.boxes_xyxy)
    foam = is_person.copy()
    if len(settled_xyxy):
        _, settled = points_in_boxes(centres_xy, centres_of(settled_xyxy), sizes_of(settled_xyxy) * SETTLED_REACH_RATIO)
        foam[settled] = False
    foam[foam] = is_foam(image, found.boxes_xyxy[foam])
    verdicts = judge(found.scores, rival_scores, foam, neutral_score)
    lengths_m = sizes_of(found.boxes_xyxy).max(1) * points.metres_per_px
    noises_m = np.hypot(np.hypot(points.noise_m, BOX_WOBBLE_RATIO * lengths_m), _jitter_m(points.bias_m, view))
    on_sea = view.on_the_sea(centres_xy, points)
    each = map(
        Sighting,
        repeat(view.time_s),
        kept.tolist(),
        found.names,
        *(column.tolist() for column in (is_person, found.scores, foam, rival_scores)),
        found.boxes_xyxy,
        points.bias_m,
        noises_m.tolist(),
        points.metres_per_px.tolist(),
        positions_of(pose, on_sea) if view.estimate.located else repeat(None),
        repeat(None) if pose.yaw_deg is None else on_sea.bearings_deg.tolist(),
        *(column.tolist() for column in (lengths_m, points.offsets_m, may_be_mark, *verdicts)),
    )
    return Sightings(list(each), planes_m, points.bias_m, noises_m, is_person, verdicts.is_clear, lengths_m)


def _jitter_m(bias_m: FloatArray, view: Viewpoint) -> FloatArray | float:
    if not view.is_over_the_sea:
        return MAX_JITTER_M
    return np.minimum(JITTER_RATIO * np.sqrt(np.square(bias_m).sum((1, 2)) / 2), MAX_JITTER_M)


def _compare_neighbours(detections: Detections) -> tuple[FloatArray, NDArray[np.bool_]]:
    """For each person, the best score of another class in the same box; and whether it is part of a better person."""
    rival_scores, is_part = np.zeros(len(detections)), np.zeros(len(detections), bool)
    centres_xy, sizes_px = centres_of(detections.boxes_xyxy), sizes_of(detections.boxes_xyxy)
    pairs = points_in_boxes(centres_xy, centres_xy, sizes_px / 2)
    if not (distinct := pairs[0] != pairs[1]).any():
        return rival_scores, is_part
    is_person = detections.is_person
    better, worse = np.minimum(*pairs)[distinct], np.maximum(*pairs)[distinct]  # boxes come best first
    first, second = detections.boxes_xyxy[better], detections.boxes_xyxy[worse]
    shared = np.maximum(np.minimum(first, second)[:, 2:] - np.maximum(first, second)[:, :2], 0).prod(1)
    better_areas, worse_areas = sizes_px[better].prod(1), sizes_px[worse].prod(1)
    same_box = shared > SAME_BOX_OVERLAP * (better_areas + worse_areas - shared)
    rivalled = same_box & (is_person[worse] != is_person[better])
    person, rival = np.where(is_person[better], (better, worse), (worse, better))[:, rivalled]
    np.maximum.at(rival_scores, person, detections.scores[rival])
    # A box on the head and another on the whole body must not become two alerts.
    nested = shared > NESTED_RATIO * np.minimum(better_areas, worse_areas)
    is_part[worse[nested & is_person[worse] & is_person[better]]] = True
    return rival_scores, is_part
