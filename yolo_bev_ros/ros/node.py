"""The node: joins the watch to topics, services, the video link, the console and the ship's systems."""

import time
from contextlib import ExitStack

from rclpy.clock import Clock, ClockType
from rclpy.node import Node

from yolo_bev_ros.detection import Detector
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.message_types import NANOSECONDS, Message
from yolo_bev_ros.records import Check, Frame, Level, Origin, Record, Situation
from yolo_bev_ros.ros.button import Button
from yolo_bev_ros.ros.faults import FaultLog
from yolo_bev_ros.ros.frames import FramePipeline
from yolo_bev_ros.ros.inputs import SILENT_AFTER_S, Inputs
from yolo_bev_ros.ros.log import Log
from yolo_bev_ros.ros.parameters import declare_settings
from yolo_bev_ros.ros.publishers import Publishers
from yolo_bev_ros.ros.reporter import Reporter
from yolo_bev_ros.ros.services import Services
from yolo_bev_ros.ros.watchdog import Watchdog
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.sources.messages import MessageConverter, Topic
from yolo_bev_ros.sources.video import VideoLink, is_stream
from yolo_bev_ros.wiring import Installation

GRAPH_PERIOD_S = 0.2


class DetectNode:
    """The ROS door of one watch."""

    def __init__(self, node: Node, settings: Settings, detector: Detector, problems: list[str]) -> None:
        """`problems` are those of the parameters."""
        self._node, self._settings, self._detector = node, settings, detector
        self._log = Log(node.get_logger())
        declare_settings(node, settings)
        self._faults = FaultLog(self._log)
        self._converter = MessageConverter(self._settings)
        self._inputs = Inputs(node, self._on_message, self._faults, self._log)
        self._origin = _origin(self._settings, self._uses_sim_time())
        self._clock_moved = 0, time.monotonic()
        self._watchdog = Watchdog()
        with ExitStack() as starting:
            name = self._node.get_namespace()
            self._installation = starting.enter_context(Installation(settings, self._origin, detector, name))
            self._watch = self._installation.watch
            self._report_parameters(problems)
            self._start_outputs(self._installation.parts)
            self._start_links(self._installation.parts)
            starting.pop_all()
        Services(node, self._watch, self._faults)
        Button(node, settings.inputs.button_topic, self._watch.feed, self._faults)
        self._node.create_timer(GRAPH_PERIOD_S, self._look_around, clock=Clock(clock_type=ClockType.STEADY_TIME))
        self._log.info(f"on watch ({self._origin.value}), detecting with {self._detector.runtime}")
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
        publishers = Publishers(self._node)
        reporter = Reporter(self._watch, publishers, self._faults, self._log, self._now_s, self._node.get_namespace())
        reporter.on_situation = self._on_situation
        reporter.start()
        running.callback(reporter.stop)
        self._installation.start_ship_outputs()
        self._frames = FramePipeline(self._watch, self._detector, self._settings.node, publishers, self._faults)
        running.callback(self._frames.stop)

    def _start_links(self, running: ExitStack) -> None:
        settings, report = self._settings, self._watch.report
        link_type = _FileLink if _plays_a_file(settings) and self._origin is not Origin.LIVE else VideoLink
        self._video_link = link_type(settings.video, self._on_record, report, self._records_now_s)
        self._video_link.start()
        running.callback(self._video_link.stop)
        self._installation.start_ship_input(self._on_record, self._records_now_s)
        if url := self._installation.start_console(self._video_link):
            self._log.info(f"console: {url}")

    def _on_message(self, topic: Topic, message: Message) -> None:
        if topic.role == "image":
            for pending in self._converter.receive_image(message, self._now_s()):
                self._frames.offer(pending.decode, pending.header)
        else:
            for record in self._converter.convert(topic, message, self._now_s()):
                self._on_record(record)

    def _on_record(self, record: Record) -> None:
        if isinstance(record, Frame):
            self._frames.offer_from_link(record)
        else:
            self._watch.feed(record)

    def _on_situation(self, situation: Situation) -> None:
        self._installation.send_heartbeat(situation)
        self._watchdog.note_situation()

    def _look_around(self) -> None:
        self._watchdog.feed()
        with self._faults.guard("finding the topics"):
            # An address typed into the console takes the image topic's place, like one that was configured.
            video = self._settings.video.model_copy(update={"address": self._video_link.address_shown or None})
            self._watch.report(self._inputs.refresh(self._settings.model_copy(update={"video": video})))
            is_replay = self._inputs.from_a_player and self._settings.node.origin == "auto"
            self._watch.origin = Origin.REPLAY if is_replay else self._origin
            self._watch.report(self._converter.check(self._now_s()))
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

    def _records_now_s(self) -> float:
        return self._converter.now(self._now_s())


class _FileLink(VideoLink):
    def set_address(self, address: str) -> None:
        raise InputError(
            "this node is replaying a file, so it would mark real alerts as tests; restart it with the stream's address"
        )


def _plays_a_file(settings: Settings) -> bool:
    return bool(settings.video.address and not is_stream(settings.video.address))


def _origin(settings: Settings, uses_sim_time: bool) -> Origin:
    if settings.node.origin != "auto":
        return Origin(settings.node.origin)
    return Origin.REPLAY if uses_sim_time or _plays_a_file(settings) else Origin.LIVE
