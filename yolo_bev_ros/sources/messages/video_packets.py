"""Decodes H.264 or H.265 that a driver sends undecoded in image messages."""

from collections import deque
from contextlib import suppress
from typing import Generic, TypeVar, cast

import av

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.sources.messages.images import MAX_PIXELS

CODECS = {"h264": "h264", "h265": "hevc", "hevc": "hevc"}
MAX_MESSAGES_IN_A_PICTURE = 4096
MAX_PICTURE_BYTES = 32 << 20
MAX_PICTURES_HELD = 64

Tag = TypeVar("Tag")


class PacketDecoder(Generic[Tag]):
    """DJI cuts its stream anywhere, so a picture is known to be whole only when the next one starts."""

    def __init__(self, encoding: str) -> None:
        self.encoding = encoding
        self._codec = cast(av.VideoCodecContext, av.CodecContext.create(CODECS[encoding], "r"))
        self._codec.options = {"max_pixels": str(MAX_PIXELS)}
        self._bytes_given = 0
        self._bytes_parsed = 0
        self._message_ends_and_tags: deque[tuple[int, Tag]] = deque(maxlen=MAX_MESSAGES_IN_A_PICTURE)
        self._tags_by_pts: dict[int, Tag] = {}
        self._pts = 0

    def feed(self, data: bytes, tag: Tag) -> list[tuple[Tag, av.VideoFrame]]:
        """The pictures that these bytes complete, each with the tag of the message in which it began."""
        if not data:
            return []
        self._bytes_given += len(data)
        if self._bytes_given - self._bytes_parsed > MAX_PICTURE_BYTES:  # the parser would keep them all
            raise InputError(f"{MAX_PICTURE_BYTES >> 20} MB have come with no {self.encoding} picture in them")
        self._message_ends_and_tags.append((self._bytes_given, tag))
        return self._decode(self._codec.parse(data))

    def flush(self) -> list[tuple[Tag, av.VideoFrame]]:
        return self._decode([*self._codec.parse(None), None])

    def _decode(self, packets: "list[av.Packet] | list[av.Packet | None]") -> list[tuple[Tag, av.VideoFrame]]:
        pictures = []
        self._tags_by_pts = {pts: tag for pts, tag in self._tags_by_pts.items() if pts > self._pts - MAX_PICTURES_HELD}
        for packet in packets:
            if packet is not None:
                packet.pts = self._pts = self._pts + 1
                self._tags_by_pts[self._pts] = self._first_tag(packet.size)
            # Until the first key frame, and after a lost message, packets are bound to fail.
            with suppress(av.FFmpegError):
                pictures += self._codec.decode(packet)
        return [(self._tags_by_pts[picture.pts], picture) for picture in pictures if picture.pts in self._tags_by_pts]

    def _first_tag(self, packet_bytes: int) -> Tag:
        messages = self._message_ends_and_tags
        while len(messages) > 1 and messages[0][0] <= self._bytes_parsed:
            messages.popleft()
        self._bytes_parsed += packet_bytes
        return messages[0][1]
