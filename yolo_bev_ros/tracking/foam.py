"""Tells boxes that hold nothing but water and foam.

The detector takes many a ragged whitecap for a splashing swimmer. Foam only ever whitens the water, whereas hair, skin
and clothing give a few pixels that are darker than it or of another colour.
"""

import cv2
import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.records import FloatArray, Image

PATCH_PX, BORDER_PX = 32, 4
WHITENING = 0.45
"""The share of the way from the water's colour to white that foam reaches."""
FOREIGN_RATIO = 0.08
"""Of the foam's own contrast, so that haze and dusk change nothing."""

IN_BOX = np.pad(np.ones((PATCH_PX - 2 * BORDER_PX,) * 2, bool), BORDER_PX)


def is_foam(image: Image, boxes_xyxy: FloatArray) -> NDArray[np.bool_]:
    patches = _patches(image, boxes_xyxy).astype(np.float32)
    border = patches[:, ~IN_BOX]
    water = np.median(border[:, ::4], axis=1, keepdims=True)
    (whitening, foreign), (_, usual) = _against_water(patches[:, IN_BOX], water), _against_water(border, water)
    # The highest values but a few, as single pixels are noise.
    whitest, strangest, strangest_water = (
        np.partition(values, -rank, axis=1)[:, -rank] for values, rank in ((whitening, 10), (foreign, 3), (usual, 10))
    )
    return (whitest > WHITENING) & (strangest - strangest_water < FOREIGN_RATIO * whitest)


def _patches(image: Image, boxes_xyxy: FloatArray) -> Image:
    """[N, PATCH_PX, PATCH_PX, 3]: each box, with a border of what surrounds it."""
    margins_px = (
        np.tile(boxes_xyxy[:, 2:] - boxes_xyxy[:, :2], 2) * (-1, -1, 1, 1) * BORDER_PX / (PATCH_PX - 2 * BORDER_PX)
    )
    last_px = np.subtract(image.shape[1::-1], 1)
    corners_px = (boxes_xyxy + margins_px).clip(0, np.tile(last_px, 2)).astype(int).tolist()
    crops = (image[top : bottom + 1, left : right + 1] for left, top, right, bottom in corners_px)
    return np.array([cv2.resize(crop, (PATCH_PX, PATCH_PX)) for crop in crops], np.uint8).reshape(
        -1, PATCH_PX, PATCH_PX, 3
    )


def _against_water(pixels: Image, water: Image) -> tuple[Image, Image]:
    """How far each pixel is towards white, and how far off that line; both in shares of the way there."""
    to_white = 256 - water
    way_squared = np.square(to_white).sum(2)
    along = (pixels - water) @ to_white.transpose(0, 2, 1) / way_squared[..., None]
    return along[..., 0], np.sqrt(np.square(pixels - water - along.clip(0) * to_white).sum(2) / way_squared)
