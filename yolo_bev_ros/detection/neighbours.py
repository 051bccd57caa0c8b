"""Which points lie near which, without comparing every pair: a large still can hold thousands of each."""

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.records import FloatArray


def points_in_boxes(
    points_xy: FloatArray, centres_xy: FloatArray, reaches_xy: FloatArray
) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Index pairs (box, point), ordered by box, of the points less than a box's reach from its centre on both axes."""
    by_x = np.argsort(points_xy[:, 0])
    sorted_x = points_xy[by_x, 0]
    first = np.searchsorted(sorted_x, centres_xy[:, 0] - reaches_xy[:, 0], "right")
    counts = (np.searchsorted(sorted_x, centres_xy[:, 0] + reaches_xy[:, 0]) - first).clip(0)
    boxes = np.repeat(np.arange(len(counts)), counts)
    points = by_x[np.arange(len(boxes)) + np.repeat(first + counts - np.cumsum(counts), counts)]
    near = np.abs(points_xy[points, 1] - centres_xy[boxes, 1]) < reaches_xy[boxes, 1]
    return boxes[near], points[near]
