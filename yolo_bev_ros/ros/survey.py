"""For `yolo-bev doctor`: listens as the node would, and says what arrives."""

import time
from collections import defaultdict
from dataclasses import replace
from statistics import median

import rclpy
from rclpy.executors import SingleThreadedExecutor
from rclpy.logging import LoggingSeverity
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions
from rclpy.utilities import get_rmw_implementation_identifier

from yolo_bev_ros.message_types import Message, seconds
from yolo_bev_ros.records import Check, Level
from yolo_bev_ros.ros import transport
from yolo_bev_ros.ros.faults import FaultLog
from yolo_bev_ros.ros.inputs import SELDOM_SENT, Inputs
from yolo_bev_ros.ros.log import Log, log_file_arguments
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.sources.messages import MessageConverter, Topic
from yolo_bev_ros.sources.messages.profiles import only_the_ship, without_the_ship

REFRESH_S = 0.2
LEAST_RATE_HZ, WORST_STAMP_AGE_S = 2.0, 2.0
NAME_THE_TOPICS = "start the drivers in the same ROS_DOMAIN_ID, or name their topics in the inputs settings"


class _Listener:
    """The topics of one camera, or of the ship."""

    def __init__(self, node: Node, camera_id: str, settings: Settings, faults: FaultLog) -> None:
        self._settings, self._converter = settings, MessageConverter(settings)
        self._prefix = f"{camera_id}: " if camera_id else ""
        self._arrivals_s: dict[Topic, list[float]] = defaultdict(list)
        self._ages_s: dict[Topic, list[float]] = defaultdict(list)
        self._inputs = Inputs(node, self._receive, faults, Log(node.get_logger()), camera_id)
        node.create_timer(REFRESH_S, lambda: self._inputs.refresh(settings))

    def checks(self) -> list[Check]:
        checks = [_advised(self._inputs.refresh(self._settings), NAME_THE_TOPICS)]
        checks += [_topic_check(topic, times_s, self._ages_s[topic]) for topic, times_s in self._arrivals_s.items()]
        checks += [Check("messages", Level.WARN, text) for text in self._converter.warnings()]
        return [replace(check, name=self._prefix + check.name) for check in checks]

    def _receive(self, topic: Topic, message: Message) -> None:
        now_s = time.time()
        self._arrivals_s[topic].append(now_s)
        if hasattr(message, "header") and (stamp_s := seconds(message.header.stamp)):
            self._ages_s[topic].append(now_s - stamp_s)
        if topic.role == "image" and len(self._arrivals_s[topic]) > 1:
            self._converter.receive_image(message, now_s)  # Decoding them all would lower the rate.
        else:
            self._converter.convert(topic, message, now_s)


def survey_topics(settings: Settings, namespace: str, duration_s: float) -> list[Check]:
    """A check of the DDS buffers, of each camera's inputs as a whole, and of each topic that was heard."""
    feeds = {camera_id: without_the_ship(own) for camera_id, own in settings.cameras.items()}
    feeds[""] = only_the_ship(settings) if feeds else settings
    transport.prepare_for_large_images()
    rclpy.init(args=log_file_arguments(), signal_handler_options=SignalHandlerOptions.NO)
    try:
        node, executor = rclpy.create_node("doctor", namespace=namespace), SingleThreadedExecutor()
        node.get_logger().set_level(LoggingSeverity.FATAL)
        executor.add_node(node)
        faults, end_s = FaultLog(Log(node.get_logger())), time.monotonic() + duration_s
        listeners = [_Listener(node, camera_id, own, faults) for camera_id, own in feeds.items()]
        while time.monotonic() < end_s:
            executor.spin_once(REFRESH_S)
        checks = [_buffers_check(), *(check for listener in listeners for check in listener.checks())]
    finally:
        rclpy.try_shutdown()
    return checks + [check for check in [faults.faults_check()] if check.level is not Level.OK]


def _buffers_check() -> Check:
    if not transport.uses_fast_dds():
        return Check(
            "DDS buffers", Level.OK, f"not checked, as the middleware is {get_rmw_implementation_identifier()}"
        )
    if transport.socket_buffers_are_large():
        return Check("DDS buffers", Level.OK, "large enough for raw 1080p")
    check = Check("DDS buffers", Level.WARN, "too small for raw 1080p from a best-effort publisher")
    return _advised(check, "sudo sysctl -w net.core.rmem_max=33554432, and put that in /etc/sysctl.d")


def _topic_check(topic: Topic, arrivals_s: list[float], ages_s: list[float]) -> Check:
    rate_hz = (len(arrivals_s) - 1) / max(arrivals_s[-1] - arrivals_s[0], REFRESH_S)
    age_s = median(ages_s) if ages_s else 0.0
    stamps = f"stamped {abs(age_s):.2f} s {'before' if age_s >= 0 else 'after'} arrival" if ages_s else "unstamped"
    check = Check(topic.role, Level.OK, f"{topic.name}, {rate_hz:.1f} a second, {stamps}")
    if topic.role not in SELDOM_SENT and abs(age_s) > WORST_STAMP_AGE_S:
        return _advised(replace(check, level=Level.WARN), "synchronise the clock of the machine that stamps it")
    if topic.role not in SELDOM_SENT and rate_hz < LEAST_RATE_HZ:
        return _advised(replace(check, level=Level.WARN), "raise the rate in its driver, to 10 a second or more")
    return check


def _advised(check: Check, advice: str) -> Check:
    return replace(check, values={} if check.level is Level.OK else {"advice": advice})
