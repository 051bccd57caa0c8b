"""The ROS 2 node, and the tools that talk to it. Nothing else imports rclpy."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec

from yolo_bev_ros.errors import InputError


@contextmanager
def ros_command() -> Iterator[None]:
    """Surrounds a command that needs ROS and that runs until it is done, or until Ctrl-C or SIGTERM."""
    if not all(map(find_spec, ("rclpy", "vision_msgs", "yolo_bev_ros.msg"))):
        raise InputError(
            "this command needs ROS 2: source your colcon workspace or, in a clone with no ROS, "
            "run scripts/setup.sh and then `. .venv/env.sh`"
        )
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, signal.default_int_handler)
    with suppress(KeyboardInterrupt):
        yield
