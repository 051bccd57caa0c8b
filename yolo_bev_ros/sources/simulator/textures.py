"""Random fields and small pictures laid flat on the sea."""

import cv2
import numpy as np
from numpy.random import Generator
from scipy.fft import irfft2

from yolo_bev_ros.records import FloatArray, Image

SQUARE = np.array(((-0.5, -0.5), (0.5, -0.5), (-0.5, 0.5), (0.5, 0.5)))
"""The corners of a picture of side 1 about its centre: top left, top right, bottom left, bottom right."""


def pick(rng: Generator, colours: tuple[tuple[int, int, int], ...]) -> FloatArray:
    return np.clip(np.array(colours[rng.integers(len(colours))]) + rng.normal(0, 10, 3), 0, 255)


def log_uniform(rng: Generator, bounds: tuple[float, float], shape: tuple[int, ...] = ()) -> FloatArray:
    return bounds[0] * (bounds[1] / bounds[0]) ** rng.random(shape)


def noise(rng: Generator, size: int, longest_px: float, slope: float, wind_rad: float = 0.0) -> Image:
    """A tileable float32 field with a wind-driven spectrum and unit variance."""
    ky, kx = np.fft.fftfreq(size).astype(np.float32)[:, None], np.fft.rfftfreq(size).astype(np.float32)
    k = np.sqrt(kx**2 + ky**2) + np.float32(1e-9)
    spread = 0.25 + np.abs(kx * float(np.cos(wind_rad)) + ky * float(np.sin(wind_rad))) / k
    amplitude = np.exp(-1 / (k * float(longest_px)) ** 2) * k ** -float(slope) * spread
    phases = rng.standard_normal((*k.shape, 2), np.float32).view(np.complex64)[..., 0]
    field = irfft2(amplitude * phases, (size, size))
    return field / field.std()


def lay(picture: Image, corners_px: FloatArray, frame: Image) -> tuple[tuple[slice, slice], Image] | None:
    """Warp a square picture onto its SQUARE corners: the part of the frame that it covers, and its pixels there."""
    (x0, y0), (x1, y1), (x2, y2), (x3, y3) = corners_px.tolist()
    left, top = max(int(min(x0, x1, x2, x3)), 0), max(int(min(y0, y1, y2, y3)), 0)
    right = min(int(max(x0, x1, x2, x3)) + 1, frame.shape[1])
    bottom = min(int(max(y0, y1, y2, y3)) + 1, frame.shape[0])
    if right <= left or bottom <= top:
        return None
    # A few metres of sea are as good as affine. OpenCV puts pixel centres on whole numbers.
    side = len(picture)
    a, b = (x1 - x0 + x3 - x2) / (2 * side), (x2 - x0 + x3 - x1) / (2 * side)
    c, d = (y1 - y0 + y3 - y2) / (2 * side), (y2 - y0 + y3 - y1) / (2 * side)
    middle = (side - 1) / 2
    shift_x = (x0 + x1 + x2 + x3) / 4 - 0.5 - left - (a + b) * middle
    shift_y = (y0 + y1 + y2 + y3) / 4 - 0.5 - top - (c + d) * middle
    warped = cv2.warpAffine(picture, np.array(((a, b, shift_x), (c, d, shift_y))), (right - left, bottom - top))
    return (slice(top, bottom), slice(left, right)), warped
