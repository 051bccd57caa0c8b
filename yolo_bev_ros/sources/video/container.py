"""Opens a video address with FFmpeg, and separates its pictures from its telemetry."""

import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

import av
import numpy as np
from av.container import InputContainer
from av.video.reformatter import VideoReformatter

from yolo_bev_ros.addresses import host_and_port, resolve_address, scheme_of, shown
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Image
from yolo_bev_ros.settings.video import VideoSettings
from yolo_bev_ros.sources.video.klv import KlvReader
from yolo_bev_ros.sources.video.sample import Sample

STREAM_SCHEMES = ("rtsp", "rtsps", "udp", "rtp", "tcp", "srt", "rtmp", "rtmps", "http", "https")
NETWORK_PROTOCOLS = "rtp,srtp,udp,tcp,tls,srt,rtmp,rtmps,http,https,crypto"
OPEN_TIMEOUT_S = 5.0
MAX_PIXELS = 8192 * 8192
MAX_STEP_BACK_S = 1.0
MAX_GAP_S = 600.0
MAX_KLV_SKEW_S = 10.0
ANY_METADATA: dict[str, Any] = {"metadata_errors": "replace"} if int(av.__version__.split(".")[0]) < 19 else {}
"""Before PyAV 19, which Python 3.10 cannot have, a tag that is not UTF-8 made the whole video unreadable."""

Packet = Any
"""av.Packet, whose type arguments differ between PyAV's releases."""

# One set of options serves every protocol.
warnings.filterwarnings("ignore", "The demuxer did not use these options", module=__name__)


def is_stream(address: str) -> bool:
    """Whether a video address is live, and not a recording. An SDP file describes a live RTP stream."""
    address = resolve_address(address)
    return scheme_of(address) not in (None, "file") or address.lower().endswith(".sdp")


def checked_stream_address(address: str) -> str:
    scheme = scheme_of(address)
    if scheme not in STREAM_SCHEMES:
        raise InputError(f"expected a network stream: {', '.join(f'{name}://' for name in STREAM_SCHEMES)}")
    host, port = host_and_port(address)
    if port is None and scheme in ("udp", "rtp", "tcp", "srt"):
        raise InputError(f"a {scheme}:// address needs a port")
    if not host and scheme not in ("udp", "rtp", "srt"):
        raise InputError(f"a {scheme}:// address needs a host")
    return scheme + address[len(scheme) :]


def checked_address(setting: str) -> str:
    """A stream's address, or the path of a file that exists."""
    address = resolve_address(setting)
    if scheme_of(address) not in (None, "file"):
        return checked_stream_address(address)
    path = Path(address.removeprefix("file://")).expanduser()
    if not path.is_file():
        raise InputError(f"{shown(address.removeprefix('file://'))}: no such video file")
    return str(path)


def reason(error: Exception) -> str:
    """FFmpeg's errors quote the whole address, so only their fixed wording is kept."""
    if isinstance(error, InputError):
        return str(error)
    if isinstance(error, av.error.ExitError):
        return "nothing received"
    return getattr(error, "strerror", None) or type(error).__name__


def open_container(address: str, settings: VideoSettings) -> InputContainer:
    """The whitelists hold for whatever a playlist refers to: a stream reaches no file, and a file no network."""
    if scheme_of(address):
        # FFmpeg's own lines quote addresses, should anything in this process have switched them on.
        av.logging.set_level(None)
        url, options = address, {"protocol_whitelist": NETWORK_PROTOCOLS}
    else:
        url, options = f"file:{address}", {"protocol_whitelist": "file,udp,rtp" if is_stream(address) else "file"}
    timeouts = None
    if is_stream(address):
        options |= {"analyzeduration": "300000", "fpsprobesize": "0", "overrun_nonfatal": "1", "buffer_size": "4194304"}
        transport = settings.rtsp_transport
        options |= {"rtsp_flags": "prefer_tcp"} if transport == "auto" else {"rtsp_transport": transport}
        timeouts = (OPEN_TIMEOUT_S, settings.stall_s + 1)
    try:
        container = av.open(url, container_options=options, timeout=timeouts, **ANY_METADATA)
    except (av.FFmpegError, OSError) as error:
        problem = reason(error) if timeouts else f"not a readable video ({reason(error)})"
    else:
        if not (problem := _unusable(container)):
            return container
        container.close()
    # Raised out here, so that no traceback chains FFmpeg's error.
    raise InputError(f"{shown(address)}: {problem}")


