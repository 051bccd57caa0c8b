"""What the verifier reads: a square round a box, magnified so that every box has one size."""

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
    return cut_window(image, (low + high) / 2, zoom_for(float((high - low).max())), CROP_PX)
