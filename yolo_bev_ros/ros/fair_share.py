"""Shares the time for detection between cameras."""

import math
import os
import threading
import time
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager

MEMORY_S = 2.0
LONGEST_WAIT_S = 0.5
"""A turn that has lasted this long no longer counts, so that a camera whose detector hangs holds up no other."""
CORES_PER_TURN = 4


class FairShare:
    """Of the cameras that wait, the one that has used least time lately goes next, so a flood gets what is left."""

    def __init__(self, turns_at_once: int | None = None) -> None:
        self._turns_at_once = turns_at_once or max((os.cpu_count() or 1) // CORES_PER_TURN, 1)
        self._changed = threading.Condition()
        self._waiting: set[str] = set()
        self._started_s: dict[str, float] = {}
        self._used_s: defaultdict[str, float] = defaultdict(float)
        self._faded_s = time.monotonic()

    @contextmanager
    def turn(self, camera_id: str) -> Iterator[None]:
        """Waits for the camera's turn. Each camera calls it from one thread."""
        with self._changed:
            self._waiting.add(camera_id)
            while not self._is_next(camera_id):
                self._changed.wait(LONGEST_WAIT_S / 5)
            self._waiting.remove(camera_id)
            self._started_s[camera_id] = time.monotonic()
            self._changed.notify_all()
        try:
            yield
        finally:
            with self._changed:
                self._charge(camera_id)
                self._changed.notify_all()

    def _is_next(self, camera_id: str) -> bool:
        running = sum(time.monotonic() - started_s < LONGEST_WAIT_S for started_s in self._started_s.values())
        return running < self._turns_at_once and camera_id == min(self._waiting, key=self._used_s.__getitem__)

    def _charge(self, camera_id: str) -> None:
        now_s = time.monotonic()
        kept_ratio, self._faded_s = math.exp((self._faded_s - now_s) / MEMORY_S), now_s
        for each in self._used_s:
            self._used_s[each] *= kept_ratio
        self._used_s[camera_id] += now_s - self._started_s.pop(camera_id)
