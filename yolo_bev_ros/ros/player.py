"""Publishes serialised messages at the pace of their times."""

import time
from collections.abc import Iterable, Iterator
from typing import Any

from rclpy.duration import Duration
from rclpy.node import Node

from yolo_bev_ros.message_types import make, serialize, stamp
from yolo_bev_ros.ros.wire import qos, ros_type

PLAYER_NAME = "yolo_bev_play"
PLAYER_NAMES = (PLAYER_NAME, "rosbag2_player")
CLOCK_TOPIC, CLOCK_TYPE = "/clock", "rosgraph_msgs/msg/Clock"
CLOCK_PERIOD_S = 0.025
SETTLE_S = 0.5
"""The node subscribes to each topic as it discovers it."""

Timed = tuple[str, float, bytes]
"""A topic, a time in seconds, and a message as CDR."""


class Player:
    def __init__(self, node: Node) -> None:
        self._node = node
        self._publishers: dict[str, Any] = {}

    def advertise(self, topic: str, type_name: str, reliable: bool = True, latched: bool = False) -> None:
        if topic not in self._publishers:
            self._publishers[topic] = self._node.create_publisher(ros_type(type_name), topic, qos(reliable, latched))

    def advertise_clock(self) -> None:
        self.advertise(CLOCK_TOPIC, CLOCK_TYPE)

    def withdraw(self, topic: str) -> None:
        self._node.destroy_publisher(self._publishers.pop(topic))

    def listeners(self, topic: str) -> int:
        return int(self._publishers[topic].get_subscription_count())

    def wait_for_listeners(self, timeout_s: float) -> bool:
        """Until someone listens, and nobody new has come for a moment."""
        started_s = changed_s = time.monotonic()
        count = 0
        while True:
            time.sleep(0.02)
            now_s, new_count = time.monotonic(), sum(map(self.listeners, self._publishers.keys() - {CLOCK_TOPIC}))
            if new_count != count:
                count, changed_s = new_count, now_s
            if (count and now_s - changed_s > SETTLE_S) or now_s - started_s > timeout_s:
                return count > 0

    def publish(self, topic: str, cdr: bytes) -> None:
        self._publishers[topic].publish(cdr)

    def play(self, messages: Iterable[Timed], rate: float = 1.0, clock: bool = False) -> None:
        """With `clock`, the messages' times also go out on /clock."""
        if clock:
            self.advertise_clock()
            messages = _with_clock(messages, CLOCK_PERIOD_S * rate)
        lead_s = None
        for topic, time_s, cdr in messages:
            lead_s = time.monotonic() - time_s / rate if lead_s is None else lead_s
            time.sleep(max(lead_s + time_s / rate - time.monotonic(), 0))
            self.publish(topic, cdr)

    def flush(self, timeout_s: float = 2.0) -> None:
        """A reliable publisher that ends at once takes its last messages with it."""
        deadline_s = time.monotonic() + timeout_s
        for publisher in self._publishers.values():
            publisher.wait_for_all_acked(Duration(seconds=max(deadline_s - time.monotonic(), 0.001)))


def _with_clock(messages: Iterable[Timed], period_s: float) -> Iterator[Timed]:
    tick_s = None
    for timed in messages:
        tick_s = timed[1] if tick_s is None else tick_s
        while tick_s <= timed[1]:
            yield CLOCK_TOPIC, tick_s, serialize(make(CLOCK_TYPE, clock=stamp(tick_s)))
            tick_s += period_s
        yield timed
