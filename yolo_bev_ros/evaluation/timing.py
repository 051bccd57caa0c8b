"""Frames per second, from pixels to boxes."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from yolo_bev_ros.records import Image


class Stopwatch:
    """The first picture of each size compiles the networks, so it counts only if there is no other."""

    def __init__(self) -> None:
        self._first_s: dict[tuple[int, ...], float] = {}
        self._later_s, self._later = 0.0, 0

    @contextmanager
    def timing(self, image: Image) -> Iterator[None]:
        started_s = time.perf_counter()
        yield
        taken_s = time.perf_counter() - started_s
        if image.shape in self._first_s:
            self._later_s, self._later = self._later_s + taken_s, self._later + 1
        else:
            self._first_s[image.shape] = taken_s

    @property
    def frames_per_second(self) -> float | None:
        if self._later:
            return self._later / self._later_s
        return len(self._first_s) / sum(self._first_s.values()) if self._first_s else None
