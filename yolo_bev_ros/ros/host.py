"""The parts of the node that its feeds and links share."""

from collections.abc import Callable
from dataclasses import dataclass

from rclpy.node import Node

from yolo_bev_ros.ros.fair_share import FairShare
from yolo_bev_ros.ros.faults import FaultLog
from yolo_bev_ros.ros.log import Log
from yolo_bev_ros.watch import Watch


@dataclass(frozen=True)
class Host:
    """What the node gives to each of its feeds."""

    node: Node
    watch: Watch
    faults: FaultLog
    log: Log
    now_s: Callable[[], float]
    share: FairShare
