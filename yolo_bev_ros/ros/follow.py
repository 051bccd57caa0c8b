"""The follower node: flies one multirotor by the watch's guidance, while its pilot allows. It has never flown."""

import sys
import time

import rclpy
from rclpy.clock import Clock, ClockType
from rclpy.executors import SingleThreadedExecutor
from rclpy.node import Node
from rclpy.signals import SignalHandlerOptions

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.message_types import NANOSECONDS, Message, seconds
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.outputs.messages.search import guidance_from
from yolo_bev_ros.ros import stop_request
from yolo_bev_ros.ros.log import Log
from yolo_bev_ros.ros.mavros import Mavros
from yolo_bev_ros.ros.parameters import read_settings
from yolo_bev_ros.ros.wire import qos, ros_type
from yolo_bev_ros.search.follower import Command, Follower
from yolo_bev_ros.settings import Settings

PERIOD_S = 0.1
OLDEST_STAMP_S = 10.0
"""Guidance out of a bag, or out of a queue behind a link that has come back, is not for now."""


class FollowNode:
    """Sends a setpoint ten times a second while the aircraft is in its guided mode, and logs each change of reason."""

    def __init__(self, node: Node, settings: Settings) -> None:
        limits = settings.follower
        camera = settings.by_camera.get(limits.camera_id, settings).camera
        self._node, self._log, self._said = node, Log(node.get_logger()), ""
        self._follower, self._mavros = Follower(limits), Mavros(node, limits.mavros_namespace, camera)
        self._stamp_age_s = 0.0
        topic = Output.GUIDANCE
        node.create_subscription(ros_type(topic.type_name), topic.topic, self._hear, qos(depth=topic.depth))
        node.create_timer(PERIOD_S, self._steer, clock=Clock(clock_type=ClockType.STEADY_TIME))

    def stop(self) -> None:
        """An autopilot would otherwise keep the last velocity until its own timeout."""
        if self._mavros.is_guided:
            self._mavros.send(Command("stopping"))
        if self._mavros.gimbal:
            self._mavros.gimbal.release()

    def _hear(self, message: Message) -> None:
        self._stamp_age_s = self._node.get_clock().now().nanoseconds / NANOSECONDS - seconds(message.header.stamp)
        if abs(self._stamp_age_s) < OLDEST_STAMP_S:
            self._follower.hear(guidance_from(message), time.monotonic())

    def _steer(self) -> None:
        mavros = self._mavros
        if mavros.is_guided:
            command = self._follower.command(mavros.aircraft(), time.monotonic())
        else:
            command = Command(f"the pilot has control ({mavros.mode or 'MAVROS is not heard'})")
        if mavros.is_guided or mavros.wants_setpoints:
            mavros.send(command)
        if mavros.gimbal and command.aim_deg:
            mavros.gimbal.point(command.aim_deg[1])
        elif mavros.gimbal and not mavros.is_guided:
            mavros.gimbal.release()
        is_off_clock = abs(self._stamp_age_s) >= OLDEST_STAMP_S
        words = command.reason + "; the guidance's stamps are not on this machine's clock" * is_off_clock
        if words != self._said:
            self._said = words
            self._log.info(words)


def main() -> None:
    """Unlike the watch, it refuses to start on a wrong parameter: a default is no substitute for a limit."""
    try:
        with stop_request() as stopped:
            rclpy.init(args=sys.argv, signal_handler_options=SignalHandlerOptions.NO)
            node = Node("follow")
            settings, problems = read_settings(node, sys.argv)
            if problems:
                raise InputError("; ".join(problems))
            running, executor = FollowNode(node, settings), SingleThreadedExecutor()
            executor.add_node(node)
            try:
                while not stopped():
                    executor.spin_once()  # The timer wakes it.
            finally:
                running.stop()
                rclpy.try_shutdown()
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)
