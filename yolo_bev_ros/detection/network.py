"""What the searches need of a runtime."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, islice
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.detection.windows import WINDOW_PX
from yolo_bev_ros.records import Image

SHAPES_KEPT = 8
"""Compiled shapes kept for each network. One frame size needs up to four of the lookout."""
WINDOWS_PER_BATCH = 4
"""On a CPU, a call of YOLO-BEV costs as much again as the one window in it."""

Cells = NDArray[np.float32]
"""A network's answer for one image: [cell, field], level by level and row by row."""
Grid = NDArray[np.float32]
"""The lookout's answer for one copy of a frame: [row, column, field]."""
Scanner = Callable[[Image], list[Grid]]
"""The lookout's answers for a frame and for its shrunken copies, largest first."""


class Network(Protocol):
    streams: int
    """How many batches it works on at once."""

    def __call__(self, images: Iterable[Image]) -> Iterator[Cells]:
        """Answers for contiguous images, in their order. Each new shape costs a compilation."""


@dataclass(frozen=True)
class Networks:
    lookout: Scanner
    detector: Network
    runtime: str
    """In words, for the operator."""
    patch_lookout: Network | None = None
    """The lookout again, for patches of a window's size. Without it, every frame of a video is searched whole."""


def batches(images: Iterable[Image], windows_per_batch: int = WINDOWS_PER_BATCH) -> Iterator[tuple[Image, int]]:
    """Each with how many of its images count. Windows are padded to one batch size; anything else goes alone."""
    for shape, alike in groupby(images, key=lambda image: image.shape):
        size = windows_per_batch if shape == (WINDOW_PX, WINDOW_PX, 3) else 1
        while some := list(islice(alike, size)):
            yield some[0][None] if size == 1 else np.array(some + some[-1:] * (size - len(some))), len(some)
