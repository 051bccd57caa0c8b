"""A drawn sea with ground truth, seen from a drone with ordinary instruments. It proves nothing about real seas."""

from yolo_bev_ros.sources.simulator.scenario import Scenario, Story
from yolo_bev_ros.sources.simulator.ship import ANTENNA_HEIGHT_M, DECK_HEIGHT_M
from yolo_bev_ros.sources.simulator.simulator import Simulator
from yolo_bev_ros.sources.truth import TRUTH_TOPIC, TrueObject, TruthFrame

__all__ = [
    "ANTENNA_HEIGHT_M",
    "DECK_HEIGHT_M",
    "TRUTH_TOPIC",
    "Scenario",
    "Simulator",
    "Story",
    "TrueObject",
    "TruthFrame",
]
