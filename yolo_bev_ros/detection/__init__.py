"""From a picture to boxes: model files, runtimes and the ways to search a frame."""

from yolo_bev_ros.detection.detector import Detector

__all__ = ["Detector"]
