"""Settings of the search for boxes."""

from yolo_bev_ros.settings.section import Section


class DetectionSettings(Section):
    pass
