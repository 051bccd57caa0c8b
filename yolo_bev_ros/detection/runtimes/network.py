"""What the searches need of a runtime."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.records import Image

SHAPES_KEPT = 8
"""Compiled shapes kept for each network. One frame size needs up to four of the lookout."""

Cells = NDArray[np.float32]
"""A network's answer for one image: [cell, field], level by level and row by row."""


class Network(Protocol):
    streams: int
    """How many images it works on at once."""

    def __call__(self, images: Iterable[Image]) -> Iterator[Cells]:
        """Answers for contiguous images, in their order. Each new shape costs a compilation."""


@dataclass(frozen=True)
class Networks:
    lookout: Network
    detector: Network
    runtime: str
    """In words, for the operator."""
