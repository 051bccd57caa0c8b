"""Video files, live streams and stills, with the telemetry that they carry."""

from pathlib import Path

from yolo_bev_ros.settings.video import VideoSettings
from yolo_bev_ros.sources.video.container import checked_address, is_stream
from yolo_bev_ros.sources.video.files import VideoFile
from yolo_bev_ros.sources.video.link import VideoLink
from yolo_bev_ros.sources.video.still import read_still
from yolo_bev_ros.sources.video.streams import VideoStream

__all__ = ["VideoFile", "VideoLink", "VideoStream", "is_stream", "open_video", "read_still"]


def open_video(
    address: str | Path, settings: VideoSettings | None = None, with_subtitles: bool = True
) -> VideoFile | VideoStream:
    """Iterate the result for records. It also has `frame_count` and `frames_per_second`, if known, and `notes`."""
    checked, settings = checked_address(str(address)), settings or VideoSettings()
    return VideoStream(checked, settings) if is_stream(checked) else VideoFile(Path(checked), settings, with_subtitles)
