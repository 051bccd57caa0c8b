"""The geometry of boxes, each a row of left, top, right and bottom."""

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.records.vision import FloatArray


def centres_of(boxes_xyxy: FloatArray) -> FloatArray:
    return (boxes_xyxy[:, :2] + boxes_xyxy[:, 2:]) / 2


def sizes_of(boxes_xyxy: FloatArray) -> FloatArray:
    return boxes_xyxy[:, 2:] - boxes_xyxy[:, :2]


def points_in_boxes(
    points_xy: FloatArray, centres_xy: FloatArray, reaches_xy: FloatArray
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Index pairs (box, point), ordered by box, of the points less than a box's reach from its centre on both axes.

    It does not compare every pair, as a large still can hold thousands of each.
    """
    by_x = points_xy[:, 0].argsort()
    sorted_x = points_xy[by_x, 0]
    first = sorted_x.searchsorted(centres_xy[:, 0] - reaches_xy[:, 0], "right")
    counts = np.maximum(sorted_x.searchsorted(centres_xy[:, 0] + reaches_xy[:, 0]) - first, 0)
    boxes = np.arange(len(counts)).repeat(counts)
    points = by_x[np.arange(len(boxes)) + (first + counts - counts.cumsum()).repeat(counts)]
    near = np.abs(points_xy[:, 1][points] - centres_xy[:, 1][boxes]) < reaches_xy[:, 1][boxes]
    return boxes[near], points[near]