def _unusable(container: InputContainer) -> str:
    if not container.streams.video:
        return "it holds no video"
    decoder = container.streams.video[0].codec_context
    if decoder is None:
        return "there is no decoder for its video"
    if decoder.width * decoder.height > MAX_PIXELS:
        return f"pictures of {decoder.width} x {decoder.height} are too large"
    return ""


class Demuxer:
    """Yields video packets and KLV samples, on one timeline that starts near 0 and runs on across splices."""

    def __init__(self, container: InputContainer, settings: VideoSettings) -> None:
        self.video = container.streams.video[0]
        self.period_s = 1 / float(self.video.average_rate or self.video.guessed_rate or 25)
        self.time_s = 0.0
        """When the latest video packet is due at the decoder."""
        self._container = container
        self._readers = {stream.index: KlvReader(settings.klv_checksums) for stream in container.streams.data}
        self.tick_s = float(self.video.time_base or 1 / 90_000)
        self._shift_s = -(self.video.start_time or 0) * self.tick_s
        self._started = False

    @property
    def problems(self) -> list[str]:
        return [reader.problem for reader in self._readers.values() if reader.problem]

    @property
    def unusable_klv(self) -> list[str]:
        """The problems of data streams that have given nothing."""
        return [reader.problem for reader in self._readers.values() if reader.problem and not reader.packets]

    def __iter__(self) -> Iterator[Packet | Sample]:
        for packet in self._container.demux(self.video, *self._container.streams.data):
            if not packet.size:
                continue
            if packet.stream_index == self.video.index:
                yield self._retimed(packet)
            else:
                for sample in self._readers[packet.stream_index].feed(bytes(packet)):
                    yield replace(sample, time_s=self._klv_time_s(packet))

    def _retimed(self, packet: Packet) -> Packet:
        next_s = self.time_s + self.period_s if self._started else 0.0
        self._started = True
        if packet.pts is None:
            self.time_s = next_s
            return packet
        sent_s = (packet.pts if packet.dts is None else packet.dts) * self.tick_s
        if not -MAX_STEP_BACK_S < sent_s + self._shift_s - next_s < MAX_GAP_S:
            self._shift_s = next_s - sent_s
        self.time_s = sent_s + self._shift_s
        packet.pts += round(self._shift_s / self.tick_s)
        packet.dts = round(self.time_s / self.tick_s)
        return packet

    def _klv_time_s(self, packet: Packet) -> float:
        """Asynchronous KLV has no time in the stream, and belongs to the picture that it travels with."""
        if packet.pts is not None:
            time_s = float(packet.pts * packet.time_base) + self._shift_s
            if abs(time_s - self.time_s) < MAX_KLV_SKEW_S:
                return time_s
        return max(self.time_s, 0.0)


class PictureDecoder:
    """Decodes packets, passing over damaged ones, and converts the pictures that are wanted."""

    def __init__(self, demuxer: Demuxer, low_delay: bool) -> None:
        self.damaged_packets = 0
        self._decoder = demuxer.video.codec_context
        # A stream may state its size late, or change it.
        self._decoder.options = {**self._decoder.options, "max_pixels": str(MAX_PIXELS)}
        # Frame threads hold back a picture each.
        self._decoder.thread_type = "SLICE" if low_delay else "AUTO"
        self._tick_s = demuxer.tick_s
        self._period_s = demuxer.period_s
        self._time_s: float | None = None
        self._reformatter = VideoReformatter()

    def decode(self, packet: Packet | None) -> Iterator[tuple[float, av.VideoFrame]]:
        """Pictures with their times, which always rise. None drains the decoder."""
        try:
            pictures = self._decoder.decode(packet)
        except av.FFmpegError:
            self.damaged_packets += 1
            return
        for picture in pictures:
            stated_s = None if picture.pts is None else picture.pts * self._tick_s
            if self._time_s is None:
                self._time_s = stated_s or 0.0
            elif stated_s is None:
                self._time_s += self._period_s
            else:
                self._time_s = max(stated_s, self._time_s + 1e-3)
            yield self._time_s, picture

    def image(self, picture: av.VideoFrame) -> Image:
        image = self._reformatter.reformat(picture, format="bgr24").to_ndarray()
        return np.rot90(image, _quarter_turns(picture)).copy()  # FFmpeg's own buffer would fragment the heap


def _quarter_turns(picture: av.VideoFrame) -> int:
    try:
        return round(picture.rotation / 90)
    except ValueError:  # the file's display matrix is degenerate
        return 0
