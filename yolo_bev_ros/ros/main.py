"""Runs the node until Ctrl-C or SIGTERM."""

import posixpath
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.ros import stop_request


def main() -> None:
    try:
        with stop_request() as stopped:
            _run_until(stopped)
    except InputError as error:
        print(f"error: {error}", file=sys.stderr)
        sys.exit(2)


def _run_until(stopped: Callable[[], bool]) -> None:
    # These take seconds to import, and the signal handlers must be in place meanwhile.
    import rclpy
    from rclpy.executors import SingleThreadedExecutor
    from rclpy.node import Node
    from rclpy.signals import SignalHandlerOptions

    from yolo_bev_ros.outputs.messages import Output
    from yolo_bev_ros.outputs.messages.topics import CAMERA_REPORT
    from yolo_bev_ros.ros.log import log_file_arguments
    from yolo_bev_ros.ros.parameters import build_detectors, read_settings
    from yolo_bev_ros.ros.transport import prepare_for_large_images, prepared_for_lossy_links, release_freed_memory

    prepare_for_large_images()
    # ROS tells the namespace only once there is a node, and by then Fast DDS has read its profile.
    namespace = next((word.partition("__ns:=")[2] for word in sys.argv if "__ns:=" in word), "/")
    vital = Output.ALERT, Output.ALERTS, Output.DATUM, Output.SEARCH_PLAN, Output.DIAGNOSTICS
    topics = [*(output.topic for output in vital), CAMERA_REPORT]
    with prepared_for_lossy_links(posixpath.join(namespace, topic) for topic in topics):
        try:
            rclpy.init(args=[*sys.argv, *log_file_arguments()], signal_handler_options=SignalHandlerOptions.NO)
        except RuntimeError as error:
            raise InputError(f"ROS cannot use the arguments or the parameter file: {error}") from error
        node, executor = Node("detect"), SingleThreadedExecutor()
        settings, problems = read_settings(node, sys.argv)
        with ThreadPoolExecutor(1) as other_core:  # the model compiles while the rest is imported
            built = other_core.submit(build_detectors, settings, problems)
            from yolo_bev_ros.ros.node import DetectNode
        running = DetectNode(node, *built.result(), problems)
    release_freed_memory()
    executor.add_node(node)
    try:
        while not stopped():
            executor.spin_once()  # The node's timer wakes it several times a second.
    finally:
        running.close()
        rclpy.try_shutdown()
