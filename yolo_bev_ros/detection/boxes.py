"""From the detector's logits to scored boxes."""

from collections.abc import Sequence
from dataclasses import replace
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.detection.model_file import HeadLevel, Manifest
from yolo_bev_ros.detection.runtimes.network import Cells
from yolo_bev_ros.records import PERSON, Detections, FloatArray
from yolo_bev_ros.records.boxes import centres_of

OBJECT_FIELD = 4
LOWEST_SCORE = 0.01


def sigmoid(logits: NDArray[np.floating]) -> FloatArray:
    return 0.5 + 0.5 * np.tanh(logits.astype(np.float64) / 2)


def logit(probability: float) -> float:
    return float(np.log(probability / (1 - probability)))


def decode(answers: Sequence[Cells], shape: tuple[int, ...], manifest: Manifest) -> tuple[Detections, NDArray[np.intp]]:
    """Boxes in the pixels of the images that the detector read, all of one shape, and the image that each is in."""
    names = manifest.class_names
    logits = np.stack(answers).reshape(len(answers), -1, OBJECT_FIELD + 1 + len(names))
    image_ids, slots = np.nonzero(logits[..., OBJECT_FIELD] > logit(LOWEST_SCORE))
    fields = sigmoid(logits[image_ids, slots])
    priors = _priors(manifest.levels, *shape[:2])[slots]
    centres = priors[:, :2] + (2 * fields[:, :2] - 0.5) * priors[:, 2:3]
    half_sizes = 2 * fields[:, 2:4] ** 2 * priors[:, 3:]
    boxes = np.hstack((centres - half_sizes, centres + half_sizes))

    class_scores = fields[:, OBJECT_FIELD, None] * fields[:, OBJECT_FIELD + 1 :]
    found, box_ids = as_person_and_other(boxes, class_scores, names)
    return found, image_ids[box_ids]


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
    kept = scores > LOWEST_SCORE
    return Detections(np.vstack((boxes, boxes)), scores, class_ids, names)[kept], np.flatnonzero(kept) % max(
        len(boxes), 1
    )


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
        np.vstack([part.boxes_xyxy for part in parts]),
        np.concatenate([part.scores for part in parts]),
        np.concatenate([part.class_ids for part in parts]),
        parts[0].class_names,
    )


def within_frame(found: Detections, shape: tuple[int, ...]) -> Detections:
    """Boxes whose middle is in the frame, cut to its edges."""
    extent = np.array(shape[1::-1])
    centres = centres_of(found.boxes_xyxy)
    found = found[np.flatnonzero(((centres >= 0) & (centres < extent)).all(1))]
    return replace(found, boxes_xyxy=found.boxes_xyxy.clip(0, np.tile(extent, 2)))
