"""Pictures, and the boxes found in them."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

PERSON = "person"

FloatArray = NDArray[np.float64]
Image = NDArray[Any]
"""uint8 BGR, [row, column, 3]. It may be a read-only view of a message's bytes."""


@dataclass(frozen=True, eq=False)
class Frame:
    time_s: float
    """When it was exposed, on the same clock as the telemetry."""
    image: Image
    camera_id: str = ""
    """Which of several cameras took it."""


@dataclass(frozen=True, eq=False)
class Detections:
    """Boxes in one picture, best first. Pixel (0, 0) spans 0..1 on both axes, as in COCO."""

    boxes_xyxy: FloatArray
    scores: FloatArray
    class_ids: NDArray[np.int64]
    class_names: tuple[str, ...]
    """The model's classes, which class_ids index."""

    @classmethod
    def empty(cls, class_names: tuple[str, ...] = (PERSON,)) -> "Detections":
        return cls(np.empty((0, 4)), np.empty(0), np.empty(0, np.int64), class_names)

    def __len__(self) -> int:
        return len(self.scores)

    def __getitem__(self, chosen: NDArray[Any] | slice) -> "Detections":
        return Detections(self.boxes_xyxy[chosen], self.scores[chosen], self.class_ids[chosen], self.class_names)

    @property
    def names(self) -> list[str]:
        return [self.class_names[class_id] for class_id in self.class_ids.tolist()]

    @property
    def is_person(self) -> NDArray[np.bool_]:
        return np.array([name == PERSON for name in self.class_names], bool)[self.class_ids]
