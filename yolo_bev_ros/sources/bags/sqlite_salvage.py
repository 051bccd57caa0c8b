"""Reads messages straight from the pages of a damaged SQLite file (sqlite.org/fileformat2.html).

SQL reaches rows through a tree, and the tree's inner pages are often in the lost end of the file.
"""

import struct
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import BinaryIO

from yolo_bev_ros.sources.bags.storage import Storage, StoredMessage, by_time, read_at, written_size

TABLE_LEAF = 0x0D
RUN_BYTES = 2**20
INTEGER_BYTES = {1: 1, 2: 2, 3: 3, 4: 4, 5: 6, 6: 8, 8: 0, 9: 0}
ONE, FIRST_BLOB = 9, 12


def _page_size_and_count(path: Path) -> tuple[int, int]:
    page_bytes, page_count = struct.unpack(">16xH10xI", read_at(path, 0, 32).ljust(32, b"\0"))
    return 65536 if page_bytes < 512 else page_bytes, page_count


def is_truncated(path: Path) -> bool:
    page_bytes, page_count = _page_size_and_count(path)
    return path.stat().st_size < page_bytes * page_count


def salvage_messages(path: Path, storage: Storage) -> None:
    page_bytes, _ = _page_size_and_count(path)
    # A page that was allotted but never written would pass for the black end of a picture.
    last_page = min(path.stat().st_size, written_size(path) + page_bytes - 1) // page_bytes
    numbers, step = range(2, last_page + 1), RUN_BYTES // page_bytes
    for first in range(0, len(numbers), step):
        read = partial(_read_pages, path, page_bytes, last_page, numbers[first : first + step])
        storage.add_scanned(read, read())


def _read_pages(path: Path, page_bytes: int, last_page: int, numbers: range) -> list[StoredMessage]:
    messages = []
    with path.open("rb") as file:
        for page in (_page(file, number, page_bytes) for number in numbers):
            cell_count = int.from_bytes(page[3:5], "big") if page[0] == TABLE_LEAF else 0
            for pointer_at in range(8, min(8 + 2 * cell_count, page_bytes), 2):
                # A row of another table, or one whose end is lost.
                with suppress(ValueError, LookupError):
                    cell = page[int.from_bytes(page[pointer_at : pointer_at + 2], "big") :]
                    messages.append(_message(_payload(file, cell, page_bytes, last_page)))
    return by_time(messages)


def _page(file: BinaryIO, number: int, page_bytes: int) -> bytes:
    file.seek(max(number - 1, 0) * page_bytes)
    page = file.read(page_bytes)
    if number < 1 or len(page) < page_bytes:
        raise ValueError("no such page")
    return page


def _payload(file: BinaryIO, cell: bytes, page_bytes: int, last_page: int) -> bytes:
    size, offset = _varint(cell, 0)
    _, offset = _varint(cell, offset)
    most, least = page_bytes - 35, (page_bytes - 12) * 32 // 255 - 23
    local = size if size <= most else least + (size - least) % (page_bytes - 4)
    local = local if local <= most else least
    payload, link = bytearray(cell[offset : offset + local]), cell[offset + local : offset + local + 4]
    visited = set()
    while len(payload) < size:
        if link in visited or int.from_bytes(link, "big") > last_page:
            raise ValueError("the overflow pages form a loop, or are lost")
        visited.add(link)
        page = _page(file, int.from_bytes(link, "big"), page_bytes)
        link = page[:4]
        payload += page[4:]
    return bytes(payload[:size])


def _message(row: bytes) -> StoredMessage:
    """The columns are id (stored as null), topic_id, timestamp and data."""
    header_bytes, offset = _varint(row, 0)
    kinds: list[int] = []
    while offset < header_bytes and len(kinds) <= 4:
        kind, offset = _varint(row, offset)
        kinds.append(kind)
    id_kind, topic_kind, time_kind, data_kind = kinds
    numbers = []
    for kind in (topic_kind, time_kind):
        digits = row[offset : offset + INTEGER_BYTES[kind]]
        numbers.append(1 if kind == ONE else int.from_bytes(digits, "big", signed=True))
        offset += len(digits)
    if id_kind != 0 or data_kind != FIRST_BLOB + 2 * (len(row) - offset):
        raise ValueError("not a message")
    return numbers[1], numbers[0], row[offset:]


def _varint(data: bytes, offset: int) -> tuple[int, int]:
    """The value, and the offset after it."""
    value = 0
    for end in range(offset, offset + 8):
        value = value << 7 | data[end] & 0x7F
        if data[end] < 0x80:
            return value, end + 1
    return value << 8 | data[offset + 8], offset + 9
