"""The watch: the one object that the node, the command line and the Python API all drive."""

from yolo_bev_ros.watch.core import Watch

__all__ = ["Watch"]
