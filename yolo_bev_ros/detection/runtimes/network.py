"""What the searches need of a runtime."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.records import Image

Cells = NDArray[np.float32]
"""A network's answer for one image: [cell, field], level by level and row by row."""

Network = Callable[[Iterable[Image]], Iterator[Cells]]
"""Answers for contiguous images, in their order. It may work on several at once. Each new shape costs a compilation."""
