"""A bag's messages as the records that the node would have made of them."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.message_types import NANOSECONDS, Message
from yolo_bev_ros.records import Frame, Record
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.sources.bags.bag import Bag
from yolo_bev_ros.sources.bags.storage import RawMessage
from yolo_bev_ros.sources.messages import MessageConverter, PendingFrame, Topic, find_topics
from yolo_bev_ros.sources.messages.profiles import camera_folder

# Telemetry published together with a picture may be recorded just after it. The node hears it while decoding.
TELEMETRY_WAIT_NS = 10_000_000


class BagRecords:
    """Iterate for the records. A bad message is skipped, and named in the bag's problems when the records end."""

    def __init__(self, bag: Bag, settings: Settings, with_image: bool = True, folder: str = "") -> None:
        """Given a folder, it takes only the topics under that, and those that the settings name in full."""
        self._bag, self._settings = bag, settings
        available = {topic.name: topic.type_name for topic in bag.topics.values() if topic.count}
        if folder:
            named = {name for name in settings.inputs.model_dump().values() if name and name.startswith("/")}
            named |= {f"{name}/compressed" for name in named} | {f"{camera_folder(name)}camera_info" for name in named}
            available = {name: kind for name, kind in available.items() if f"/{folder}/" in f"/{name}" or name in named}
        self.reached_ns = 0
        """When the latest record was recorded."""
        try:
            self.topics = find_topics(available, settings, self._first_message, with_image)
        except InputError as error:
            problems = "".join(f"\nwarning: {problem}" for problem in bag.problems)
            raise InputError(f"{bag.path}: {error}. The bag holds:\n{bag.listing()}{problems}") from error
        self.frame_count = bag.topics[self.topics["image"].name].count if "image" in self.topics else 0
        self._skipped: Counter[str] = Counter()
        self._first_faults: dict[str, str] = {}

    def __iter__(self) -> Iterator[Record]:
        converter = MessageConverter(self._settings)
        self._skipped.clear()
        self._set_clock(converter)
        held: list[PendingFrame] = []
        held_since_ns = 0
        for raw in self._bag.messages({topic.name for topic in self.topics.values()}):
            for topic in (topic for topic in self.topics.values() if topic.name == raw.topic):
                if topic.role == "image" or raw.time_ns > held_since_ns + TELEMETRY_WAIT_NS:
                    self.reached_ns = max(self.reached_ns, min(raw.time_ns, held_since_ns + TELEMETRY_WAIT_NS))
                    yield from self._decoded(held)
                    held, held_since_ns = [], raw.time_ns
                self.reached_ns = raw.time_ns
                yield from self._converted(converter, topic, raw, held)
        yield from self._decoded(held + converter.flush())
        for warning in converter.warnings():
            self._bag.report(warning)
        for name, count in self._skipped.items():
            self._bag.report(f"{name}: {count} of its messages were skipped; the first: {self._first_faults[name]}")

    def _set_clock(self, converter: MessageConverter) -> None:
        """Pictures from before the first fix must be on its clock too, or time would jump when it comes."""
        if "fix" in self.topics and (raw := next(self._bag.messages({self.topics["fix"].name}), None)):
            with suppress(InputError):
                converter.convert(self.topics["fix"], self._bag.decode(raw), raw.time_ns / NANOSECONDS)

    def _converted(
        self, converter: MessageConverter, topic: Topic, raw: RawMessage, held: list[PendingFrame]
    ) -> list[Record]:
        try:
            message, arrival_s = self._bag.decode(raw), raw.time_ns / NANOSECONDS
            if topic.role != "image":
                return converter.convert(topic, message, arrival_s)
            held += converter.receive_image(message, arrival_s)
        except InputError as error:
            self._skip(topic.name, error)
        return []

    def _decoded(self, held: list[PendingFrame]) -> Iterator[Frame]:
        for pending in held:
            try:
                yield pending.decode()
            except InputError as error:
                self._skip(self.topics["image"].name, error)

    def _skip(self, name: str, error: InputError) -> None:
        self._skipped[name] += 1
        self._first_faults.setdefault(name, str(error))

    def _first_message(self, name: str) -> Message:
        raw = next(self._bag.messages({name}), None)
        if raw is None:
            raise InputError(f"no message of {name} can be read")
        return self._bag.decode(raw)
