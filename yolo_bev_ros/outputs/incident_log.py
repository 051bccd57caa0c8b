"""The incident log: every event of every alert, in SQLite. docs/alerts.md describes the format."""

import json
import sqlite3
from collections.abc import Sequence
from dataclasses import asdict
from pathlib import Path
from typing import Any

from yolo_bev_ros.records import Alert, AlertEvent, AlertState, Datum, EventKind, LatLon, Origin, Position, Zone

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"YBEV", "big")
BUSY_TIMEOUT_S = 0.1
"""A locked log must not hold an alert back."""
LOG_FAULTS = (sqlite3.Error, OSError, ValueError, KeyError, TypeError)
"""The last three come of a damaged row."""

SCHEMA = f"""
BEGIN IMMEDIATE;
CREATE TABLE IF NOT EXISTS events (
    number INTEGER PRIMARY KEY, alert_id TEXT NOT NULL, kind TEXT NOT NULL, time_s REAL NOT NULL,
    alert_json TEXT NOT NULL, datum_json TEXT NOT NULL
);
CREATE INDEX IF NOT EXISTS events_by_alert ON events (alert_id, number);
CREATE TABLE IF NOT EXISTS chips (alert_id TEXT PRIMARY KEY, jpeg BLOB NOT NULL);
CREATE TABLE IF NOT EXISTS zones (name TEXT NOT NULL, corners_json TEXT NOT NULL);
PRAGMA application_id = {APPLICATION_ID};
PRAGMA user_version = {FORMAT_VERSION};
COMMIT;
"""

Entry = tuple[AlertEvent, Datum | None]


class IncidentLog:
    """Calls may come from any thread, one at a time."""

    def __init__(self, path: Path | None, read_only: bool = False) -> None:
        """With no path, it lives in memory."""
        if path is None:
            self._open(":memory:")
        elif read_only:
            self._open_to_read(path.resolve())
        else:
            path.parent.mkdir(parents=True, exist_ok=True)
            self._open(path.resolve().as_uri())

    def close(self) -> None:
        self._database.close()

    def append(self, entries: Sequence[Entry]) -> None:
        """All or none, and on the disk when it returns."""
        with self._database:
            for event, datum in entries:
                fields = asdict(event.alert)
                if (chip_jpeg := fields.pop("chip_jpeg")) and event.kind is not EventKind.UPDATED:
                    self._database.execute("REPLACE INTO chips VALUES (?, ?)", (event.alert.id, chip_jpeg))
                texts = json.dumps(fields), json.dumps(asdict(datum) if datum else None)
                row = event.alert.id, event.kind.value, event.time_s, *texts
                self._database.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?)", row)

    def latest(self) -> list[tuple[Alert, Datum | None]]:
        """Each alert as last stored, oldest first."""
        rows = self._database.execute(
            """SELECT alert_json, jpeg, datum_json
            FROM (SELECT MIN(number) AS first, MAX(number) AS number FROM events GROUP BY alert_id)
            JOIN events USING (number) LEFT JOIN chips USING (alert_id) ORDER BY first"""
        )
        return [(_alert(alert_json, jpeg), _datum(datum_json)) for alert_json, jpeg, datum_json in rows]

    def history(self, alert_id: str) -> list[AlertEvent]:
        """Without the picture."""
        query = "SELECT kind, time_s, alert_json FROM events WHERE alert_id = ? ORDER BY number"
        rows = self._database.execute(query, (alert_id,))
        return [AlertEvent(EventKind(kind), time_s, _alert(alert_json, None)) for kind, time_s, alert_json in rows]

    def zones(self) -> tuple[Zone, ...]:
        rows = self._database.execute("SELECT name, corners_json FROM zones ORDER BY rowid")
        return tuple(Zone(name, tuple(LatLon(*corner) for corner in json.loads(corners))) for name, corners in rows)

    def replace_zones(self, zones: Sequence[Zone]) -> None:
        with self._database:
            self._database.execute("DELETE FROM zones")
            rows = [(zone.name, json.dumps(zone.corners)) for zone in zones]
            self._database.executemany("INSERT INTO zones VALUES (?, ?)", rows)

    def _open_to_read(self, path: Path) -> None:
        """SQLite's readers write an index beside the file. On a full or read-only disk, it is kept in memory."""
        try:
            self._open(f"{path.as_uri()}?mode=ro", read_only=True)
        except sqlite3.OperationalError:
            if Path(f"{path}-wal").exists():
                self._open(f"{path.as_uri()}?mode=ro&vfs=unix-none", read_only=True, locking_mode="EXCLUSIVE")
            else:
                self._open(f"{path.as_uri()}?mode=ro&immutable=1", read_only=True)

    def _open(self, address: str, read_only: bool = False, locking_mode: str = "NORMAL") -> None:
        self._database = sqlite3.connect(address, BUSY_TIMEOUT_S, check_same_thread=False, uri=True)
        try:
            self._database.execute(f"PRAGMA locking_mode = {locking_mode}")
            self._prepare(read_only)
        except sqlite3.Error:
            self._database.close()
            raise

    def _prepare(self, read_only: bool) -> None:
        application_id, version, tables = self._database.execute(
            "SELECT *, (SELECT COUNT(*) FROM sqlite_master) FROM pragma_application_id, pragma_user_version"
        ).fetchone()
        if tables and application_id != APPLICATION_ID:
            raise sqlite3.DatabaseError("it is another program's database")
        if version > FORMAT_VERSION:
            raise sqlite3.DatabaseError(
                f"it has format {version}, from a newer release; this one reads {FORMAT_VERSION}"
            )
        self.has_tables = bool(tables) or not read_only
        if not tables and not read_only:
            self._database.execute("PRAGMA journal_mode = WAL")  # so that a reader never blocks an alert
            self._database.executescript(SCHEMA)
        self._database.execute("PRAGMA synchronous = FULL")


def _alert(alert_json: str, chip_jpeg: bytes | None) -> Alert:
    fields = _with_position(json.loads(alert_json))
    fields.update(origin=Origin(fields["origin"]), state=AlertState(fields["state"]), chip_jpeg=chip_jpeg or b"")
    box_xyxy = fields.pop("chip_box_xyxy")
    return Alert(**fields, chip_box_xyxy=box_xyxy and tuple(box_xyxy))


def _datum(datum_json: str) -> Datum | None:
    fields = json.loads(datum_json)
    return Datum(**_with_position(fields)) if fields else None


def _with_position(fields: dict[str, Any]) -> dict[str, Any]:
    return {**fields, "position": Position(**fields["position"]) if fields["position"] else None}
