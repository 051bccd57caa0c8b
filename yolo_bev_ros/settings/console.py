"""Settings of the operator's console."""

from yolo_bev_ros.settings.section import Section


class ConsoleSettings(Section):
    pass
