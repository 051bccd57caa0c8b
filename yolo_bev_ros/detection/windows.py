"""Small windows on a frame, each magnified so that what it shows has about one size."""

from collections.abc import Iterator
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.records import FloatArray, Image
from yolo_bev_ros.records.boxes import points_in_boxes

WINDOW_PX = 96
TARGET_PX = 30.0
MAX_ZOOM = 3.0
ZOOM_POWER = 0.7  # under 1, so that a boat still looks bigger than a person
WELL_INSIDE_PX = 0.42 * WINDOW_PX
ZOOM_TOLERANCE = 1.55


@dataclass(frozen=True, eq=False)
class Windows:
    centres_xy: FloatArray
    zooms: FloatArray

    @classmethod
    def none(cls) -> "Windows":
        return cls(np.empty((0, 2)), np.empty(0))

    def __len__(self) -> int:
        return len(self.zooms)

    def __iter__(self) -> Iterator[tuple[FloatArray, float]]:
        return zip(self.centres_xy, self.zooms.tolist(), strict=True)

    def __getitem__(self, chosen: NDArray[np.bool_] | NDArray[np.intp]) -> "Windows":
        return Windows(self.centres_xy[chosen], self.zooms[chosen])


def plan_windows(centres_xy: FloatArray, sides_px: FloatArray) -> tuple[Windows, NDArray[np.intp]]:
    """A window for each target in turn, unless an earlier window shows it well; and which window shows each target."""
    zooms = np.minimum((TARGET_PX / sides_px) ** ZOOM_POWER, MAX_ZOOM)
    reaches_px = WELL_INSIDE_PX / zooms
    host, guest = points_in_boxes(centres_xy, centres_xy, np.column_stack((reaches_px, reaches_px)))
    fits = np.abs(centres_xy[guest] - centres_xy[host]).max(1) + sides_px[guest] / 2 < reaches_px[host]
    shown = fits & (np.abs(np.log(zooms[host] / zooms[guest])) < np.log(ZOOM_TOLERANCE))
    guests, starts = guest[shown].tolist(), np.searchsorted(host[shown], np.arange(len(zooms) + 1)).tolist()

    window_of = [-1] * len(zooms)
    hosts: list[int] = []
    for target in range(len(zooms)):
        if window_of[target] < 0:
            for other in (target, *guests[starts[target] : starts[target + 1]]):
                if window_of[other] < 0:
                    window_of[other] = len(hosts)
            hosts.append(target)
    return Windows(centres_xy, zooms)[np.array(hosts, np.intp)], np.array(window_of, np.intp)


def cut_window(image: Image, centre_xy: FloatArray, zoom: float, window_px: int = WINDOW_PX) -> Image:
    """A square of the image, magnified."""
    # Sampling finer and then averaging keeps a shrunken window from aliasing.
    finer = min(1 << max(0, int(0.5 - np.log2(zoom))), 4)
    zoom, side_px = zoom * finer, window_px * finer
    left, top = side_px / 2 - 0.5 - (centre_xy - 0.5) * zoom
    matrix = np.array(((zoom, 0, left), (0, zoom, top)))
    pixels = cv2.warpAffine(image, matrix, (side_px, side_px), borderMode=cv2.BORDER_REPLICATE)
    return cv2.resize(pixels, (window_px, window_px), interpolation=cv2.INTER_AREA) if finer > 1 else pixels
