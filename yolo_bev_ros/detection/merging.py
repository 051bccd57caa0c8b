"""One box for each thing, from the many that the detector gives it.

People never compete with other things: someone in a lifebuoy must not be lost to the ring.
"""

from dataclasses import replace

import cv2
import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.records import Detections, FloatArray
from yolo_bev_ros.records.boxes import centres_of, points_in_boxes, sizes_of

SAME_THING_IOU = 0.45
VOTING_IOU = 0.5
NESTED_SHARE = 0.8
NESTED_PENALTY = 0.08
MOST_COMPARED = 2000


def merged(found: Detections) -> Detections:
    if not len(found):
        return found
    best = found[_best_of_each(found, np.arange(len(found)))]
    return _with_nested_doubted(_averaged(best, found))


def _best_of_each(found: Detections, among: NDArray[np.intp]) -> NDArray[np.intp]:
    """Non-maximum suppression, best first. It compares all pairs, so a crowd is thinned in halves beforehand."""
    if len(among) > MOST_COMPARED:
        halves = np.array_split(among[np.argsort(centres_of(found.boxes_xyxy[among])[:, 0])], 2)
        among = np.concatenate([_best_of_each(found, half) for half in halves])
    some = found[among]
    apart_xywh = np.hstack((some.boxes_xyxy[:, :2] + 1e6 * some.is_person[:, None], sizes_of(some.boxes_xyxy)))
    return among[np.asarray(cv2.dnn.NMSBoxes(apart_xywh.tolist(), some.scores.tolist(), 0, SAME_THING_IOU), np.intp)]


def _averaged(best: Detections, found: Detections) -> Detections:
    """The weighted mean of the boxes that agree with a best one fits better than it does alone."""
    own, voter, shared, own_area, voter_area = _overlapping(best, found)
    agrees = shared > VOTING_IOU * (own_area + voter_area - shared)
    own, voter = own[agrees], voter[agrees]
    weights = found.scores[voter] ** 2
    shifts = np.zeros_like(best.boxes_xyxy)
    np.add.at(shifts, own, weights[:, None] * (found.boxes_xyxy[voter] - best.boxes_xyxy[own]))
    totals = np.bincount(own, weights, len(best)).clip(1e-12)
    return replace(best, boxes_xyxy=best.boxes_xyxy + shifts / totals[:, None])


def _with_nested_doubted(best: Detections) -> Detections:
    """A box on the torso and another on the whole swimmer would be two people: the weaker keeps little of its score."""
    outer, inner, shared, _, inner_area = _overlapping(best, best)
    nested = (outer != inner) & (shared > NESTED_SHARE * inner_area) & best.is_person[outer]
    doubted = np.zeros(len(best), bool)
    for stronger, weaker in sorted(np.sort(np.column_stack((outer, inner))[nested]).tolist()):
        doubted[weaker] |= not doubted[stronger]
    return replace(best, scores=np.where(doubted, best.scores * NESTED_PENALTY, best.scores))


def _overlapping(
    one: Detections, other: Detections
) -> tuple[NDArray[np.intp], NDArray[np.intp], FloatArray, FloatArray, FloatArray]:
    """Competing pairs in which the second box's centre is in the first: both indices, the shared area, both areas."""
    first, second = points_in_boxes(
        centres_of(other.boxes_xyxy), centres_of(one.boxes_xyxy), sizes_of(one.boxes_xyxy) / 2
    )
    competing = one.is_person[first] == other.is_person[second]
    first, second = first[competing], second[competing]
    a, b = one.boxes_xyxy[first], other.boxes_xyxy[second]
    shared = (np.minimum(a[:, 2:], b[:, 2:]) - np.maximum(a[:, :2], b[:, :2])).prod(1)
    return first, second, shared, sizes_of(a).prod(1), sizes_of(b).prod(1)
