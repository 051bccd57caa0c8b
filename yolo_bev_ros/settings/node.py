"""Settings of the ROS node itself."""

from yolo_bev_ros.settings.section import Section


class NodeSettings(Section):
    pass
