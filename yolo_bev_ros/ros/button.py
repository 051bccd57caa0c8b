"""A man-overboard button on a ROS topic."""

import time
from collections.abc import Callable

from rclpy.node import Node

from yolo_bev_ros.records import Beacon, BeaconKind, BeaconReport
from yolo_bev_ros.ros.faults import FaultLog
from yolo_bev_ros.ros.wire import decode, qos, subscribe
from yolo_bev_ros.sources.messages.profiles import NOT_READ

BOOL = "std_msgs/msg/Bool"
RELEASED_AFTER_S = 5.0


class Button:
    """Reports while the topic is true. A new press begins after a false, or after a silence."""

    def __init__(self, node: Node, topic: str, on_report: Callable[[BeaconReport], None], faults: FaultLog) -> None:
        self._on_report, self._faults = on_report, faults
        self._presses, self._held_s = 0, float("-inf")
        if topic.lower() != NOT_READ:
            # Only a reliable subscription is sure of a single press, and only the other hears a best-effort publisher.
            for reliable in (True, False):
                subscribe(node, topic, BOOL, qos(reliable), self._receive)

    def _receive(self, cdr: bytes) -> None:
        with self._faults.guard("the MOB button"):
            if not decode(cdr, BOOL).data:
                self._held_s = float("-inf")
                return
            self._presses += time.monotonic() - self._held_s > RELEASED_AFTER_S
            self._held_s = time.monotonic()
            self._on_report(BeaconReport(time.time(), Beacon(BeaconKind.BUTTON), activation=str(self._presses)))
