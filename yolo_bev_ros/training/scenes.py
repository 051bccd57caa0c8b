"""A frame in memory, and the turned and magnified windows that are cut from it."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from yolo_bev_ros.datasets.labels import Labels
from yolo_bev_ros.records import FloatArray, Image
from yolo_bev_ros.records.boxes import centres_of, sizes_of
from yolo_bev_ros.sources.simulator.textures import log_uniform

ABSENT, IGNORED = -1, -2
"""In place of a class index: padding, and a region in which nothing is right or wrong."""
CLUTTER, CLUTTER_NAME = -3, "drawn clutter"
"""A thing of no class. The lookout may point at it, and the other networks must not take it for anything."""
MOST_HALVINGS = 3
LEAST_VISIBLE_SHARE, SMALLEST_SIDE_PX = 0.5, 3


@dataclass(frozen=True, eq=False)
class Window:
    pixels: Image
    boxes: FloatArray
    """Rows of middle x and y, width, height."""
    class_ids: NDArray[np.int64]
    is_drawn: bool


@dataclass(eq=False)
class Scene:
    image: Image
    boxes_xyxy: FloatArray
    class_ids: NDArray[np.int64]
    is_drawn: bool = False
    _halved: list[Image] = field(default_factory=list)

    @classmethod
    def of(cls, image: Image, labels: Labels, class_names: Sequence[str], is_drawn: bool = False) -> "Scene":
        ids = {CLUTTER_NAME: CLUTTER} | {name: index for index, name in enumerate(class_names)}
        class_ids = [ids.get(name, IGNORED) for name in labels.names]
        return cls(image, labels.boxes_xyxy, np.where(labels.ignored, IGNORED, class_ids).astype(np.int64), is_drawn)

    @property
    def extent_px(self) -> FloatArray:
        return np.array(self.image.shape[1::-1], float)

    def cut(
        self, rng: Generator, aim_xy: FloatArray, zoom: float, side_px: int, wander: float, margin: float = 0.4
    ) -> Window:
        """Near the aim; turned, mirrored and stretched at random. Its middle keeps `margin` sides from the edge."""
        to_window = _random_warp(rng) * zoom
        margin_px = np.minimum(margin * side_px / zoom, self.extent_px / 2)
        centre_xy = (aim_xy + rng.uniform(-wander, wander, 2) * side_px / zoom).clip(
            margin_px, self.extent_px - margin_px
        )
        halvings = min(max(int(0.5 - math.log2(zoom)), 0), MOST_HALVINGS)
        from_level = to_window * 2**halvings
        shift = side_px / 2 - 0.5 - from_level @ (centre_xy / 2**halvings - 0.5)
        matrix = np.column_stack((from_level, shift))
        pixels = cv2.warpAffine(self._level(halvings), matrix, (side_px, side_px), borderMode=cv2.BORDER_REPLICATE)
        return Window(pixels, *self._boxes_in_window(to_window, centre_xy, side_px), self.is_drawn)

    def _level(self, halvings: int) -> Image:
        """A smaller copy, so that a shrunken window does not alias."""
        while len(self._halved) < halvings:
            last = self._halved[-1] if self._halved else self.image
            even = cv2.copyMakeBorder(last, 0, last.shape[0] % 2, 0, last.shape[1] % 2, cv2.BORDER_REPLICATE)
            self._halved.append(cv2.resize(even, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA))
        return self._halved[halvings - 1] if halvings else self.image

    def _boxes_in_window(
        self, to_window: FloatArray, centre_xy: FloatArray, side_px: int
    ) -> tuple[FloatArray, NDArray[np.int64]]:
        middles = (centres_of(self.boxes_xyxy) - centre_xy) @ to_window.T + side_px / 2
        # A thing is turned as an ellipse, which keeps its box tight; a region to ignore keeps all its corners.
        edges = np.abs(sizes_of(self.boxes_xyxy)[:, None] * to_window)
        sizes = np.where(self.class_ids[:, None] == IGNORED, edges.sum(2), np.linalg.norm(edges, axis=2))
        low, high = (middles - sizes / 2).clip(0, side_px), (middles + sizes / 2).clip(0, side_px)
        visible = ((high - low) / np.maximum(sizes, 1e-6)).prod(1)
        doubtful = (visible < LEAST_VISIBLE_SHARE) | (sizes.max(1) < SMALLEST_SIDE_PX)
        boxes = np.hstack(((low + high) / 2, (high - low).clip(0.5)))
        return boxes[visible > 0], np.where(doubtful, IGNORED, self.class_ids)[visible > 0]


def _random_warp(rng: Generator) -> FloatArray:
    quarters, tilts, mirrors = (rng.random(3) < 0.5).tolist()
    angle_rad = quarters * rng.integers(4) * math.pi / 2 + tilts * rng.uniform(-0.3, 0.3)
    cos, sin = math.cos(angle_rad), math.sin(angle_rad)
    stretch = log_uniform(rng, (0.85, 1.18), (2, 1)) * ((-1 if mirrors else 1,), (1,))
    return stretch * ((cos, -sin), (sin, cos))
