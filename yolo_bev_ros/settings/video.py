"""Settings of the video link."""

from yolo_bev_ros.settings.section import Section


class VideoSettings(Section):
    pass
