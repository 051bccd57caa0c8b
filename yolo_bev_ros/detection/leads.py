"""The first step of the cascade: the lookout reads every pixel and says where something is afloat."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.detection.boxes import logit, sigmoid
from yolo_bev_ros.detection.runtimes.network import Network
from yolo_bev_ros.records import FloatArray, Image

CELL_PX = 16
PATCH_PX = 4  # the lookout's first layer reads whole patches only
SIGHT_CELLS = 3  # how far to each side of a cell the lookout sees
SHRINKS = (1, 4, 16)
FAINTEST_SCORE = 0.03
MAX_BAND_PIXELS = 1_300_000
MIN_BAND_ROWS_PX = 256


@dataclass(frozen=True, eq=False)
class Leads:
    """One for each cell that scores FAINTEST_SCORE or more, in frame pixels."""

    centres_xy: FloatArray
    sides_px: FloatArray
    scores: FloatArray
    is_peak: NDArray[np.bool_]
    """Whether no neighbouring cell scores more."""

    def __getitem__(self, chosen: NDArray[np.bool_] | NDArray[np.intp]) -> "Leads":
        return Leads(self.centres_xy[chosen], self.sides_px[chosen], self.scores[chosen], self.is_peak[chosen])


class Band(NamedTuple):
    rows_px: slice
    own_cells: slice
    """The rows of its answer to keep. The others are too near a cut to be right."""


def find_leads(image: Image, lookout: Network) -> Leads:
    layouts: list[list[Band]] = []

    def pieces() -> Iterator[Image]:  # lazily, so that the lookout reads one copy while the next is made
        for copy in _pyramid(image):
            layouts.append(bands(copy.shape[0], copy.shape[1], lookout.streams))
            yield from (np.ascontiguousarray(copy[band.rows_px]) for band in layouts[-1])

    answers = iter(list(lookout(pieces())))
    tables = [np.empty((0, 5))]
    for shrink, layout in zip(SHRINKS, layouts, strict=False):
        rows = ceil((layout[0].rows_px.stop - layout[0].rows_px.start) / CELL_PX)
        grid = np.vstack([next(answers).reshape(rows, -1, 4)[band.own_cells] for band in layout])
        tables.append(_strong_cells(grid, CELL_PX * shrink))
    table = np.vstack(tables)
    return Leads(table[:, :2], table[:, 2], table[:, 3], table[:, 4] > 0)


def bands(height_px: int, width_px: int, streams: int) -> list[Band]:
    """Overlapping strips of one shape, whose answers join into exactly the answer for the whole image.

    They share one compilation, keep every stream busy, and bound the memory that a huge picture takes.
    """
    count = streams * ceil(height_px * width_px / MAX_BAND_PIXELS / streams)
    count = max(1, min(count, height_px // MIN_BAND_ROWS_PX))
    cells = ceil(height_px / CELL_PX)
    band_cells = ceil((cells + 2 * SIGHT_CELLS * (count - 1)) / count)
    last_top = cells - band_cells
    tops = [ceil(last_top * i / max(count - 1, 1)) for i in range(count)]
    cuts = [0, *(top + SIGHT_CELLS for top in tops[1:]), cells]
    band_px = height_px - last_top * CELL_PX
    return [
        Band(slice(top * CELL_PX, top * CELL_PX + band_px), slice(start - top, stop - top))
        for top, (start, stop) in zip(tops, pairwise(cuts), strict=True)
    ]


def _pyramid(image: Image) -> Iterator[Image]:
    for shrink in SHRINKS:
        if shrink > 1:
            image = _halved(_halved(image))
        height_px, width_px = (side - side % PATCH_PX for side in image.shape[:2])
        if min(height_px, width_px) == 0:
            return
        image = image[:height_px, :width_px]
        yield image


def _halved(image: Image) -> Image:
    return cv2.resize(image, (image.shape[1] // 2, image.shape[0] // 2))


def _strong_cells(grid: NDArray[np.float32], cell_px: int) -> FloatArray:
    """Rows of x, y, longer side, score, and whether it is a peak."""
    logits = np.ascontiguousarray(grid[..., 0])
    row, column = np.nonzero(logits > logit(FAINTEST_SCORE))
    cell_logits, across, down, log_side = grid[row, column].T
    place = np.column_stack((column + 0.5 + across, row + 0.5 + down, np.exp(log_side.clip(-4, 4)))) * cell_px
    is_peak = cell_logits == cv2.dilate(logits, np.ones((3, 3), np.uint8))[row, column]
    return np.column_stack((place, sigmoid(cell_logits), is_peak))
