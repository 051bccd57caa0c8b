"""rosbag2's SQLite files, of every schema."""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

from yolo_bev_ros.sources.bags.sqlite_salvage import is_truncated, salvage_messages
from yolo_bev_ros.sources.bags.storage import BagTopic, DamagedError, Run, Storage, StoredMessage, ros2_topic

MAGIC = b"SQLite format 3\0"
# Only the row numbers are sorted: a file without its index would otherwise sort every image.
IN_ORDER = "SELECT id FROM messages ORDER BY timestamp, id"
ONE_ROW = "SELECT timestamp, topic_id, data FROM messages WHERE id = ?"


def open_sqlite(path: Path, scratch: Path) -> Storage:
    """`scratch` is a file name that may be used until the bag is closed."""
    beside = {suffix: Path(f"{path}{suffix}") for suffix in ("-wal", "-journal")}
    logs = {suffix: log for suffix, log in beside.items() if log.is_file() and log.stat().st_size}
    if logs:
        path = _recovered_copy(path, logs, scratch)
    try:
        with closing(_connect(path)) as database:
            storage = Storage(_topics(database), cut_short=bool(logs))
            whole = not is_truncated(path) and _count_messages(path, database, storage)
    except (sqlite3.Error, UnicodeDecodeError) as error:
        raise DamagedError(f"its list of topics cannot be read: {error}") from error
    if not whole:
        storage.cut_short = True
        salvage_messages(path, storage)
    return storage


def _recovered_copy(path: Path, logs: dict[str, Path], copy: Path) -> Path:
    """The last messages before a power loss are in the log, and SQLite cannot take them in without writing."""
    shutil.copyfile(path, copy)
    for suffix, log in logs.items():
        shutil.copyfile(log, f"{copy}{suffix}")
    with closing(sqlite3.connect(copy)) as database, suppress(sqlite3.DatabaseError):
        database.execute("PRAGMA wal_checkpoint(TRUNCATE)")
    return copy


def _connect(path: Path) -> sqlite3.Connection:
    # Read-only alone would still leave -wal and -shm files beside the bag.
    database = sqlite3.connect(f"{path.resolve().as_uri()}?immutable=1", uri=True, check_same_thread=False)
    database.execute("PRAGMA writable_schema = ON")  # Without it, a truncated file is refused outright.
    return database


def _topics(database: sqlite3.Connection) -> dict[int, BagTopic]:
    definitions = {}
    with suppress(sqlite3.DatabaseError):  # Bags from before Iron have no such table.
        query = "SELECT topic_type, encoded_message_definition FROM message_definitions WHERE encoding = 'ros2msg'"
        definitions = dict(database.execute(query).fetchall())
    columns = {row[1] for row in database.execute("PRAGMA table_info(topics)")}
    qos_column = "offered_qos_profiles" if "offered_qos_profiles" in columns else "''"
    return {
        topic_id: ros2_topic(str(name), str(type_name), str(qos), str(definitions.get(type_name, "")))
        for topic_id, name, type_name, qos in database.execute(f"SELECT id, name, type, {qos_column} FROM topics")
        if name and type_name
    }


def _count_messages(path: Path, database: sqlite3.Connection, storage: Storage) -> bool:
    """Whether the table of messages and its index are sound."""
    try:
        rows = database.execute("SELECT topic_id, count(*), min(timestamp) FROM messages GROUP BY topic_id").fetchall()
        indexed = sum(1 for _ in database.execute(IN_ORDER))
    except sqlite3.DatabaseError:
        return False
    if indexed != sum(row[1] for row in rows) or not all(isinstance(row[2], int) for row in rows):
        return False
    if rows:
        storage.counts.update({topic_id: count for topic_id, count, _ in rows})
        storage.runs.append(Run(min(row[2] for row in rows), partial(_read_all, path)))
    return True


def _read_all(path: Path) -> Iterator[StoredMessage]:
    """A damaged picture costs only itself, so the error comes after the last row."""
    damage = None
    with closing(_connect(path)) as database:
        for (row_id,) in database.execute(IN_ORDER):
            try:
                rows = database.execute(ONE_ROW, (row_id,)).fetchall()
            except sqlite3.DatabaseError as error:
                rows, damage = [], error
            yield from (row for row in rows if tuple(map(type, row)) == (int, int, bytes))
    if damage:
        raise DamagedError(str(damage))
