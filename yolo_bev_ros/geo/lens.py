"""Pixels to directions, undoing the lens's distortion."""

import cv2
import numpy as np

from yolo_bev_ros.records import Calibration, FloatArray

NEWTON_STEPS = 20


def undistort(lens: Calibration, pixels_xy: FloatArray) -> tuple[FloatArray, FloatArray]:
    """[N, 2] points right and down on the plane one unit ahead, and [N] how far each misses its pixel, in that unit.

    The miss is nil except in corners that the calibration's polynomial does not reach.
    """
    distorted = (pixels_xy - (lens.cx_px, lens.cy_px)) / (lens.fx_px, lens.fy_px)
    if not len(distorted) or not (lens.equidistant or any(lens.distortion)):
        return distorted, np.zeros(len(distorted))
    # OpenCV's own inverse stops after five fixed-point steps, many pixels short on a wide lens.
    points = best = distorted
    best_miss = np.full(len(points), np.inf)
    for _ in range(NEWTON_STEPS):
        reached, slope = _distort(lens, points)
        error = distorted - reached
        miss = np.linalg.norm(error, axis=1)
        better = (miss < best_miss) & (np.linalg.det(slope) > 0)  # past its fold, the polynomial means nothing
        best, best_miss = np.where(better[:, None], points, best), np.where(better, miss, best_miss)
        if best_miss.max() < 1e-9:
            break
        step = np.linalg.solve(np.where(better[:, None, None], slope, np.eye(2)), error[..., None])[..., 0]
        points = np.where(better[:, None], points + step.clip(-0.5, 0.5), (points + best) / 2)
    return best, np.minimum(best_miss, 1.0)


def _distort(lens: Calibration, points: FloatArray) -> tuple[FloatArray, FloatArray]:
    """Where the lens puts each point, and the [N, 2, 2] derivative of that."""
    coefficients = np.zeros(4 if lens.equidistant else 14)
    coefficients[: len(lens.distortion)] = lens.distortion
    rays = np.column_stack((points, np.ones(len(points))))[:, None]
    project, by_shift = (cv2.fisheye.projectPoints, 11) if lens.equidistant else (cv2.projectPoints, 3)
    reached, jacobian = project(rays, np.zeros(3), np.zeros(3), np.eye(3), coefficients)
    slope = np.asarray(jacobian[:, by_shift : by_shift + 2], np.float64)
    return np.asarray(reached, np.float64).reshape(-1, 2), slope.reshape(-1, 2, 2)
