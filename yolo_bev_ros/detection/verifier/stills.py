"""The verifier on a picture with no next frame: it reads every box worth reading, and changes its score."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.detection.boxes import logit, sigmoid
from yolo_bev_ros.detection.verifier.core import Verifier
from yolo_bev_ros.detection.verifier.crops import cut_crop
from yolo_bev_ros.records import Detections, FloatArray, Image
from yolo_bev_ros.records.boxes import centres_of, points_in_boxes, sizes_of

WORTH_READING_SCORE = 0.08
MOST_READ = 1000
"""Boxes of one picture, best first. Any more keep the search's score."""
OPINION_WEIGHT = 0.7
"""Of each logit. It is under 1, as the two networks share some of their mistakes."""
SAME_PERSON_SHARE = 0.5


def worth_reading(found: Detections) -> NDArray[np.intp]:
    """Which of the boxes, given best first, the verifier reads."""
    return (found.is_person & (found.scores >= WORTH_READING_SCORE)).nonzero()[0][:MOST_READ]


def combined(search_scores: FloatArray, verifier_logits: FloatArray) -> FloatArray:
    """One score from the two opinions."""
    return sigmoid(OPINION_WEIGHT * (logit(search_scores) + verifier_logits))


def verified(image: Image, found: Detections, verifier: Verifier) -> Detections:
    """The same boxes, given best first, with the verifier's opinion in their scores."""
    read = worth_reading(found)
    if not len(read):
        return found
    boxes_xyxy, before = found.boxes_xyxy[read], found.scores[read]
    after = combined(before, verifier.logits(cut_crop(image, box) for box in boxes_xyxy))
    scores = found.scores.copy()
    # The verifier also sees a person in a poor second box on someone who is found already. That must not lift it.
    scores[read] = np.where(_is_second(boxes_xyxy), np.minimum(before, after), after)
    return replace(found, scores=scores)


def _is_second(boxes_xyxy: FloatArray) -> NDArray[np.bool_]:
    """Whether each box shares much of its area, or of the other's, with an earlier one."""
    sizes_px = sizes_of(boxes_xyxy)
    one, other = points_in_boxes(centres_of(boxes_xyxy), centres_of(boxes_xyxy), sizes_px)
    low = np.maximum(boxes_xyxy[one, :2], boxes_xyxy[other, :2])
    shared = (np.minimum(boxes_xyxy[one, 2:], boxes_xyxy[other, 2:]) - low).clip(0).prod(1)
    same = (one != other) & (shared > SAME_PERSON_SHARE * np.minimum(sizes_px[one].prod(1), sizes_px[other].prod(1)))
    return np.isin(np.arange(len(boxes_xyxy)), np.maximum(one, other)[same])
