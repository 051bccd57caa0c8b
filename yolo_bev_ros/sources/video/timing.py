"""What keeps a live stream on time: its clock, and a backlog that cannot grow."""

import threading
import time
from collections import deque
from collections.abc import Callable, Iterator

from yolo_bev_ros.sources.video.container import Packet
from yolo_bev_ros.sources.video.sample import Sample

CATCH_UP_LAG_S = 0.3
"""This far behind, the decoder jumps to a key frame as soon as one arrives."""
MAX_LAG_S = 1.5
"""This far behind, it drops everything and waits for one."""
CLOCK_WINDOW_S = 3.0


class StreamClock:
    """Turns a stream's times into the host's. The quickest recent packet sets the offset, which removes jitter."""

    def __init__(self, clock: Callable[[], float]) -> None:
        self._clock = clock
        self._candidates: deque[tuple[float, float]] = deque()
        self.offset_s: float | None = None

    def arrived(self, stream_time_s: float) -> None:
        now_s, offset_s = time.monotonic(), self._clock() - stream_time_s
        while self._candidates and self._candidates[-1][1] >= offset_s:
            self._candidates.pop()
        self._candidates.append((now_s, offset_s))
        while self._candidates[0][0] < now_s - CLOCK_WINDOW_S:
            self._candidates.popleft()
        self.offset_s = self._candidates[0][1]


class Backlog:
    """What has arrived and is not yet decoded. Video can only be dropped up to a key frame."""

    def __init__(self) -> None:
        self.dropped_at_s = float("-inf")
        self._items: deque[tuple[float, Packet | Sample | None]] = deque()
        self._changed = threading.Condition()
        self._needs_key_frame = True
        self._closed = False

    def put(self, item: Packet | Sample | None) -> None:
        with self._changed:
            now_s = time.monotonic()
            is_video = item is not None and not isinstance(item, Sample)
            is_key_frame = is_video and getattr(item, "is_keyframe", False)
            if self._items and now_s - self._items[0][0] > (CATCH_UP_LAG_S if is_key_frame else MAX_LAG_S):
                latest_samples = [waiting for _, waiting in self._items if isinstance(waiting, Sample)][-2:]
                self._items = deque((now_s, sample) for sample in latest_samples)
                self._needs_key_frame, self.dropped_at_s = True, now_s
            self._needs_key_frame &= not is_key_frame
            if not (is_video and self._needs_key_frame):
                self._items.append((now_s, item))
                self._changed.notify()

    def close(self) -> None:
        with self._changed:
            self._closed = True
            self._changed.notify()

    def __iter__(self) -> Iterator[Packet | Sample | None]:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._items or self._closed)
                if not self._items:
                    return
                item = self._items.popleft()[1]
            yield item
