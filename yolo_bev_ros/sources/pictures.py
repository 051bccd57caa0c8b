"""Picture files, read with care: a damaged or enormous one is an InputError that names it."""

import warnings
from pathlib import Path

import cv2
import numpy as np
from PIL import Image as Pillow

from yolo_bev_ros.detection.detector import MAX_PIXELS, check_size
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Image

STILL_SUFFIXES = (".jpg", ".jpeg", ".png", ".tif", ".tiff", ".webp", ".bmp")
VIDEO_SUFFIXES = (".mp4", ".mov", ".m4v", ".mkv", ".avi", ".webm", ".ts", ".mts", ".m2ts", ".mpg", ".mpeg", ".h264")


def read_picture(path: Path, size_px: tuple[int | None, int | None] = (None, None)) -> Image:
    """Upright, by its EXIF orientation; but as stored if that is how it has the width and height that labels give."""
    try:
        image = _decoded(path, size_px)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or 'not a readable picture'}") from None
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if all(size_px) and image.shape[1::-1] != size_px:
        raise InputError(
            f"{path}: it is {image.shape[1]} x {image.shape[0]} pixels, "
            f"but its annotations say {size_px[0]} x {size_px[1]}"
        )
    return image


def _decoded(path: Path, size_px: tuple[int | None, int | None]) -> Image:
    stored_px = _stored_size_px(path)
    check_size(*stored_px)
    content = np.fromfile(path, np.uint8)
    image = cv2.imdecode(content, cv2.IMREAD_COLOR)
    if image is not None and image.shape[1::-1] != size_px == stored_px:
        image = cv2.imdecode(content, cv2.IMREAD_COLOR | cv2.IMREAD_IGNORE_ORIENTATION)
    if image is None:
        raise InputError("the picture is damaged or cut short")
    return image


def _stored_size_px(path: Path) -> tuple[int, int]:
    """From the header alone."""
    warnings.filterwarnings("ignore", category=Pillow.DecompressionBombWarning)  # our own limit applies
    try:
        with Pillow.open(path) as picture:
            return picture.size
    except Pillow.DecompressionBombError:
        raise InputError(f"the picture is past the limit of {MAX_PIXELS // 1_000_000} megapixels") from None
    except (ValueError, SyntaxError):
        raise InputError("not a readable picture") from None
