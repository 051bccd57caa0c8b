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

IN_BOX = np.pad(np.ones((PATCH_PX - 2 * BORDER_PX,) * 2, bool), BORDER_PX).ravel()
BORDER_SAMPLES = 64
SAMPLED = np.concatenate((np.flatnonzero(~IN_BOX)[::7], np.flatnonzero(IN_BOX)))
"""Of a patch's pixels: a sample of the border, and then the whole box."""


def is_foam(image: Image, boxes_xyxy: FloatArray) -> NDArray[np.bool_]:
    if not len(boxes_xyxy):
        return np.zeros(0, bool)
    pixels = _planes(image, boxes_xyxy).take(SAMPLED, axis=2).astype(np.float32)
    water = np.sort(pixels[..., :BORDER_SAMPLES])[..., BORDER_SAMPLES // 2, None]
    # In units of the way from the water's colour to white: how far along that line, and how far off it.
    to_white = 256 - water
    way_squared = np.square(to_white).sum(0)
    pixels -= water
    whitening = np.einsum("cnp,cn->np", pixels, to_white[..., 0] / way_squared[:, 0])
    tint = np.sqrt(np.abs(np.einsum("cnp,cnp->np", pixels, pixels) / way_squared - np.square(whitening)))
    # The highest values but a few, as single pixels are noise.
    whitest = np.sort(whitening[:, BORDER_SAMPLES:])[:, -10]
    darker, tinted = (
        np.sort(values[:, BORDER_SAMPLES:])[:, -3] - np.sort(values[:, :BORDER_SAMPLES])[:, -2]
        for values in (-whitening, tint)
    )
    return (whitest > WHITENING) & (np.maximum(darker, tinted) < FOREIGN_RATIO * whitest)


def _planes(image: Image, boxes_xyxy: FloatArray) -> Image:
    """[colour, box, pixel]: each box at one size, with a border of what surrounds it."""
    borders_px = (boxes_xyxy[:, 2:] - boxes_xyxy[:, :2]) * BORDER_PX / (PATCH_PX - 2 * BORDER_PX)
    last_px = (image.shape[1] - 1, image.shape[0] - 1) * 2
    corners_px = (boxes_xyxy + np.hstack((-borders_px, borders_px))).clip(0, last_px).astype(int).tolist()
    patches = np.empty((len(corners_px), PATCH_PX, PATCH_PX, 3), np.uint8)
    for patch, (left, top, right, bottom) in zip(patches, corners_px, strict=True):
        cv2.resize(image[top : bottom + 1, left : right + 1], (PATCH_PX, PATCH_PX), patch)
    return np.stack(cv2.split(patches.reshape(len(patches), -1, 3)))
