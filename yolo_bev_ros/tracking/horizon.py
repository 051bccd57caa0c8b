"""Finds a clear sea horizon in a picture, and from it the camera's pitch and roll."""

import math

import cv2
import numpy as np

from yolo_bev_ros.geo.earth import WGS84
from yolo_bev_ros.geo.lens import undistort
from yolo_bev_ros.records import Calibration, FloatArray, Image

COLUMNS, ROWS = 32, 270
LEAST_STEP_LEVELS, MOST_SKY_STEP_RATIO = 10.0, 0.5
LEAST_ON_LINE, LINE_WIDTH_ROWS = 0.75, 1.2
LEAST_SKY_ROWS, EDGE_ROWS = 10, 4
LAND_ROWS, MOST_SHORE_STEP_RATIO = 40, 0.55
MOST_SKY_WARMTH_LEVELS = 5.0
"""Red less blue. Sand is as smooth and bright as the sky, but warmer."""


def horizon_tilt(image: Image, lens: Calibration, height_m: float) -> tuple[float, float] | None:
    """Pitch and roll in degrees. None unless smooth sky meets darker water along a straight line, with no land."""
    sample = cv2.resize(image, (COLUMNS * 8, ROWS * 2), interpolation=cv2.INTER_NEAREST)
    strips = cv2.resize(sample, (COLUMNS, ROWS), interpolation=cv2.INTER_AREA).astype(np.float32)
    grey = strips.mean(axis=2)
    darkening = np.zeros_like(grey)
    darkening[2:-2] = grey[:-4] + grey[1:-3] - grey[3:-1] - grey[4:]
    rows, columns = darkening.argmax(axis=0), np.arange(COLUMNS)
    steps = darkening[rows, columns] / 2
    in_sky = np.arange(ROWS)[:, None] < rows - EDGE_ROWS
    sky_steps = np.abs(darkening * in_sky).max(axis=0) / 2
    warmth = ((strips[..., 2] - strips[..., 0]) * in_sky).sum(axis=0) / np.maximum(in_sky.sum(axis=0), 1)
    is_clear = (steps > LEAST_STEP_LEVELS) & (rows > LEAST_SKY_ROWS) & (sky_steps < MOST_SKY_STEP_RATIO * steps)
    is_clear &= warmth < MOST_SKY_WARMTH_LEVELS
    # A shore is a dark band, below which the water is brighter again.
    below = np.minimum(rows + np.arange(LAND_ROWS)[:, None], ROWS - 1)
    is_clear &= -darkening[below, columns].min(axis=0) / 2 < MOST_SHORE_STEP_RATIO * steps
    if is_clear.mean() < LEAST_ON_LINE:
        return None
    cell_px = np.array((lens.width_px / COLUMNS, lens.height_px / ROWS))
    plane_xy, _ = undistort(lens, (np.column_stack((columns, rows))[is_clear] + 0.5) * cell_px - 0.5)
    on_line = plane_xy[np.abs(_off_line(plane_xy)) < LINE_WIDTH_ROWS * cell_px[1] / lens.fy_px]
    if len(on_line) < LEAST_ON_LINE * COLUMNS:
        return None
    slope, middle = np.polyfit(on_line[:, 0], on_line[:, 1], 1).tolist()
    below_axis_rad, dip_rad = math.atan(middle / math.hypot(1, slope)), math.sqrt(2 * max(height_m, 0) / WGS84.b)
    return math.degrees(below_axis_rad - dip_rad), -math.degrees(math.atan(slope))


def _off_line(points_xy: FloatArray) -> FloatArray:
    """How far each lies from the line that most of them are on."""
    half = len(points_xy) // 2
    across, down = (points_xy[-half:] - points_xy[:half]).T
    heights = points_xy[:, 1] - np.median(down / across) * points_xy[:, 0]
    return heights - np.median(heights)
