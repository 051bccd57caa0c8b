"""A frame and its halved copies, from which wide windows and coarse patches are cut cheaply."""

from math import log2

import cv2

from yolo_bev_ros.detection.windows import cut_window
from yolo_bev_ros.records import FloatArray, Image

WIDE_ZOOM = 2**-1.5
"""Below this, cutting a window from the frame itself costs a third as much as halving the whole frame."""


class Halvings:
    """Each copy is made when it is first needed."""

    def __init__(self, image: Image) -> None:
        self._copies = [image]

    def __getitem__(self, times: int) -> Image:
        while len(self._copies) <= times:
            self._copies.append(halved(self._copies[-1]))
        return self._copies[times]

    def window(self, centre_xy: FloatArray, zoom: float) -> Image:
        """As `cut_window` cuts it from the frame."""
        times = min(int(-log2(zoom)), int(log2(min(self[0].shape[:2])))) if zoom < WIDE_ZOOM else 0
        return cut_window(self[times], centre_xy / 2**times, zoom * 2**times)

    def patch(self, left_px: int, top_px: int, shrink: int, side_px: int) -> Image:
        """A square of the copy that is `shrink` times smaller, given its corner in the frame."""
        patch = self[int(log2(shrink))][top_px // shrink :, left_px // shrink :][:side_px, :side_px]
        return cv2.copyMakeBorder(patch, 0, side_px - patch.shape[0], 0, side_px - patch.shape[1], cv2.BORDER_REPLICATE)


def halved(image: Image) -> Image:
    """An odd last row or column is dropped, so that every place is at exactly half its coordinates."""
    height_px, width_px = image.shape[0] // 2, image.shape[1] // 2
    return cv2.resize(image[: 2 * height_px, : 2 * width_px], (width_px, height_px))
