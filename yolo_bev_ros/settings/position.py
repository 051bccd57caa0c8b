"""Heights, and how far each input is trusted."""

from yolo_bev_ros.settings.section import Section


class PositionSettings(Section):
    pass
