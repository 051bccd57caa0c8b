"""When a contact alerts, and where alerts are kept."""

from yolo_bev_ros.settings.section import Section


class AlertSettings(Section):
    pass
