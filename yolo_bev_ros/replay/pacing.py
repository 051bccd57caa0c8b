"""The two places where a replay meets the wall clock."""

import threading
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from yolo_bev_ros.records import Frame, Record
from yolo_bev_ros.watch import Watch

LONGEST_PAUSE_S = 2.0
TICK_EVERY_S = 0.2


def paced(records: Iterable[Record], rate: float) -> Iterator[Record]:
    """Holds frames back to that multiple of real time. None is ever dropped, so the results stay the same."""
    last_s, due_s = None, 0.0
    for record in records:
        if isinstance(record, Frame):
            step_s = 0.0 if last_s is None else min(max(record.time_s - last_s, 0.0), LONGEST_PAUSE_S)
            last_s, due_s = record.time_s, max(due_s + step_s / rate, time.monotonic())
            time.sleep(max(due_s - time.monotonic(), 0.0))
        yield record


@contextmanager
def ticking(watch: Watch) -> Iterator[None]:
    """Lets the watch's time run on without frames, so that it notices when they stop."""
    stopping = threading.Event()

    def tick() -> None:
        while not stopping.wait(TICK_EVERY_S):
            watch.tick(time.time())

    thread = threading.Thread(target=tick, name="tick", daemon=True)
    thread.start()
    try:
        yield
    finally:
        stopping.set()
        thread.join()
