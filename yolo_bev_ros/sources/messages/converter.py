"""Turns the messages of one drone into records."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

import av

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.message_types import Message, seconds
from yolo_bev_ros.records import Attitude, Check, Fix, Frame, Image, Record, RelativeAltitude, ShipHeading, Telemetry
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.sources.messages.attitudes import AttitudeConverter, is_mavlink_gimbal, ship_attitude_from
from yolo_bev_ros.sources.messages.clock import CommonClock
from yolo_bev_ros.sources.messages.images import ImageDecoder, encoding_of
from yolo_bev_ros.sources.messages.plausibility import AttitudeChecker, FixChecker
from yolo_bev_ros.sources.messages.profiles import Role, Topic
from yolo_bev_ros.sources.messages.sensors import NoReading, calibration_from, fix_from, number_from
from yolo_bev_ros.sources.messages.topic_warnings import TopicWarnings
from yolo_bev_ros.sources.messages.video_packets import CODECS, PacketDecoder

Arrival = tuple[float, Message]
"""A message's time and its header."""


@dataclass(frozen=True)
class PendingFrame:
    """A frame that costs nothing unless it is decoded, which another thread may do."""

    time_s: float
    header: Message
    """Of the message in which the picture began."""
    _pixels: Callable[[], Image]

    def decode(self) -> Frame:
        return Frame(self.time_s, self._pixels())


class MessageConverter:
    """Give it every message in arrival order, from one thread. `arrival_s` is the host's or the recorder's clock."""

    def __init__(self, settings: Settings) -> None:
        self._warnings = TopicWarnings()
        self._clock = CommonClock(self._warnings)
        self._fix_checker, self._attitude_checker = FixChecker(settings.position.fix_sigma_m), AttitudeChecker()
        self._images = ImageDecoder(settings.thermal.is_set)
        self._packets: PacketDecoder[Arrival] | None = None
        self._attitudes = AttitudeConverter(settings.camera)
        self._home_altitude_m: float | None = None

    def now(self, arrival_s: float) -> float:
        """The host's time, on the records' clock. Any thread may ask."""
        return self._clock.now(arrival_s)

    def check(self, arrival_s: float) -> Check:
        """What has been wrong with the messages of the last few seconds."""
        return self._warnings.check(arrival_s)

    def warnings(self) -> list[str]:
        """What has been wrong with the messages at any time."""
        return self._warnings.texts()

    def convert(self, topic: Topic, message: Message, arrival_s: float) -> list[Record]:
        """Empty where the message says that it knows nothing; an InputError where it is malformed."""
        if topic.role == "image":
            return [pending.decode() for pending in self.receive_image(message, arrival_s)]
        try:
            records = self._telemetry(topic, message, self._time_of(topic.role, message, arrival_s), arrival_s)
            return [self._checked(record, arrival_s) for record in records]
        except NoReading as cause:
            self._warnings.note(topic.role, str(cause), arrival_s)
            return []

    def receive_image(self, message: Message, arrival_s: float) -> list[PendingFrame]:
        """One frame; but from a video stream, however many this message completes."""
        time_s, encoding = self._time_of("image", message, arrival_s), encoding_of(message)
        if encoding not in CODECS:
            return [PendingFrame(time_s, message.header, partial(self._images.decode, message))]
        if self._packets is None or self._packets.encoding != encoding:
            self._packets = PacketDecoder(encoding)
        try:
            return _pending(self._packets.feed(bytes(message.data), (time_s, message.header)))
        except InputError:
            self._packets = None
            raise

    def flush(self) -> list[PendingFrame]:
        """The frames that a video stream still holds back when a recording ends."""
        packets, self._packets = self._packets, None
        return _pending(packets.flush()) if packets else []

    def _time_of(self, role: Role, message: Message, arrival_s: float) -> float:
        # MAVROS stamps a gimbal's message with the gimbal's time since boot plus the autopilot's clock offset.
        is_stamped = hasattr(message, "header") and not is_mavlink_gimbal(message)
        return self._clock.time_of(role, seconds(message.header.stamp) if is_stamped else 0, arrival_s)

    def _checked(self, record: Telemetry, arrival_s: float) -> Telemetry:
        if isinstance(record, Attitude):
            self._attitude_checker.require_plausible(record)
        elif isinstance(record, Fix):
            record, warning = self._fix_checker.checked(record)
            if warning:
                self._warnings.note("fix", warning, arrival_s)
        return record

    def _telemetry(self, topic: Topic, message: Message, time_s: float, arrival_s: float) -> list[Telemetry]:
        match topic.role:
            case "attitude":
                records = self._attitudes.from_camera(message, time_s)
                if warning := self._attitudes.warning:
                    self._warnings.note("attitude", warning, arrival_s)
                return records
            case "body_attitude":
                return self._attitudes.from_body(message, time_s)
            case "ship_attitude":
                return [ship_attitude_from(message, time_s)]
            case "ship_heading":
                return [ShipHeading(time_s, number_from(message) % 360)]
            case "fix" | "ship_fix":
                return [fix_from(message, time_s, topic)]
            case "camera_info":
                return [lens] if (lens := calibration_from(message, time_s, topic.rectified)) else []
            case _:
                return self._from_number(topic.role, number_from(message), time_s)

    def _from_number(self, role: Role, value: float, time_s: float) -> list[Telemetry]:
        if role == "heading":
            return self._attitudes.from_compass(value, time_s)
        if role == "relative_altitude":
            return [RelativeAltitude(time_s, value)]
        if role == "home_altitude":
            self._home_altitude_m = value
        elif self._home_altitude_m is not None:
            return [RelativeAltitude(time_s, value - self._home_altitude_m)]
        return []


def _pending(pictures: list[tuple[Arrival, av.VideoFrame]]) -> list[PendingFrame]:
    return [PendingFrame(*arrival, partial(_as_bgr, picture)) for arrival, picture in pictures]


def _as_bgr(picture: av.VideoFrame) -> Image:
    """A copy, since FFmpeg's aligned buffers fragment glibc's heap if they are kept: by 150 MB at 1080p."""
    return picture.to_ndarray(format="bgr24").copy()
