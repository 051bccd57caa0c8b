"""COCO's box metrics, a picture at a time.

The COCO libraries hold every box as a dictionary, which an hour of video outgrows. This keeps 24 bytes per box, and
a test holds it to pycocotools' figures.
"""

from array import array
from collections import defaultdict
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.datasets.labels import Labels, areas_px2
from yolo_bev_ros.records import Detections, FloatArray

Flags = NDArray[np.bool_]

IOU_THRESHOLDS = np.linspace(0.5, 0.95, 10)
IOU_50, IOU_75 = 0, 5
RECALLS = np.linspace(0, 1, 101)
AREAS_PX2 = np.array(((0, 1e10), (0, 32**2), (32**2, 96**2), (96**2, 1e10)))
ANY_SIZE, SMALL, MEDIUM, LARGE = range(4)
MOST_BOXES = 100
"""Per picture and class."""
CASES = (len(AREAS_PX2), len(IOU_THRESHOLDS))
CASE_SIZES, CASE_THRESHOLDS = np.indices(CASES)
CASE_BITS = 1 << np.arange(CASES[0] * CASES[1], dtype=np.int64).reshape(CASES)


@dataclass(frozen=True, eq=False)
class Mistakes:
    """In one picture, at IoU 0.5 and the working score."""

    missed: Flags
    """For each label."""
    false: Flags
    """For each detection."""


@dataclass(frozen=True, eq=False)
class ClassScores:
    labelled: int
    precisions: FloatArray
    """[size, IoU threshold, recall]; NaN for a size with no label."""
    recalls: FloatArray
    """[size, IoU threshold]"""
    right: int
    false: int
    """Boxes at IoU 0.5 and the working score."""


@dataclass
class _Tally:
    labelled: NDArray[np.int64] = field(default_factory=lambda: np.zeros(len(AREAS_PX2), np.int64))
    scores: array = field(default_factory=lambda: array("d"))
    right_bits: array = field(default_factory=lambda: array("q"))
    false_bits: array = field(default_factory=lambda: array("q"))


class BoxScorer:
    def __init__(self, working_score: float) -> None:
        self.working_score = working_score
        self.pictures = 0
        self._tallies: defaultdict[str, _Tally] = defaultdict(_Tally)

    def add(self, labels: Labels, detections: Detections) -> Mistakes:
        self.pictures += 1
        mistakes = Mistakes(~labels.ignored, np.zeros(len(detections), bool))
        true_names, found_names = np.array(labels.names, object), np.array(detections.names, object)
        best_first = np.argsort(-detections.scores, kind="stable")
        for name in sorted({*true_names, *found_names}):
            true, found = np.flatnonzero(true_names == name), best_first[found_names[best_first] == name][:MOST_BOXES]
            self._add_class(self._tallies[name], labels, true, detections, found, mistakes)
        return mistakes

    def include(self, other: "BoxScorer") -> None:
        """As if the other's pictures had been added here."""
        self.pictures += other.pictures
        for name, theirs in other._tallies.items():
            tally = self._tallies[name]
            tally.labelled += theirs.labelled
            tally.scores += theirs.scores
            tally.right_bits += theirs.right_bits
            tally.false_bits += theirs.false_bits

    def scores(self) -> dict[str, ClassScores]:
        return {name: self._scores(tally) for name, tally in sorted(self._tallies.items())}

    def _add_class(
        self, tally: _Tally, labels: Labels, true: NDArray, detections: Detections, found: NDArray, mistakes: Mistakes
    ) -> None:
        boxes, crowd = detections.boxes_xyxy[found], labels.ignored[true]
        counts = _within_sizes(labels.areas_px2[true]) & ~crowd
        partners = _match(overlaps(boxes, labels.boxes_xyxy[true], crowd), counts, crowd)
        # The added column stands for "no partner", which is -1.
        right = np.column_stack((counts, np.zeros(CASES[0], bool)))[np.arange(CASES[0])[:, None], partners]
        false = (partners < 0) & _within_sizes(areas_px2(boxes)).T[..., None]
        tally.labelled += counts.sum(axis=1)
        tally.scores.extend(detections.scores[found].tolist())
        tally.right_bits.extend((right * CASE_BITS).sum(axis=(1, 2)).tolist())
        tally.false_bits.extend((false * CASE_BITS).sum(axis=(1, 2)).tolist())
        working = detections.scores[found] >= self.working_score
        mistakes.missed[true[partners[working & right[:, ANY_SIZE, IOU_50], ANY_SIZE, IOU_50]]] = False
        mistakes.false[found] = working & false[:, ANY_SIZE, IOU_50]

    def _scores(self, tally: _Tally) -> ClassScores:
        scores = np.array(tally.scores)
        best_first = np.argsort(-scores, kind="stable")
        right_bits, false_bits = (np.array(bits, np.int64)[best_first] for bits in (tally.right_bits, tally.false_bits))
        precisions, recalls = np.full((*CASES, len(RECALLS)), np.nan), np.full(CASES, np.nan)
        for case in np.ndindex(CASES):
            if labelled := tally.labelled[case[0]]:
                right, false = (np.cumsum(bits & CASE_BITS[case] > 0) for bits in (right_bits, false_bits))
                best_from_here = np.maximum.accumulate((right / np.maximum(right + false, 1))[::-1])[::-1]
                precisions[case] = np.append(best_from_here, 0)[np.searchsorted(right / labelled, RECALLS)]
                recalls[case] = right.max(initial=0) / labelled
        working, bit = scores[best_first] >= self.working_score, CASE_BITS[ANY_SIZE, IOU_50]
        right_count, false_count = (np.count_nonzero(bits[working] & bit) for bits in (right_bits, false_bits))
        return ClassScores(int(tally.labelled[ANY_SIZE]), precisions, recalls, int(right_count), int(false_count))


def overlaps(found_xyxy: FloatArray, true_xyxy: FloatArray, crowd: Flags) -> FloatArray:
    """[found, true] intersection over union; for a crowd, over the found box's own area."""
    corner = np.maximum(found_xyxy[:, None, :2], true_xyxy[:, :2])
    shared = (np.minimum(found_xyxy[:, None, 2:], true_xyxy[:, 2:]) - corner).clip(0).prod(axis=2)
    own = areas_px2(found_xyxy)[:, None]
    return shared / np.maximum(np.where(crowd, own, own + areas_px2(true_xyxy) - shared), 1e-12)


def _within_sizes(areas: FloatArray) -> Flags:
    """[size, box]"""
    return (AREAS_PX2[:, :1] <= areas) & (areas <= AREAS_PX2[:, 1:])


def _match(ious: FloatArray, counts: Flags, crowd: Flags) -> NDArray[np.int64]:
    """[found, size, IoU threshold]: the label that each box takes, best box first, or -1."""
    partners = np.full((len(ious), *CASES), -1)
    taken = np.zeros((*CASES, len(crowd)), bool)
    for box in np.flatnonzero((ious >= IOU_THRESHOLDS[0]).any(axis=1)):
        # Reversed, since of two equal labels COCO takes the later.
        near = np.flatnonzero(ious[box] >= IOU_THRESHOLDS[0])[::-1]
        free = (ious[box, near] >= IOU_THRESHOLDS[:, None]) & (~taken[..., near] | crowd[near])
        preferred = free & counts[:, None, near]
        choice = np.where(preferred.any(axis=2, keepdims=True), preferred, free)
        best, any_free = near[(choice * ious[box, near]).argmax(axis=2)], free.any(axis=2)
        partners[box] = np.where(any_free, best, -1)
        taken[CASE_SIZES, CASE_THRESHOLDS, best] |= any_free
    return partners
