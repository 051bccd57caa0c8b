"""What every storage format gives: its topics, and its messages in runs that can be merged by time."""

import heapq
import os
import re
from collections import Counter, deque
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

MAX_CHUNK_BYTES = 2**30

Bytes = bytes | memoryview
"""A view spares the copying of a raw picture."""


@dataclass(frozen=True)
class BagTopic:
    name: str
    type_name: str
    count: int = 0
    reliable: bool = True
    latched: bool = False
    definition: str = field(default="", repr=False)
    """The .msg text of the type and of those it uses, where the bag has it."""
    ros1: bool = False


class RawMessage(NamedTuple):
    topic: str
    time_ns: int
    """When the recorder received it."""
    data: Bytes


StoredMessage = tuple[int, int, Bytes]
"""Time in nanoseconds, the file's own number for the topic, and the bytes."""


class Run(NamedTuple):
    """A stretch of a file that is read only when its turn comes."""

    start_ns: int
    read: Callable[[], Iterable[StoredMessage]]
    """Gives the messages in order of time."""
    topic_ids: Collection[int] = ()
    """The topics in it, if known, so that it need not be read for others."""


@dataclass
class Storage:
    """One file of a bag."""

    topics: dict[int, BagTopic] = field(default_factory=dict)
    counts: Counter[int] = field(default_factory=Counter)
    runs: list[Run] = field(default_factory=list)
    cut_short: bool = False

    def add_scanned(self, read: Callable[[], list[StoredMessage]], messages: list[StoredMessage]) -> None:
        """For a file with no index. `messages` is what `read` gives."""
        if messages:
            self.counts.update(topic_id for _, topic_id, _ in messages)
            self.runs.append(Run(messages[0][0], read, {topic_id for _, topic_id, _ in messages}))


class DamagedError(Exception):
    """Part of a file is not what its format says."""


def ros2_topic(name: str, type_name: str, qos_yaml: str, definition: str = "") -> BagTopic:
    """QoS policies are stored as numbers up to Iron and as words since, once for each publisher."""
    durabilities = set(re.findall(r"durability: *(\w+)", qos_yaml))
    return BagTopic(
        name,
        full_type_name(type_name),
        reliable=not re.search(r"reliability: *(2|best_effort)", qos_yaml),
        latched=bool(durabilities) and durabilities <= {"1", "transient_local"},
        definition=definition,
    )


def full_type_name(type_name: str) -> str:
    return type_name.replace("/", "/msg/") if type_name.count("/") == 1 else type_name


def by_time(messages: Iterable[StoredMessage]) -> list[StoredMessage]:
    return sorted(messages, key=lambda message: message[0])


def merged(sources: Iterable[tuple[int, Iterator[RawMessage]]]) -> Iterator[RawMessage]:
    """Like heapq.merge, but a source is not started before its start time, so few are in memory at once."""
    waiting = deque(enumerate(sorted(sources, key=lambda source: source[0])))
    heads: list[tuple[int, int, RawMessage, Iterator[RawMessage]]] = []
    while waiting or heads:
        if waiting and (not heads or waiting[0][1][0] < heads[0][0]):
            order, (_, messages) = waiting.popleft()
        else:
            _, order, message, messages = heapq.heappop(heads)
            yield message
        if following := next(messages, None):
            heapq.heappush(heads, (following.time_ns, order, following, messages))


def read_at(path: Path, offset: int, length: int) -> bytes:
    with path.open("rb") as file:
        available = os.fstat(file.fileno()).st_size - offset
        if offset < 0 or available <= 0:
            return b""
        file.seek(offset)
        return file.read(max(min(length, available, MAX_CHUNK_BYTES), 0))


def written_size(path: Path) -> int:
    """The size without trailing zeros: after a power loss, space that was allotted but never written reads as zero."""
    end = path.stat().st_size
    while end > 0:
        start = max(end - 2**20, 0)
        if written := len(read_at(path, start, end - start).rstrip(b"\0")):
            return start + written
        end = start
    return 0
