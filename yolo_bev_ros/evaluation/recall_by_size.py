"""How many people of each length in pixels are found well enough to alert."""

from pathlib import Path
from typing import Annotated

import numpy as np
from pydantic import BaseModel, Field
from scipy.optimize import linear_sum_assignment

from yolo_bev_ros.datasets.json_files import read_json
from yolo_bev_ros.datasets.labels import Labels
from yolo_bev_ros.evaluation.boxes import overlaps
from yolo_bev_ros.records import PERSON, Detections
from yolo_bev_ros.records.boxes import sizes_of

SHIPPED_RECALL = Path(__file__).with_name("shipped_recall.json")
LENGTHS_PX = (0, 6, 9, 12, 16, 20, 26, 34, 48)
"""Where each class of size starts. A person's length is the longer side of their box."""
LEAST_OVERLAP = 0.3
"""An alert needs a box on the person, not a tight one: at 8 pixels, a slip of two already halves the IoU."""

Count = Annotated[int, Field(ge=0, lt=2**53)]


class SizeClass(BaseModel):
    from_px: Count
    people: Count = 0
    found: Count = 0


class _Report(BaseModel):
    recall_by_size: dict[str, list[SizeClass]] = Field(min_length=1)


def no_people_yet() -> list[SizeClass]:
    return [SizeClass(from_px=length_px) for length_px in LENGTHS_PX]


def count_found(sizes: list[SizeClass], labels: Labels, detections: Detections, least_score: float) -> None:
    """Adds one picture's people. A box finds one person at most."""
    true_xyxy = labels.boxes_xyxy[np.array([name == PERSON for name in labels.names], bool) & ~labels.ignored]
    found_xyxy = detections.boxes_xyxy[detections.is_person & (detections.scores >= least_score)]
    near = overlaps(found_xyxy, true_xyxy, np.zeros(len(true_xyxy), bool)) >= LEAST_OVERLAP
    boxes, people = linear_sum_assignment(near, maximize=True)
    found = set(people[near[boxes, people]].tolist())
    for person, length_px in enumerate(sizes_of(true_xyxy).max(1)):
        size = sizes[np.searchsorted(LENGTHS_PX, length_px, "right") - 1]
        size.people += 1
        size.found += person in found


def read_recall(path: Path) -> dict[str, list[SizeClass]]:
    """By weather, from the JSON that `evaluate` writes."""
    return read_json(path, _Report, "a report from `yolo-bev evaluate COCO_SET --json FILE`").recall_by_size
