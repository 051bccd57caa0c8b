"""The node: joins the watch to topics, services, the video link, the console and the ship's systems."""

import time
from collections.abc import Mapping
from contextlib import ExitStack

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from yolo_bev_ros.message_types import NANOSECONDS
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.records import Check, Level, Origin, Situation
from yolo_bev_ros.ros.adjustments import accept_adjustments
from yolo_bev_ros.ros.button import Button
from yolo_bev_ros.ros.camera_feed import CameraFeed, ShipFeed, plays_a_file
from yolo_bev_ros.ros.camera_link import CameraReceiver
from yolo_bev_ros.ros.fair_share import FairShare
from yolo_bev_ros.ros.faults import FaultLog
from yolo_bev_ros.ros.frames import FRAME_OUTPUTS
from yolo_bev_ros.ros.host import Host
from yolo_bev_ros.ros.inputs import SILENT_AFTER_S
from yolo_bev_ros.ros.log import Log
from yolo_bev_ros.ros.parameters import declare_settings
from yolo_bev_ros.ros.publishers import Publishers
from yolo_bev_ros.ros.reporter import Reporter
from yolo_bev_ros.ros.services import Services
from yolo_bev_ros.ros.watchdog import Watchdog
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.watch.camera import FindsBoxes
from yolo_bev_ros.wiring import Installation

GRAPH_PERIOD_S = 0.2


class DetectNode:
    """The ROS door of one watch."""

    def __init__(
        self, node: Node, settings: Settings, detectors: Mapping[str, FindsBoxes], problems: list[str]
    ) -> None:
        """`detectors` has one for each camera. `problems` are those of the parameters."""
        self._node, self._settings = node, settings
        self._log = Log(node.get_logger())
        declare_settings(node, settings)
        self._faults = FaultLog(self._log)
        self._origin = _origin(list(settings.by_camera.values()), self._uses_sim_time())
        self._clock_moved = 0, time.monotonic()
        self._watchdog = Watchdog()
        with ExitStack() as starting:
            name = self._node.get_namespace()
            self._installation = starting.enter_context(Installation(settings, self._origin, detectors, name))
            self._watch = self._installation.watch
            self._report_parameters(problems)
            self._start_outputs(self._installation.parts)
            self._start_feeds(detectors, self._installation.parts)
            starting.pop_all()
        accept_adjustments(node, self._watch)
        if not settings.link.to_ship:  # An alert that was raised there would reach nobody.
            Services(node, self._watch, self._faults)
            Button(node, settings.inputs.button_topic, self._watch.feed, self._faults)
        self._node.create_timer(GRAPH_PERIOD_S, self._look_around, clock=Clock(clock_type=ClockType.STEADY_TIME))
        runtimes = "; ".join(dict.fromkeys(detector.runtime for detector in detectors.values()))
        self._log.info(f"on watch ({self._origin.value}), detecting with {runtimes}")
        self._look_around()

    def close(self) -> None:
        self._installation.close()
        self._node.destroy_node()

    def _report_parameters(self, problems: list[str]) -> None:
        message = "; ".join(problems) + ". Defaults are used instead" if problems else "all accepted"
        check = Check("parameters", Level.ERROR if problems else Level.OK, message)
        self._watch.report(check)
        self._faults.log_changes([check])

    def _start_outputs(self, running: ExitStack) -> None:
        publishers = Publishers(self._node, [output for output in Output if output not in FRAME_OUTPUTS])
        running.enter_context(self._watch.searching_in_background())
        reporter = Reporter(self._watch, publishers, self._faults, self._log, self._now_s, self._node.get_namespace())
        reporter.on_situation = self._on_situation
        reporter.start()
        running.callback(reporter.stop)
        self._installation.start_ship_outputs()

    def _start_feeds(self, detectors: Mapping[str, FindsBoxes], running: ExitStack) -> None:
        settings = self._settings
        host = Host(self._node, self._watch, self._faults, self._log, self._now_s, FairShare())
        cameras = [
            CameraFeed(host, camera_id, own, detectors[camera_id], _origin([own], self._uses_sim_time()), running)
            for camera_id, own in settings.by_camera.items()
            if not own.link.remote
        ]
        for camera_id in (name for name, own in settings.cameras.items() if own.link.remote):
            CameraReceiver(host, camera_id, settings.console.enabled)
        self._feeds: list[CameraFeed | ShipFeed] = [*cameras, *([ShipFeed(host, settings)] if settings.cameras else [])]
        self._installation.start_ship_input(self._feeds[-1].on_record, self._feeds[-1].records_now_s)
        if url := self._installation.start_console(None if settings.cameras else cameras[0].video_link):
            self._log.info(f"console: {url}")

    def _on_situation(self, situation: Situation) -> None:
        self._installation.send_heartbeat(situation)
        self._watchdog.note_situation()

    def _look_around(self) -> None:
        self._watchdog.feed()
        for feed in self._feeds:
            with self._faults.guard("finding the topics"):
                feed.look_around()
        self._watch.report(Check("origin", Level.OK, self._watch.origin.value))
        if self._uses_sim_time():
            self._watch.report(self._clock_check())

    def _clock_check(self) -> Check:
        """The watch measures silence on this clock, so it cannot notice that the clock itself has stopped."""
        now_ns = self._node.get_clock().now().nanoseconds
        if now_ns != self._clock_moved[0]:
            self._clock_moved = now_ns, time.monotonic()
        if not now_ns or time.monotonic() - self._clock_moved[1] > SILENT_AFTER_S:
            return Check("clock", Level.ERROR, "waiting for /clock, as use_sim_time is set")
        return Check("clock", Level.OK, "simulated time is running")

    def _uses_sim_time(self) -> bool:
        return self._node.get_parameter("use_sim_time").value is True

    def _now_s(self) -> float:
        """Simulated time is zero until /clock is heard, and the watch does not wait for that."""
        return self._node.get_clock().now().nanoseconds / NANOSECONDS or time.time()


def _origin(cameras: list[Settings], uses_sim_time: bool) -> Origin:
    """One live camera makes the watch a live one."""
    if cameras[0].node.origin != "auto":
        return Origin(cameras[0].node.origin)
    return Origin.REPLAY if uses_sim_time or all(map(plays_a_file, cameras)) else Origin.LIVE
