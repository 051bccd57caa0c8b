"""Cuts the small pictures by which the officer judges a contact."""

import cv2
import numpy as np

from yolo_bev_ros.records import Chip, FloatArray, Image

CHIP_PX, CHIP_BOXES, CHIP_LEAST_PX = 192, 3.0, 64


def cut_chip(image: Image, box_xyxy: FloatArray) -> Chip:
    """Magnifies the square round the box."""
    centre_xy, size_px = (box_xyxy[:2] + box_xyxy[2:]) / 2, box_xyxy[2:] - box_xyxy[:2]
    zoom = CHIP_PX / max(CHIP_BOXES * size_px.max(), CHIP_LEAST_PX)
    half_px = CHIP_PX / zoom / 2
    corner_xy = np.maximum(np.minimum(centre_xy + half_px, image.shape[1::-1]) - 2 * half_px, 0)
    to_chip = np.column_stack((np.eye(2) * zoom, zoom * (0.5 - corner_xy) - 0.5))
    chip = cv2.warpAffine(image, to_chip, (CHIP_PX, CHIP_PX), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    left, top, right, bottom = (zoom * (box_xyxy - np.tile(corner_xy, 2))).tolist()
    return Chip(cv2.imencode(".jpg", chip, (cv2.IMWRITE_JPEG_QUALITY, 85))[1].tobytes(), (left, top, right, bottom))
