"""ROS 1 bags, format 2.0, with or without the index that a recorder writes as it stops."""

import struct
from collections.abc import Iterator
from contextlib import suppress
from functools import partial
from io import BytesIO
from pathlib import Path
from typing import BinaryIO, NamedTuple

from yolo_bev_ros.message_types import NANOSECONDS
from yolo_bev_ros.sources.bags.compression import expanded
from yolo_bev_ros.sources.bags.storage import (
    MAX_CHUNK_BYTES,
    BagTopic,
    DamagedError,
    Run,
    Storage,
    StoredMessage,
    by_time,
    full_type_name,
    written_size,
)

MAGIC = b"#ROSBAG V2.0\n"
MESSAGE, CHUNK, CHUNK_INFO, CONNECTION = b"\x02", b"\x05", b"\x06", b"\x07"


class _Record(NamedTuple):
    offset: int
    header: dict[str, bytes]
    data: bytes

    @property
    def kind(self) -> bytes:
        return self.header["op"]

    def number(self, name: str) -> int:
        return int.from_bytes(self.header.get(name, b""), "little")

    def time_ns(self, name: str) -> int:
        nanoseconds, seconds = divmod(self.number(name), 2**32)
        return seconds * NANOSECONDS + nanoseconds


def open_ros1(path: Path) -> Storage:
    size = path.stat().st_size
    with path.open("rb") as file:
        first = next(_records(file, len(MAGIC), size), None)
        if first and len(MAGIC) < first.number("index_pos") <= size:
            with suppress(struct.error):
                storage = _from_index(path, _records(file, first.number("index_pos"), size), size)
                promised = first.number("conn_count"), first.number("chunk_count")
                if (len(storage.topics), len(storage.runs)) == promised:
                    return storage
        size = written_size(path)
        return _scanned(path, _records(file, len(MAGIC), size), size)


def _from_index(path: Path, index: Iterator[_Record], size: int) -> Storage:
    storage = Storage()
    for record in index:
        if record.kind == CONNECTION:
            storage.topics[record.number("conn")] = _topic(record)
        elif record.kind == CHUNK_INFO:
            read = partial(_read_run, path, record.number("chunk_pos"), size)
            counts = dict(struct.iter_unpack("<II", record.data))
            storage.runs.append(Run(record.time_ns("start_time"), read, set(counts)))
            storage.counts.update(counts)
    return storage


def _scanned(path: Path, records: Iterator[_Record], size: int) -> Storage:
    storage = Storage(cut_short=True)
    for chunk in (record for record in records if record.kind == CHUNK):
        with suppress(DamagedError):
            content = _content(chunk)
            storage.topics.update({each.number("conn"): _topic(each) for each in content if each.kind == CONNECTION})
            storage.add_scanned(partial(_read_run, path, chunk.offset, size), _messages(content))
    return storage


def _topic(connection: _Record) -> BagTopic:
    details = {name: value.decode(errors="replace") for name, value in _fields(connection.data).items()}
    return BagTopic(
        connection.header.get("topic", b"").decode(errors="replace"),
        full_type_name(details.get("type", "unknown")),
        latched=details.get("latching") == "1",
        definition=details.get("message_definition", ""),
        ros1=True,
    )


def _read_run(path: Path, offset: int, size: int) -> list[StoredMessage]:
    with path.open("rb") as file:
        chunk = next(_records(file, offset, size), None)
    if chunk is None or chunk.kind != CHUNK:
        raise DamagedError("the index names a chunk that is not there")
    return _messages(_content(chunk))


def _content(chunk: _Record) -> list[_Record]:
    content = expanded(chunk.data, chunk.header.get("compression", b"").decode(errors="replace"))
    return list(_records(BytesIO(content), 0, len(content)))


def _messages(records: list[_Record]) -> list[StoredMessage]:
    return by_time((each.time_ns("time"), each.number("conn"), each.data) for each in records if each.kind == MESSAGE)


def _records(file: BinaryIO, offset: int, size: int) -> Iterator[_Record]:
    """Every whole record, and a last chunk that is not whole."""

    def read(length: int) -> bytes:
        return file.read(max(min(length, size - file.tell(), MAX_CHUNK_BYTES), 0))

    while offset < size:
        file.seek(offset)
        header = _fields(read(int.from_bytes(read(4), "little")))
        length_bytes = read(4)
        if "op" not in header or len(length_bytes) < 4:
            return
        length = int.from_bytes(length_bytes, "little")
        # A chunk's length stays zero until the recorder closes it.
        data = read(size if header["op"] == CHUNK and not length else length)
        end = file.tell()
        if header["op"] == CHUNK or len(data) == length:
            yield _Record(offset, header, data)
        offset = end


def _fields(data: bytes) -> dict[str, bytes]:
    fields, offset = {}, 0
    while length := int.from_bytes(data[offset : offset + 4], "little"):
        offset += 4 + length
        name, _, value = data[offset - length : offset].partition(b"=")
        fields[name.decode(errors="replace")] = value
    return fields
