"""A second opinion on each person box, from a network that was pretrained on COCO."""

from yolo_bev_ros.detection.verifier.core import Verifier

__all__ = ["Verifier"]
