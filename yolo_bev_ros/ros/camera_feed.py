"""Brings one camera's topics or video link to the watch, and the ship's own topics."""

from contextlib import ExitStack
from dataclasses import replace
from functools import partial

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.message_types import Message
from yolo_bev_ros.records import Check, Frame, Origin, Record
from yolo_bev_ros.ros.camera_link import CameraSender
from yolo_bev_ros.ros.frames import FRAME_OUTPUTS, FramePipeline
from yolo_bev_ros.ros.host import Host
from yolo_bev_ros.ros.inputs import Inputs
from yolo_bev_ros.ros.publishers import Publishers
from yolo_bev_ros.ros.wire import decode, qos, subscribe
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.sources.messages import MessageConverter, Topic
from yolo_bev_ros.sources.messages.profiles import only_the_ship, without_the_ship
from yolo_bev_ros.sources.messages.transforms import TF_STATIC, TF_TOPICS, TF_TYPE, MountFinder
from yolo_bev_ros.sources.video import VideoLink, is_stream
from yolo_bev_ros.watch.camera import FindsBoxes

TF_QUEUE_DEPTH = 100


class CameraFeed:
    """A named camera's relative topics lie under its name, and so do its detections and annotated pictures."""

    def __init__(
        self, host: Host, camera_id: str, settings: Settings, detector: FindsBoxes, origin: Origin, running: ExitStack
    ) -> None:
        """`origin` is that of its pictures, unless they turn out to come from a played bag."""
        self._host, self._id, self._origin = host, camera_id, origin
        self._settings = without_the_ship(settings) if camera_id else settings
        self._converter = MessageConverter(settings)
        self._inputs = Inputs(host.node, self._on_message, host.faults, host.log, camera_id)
        publishers = Publishers(host.node, FRAME_OUTPUTS, camera_id)
        self._frames = FramePipeline(
            host.watch, camera_id, detector, settings.node, publishers, host.faults, host.share
        )
        if settings.link.to_ship:
            sender = CameraSender(host, camera_id)
            running.callback(sender.stop)
            self._frames.on_result = sender.add
        running.callback(self._frames.stop)
        host.watch.set_origin(camera_id, origin)
        link_type = _FileLink if plays_a_file(settings) and origin is not Origin.LIVE else VideoLink
        self.video_link = link_type(settings.video, self.on_record, self._report, self.records_now_s)
        self.video_link.start()
        running.callback(self.video_link.stop)
        if settings.fixed.frame_id:
            self._follow_tf(MountFinder(settings.fixed))

    def on_record(self, record: Record) -> None:
        """Any thread may call it."""
        if isinstance(record, Frame):
            self._frames.offer_from_link(record)
        else:
            self._host.watch.feed(record, self._id)

    def records_now_s(self) -> float:
        """The time on the clock of this camera's stamps."""
        return self._converter.now(self._host.now_s())

    def look_around(self) -> None:
        """Follows the graph of topics, and reports on the inputs."""
        # An address typed into the console takes the image topic's place, like one that was configured.
        video = self._settings.video.model_copy(update={"address": self.video_link.address_shown or None})
        self._report(self._inputs.refresh(self._settings.model_copy(update={"video": video})))
        is_replay = self._inputs.from_a_player and self._settings.node.origin == "auto"
        self._host.watch.set_origin(self._id, Origin.REPLAY if is_replay else self._origin)
        self._report(self._converter.check(self._host.now_s()))

    def _report(self, check: Check) -> None:
        self._host.watch.report(replace(check, name=f"{self._id}: {check.name}") if self._id else check)

    def _on_message(self, topic: Topic, message: Message) -> None:
        if topic.role == "image":
            for pending in self._converter.receive_image(message, self._host.now_s()):
                self._frames.offer(pending.decode, pending.header)
        else:
            for record in self._converter.convert(topic, message, self._host.now_s()):
                self.on_record(record)

    def _follow_tf(self, finder: MountFinder) -> None:
        def receive(name: str, cdr: bytes) -> None:
            with self._host.faults.guard(name):
                for mount in finder.mounts(decode(cdr, TF_TYPE), self.records_now_s(), name):
                    self.on_record(mount)

        for name in TF_TOPICS:
            profile = qos(reliable=name == TF_STATIC, latched=name == TF_STATIC, depth=TF_QUEUE_DEPTH)
            subscribe(self._host.node, name, TF_TYPE, profile, partial(receive, name))


class ShipFeed:
    """With named cameras, the ship's topics are read once, for all of them."""

    def __init__(self, host: Host, settings: Settings) -> None:
        self._host, self._settings = host, only_the_ship(settings)
        self._converter = MessageConverter(settings)
        self._inputs = Inputs(host.node, self._on_message, host.faults, host.log)

    def on_record(self, record: Record) -> None:
        """Any thread may call it."""
        if not isinstance(record, Frame):
            self._host.watch.feed(record)

    def records_now_s(self) -> float:
        return self._host.now_s()

    def look_around(self) -> None:
        """Follows the graph of topics, and reports on the inputs."""
        self._host.watch.report(self._inputs.refresh(self._settings))
        self._host.watch.report(self._converter.check(self._host.now_s()))

    def _on_message(self, topic: Topic, message: Message) -> None:
        for record in self._converter.convert(topic, message, self._host.now_s()):
            self.on_record(record)


class _FileLink(VideoLink):
    def set_address(self, address: str) -> None:
        raise InputError(
            "this node is replaying a file, so it would mark real alerts as tests; restart it with the stream's address"
        )


def plays_a_file(settings: Settings) -> bool:
    return bool(settings.video.address and not is_stream(settings.video.address))
