"""The ROS 2 node, and the tools that talk to it. Nothing else imports rclpy."""

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import find_spec

from yolo_bev_ros.errors import InputError

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM)
HOW_TO_GET_ROS = (
    "source your colcon workspace or, in a clone with no ROS, run scripts/setup.sh and then `. .venv/env.sh`"
)


def has_ros() -> bool:
    """Whether ROS 2 and this package's messages can be imported."""
    return all(map(find_spec, ("rclpy", "vision_msgs", "yolo_bev_ros.msg")))


@contextmanager
def ros_command() -> Iterator[None]:
    """Surrounds a command that needs ROS and that runs until it is done, or until Ctrl-C or SIGTERM."""
    if not has_ros():
        raise InputError(f"this command needs ROS 2: {HOW_TO_GET_ROS}")
    for number in STOP_SIGNALS:
        signal.signal(number, _interrupt_once)
    with suppress(KeyboardInterrupt):
        yield


@contextmanager
def stop_request() -> Iterator[Callable[[], bool]]:
    """Gives whether Ctrl-C or SIGTERM has come. Unlike an exception, a flag cannot cut a callback short."""
    signals: list[int] = []
    for number in STOP_SIGNALS:
        signal.signal(number, lambda received, _: signals.append(received))
    try:
        yield lambda: bool(signals)
    finally:
        # As Python exits, it gives handled signals their default back.
        for number in STOP_SIGNALS:
            signal.signal(number, signal.SIG_IGN)


def _interrupt_once(*_: object) -> None:
    """A second signal must not cut the cleaning up short."""
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    raise KeyboardInterrupt
