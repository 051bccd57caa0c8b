"""Runs a recording through the same watch as the node, and writes down what it found."""

from yolo_bev_ros.replay.folder import results_folder
from yolo_bev_ros.replay.session import Replay
from yolo_bev_ros.replay.summary import Summary

__all__ = ["Replay", "Summary", "results_folder"]
