"""Which topics are read, and by which autopilot's conventions."""

from yolo_bev_ros.settings.section import Section


class InputSettings(Section):
    pass
