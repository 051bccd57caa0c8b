"""What the verifier reads: a square round a box, magnified so that every box has one size."""

import cv2
import numpy as np

from yolo_bev_ros.detection.windows import cut_window
from yolo_bev_ros.records import FloatArray, Image

CROP_PX = 128
BOX_PX = 46.0
"""The box's longer side within a crop. The rest shows whether the person is in the water or on a boat."""
SMALLEST_BOX_PX = 8.0


def zoom_for(longer_side_px: float) -> float:
    """The magnification of the crop for a box of this size."""
    return BOX_PX / max(longer_side_px, SMALLEST_BOX_PX)


def cut_crop(image: Image, box_xyxy: FloatArray) -> Image:
    """The crop for one box of a BGR image."""
    low, high = box_xyxy[:2], box_xyxy[2:]
    centre_xy, zoom = (low + high) / 2, zoom_for(float((high - low).max()))
    crop = cut_window(image, centre_xy, zoom, CROP_PX)
    corners_px = CROP_PX / 2 + zoom * (np.array(((0, 0), image.shape[1::-1])) - centre_xy)
    return blank_outside(crop, *corners_px.round().clip(0, CROP_PX).astype(int).ravel().tolist())


def blank_outside(crop: Image, left: int, top: int, right: int, bottom: int) -> Image:
    """Gives what lies beyond the frame the mean colour of the rest. Streaks would hide a person's shape."""
    if not (inside := crop[top:bottom, left:right]).size:
        return crop
    margins_px = top, CROP_PX - bottom, left, CROP_PX - right
    return cv2.copyMakeBorder(inside, *margins_px, cv2.BORDER_CONSTANT, value=cv2.mean(inside))
