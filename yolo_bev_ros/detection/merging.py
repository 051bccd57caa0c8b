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
NESTED_SHARE = 0.7
NESTED_PENALTY = 0.08
MOST_COMPARED = 2000
ASIDE_PX = float(1 << 20)


def merged(found: Detections) -> Detections:
    if not len(found):
        return found
    # Moving people far aside keeps them out of every comparison with other things.
    aside_px = ASIDE_PX * found.is_person[:, None] * (1, 0, 1, 0)
    boxes_xyxy = found.boxes_xyxy + aside_px
    best = _best_of_each(boxes_xyxy, found.scores, np.arange(len(found)))
    averaged_xyxy = _averaged(boxes_xyxy[best], boxes_xyxy, found.scores)
    found = Detections(averaged_xyxy - aside_px[best], found.scores[best], found.class_ids[best], found.class_names)
    return _with_nested_doubted(found)


def _best_of_each(boxes_xyxy: FloatArray, scores: FloatArray, among: NDArray[np.intp]) -> NDArray[np.intp]:
    """Non-maximum suppression, best first. It compares all pairs, so a crowd is thinned in halves beforehand."""
    if len(among) > MOST_COMPARED:
        halves = np.array_split(among[centres_of(boxes_xyxy[among])[:, 0].argsort()], 2)
        among = np.concatenate([_best_of_each(boxes_xyxy, scores, half) for half in halves])
    boxes_xywh = boxes_xyxy[among]
    boxes_xywh[:, 2:] -= boxes_xywh[:, :2]
    kept = cv2.dnn.NMSBoxes(boxes_xywh.tolist(), scores[among].tolist(), 0, SAME_THING_IOU)
    return among[np.asarray(kept, np.intp)]


def _averaged(best_xyxy: FloatArray, boxes_xyxy: FloatArray, scores: FloatArray) -> FloatArray:
    """The weighted mean of the boxes that agree with a best one fits better than it does alone."""
    own, voter, shared, own_area, voter_area = _overlapping(best_xyxy, boxes_xyxy)
    agrees = shared > VOTING_IOU * (own_area + voter_area - shared)
    own, voter = own[agrees], voter[agrees]
    weights = scores[voter] ** 2
    pulls = weights * (boxes_xyxy.take(voter, 0) - best_xyxy.take(own, 0)).T
    shifts = np.array([np.bincount(own, pull, len(best_xyxy)) for pull in pulls])
    return best_xyxy + (shifts / np.maximum(np.bincount(own, weights, len(best_xyxy)), 1e-12)).T


def _with_nested_doubted(best: Detections) -> Detections:
    """A box on the torso and another on the whole swimmer would be two people: the weaker keeps little of its score."""
    people = best.is_person.nonzero()[0]
    outer, inner, shared, _, inner_area = _overlapping(best.boxes_xyxy[people], best.boxes_xyxy[people])
    nested = (outer != inner) & (shared > NESTED_SHARE * inner_area)
    doubted = np.zeros(len(best), bool)
    for stronger, weaker in sorted(map(sorted, zip(people[outer[nested]], people[inner[nested]], strict=True))):
        doubted[weaker] |= not doubted[stronger]
    return replace(best, scores=np.where(doubted, best.scores * NESTED_PENALTY, best.scores))


def _overlapping(
    one_xyxy: FloatArray, other_xyxy: FloatArray
) -> tuple[NDArray[np.intp], NDArray[np.intp], FloatArray, FloatArray, FloatArray]:
    """Pairs in which the second box's centre is in the first: both indices, the shared area, both areas."""
    first, second = points_in_boxes(centres_of(other_xyxy), centres_of(one_xyxy), sizes_of(one_xyxy) / 2)
    one, other = one_xyxy.T.take(first, 1), other_xyxy.T.take(second, 1)
    shared = np.concatenate((np.maximum(one[:2], other[:2]), np.minimum(one[2:], other[2:])))
    return first, second, _areas(shared), _areas(one), _areas(other)


def _areas(edges: FloatArray) -> FloatArray:
    left, top, right, bottom = edges
    return (right - left) * (bottom - top)
