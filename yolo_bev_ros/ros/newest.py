"""A thread that always works on the newest item."""

import threading
import time
from collections.abc import Callable
from typing import Generic, TypeVar

Item = TypeVar("Item")
STOP_WAIT_S = 5.0

_job_starts_s: dict[threading.Thread, float] = {}


def longest_job_s() -> float:
    """How long the slowest of all workers has been busy with its present item."""
    now_s = time.monotonic()
    return now_s - min(_job_starts_s.copy().values(), default=now_s)


class NewestWorker(Generic[Item]):
    """An item that is still waiting when the next one comes is dropped. `work` must not raise."""

    def __init__(self, name: str, work: Callable[[Item], None]) -> None:
        self._work = work
        self._waiting: Item | None = None
        self._changed = threading.Condition()
        self.stopped = threading.Event()
        self._thread = threading.Thread(target=self._run, name=name, daemon=True)
        self._thread.start()

    def offer(self, item: Item) -> None:
        with self._changed:
            self._waiting = item
            self._changed.notify_all()

    def wait_until_taken(self, timeout_s: float) -> None:
        with self._changed:
            self._changed.wait_for(lambda: self._waiting is None or self.stopped.is_set(), timeout_s)

    def stop(self) -> None:
        with self._changed:
            self.stopped.set()
            self._changed.notify_all()
        self._thread.join(STOP_WAIT_S)

    def _run(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting is not None or self.stopped.is_set())
                item, self._waiting = self._waiting, None
                self._changed.notify_all()
            if item is None or self.stopped.is_set():
                return
            _job_starts_s[self._thread] = time.monotonic()
            self._work(item)
            del _job_starts_s[self._thread]
