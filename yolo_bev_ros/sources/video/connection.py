"""Keeps one address open: one thread reads it, and another decodes, so that reading never falls behind."""

import threading
import time
from collections.abc import Callable, Iterable
from pathlib import Path

import av
from av.container import InputContainer

from yolo_bev_ros.addresses import shown
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.reconnection import Reconnection
from yolo_bev_ros.records import Level, Record
from yolo_bev_ros.settings.video import VideoSettings
from yolo_bev_ros.sources.video.container import Demuxer, Packet, PictureDecoder, is_stream, open_container, reason
from yolo_bev_ros.sources.video.files import VideoFile
from yolo_bev_ros.sources.video.sample import Sample
from yolo_bev_ros.sources.video.timing import Backlog, StreamClock

RETRY_S = 0.5
SETTLE_S = 0.05
"""What FFmpeg read while probing comes in one burst; the clock is right only once that has passed."""
WARNING_HOLD_S = 5.0
RECONNECT_WITHOUT_PICTURES_S = 15.0
UNTIMED_FORMATS = ("h264", "hevc", "mjpeg", "mpjpeg", "jpeg_pipe")


class Connection(threading.Thread):
    def __init__(
        self,
        address: str,
        settings: VideoSettings,
        clock: Callable[[], float],
        on_telemetry: Callable[[Record], None],
        on_picture: Callable[[float, av.VideoFrame, PictureDecoder], None],
    ) -> None:
        super().__init__(name="video reader", daemon=True)
        self._address, self._settings, self._clock = address, settings, clock
        self._on_telemetry, self._on_picture = on_telemetry, on_picture
        self._stopped = threading.Event()
        self._started_s = time.monotonic()
        self._picture_at_s: float | None = None
        self._stamp_s = float("-inf")
        self._reconnection = Reconnection(self._describe, RETRY_S)
        self._backlog = Backlog()
        self._demuxer: Demuxer | None = None

    def stop(self) -> None:
        """Nothing more is handed on, though the thread lives until FFmpeg returns."""
        self._stopped.set()

    def health(self) -> tuple[Level, str]:
        now_s, name = time.monotonic(), shown(self._address)
        if fault := self._reconnection.fault:
            return Level.ERROR, fault
        if self._picture_at_s is None:
            if now_s - self._started_s > self._settings.stall_s:
                return Level.ERROR, f"no picture yet from {name}"
            return Level.WARN, f"connecting to {name}"
        if now_s - self._picture_at_s > self._settings.stall_s:
            return Level.ERROR, f"stalled: no picture from {name} for over {self._settings.stall_s:g} s"
        if now_s - self._backlog.dropped_at_s < WARNING_HOLD_S:
            return Level.WARN, f"decoding cannot keep up with {name}, so pictures are skipped"
        if self._demuxer and (problems := self._demuxer.unusable_klv):
            return Level.WARN, f"receiving {name}, but {problems[0]}"
        return Level.OK, f"receiving {name}"

    def run(self) -> None:
        file = None
        while not self._stopped.wait(self._reconnection.delay_s):
            with self._reconnection.attempt():
                if not is_stream(self._address):
                    file = file or VideoFile(Path(self._address), self._settings)
                with open_container(self._address, self._settings) as container:
                    self._receive(container, file)
                if not file:
                    raise InputError("the stream has dropped")
                if not (self._settings.loop and self._picture_at_s):
                    self._reconnection.fault = f"the video file {shown(self._address)} has ended"
                    return

    def _describe(self, error: Exception) -> str:
        name = shown(self._address)
        return f"{name}: {reason(error).removeprefix(f'{name}: ')}; reconnecting"

    def _receive(self, container: InputContainer, file: VideoFile | None) -> None:
        demuxer = self._demuxer = Demuxer(container, self._settings)
        self._backlog, clock = Backlog(), StreamClock(self._clock)
        decoder = PictureDecoder(demuxer, low_delay=True)
        decoding = threading.Thread(target=self._decode, args=(decoder, clock), name="video decoder", daemon=True)
        decoding.start()
        try:
            untimed = not file and container.format.name in UNTIMED_FORMATS
            self._read(demuxer, file.items(demuxer) if file else demuxer, clock, bool(file), untimed)
        finally:
            self._backlog.close()
            decoding.join()

    def _read(
        self, demuxer: Demuxer, items: Iterable[Packet | Sample | None], clock: StreamClock, paced: bool, untimed: bool
    ) -> None:
        opened_s = time.monotonic()
        for item in items:
            if self._stopped.wait(max(opened_s + demuxer.time_s - time.monotonic(), 0) if paced else 0):
                return
            if item is not None and not isinstance(item, Sample):
                if untimed:
                    item.pts = item.dts = round((time.monotonic() - opened_s) / demuxer.tick_s)
                clock.arrived(demuxer.time_s if item.pts is None else item.pts * demuxer.tick_s)
            self._backlog.put(item)
            if not paced and time.monotonic() - max(opened_s, self._picture_at_s or 0) > RECONNECT_WITHOUT_PICTURES_S:
                return  # The sender may have changed its codec or its stream numbers.

    def _decode(self, decoder: PictureDecoder, clock: StreamClock) -> None:
        time.sleep(SETTLE_S)
        for item in self._backlog:
            if self._stopped.is_set():
                return
            offset_s = self._clock() if clock.offset_s is None else clock.offset_s
            if isinstance(item, Sample):
                for record in item.records(item.time_s + offset_s):
                    self._on_telemetry(record)
                continue
            for time_s, picture in decoder.decode(item):
                self._picture_at_s = time.monotonic()
                self._reconnection.succeeded()
                # A better offset may step the stamps back a little; a reset clock steps them far.
                stamp_s = time_s + offset_s
                self._stamp_s = self._stamp_s + 1e-3 if 0 <= self._stamp_s - stamp_s < 1 else stamp_s
                self._on_picture(self._stamp_s, picture, decoder)
