"""The searches that need no lookout: one pass over the shrunken frame, as in the paper, and plain slicing."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from itertools import product, tee
from math import ceil

import cv2
import numpy as np

from yolo_bev_ros.detection.boxes import decode, joined, within_frame
from yolo_bev_ros.detection.merging import merged
from yolo_bev_ros.detection.model_file import Manifest
from yolo_bev_ros.detection.network import Network
from yolo_bev_ros.records import Detections, Image

SIDE_MULTIPLE_PX = 32
SLICE_OVERLAP = 0.2
CUT_MARGIN_PX = 2


Reader = Callable[[Iterable[Image]], Iterator[Detections]]
"""A model: for each image, its unmerged boxes in that image's pixels."""


def read_with_yolo_bev(manifest: Manifest, detector: Network, images: Iterable[Image]) -> Iterator[Detections]:
    padded, again = tee(map(_padded, images))
    for answer, image in zip(detector(padded), again, strict=True):
        yield decode([answer], image.shape, manifest)[0]


def search_whole(image: Image, read: Reader, side_px: int) -> Detections:
    return merged(within_frame(_read_whole(image, read, side_px), image.shape))


def search_sliced(image: Image, read: Reader, side_px: int) -> Detections:
    """Overlapping slices at full size, and the whole frame once for what is too large for a slice."""
    parts = [_read_whole(image, read, side_px)]
    if max(image.shape[:2]) > side_px:
        corners = list(product(_starts(image.shape[1], side_px), _starts(image.shape[0], side_px)))
        slices = (image[top : top + side_px, left : left + side_px] for left, top in corners)
        for corner, found in zip(corners, read(slices), strict=True):
            found = replace(found, boxes_xyxy=found.boxes_xyxy + np.tile(corner, 2))
            parts.append(_clear_of_cuts(found, corner, side_px, image.shape))
    return merged(within_frame(joined(parts), image.shape))


def _read_whole(image: Image, read: Reader, side_px: int) -> Detections:
    extent = np.array(image.shape[1::-1])
    width_px, height_px = np.rint(extent * min(1, side_px / extent.max())).clip(1).astype(int).tolist()
    (found,) = read([cv2.resize(image, (width_px, height_px), interpolation=cv2.INTER_AREA)])
    return replace(found, boxes_xyxy=found.boxes_xyxy * np.tile(extent / (width_px, height_px), 2))


def _starts(length_px: int, side_px: int) -> list[int]:
    last = max(0, length_px - side_px)
    return np.linspace(0, last, 1 + ceil(last / (side_px * (1 - SLICE_OVERLAP)))).astype(int).tolist()


def _clear_of_cuts(found: Detections, corner_xy: tuple[int, int], side_px: int, shape: tuple[int, ...]) -> Detections:
    """Half a swimmer at a slice's edge would count as a second one; the next slice shows all of them."""
    low = np.array(corner_xy)
    high = low + side_px
    clear_before = (found.boxes_xyxy[:, :2] > low + CUT_MARGIN_PX) | (low == 0)
    clear_after = (found.boxes_xyxy[:, 2:] < high - CUT_MARGIN_PX) | (high >= shape[1::-1])
    return found[(clear_before & clear_after).all(1)]


def _padded(image: Image) -> Image:
    below_px, right_px = (-side % SIDE_MULTIPLE_PX for side in image.shape[:2])
    return cv2.copyMakeBorder(image, 0, below_px, 0, right_px, cv2.BORDER_REPLICATE)
