"""Flat clutter: what a drone's screen burns into its picture, and shapeless things afloat."""

import string
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from yolo_bev_ros.records import Image
from yolo_bev_ros.training.scenes import CLUTTER_NAME, Scene
from yolo_bev_ros.training.synthetic.afloat import Sprite
from yolo_bev_ros.training.synthetic.water import field, land

CANVAS_PX = 128
LETTERS = list(string.ascii_letters + 3 * string.digits + ".:%-")


def flat_clutter(rng: Generator, photographs: Sequence[Scene], length_px: float) -> Sprite:
    """Text, a marker, or a ragged scrap of a photograph."""
    rgba = _overlay(rng) if rng.random() < 0.45 else _scrap(rng, photographs)
    rgba = cv2.resize(rgba, (max(round(2 * length_px), 4),) * 2, interpolation=cv2.INTER_AREA)
    return Sprite(rgba, [(CLUTTER_NAME, rgba[..., 3])])


def _overlay(rng: Generator) -> Image:
    canvas, middle = np.zeros((CANVAS_PX, CANVAS_PX, 4), np.uint8), CANVAS_PX // 2
    colour = (255, 255, 255) if rng.random() < 0.5 else rng.integers(0, 256, 3).tolist()
    text, font = "".join(rng.choice(LETTERS, rng.integers(1, 7))), int(rng.integers(5))
    is_text, marker, width_px = rng.random() < 0.65, int(rng.choice(7)), int(rng.integers(1, 6))
    scale = rng.uniform(0.7, 2.4)
    for ink, outline_px in (((0, 0, 0, 255), 3 * int(rng.integers(2))), ((*colour, 255), 0)):
        if is_text:
            (across_px, up_px), _ = cv2.getTextSize(text, font, scale, width_px)
            corner = middle - across_px // 2, middle + up_px // 2
            cv2.putText(canvas, text, corner, font, scale, ink, width_px + outline_px)
        else:
            cv2.drawMarker(canvas, (middle, middle), ink, marker, middle, width_px + outline_px)
    return canvas * np.array((1, 1, 1, 1 / 255), np.float32) * np.float32(rng.uniform(0.6, 1))


def _scrap(rng: Generator, photographs: Sequence[Scene]) -> Image:
    across, down = np.indices((CANVAS_PX, CANVAS_PX)) / CANVAS_PX - 0.5
    mound = 1 - 4 * np.hypot(across * rng.uniform(1, 2.5), down * rng.uniform(1, 2.5))
    ragged = mound + rng.uniform(0.1, 0.5) * field(rng, 60, rng.uniform(1.4, 2.4), side_px=CANVAS_PX)
    opacity = (ragged * rng.uniform(2, 12)).clip(0, rng.uniform(0.6, 1))
    rgb = land(rng, photographs)[:CANVAS_PX, :CANVAS_PX]
    return np.dstack((rgb * opacity[..., None], opacity)).astype(np.float32)
