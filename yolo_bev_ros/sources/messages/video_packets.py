"""Decodes H.264 or H.265 that a driver sends undecoded in image messages."""

from collections import deque
from contextlib import suppress
from typing import cast

import av

from yolo_bev_ros.sources.messages.images import MAX_PIXELS

CODECS = {"h264": "h264", "h265": "hevc", "hevc": "hevc"}
MAX_MESSAGES_IN_A_PICTURE = 4096
MICROSECONDS = 1_000_000


class PacketDecoder:
    """DJI cuts its stream anywhere, so a picture is known to be whole only when the next one starts."""

    def __init__(self, encoding: str) -> None:
        self._codec = cast(av.VideoCodecContext, av.CodecContext.create(CODECS[encoding], "r"))
        self._codec.options = {"max_pixels": str(MAX_PIXELS)}
        self._bytes_given = 0
        self._bytes_parsed = 0
        self._message_ends_and_times: deque[tuple[int, float]] = deque(maxlen=MAX_MESSAGES_IN_A_PICTURE)

    def feed(self, data: bytes, time_s: float) -> list[tuple[float, av.VideoFrame]]:
        """The pictures that these bytes complete, each with the time of the message in which it began."""
        if not data:
            return []
        self._bytes_given += len(data)
        self._message_ends_and_times.append((self._bytes_given, time_s))
        return self._decode(self._codec.parse(data))

    def flush(self) -> list[tuple[float, av.VideoFrame]]:
        return self._decode([*self._codec.parse(None), None])

    def _decode(self, packets: "list[av.Packet] | list[av.Packet | None]") -> list[tuple[float, av.VideoFrame]]:
        pictures = []
        for packet in packets:
            if packet is not None:
                packet.pts = round(self._start_time_s(packet.size) * MICROSECONDS)
            # Until the first key frame, and after a lost message, packets are bound to fail.
            with suppress(av.FFmpegError):
                pictures += self._codec.decode(packet)
        return [(picture.pts / MICROSECONDS, picture) for picture in pictures if picture.pts is not None]

    def _start_time_s(self, packet_bytes: int) -> float:
        messages = self._message_ends_and_times
        while len(messages) > 1 and messages[0][0] <= self._bytes_parsed:
            messages.popleft()
        self._bytes_parsed += packet_bytes
        return messages[0][1]
