"""A bag as one stream of messages, whatever its files are."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

from rosbags.serde import SerdeError
from rosbags.typesys import TypesysError

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.message_types import Message
from yolo_bev_ros.sources.bags.compression import ZSTD_MAGIC, expanded
from yolo_bev_ros.sources.bags.definitions import store_for
from yolo_bev_ros.sources.bags.files import METADATA, find_contents, open_storage
from yolo_bev_ros.sources.bags.storage import BagTopic, Bytes, DamagedError, RawMessage, Run, Storage, merged

# What rosbags raises for an unknown type, or for bytes that do not fit their type.
UNDECODABLE = (SerdeError, TypesysError, KeyError, ValueError, AssertionError)


class Bag:
    def __init__(self, path: Path) -> None:
        self.path = path.parent if path.name == METADATA and path.is_file() else path
        self.topics: dict[str, BagTopic] = {}
        self.problems: list[str] = []
        """What is damaged or missing. Reading may add to it."""
        self._scratch = TemporaryDirectory(prefix="yolo-bev-")
        self._files: dict[str, Storage] = {}
        try:
            self._open_files()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> "Bag":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._scratch.cleanup()

    def messages(self, topics: Collection[str] | None = None) -> Iterator[RawMessage]:
        """In the order of their arrival at the recorder, always as CDR."""
        wanted = self.topics if topics is None else topics
        return merged(source for file_name in self._files for source in self._sources(file_name, wanted))

    def decode(self, raw: RawMessage) -> Message:
        topic = self.topics[raw.topic]
        try:
            return store_for(topic.type_name, topic.definition).deserialize_cdr(memoryview(raw.data), topic.type_name)
        except UNDECODABLE as error:
            raise InputError(f"a message cannot be read as {topic.type_name}") from error

    def listing(self) -> str:
        """One line for each topic."""
        lines = [f"  {topic.name}  {topic.type_name}  {topic.count} messages" for topic in self.topics.values()]
        return "\n".join(sorted(lines)) or "  no topics"

    def report(self, problem: str) -> None:
        if problem not in self.problems:
            self.problems.append(problem)

    def _open_files(self) -> None:
        contents = find_contents(self.path, self.report)
        for number, file in enumerate(contents.files):
            try:
                storage = self._files[file.name] = open_storage(file, Path(self._scratch.name, str(number)))
            except DamagedError as error:
                self.report(f"{file.name} cannot be read: {error}")
                continue
            for topic_id, topic in storage.topics.items():
                storage.topics[topic_id] = replace(topic, type_name=contents.types.get(topic.name, topic.type_name))
                self._add_topic(storage.topics[topic_id], storage.counts[topic_id])
            if storage.cut_short:
                self.report(f"{file.name} was cut short; the {storage.counts.total()} readable messages are used")
        if not self._files:
            raise InputError(f"{self.path}: {'; '.join(self.problems)}")
        found = sum(topic.count for topic in self.topics.values())
        if found < contents.message_count and not self.problems:
            self.report(f"it was cut short: it holds {found} of the {contents.message_count} messages in its metadata")

    def _add_topic(self, topic: BagTopic, count: int) -> None:
        known = self.topics.setdefault(topic.name, topic)
        if known.type_name == topic.type_name:
            self.topics[topic.name] = replace(known, count=known.count + count)
        else:
            self.report(f"{topic.name} has two types; its {topic.type_name} messages are left out")

    def _sources(self, file_name: str, wanted: Collection[str]) -> Iterator[tuple[int, Iterator[RawMessage]]]:
        storage = self._files[file_name]
        topics = {
            topic_id: topic
            for topic_id, topic in storage.topics.items()
            if topic.name in wanted and topic.type_name == self.topics[topic.name].type_name
        }
        for run in storage.runs:
            if not run.topic_ids or not topics.keys().isdisjoint(run.topic_ids):
                yield run.start_ns, self._read(file_name, run, topics)

    def _read(self, file_name: str, run: Run, topics: dict[int, BagTopic]) -> Iterator[RawMessage]:
        try:
            for time_ns, topic_id, data in run.read():
                if topic := topics.get(topic_id):
                    yield from self._as_cdr(topic, time_ns, data)
        except DamagedError as error:
            self.report(f"{file_name} is damaged ({error}); the messages there are left out")

    def _as_cdr(self, topic: BagTopic, time_ns: int, data: Bytes) -> Iterator[RawMessage]:
        try:
            if topic.ros1:
                data = bytes(store_for(topic.type_name, topic.definition).ros1_to_cdr(bytes(data), topic.type_name))
            elif data[: len(ZSTD_MAGIC)] == ZSTD_MAGIC:  # CDR starts with a zero byte, so no metadata is needed.
                data = expanded(data, "zstd")
        except (DamagedError, *UNDECODABLE):
            self.report(f"{topic.name}: messages that cannot be read as {topic.type_name} are left out")
        else:
            yield RawMessage(topic.name, time_ns, data)


def open_bag(path: Path | str) -> Bag:
    """A bag's folder, its metadata.yaml, or one .db3, .mcap or .bag file. Close it, or use it in a `with`."""
    return Bag(Path(path))
