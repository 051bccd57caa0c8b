"""The water in which the camera could see a person."""

import cv2
import numpy as np

from yolo_bev_ros.geo.projection import project
from yolo_bev_ros.records import FloatArray, Pose

PERSON_LENGTH_M = 1.7
GRID = (9, 25)
"""Columns and rows of the pixels that are tried."""


def footprint_offsets_m(pose: Pose, min_person_px: float) -> FloatArray:
    """The outline, [N, 2] east and north of the camera; empty if the view is all sky or too far."""
    columns, rows = np.linspace(0, pose.lens.width_px - 1, GRID[0]), np.linspace(0, pose.lens.height_px - 1, GRID[1])
    points = project(pose, np.stack(np.meshgrid(columns, rows), -1).reshape(-1, 2))
    offsets_m = points.offsets_m[points.on_sea & (points.metres_per_px * min_person_px <= PERSON_LENGTH_M)]
    if len(offsets_m) < 3:
        return np.empty((0, 2))
    outline_m = cv2.approxPolyDP(cv2.convexHull(offsets_m.astype(np.float32)), 0.01 * pose.height_m, closed=True)
    return np.asarray(outline_m, np.float64).reshape(-1, 2)
