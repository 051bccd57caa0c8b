"""From the detector's logits to scored boxes."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.detection.model_file import HeadLevel, Manifest
from yolo_bev_ros.detection.network import Cells
from yolo_bev_ros.records import PERSON, Detections, FloatArray
from yolo_bev_ros.records.boxes import centres_of

OBJECT_FIELD = 4
LOWEST_SCORE = 0.01


def sigmoid(logits: NDArray[np.floating]) -> FloatArray:
    return 0.5 + 0.5 * np.tanh(logits.astype(np.float64) / 2)


def logit(scores: FloatArray) -> FloatArray:
    """The inverse of sigmoid, kept finite."""
    return np.log((scores + 1e-3) / (1.001 - scores))


def checked(logits: NDArray[np.floating]) -> NDArray[np.floating]:
    """A model that gives no numbers must not pass for an empty sea."""
    if np.isnan(logits).any():
        raise ValueError("the model's answer is not a number")
    return logits


def above(logits: NDArray[np.floating], score: float) -> tuple[NDArray[np.intp], ...]:
    """The indices of the logits that mean more than this score, or are no number."""
    return (~(logits <= math.log(score / (1 - score)))).nonzero()


def decode(answers: Iterable[Cells], shape: tuple[int, ...], manifest: Manifest) -> tuple[Detections, NDArray[np.intp]]:
    """Boxes in the pixels of the images that the detector read, all of one shape, and the image that each is in."""
    names = manifest.class_names
    slots, rows = [np.empty(0, np.intp)], [np.empty((0, OBJECT_FIELD + 1 + len(names)), np.float32)]
    for answer in answers:  # each is thinned as it comes, while the runtime works on the next
        logits = answer.reshape(-1, rows[0].shape[1])
        slots += above(logits[:, OBJECT_FIELD], LOWEST_SCORE)
        rows.append(logits[slots[-1]])
    fields = sigmoid(checked(np.concatenate(rows)))
    priors = _priors(manifest.levels, *shape[:2])[np.concatenate(slots)]
    centres = priors[:, :2] + (2 * fields[:, :2] - 0.5) * priors[:, 2:3]
    half_sizes = 2 * fields[:, 2:4] ** 2 * priors[:, 3:]
    boxes = np.concatenate((centres - half_sizes, centres + half_sizes), axis=1)

    class_scores = fields[:, OBJECT_FIELD, None] * fields[:, OBJECT_FIELD + 1 :]
    found, box_ids = as_person_and_other(boxes, class_scores, names)
    return found, np.arange(len(slots) - 1).repeat([len(some) for some in slots[1:]])[box_ids]


def as_person_and_other(
    boxes: FloatArray, class_scores: FloatArray, names: tuple[str, ...]
) -> tuple[Detections, NDArray[np.intp]]:
    """Every box is given twice, as a person and as the likeliest other thing, so that a float never hides its holder.

    Also which of the given boxes each is.
    """
    person = names.index(PERSON)
    person_scores = class_scores[:, person].copy()
    class_scores[:, person] = 0
    scores = np.concatenate((person_scores, class_scores.max(1)))
    class_ids = np.concatenate((np.full(len(boxes), person), class_scores.argmax(1)))
    kept = (scores > LOWEST_SCORE).nonzero()[0]
    box_ids = kept % max(len(boxes), 1)
    return Detections(boxes[box_ids], scores[kept], class_ids[kept], names), box_ids


@lru_cache(8)
def _priors(levels: tuple[HeadLevel, ...], height_px: int, width_px: int) -> FloatArray:
    """For each box that the detector can give: its cell's left and top, its stride, its anchor's width and height."""
    tables = []
    for level in levels:
        shape = (height_px // level.stride_px, width_px // level.stride_px, len(level.anchors_px))
        row, column, anchor = np.indices(shape).reshape(3, -1)
        cell = np.column_stack((column, row, np.ones_like(row))) * level.stride_px
        tables.append(np.hstack((cell, np.array(level.anchors_px)[anchor])))
    return np.vstack(tables)


def joined(parts: Sequence[Detections]) -> Detections:
    return Detections(
        np.concatenate([part.boxes_xyxy for part in parts]),
        np.concatenate([part.scores for part in parts]),
        np.concatenate([part.class_ids for part in parts]),
        parts[0].class_names,
    )


def within_frame(found: Detections, shape: tuple[int, ...]) -> Detections:
    """Boxes whose middle is in the frame, cut to its edges."""
    x, y = centres_of(found.boxes_xyxy).T
    found = found[(np.minimum(x, y) >= 0) & (x < shape[1]) & (y < shape[0])]
    return replace(found, boxes_xyxy=np.minimum(np.maximum(found.boxes_xyxy, 0), shape[1::-1] * 2))
