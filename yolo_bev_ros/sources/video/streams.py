"""A live stream as a recording, for commands."""

import logging
import queue
import threading
import time
from collections.abc import Iterator

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Check, Frame, Level, Record
from yolo_bev_ros.settings.video import VideoSettings
from yolo_bev_ros.sources.video.link import VideoLink

logger = logging.getLogger(__name__)


class VideoStream:
    """Iterate it for records. It reconnects, and ends after `video.give_up_s` with no picture."""

    frame_count: int | None = None
    frames_per_second: float | None = None

    def __init__(self, address: str, settings: VideoSettings) -> None:
        self.notes: list[str] = []
        self._settings = settings.model_copy(update={"address": address})
        self._problem = "no picture"

    def __iter__(self) -> Iterator[Record]:
        records: queue.SimpleQueue[Record] = queue.SimpleQueue()
        taken = threading.Semaphore(0)

        def hand_over(record: Record) -> None:
            records.put(record)
            if isinstance(record, Frame):
                taken.acquire()

        link = VideoLink(self._settings, hand_over, self._report, time.time)
        link.start()
        frames, deadline_s = 0, time.monotonic() + self._settings.give_up_s
        try:
            while True:
                record = records.get(timeout=max(deadline_s - time.monotonic(), 0))
                yield record
                if isinstance(record, Frame):
                    frames, deadline_s = frames + 1, time.monotonic() + self._settings.give_up_s
                    taken.release()
        except queue.Empty:
            ending = f"gave up after {self._settings.give_up_s:g} s: {self._problem.removesuffix('; reconnecting')}"
            if not frames:
                raise InputError(ending) from None
            self.notes.append(ending)
        finally:
            taken.release(2)
            link.stop()

    def _report(self, check: Check) -> None:
        if check.level is Level.ERROR:
            self._problem = check.message
            logger.warning("%s: %s", check.name, check.message)
