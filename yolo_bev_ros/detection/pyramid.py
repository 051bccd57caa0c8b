"""The lookout's view of a frame: all of it, and shrunken copies for large things."""

from collections.abc import Iterator
from itertools import pairwise
from math import ceil
from typing import NamedTuple

import numpy as np

from yolo_bev_ros.detection.halvings import halved
from yolo_bev_ros.detection.network import Cells, Grid, Network
from yolo_bev_ros.records import Image

CELL_PX = 16
PATCH_PX = 4  # the lookout's first layer reads whole patches only
SIGHT_CELLS = 3  # how far to each side of a cell the lookout sees
LEVELS, SHRINK = 3, 4
FIELDS = 4
MAX_BAND_PIXELS = 4_400_000
MIN_BAND_ROWS_PX = 256


class Band(NamedTuple):
    rows_px: slice
    own_cells: slice
    """The rows of its answer to keep. The others are too near a cut to be right."""


def level_sizes_px(height_px: int, width_px: int) -> list[tuple[int, int]]:
    """Rows and columns, largest first. Each is cut to whole patches, and a tiny frame has fewer."""
    sizes_px: list[tuple[int, int]] = []
    while len(sizes_px) < LEVELS and min(height_px, width_px) >= PATCH_PX:
        sizes_px.append((height_px - height_px % PATCH_PX, width_px - width_px % PATCH_PX))
        height_px, width_px = height_px // SHRINK, width_px // SHRINK
    return sizes_px


def as_grid(cells: Cells, width_px: int) -> Grid:
    return cells.reshape(-1, ceil(width_px / CELL_PX), FIELDS)


def scan_in_bands(lookout: Network, image: Image) -> list[Grid]:
    sizes_px = level_sizes_px(*image.shape[:2])
    layouts = [bands(*size_px, lookout.streams) for size_px in sizes_px]
    # Lazily, so that the lookout reads one copy while the next is made.
    pieces = (
        np.ascontiguousarray(copy[band.rows_px])
        for copy, layout in zip(_copies(image, sizes_px), layouts, strict=True)
        for band in layout
    )
    answers = iter(list(lookout(pieces)))
    return [
        np.concatenate([as_grid(next(answers), width_px)[band.own_cells] for band in layout])
        for (_, width_px), layout in zip(sizes_px, layouts, strict=True)
    ]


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


def _copies(image: Image, sizes_px: list[tuple[int, int]]) -> Iterator[Image]:
    for level, (height_px, width_px) in enumerate(sizes_px):
        # OpenCV halves several times as fast as it averages 4 x 4.
        image = (halved(halved(image)) if level else image)[:height_px, :width_px]
        yield image
