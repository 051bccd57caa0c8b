"""A video link that reconnects by itself, says how it is doing, and hands on only its newest picture."""

import logging
import threading
import time
from collections.abc import Callable

import av

from yolo_bev_ros.addresses import shown
from yolo_bev_ros.records import Check, Frame, Record
from yolo_bev_ros.settings.video import VideoSettings
from yolo_bev_ros.sources.video.connection import Connection
from yolo_bev_ros.sources.video.container import PictureDecoder, checked_address, checked_stream_address

CHECK_NAME = "video link"
CHECK_PERIOD_S = 0.1
STOP_WAIT_S = 1.0

logger = logging.getLogger(__name__)


class VideoLink:
    """`on_record` may block on a Frame: pictures that come meanwhile are decoded, but only the last is converted.

    Telemetry and checks come from other threads, and must not be held up. Records are stamped on `clock`.
    """

    def __init__(
        self,
        settings: VideoSettings,
        on_record: Callable[[Record], None],
        on_check: Callable[[Check], None],
        clock: Callable[[], float] = time.time,
    ) -> None:
        self._settings, self._on_record, self._on_check, self._clock = settings, on_record, on_check, clock
        self._address = checked_address(settings.address) if settings.address else None
        self._connection: Connection | None = None
        self._newest: tuple[float, av.VideoFrame, PictureDecoder] | None = None
        self._changed = threading.Condition()
        self._stopped = threading.Event()
        self._threads: list[threading.Thread] = []

    @property
    def address_shown(self) -> str:
        """Without credentials; empty if there is no address."""
        return shown(self._address) if self._address else ""

    def start(self) -> None:
        with self._changed:
            self._stopped.clear()
            self._threads = [
                threading.Thread(target=job, name="video link", daemon=True) for job in (self._deliver, self._report)
            ]
            for thread in self._threads:
                thread.start()
            self._connect()

    def stop(self) -> None:
        with self._changed:
            self._stopped.set()
            self._changed.notify_all()
            threads, self._threads = self._threads, []
            connection, self._connection = self._connection, None
        if connection:
            connection.stop()
            threads.append(connection)
        for thread in threads:
            thread.join(STOP_WAIT_S)

    def set_address(self, address: str) -> None:
        """For addresses that come over the network, so it reads neither files nor the environment."""
        address = checked_stream_address(address.strip())
        with self._changed:
            self._address = address
            if self._threads:
                self._connect()

    def _connect(self) -> None:
        if self._connection:
            self._connection.stop()
        self._newest = None
        if self._address:
            self._connection = Connection(self._address, self._settings, self._clock, self._on_record, self._offer)
            self._connection.start()

    def _offer(self, time_s: float, picture: av.VideoFrame, decoder: PictureDecoder) -> None:
        with self._changed:
            self._newest = time_s, picture, decoder
            self._changed.notify_all()

    def _deliver(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._newest or self._stopped.is_set())
                newest, self._newest = self._newest, None
            if newest is None or self._stopped.is_set():
                return
            time_s, picture, decoder = newest
            try:
                self._on_record(Frame(time_s, decoder.image(picture)))
            except Exception:
                logger.exception("A picture from the video link was lost")

    def _report(self) -> None:
        reported = None
        while not self._stopped.is_set():
            if connection := self._connection:
                check = Check(CHECK_NAME, *connection.health(), {"address": self.address_shown})
                if check != reported:
                    self._on_check(reported := check)
            self._stopped.wait(CHECK_PERIOD_S)
