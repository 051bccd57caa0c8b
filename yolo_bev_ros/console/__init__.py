"""The operator's web page, and its server."""

from yolo_bev_ros.console.server import Console

__all__ = ["Console"]
