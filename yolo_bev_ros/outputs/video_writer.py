"""Writes pictures as an H.264 video that keeps their timing."""

from fractions import Fraction
from pathlib import Path

import av
import cv2

from yolo_bev_ros.records import Image

TICK = Fraction(1, 90_000)
USUAL_RATE = 30
LONGEST_PAUSE_S = 60.0
ENCODER_OPTIONS = {"preset": "ultrafast", "crf": "23", "colorspace": "smpte170m"}


class VideoWriter:
    """A context manager. Every picture is brought to the size of the first."""

    def __init__(self, path: Path) -> None:
        self._container = av.open(f"file:{path}", "w", "mp4")
        self._stream = self._container.add_stream("h264", USUAL_RATE, ENCODER_OPTIONS)
        self._stream.codec_context.time_base = TICK
        self._last_s: float | None = None
        self._ticks = 0

    def __enter__(self) -> "VideoWriter":
        return self

    def __exit__(self, *_: object) -> None:
        if self._last_s is not None:
            self._container.mux(self._stream.encode(None))
        self._container.close()

    def write(self, picture: Image, time_s: float) -> None:
        encoder = self._stream.codec_context
        if self._last_s is None:
            # 4:2:0 video has even sides.
            encoder.height, encoder.width = (side + side % 2 for side in picture.shape[:2])
        else:
            step_s = time_s - self._last_s
            self._ticks += max(round((step_s if 0 < step_s < LONGEST_PAUSE_S else 1 / USUAL_RATE) / TICK), 1)
        self._last_s = time_s
        if picture.shape[:2] != (encoder.height, encoder.width):
            picture = cv2.resize(picture, (encoder.width, encoder.height))
        # OpenCV converts several times as fast as FFmpeg would.
        planes: Image = cv2.cvtColor(picture, cv2.COLOR_BGR2YUV_I420)
        frame = av.VideoFrame.from_ndarray(planes, "yuv420p")
        frame.pts, frame.time_base = self._ticks, TICK
        self._container.mux(self._stream.encode(frame))
