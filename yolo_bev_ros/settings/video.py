"""Settings of the video link."""

from typing import Literal

from pydantic import Field

from yolo_bev_ros.settings.section import Section


class VideoSettings(Section):
    address: str | None = Field(default=None, repr=False)
    """A stream (rtsp://, udp://, ...) or a video file, in place of an image topic. To keep a password out of the
    parameters, write from-file:PATH or from-env:NAME and put the whole address there."""
    rtsp_transport: Literal["auto", "tcp", "udp"] = "auto"
    """How RTSP carries the video; auto tries TCP, then UDP."""
    stall_s: float = Field(default=1.5, ge=0.2, le=60)
    """With no picture for this long, the link is reported as stalled."""
    give_up_s: float = Field(default=30.0, ge=1)
    """A command that reads a stream ends after this long with no picture. The node never gives up."""
    loop: bool = False
    """The node plays a video file over and over."""
    utc_offset_h: float | None = Field(default=None, ge=-12, le=14)
    """How far ahead of UTC the clock in subtitles and stills is. Unset, it comes from the file where that says."""
    gps_order: Literal["auto", "lat_lon", "lon_lat"] = "auto"
    """The order inside a subtitle's GPS(a, b); auto knows it from the dialect, and refuses to guess."""
    klv_checksums: bool = True
    """Drop KLV packets whose checksum is wrong. Turn it off only for an encoder known to miscalculate it."""
