"""MCAP files (mcap.dev/spec).

rosbags refuses one that is cut short. The mcap package stops at the first damage, and without an index it can give
the messages in order of time only by holding them all.
"""

import struct
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path

from yolo_bev_ros.sources.bags.compression import expanded
from yolo_bev_ros.sources.bags.storage import (
    Bytes,
    DamagedError,
    Run,
    Storage,
    StoredMessage,
    by_time,
    read_at,
    ros2_topic,
    written_size,
)

MAGIC = b"\x89MCAP0\r\n"
FOOTER, SCHEMA, CHANNEL, MESSAGE, CHUNK, CHUNK_INDEX, STATISTICS = 0x02, 0x03, 0x04, 0x05, 0x06, 0x08, 0x0B

RECORD_HEAD = struct.Struct("<BQ")
MESSAGE_HEAD = struct.Struct("<HIQQ")
FILE_TAIL = struct.Struct("<BQQQI8s")
RUN_BYTES = 2**20

McapRecord = tuple[int, memoryview]


class _Fields:
    """Reads a record's fields in turn."""

    def __init__(self, data: memoryview) -> None:
        self._data, self._offset = data, 0

    def numbers(self, layout: str) -> tuple[int, ...]:
        values = struct.unpack_from(f"<{layout}", self._data, self._offset)
        self._offset += struct.calcsize(f"<{layout}")
        return values

    def block(self, length_layout: str = "I") -> memoryview:
        (length,) = self.numbers(length_layout)
        self._offset += length
        return self._data[self._offset - length : self._offset]

    def text(self) -> str:
        return str(self.block(), "utf-8", "replace")


class _Catalogue:
    def __init__(self) -> None:
        self.storage = Storage()
        self._schemas: dict[int, tuple[str, str]] = {}

    def note(self, opcode: int, data: memoryview) -> None:
        fields = _Fields(data)
        if opcode == SCHEMA:
            (schema_id,), type_name, language, text = fields.numbers("H"), fields.text(), fields.text(), fields.text()
            self._schemas[schema_id] = (type_name, text if language in ("ros2msg", "ros1msg") else "")
        elif opcode == CHANNEL:
            (channel_id, schema_id), name, serialization = fields.numbers("HH"), fields.text(), fields.text()
            type_name, definition = self._schemas.get(schema_id, ("unknown", ""))
            topic = ros2_topic(name, type_name, fields.text(), definition)
            self.storage.topics[channel_id] = replace(topic, ros1=serialization == "ros1")


def open_mcap(path: Path) -> Storage:
    size = path.stat().st_size
    tail = read_at(path, size - FILE_TAIL.size, FILE_TAIL.size).rjust(FILE_TAIL.size, b"\0")
    opcode, _, summary_start, _, _, magic = FILE_TAIL.unpack(tail)
    finished = (opcode, magic) == (FOOTER, MAGIC)
    if finished and summary_start:
        with suppress(struct.error, DamagedError):
            storage = _from_summary(path, read_at(path, summary_start, size))
            if storage.runs and storage.counts and set(storage.counts) <= set(storage.topics):
                return storage
    storage = _scanned(path, size if finished else written_size(path))
    storage.cut_short |= not finished
    return storage


def _from_summary(path: Path, summary: bytes) -> Storage:
    catalogue = _Catalogue()
    for opcode, data in _records(summary):
        catalogue.note(opcode, data)
        fields = _Fields(data)
        if opcode == CHUNK_INDEX:
            start_ns, _, offset, length = fields.numbers("QQQQ")
            channel_ids = {channel_id for channel_id, _ in struct.iter_unpack("<HQ", fields.block())}
            catalogue.storage.runs.append(Run(start_ns, partial(_read_run, path, offset, length), channel_ids))
        elif opcode == STATISTICS:
            fields.numbers("QHIIIIQQ")
            catalogue.storage.counts.update(dict(struct.iter_unpack("<HQ", fields.block())))
    return catalogue.storage


def _scanned(path: Path, size: int) -> Storage:
    catalogue = _Catalogue()
    for offset, length in _spans(path, size):
        records = []
        try:
            for record in _records(read_at(path, offset, length)):
                catalogue.note(*record)
                records.append(record)
        except (struct.error, DamagedError):
            catalogue.storage.cut_short = True
        catalogue.storage.add_scanned(partial(_read_run, path, offset, length), _messages(records))
    return catalogue.storage


def _spans(path: Path, size: int) -> Iterator[tuple[int, int]]:
    """Offsets and lengths: up to the end of a chunk, or of a megabyte or so of loose records."""
    start = offset = len(MAGIC)
    with path.open("rb") as file:
        while offset + RECORD_HEAD.size <= size:
            file.seek(offset)
            opcode, length = RECORD_HEAD.unpack(file.read(RECORD_HEAD.size))
            if opcode in (0, FOOTER):
                break
            offset = min(offset + RECORD_HEAD.size + length, size)
            if opcode == CHUNK or offset - start > RUN_BYTES:
                yield start, offset - start
                start = offset
    yield start, offset - start


def _read_run(path: Path, offset: int, length: int) -> list[StoredMessage]:
    return _messages(list(_records(read_at(path, offset, length))))


def _messages(records: list[McapRecord]) -> list[StoredMessage]:
    bodies = [data for opcode, data in records if opcode == MESSAGE and len(data) >= MESSAGE_HEAD.size]
    heads = map(MESSAGE_HEAD.unpack_from, bodies)
    return by_time((head[2], head[0], data[MESSAGE_HEAD.size :]) for head, data in zip(heads, bodies, strict=True))


def _records(data: Bytes, in_chunk: bool = False) -> Iterator[McapRecord]:
    """Every whole record, with chunks opened; also the whole records of a chunk that is itself cut short."""
    offset = 0
    while offset + RECORD_HEAD.size <= len(data):
        opcode, length = RECORD_HEAD.unpack_from(data, offset)
        offset += RECORD_HEAD.size + length
        body = memoryview(data)[offset - length : offset]
        if opcode == 0:
            return
        if opcode == CHUNK and not in_chunk:
            yield from _records(_chunk_content(body, whole=len(body) == length), in_chunk=True)
        elif len(body) == length:
            yield opcode, body


def _chunk_content(body: memoryview, whole: bool) -> Bytes:
    fields = _Fields(body)
    try:
        *_, checksum = fields.numbers("QQQI")
        compression, compressed = fields.text(), fields.block("Q")
    except struct.error:
        return b""
    content = expanded(compressed, compression)
    if whole and checksum and zlib.crc32(content) != checksum:
        raise DamagedError("a chunk's checksum is wrong")
    return content
