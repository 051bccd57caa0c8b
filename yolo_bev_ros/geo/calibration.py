"""Calibrations from CameraInfo's fields, a ROS calibration file or a field of view."""

import math
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Calibration
from yolo_bev_ros.settings.parameter_file import read_yaml_mapping

POLYNOMIAL_MODELS = ("plumb_bob", "rational_polynomial", "")
EQUIDISTANT_MODELS = ("equidistant", "fisheye")
COEFFICIENT_COUNTS = (4, 5, 8, 12, 14)
MAX_PX = 10_000_000


def make_calibration(
    time_s: float, width_px: int, height_px: int, k: Iterable[float], distortion: Iterable[float], model_name: str
) -> Calibration:
    """`k` is the camera matrix, row by row. The number of coefficients decides, as drivers mislabel the model."""
    matrix, coefficients = [float(value) for value in k], tuple(float(value) for value in distortion)
    if len(matrix) != 9 or not np.isfinite([*matrix, *coefficients]).all():
        raise InputError("the camera matrix must be 9 finite numbers, and the distortion finite")
    fx_px, _, cx_px, _, fy_px, cy_px = matrix[:6]
    if min(fx_px, fy_px) <= 0:
        raise InputError("the camera is uncalibrated: its focal length is not above 0")
    if not 0 < min(width_px, height_px) <= max(width_px, height_px) < MAX_PX:
        raise InputError(f"the calibration's picture size is {width_px}x{height_px}")
    if min(fx_px, fy_px) < 1 or max(fx_px, fy_px, abs(cx_px), abs(cy_px)) > MAX_PX:
        raise InputError("the camera matrix is not in pixels")
    model_name = model_name.strip().lower()
    equidistant = model_name in EQUIDISTANT_MODELS
    if not equidistant and model_name not in POLYNOMIAL_MODELS and any(coefficients):
        raise InputError(f"distortion model {model_name!r} is not plumb_bob, rational_polynomial or equidistant")
    most = 4 if equidistant else 14
    if any(coefficients[most:]) or (any(coefficients) and len(coefficients) not in COEFFICIENT_COUNTS):
        raise InputError(f"{len(coefficients)} distortion coefficients do not fit {model_name}; is a decimal a comma?")
    return Calibration(time_s, width_px, height_px, fx_px, fy_px, cx_px, cy_px, coefficients[:most], equidistant)


def read_calibration_file(path: Path) -> Calibration:
    document = read_yaml_mapping(path)
    try:
        return make_calibration(
            0.0,
            int(document["image_width"]),
            int(document["image_height"]),
            _matrix_data(document["camera_matrix"]),
            _matrix_data(document["distortion_coefficients"]),
            str(document.get("distortion_model") or ""),
        )
    except KeyError as error:
        raise InputError(f"{path}: not a ROS calibration file: it has no {error.args[0]}") from error
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{path}: {error}") from error


def _matrix_data(entry: Any) -> Iterable[float]:
    # `rows` and `cols` are wrong in many real files.
    return np.ravel(entry["data"] if isinstance(entry, dict) else entry).tolist()


def from_field_of_view(horizontal_deg: float, width_px: int, height_px: int) -> Calibration:
    focal_px = width_px / 2 / math.tan(math.radians(horizontal_deg) / 2)
    return Calibration(0.0, width_px, height_px, focal_px, focal_px, (width_px - 1) / 2, (height_px - 1) / 2)


def scaled_to(lens: Calibration, width_px: int, height_px: int) -> Calibration:
    """The same lens for a resized picture. One of another shape is taken to be a central crop of the sensor."""
    if _size_is_misstated(lens):
        fits_frame = abs(2 * lens.cx_px / width_px - 1) < 0.05
        size_px = (width_px, height_px) if fits_frame else (round(2 * lens.cx_px + 1), round(2 * lens.cy_px + 1))
        lens = replace(lens, width_px=size_px[0], height_px=size_px[1])
    if (lens.width_px, lens.height_px) == (width_px, height_px):
        return lens
    scale = max(width_px / lens.width_px, height_px / lens.height_px)
    return replace(
        lens,
        width_px=width_px,
        height_px=height_px,
        fx_px=lens.fx_px * scale,
        fy_px=lens.fy_px * scale,
        cx_px=(lens.cx_px - (lens.width_px - 1) / 2) * scale + (width_px - 1) / 2,
        cy_px=(lens.cy_px - (lens.height_px - 1) / 2) * scale + (height_px - 1) / 2,
    )


def doubt_about(lens: Calibration, width_px: int, height_px: int) -> str | None:
    """Why this calibration may not describe pictures of that size."""
    stated = f"{lens.width_px}x{lens.height_px}"
    if _size_is_misstated(lens):
        return f"the calibration says {stated}, but its principal point is the centre of another size"
    if abs(lens.width_px * height_px / (lens.height_px * width_px) - 1) > 0.02:
        return f"the calibration is for {stated}, another shape than {width_px}x{height_px}"
    return None


def _size_is_misstated(lens: Calibration) -> bool:
    """Some drivers give the sensor's camera matrix with the size of their output."""
    across, down = 2 * lens.cx_px / lens.width_px, 2 * lens.cy_px / lens.height_px
    return min(across, down) > 0 and abs(across / down - 1) < 0.06 and abs(math.log(across)) > 0.25
