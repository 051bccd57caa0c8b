"""The second step of the cascade: small windows, each magnified so that what it shows has about one size."""

from typing import NamedTuple

import cv2
import numpy as np

from yolo_bev_ros.records import FloatArray, Image

WINDOW_PX = 96
TARGET_PX = 30.0
MAX_ZOOM = 3.0
ZOOM_POWER = 0.7  # under 1, so that a boat still looks bigger than a person


class Window(NamedTuple):
    x: float
    y: float
    zoom: float


def plan_windows(centres_xy: FloatArray, sides_px: FloatArray, budget: int) -> list[Window]:
    zooms = np.minimum((TARGET_PX / sides_px) ** ZOOM_POWER, MAX_ZOOM)
    unseen = np.ones(len(zooms), bool)
    windows: list[Window] = []
    while unseen.any() and len(windows) < budget:
        i = unseen.argmax()
        windows.append(Window(*centres_xy[i], zooms[i]))
        reach = (np.abs(centres_xy - centres_xy[i]).max(1) + sides_px / 2) * zooms[i]
        unseen &= ~((reach < 0.42 * WINDOW_PX) & (zooms[i] > 0.65 * zooms) & (zooms[i] < 1.55 * zooms))
        unseen[i] = False
    return windows


def cut_window(image: Image, window: Window) -> Image:
    # Sampling finer and then averaging keeps a shrunken window from aliasing.
    finer = min(1 << max(0, int(0.5 - np.log2(window.zoom))), 4)
    zoom, side_px = window.zoom * finer, WINDOW_PX * finer
    left, top = (side_px / 2 - 0.5 - (centre - 0.5) * zoom for centre in (window.x, window.y))
    matrix = np.array(((zoom, 0, left), (0, zoom, top)))
    pixels = cv2.warpAffine(image, matrix, (side_px, side_px), borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(pixels, (WINDOW_PX, WINDOW_PX), interpolation=cv2.INTER_AREA) if finer > 1 else pixels
