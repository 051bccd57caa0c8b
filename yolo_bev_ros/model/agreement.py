"""Whether a faster model finds the same people as the exact one."""

from dataclasses import dataclass

import numpy as np

from yolo_bev_ros.records import Detections
from yolo_bev_ros.records.boxes import centres_of, points_in_boxes, sizes_of

SURE_SCORE = 0.6
"""On the validation flights, no open water scores this much."""
FOUND_SCORE = 0.4


@dataclass
class Agreement:
    people: int = 0
    """Those of whom the exact model is sure."""
    lost: int = 0
    """Of those, the ones that the faster model does not find."""
    added: int = 0
    """Those of whom the faster model is sure, and that the exact one does not find."""

    def add(self, exact: Detections, fast: Detections) -> None:
        self.people += count_sure(exact)
        self.lost += _count_unmatched(exact, fast)
        self.added += _count_unmatched(fast, exact)

    def __str__(self) -> str:
        return f"of the {self.people} people that torch is sure of, int8 loses {self.lost}; it adds {self.added}"


def count_sure(found: Detections) -> int:
    return len(_people(found, SURE_SCORE))


def _people(found: Detections, min_score: float) -> Detections:
    return found[found.is_person & (found.scores >= min_score)]


def _count_unmatched(one: Detections, other: Detections) -> int:
    sure_xyxy, others_xyxy = _people(one, SURE_SCORE).boxes_xyxy, _people(other, FOUND_SCORE).boxes_xyxy
    matched, _ = points_in_boxes(centres_of(others_xyxy), centres_of(sure_xyxy), sizes_of(sure_xyxy) / 2)
    return len(sure_xyxy) - len(np.unique(matched))
