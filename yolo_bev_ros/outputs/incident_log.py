"""The incident log: every event of every alert, in SQLite. docs/alerts.md describes the format."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, replace
from itertools import islice
from pathlib import Path

from pydantic import ConfigDict, TypeAdapter

from yolo_bev_ros.geo.zones import check_zones
from yolo_bev_ros.records import Alert, AlertEvent, Datum, EventKind, LatLon, Position, Zone

FORMAT_VERSION = 1
APPLICATION_ID = int.from_bytes(b"YBEV", "big")
BUSY_TIMEOUT_S = 0.1
"""A locked log must not hold an alert back."""
LATEST_TIME_S = 2**32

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
_ALERT_AND_DATUM = TypeAdapter(tuple[Alert, Datum | None], config=ConfigDict(allow_inf_nan=False))
_CORNERS = TypeAdapter(tuple[LatLon, ...])


class IncidentLog:
    """Faults are sqlite3.Error or OSError. Calls may come from any thread, one at a time."""

    def __init__(self, path: Path | None, read_only: bool = False) -> None:
        """With no path, it lives in memory."""
        self.damaged_rows = 0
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
        """Each alert as last stored in a sound row, oldest first."""
        query = """SELECT alert_id, CAST(jpeg AS BLOB)
            FROM (SELECT alert_id, MIN(number) AS first FROM events GROUP BY alert_id)
            LEFT JOIN chips USING (alert_id) ORDER BY first"""
        return [
            (replace(event.alert, chip_jpeg=jpeg or b""), datum)
            for alert_id, jpeg in self._database.execute(query).fetchall()
            for event, datum in islice(self._newest_first(alert_id), 1)
        ]

    def history(self, alert_id: str) -> list[AlertEvent]:
        """Without the picture."""
        return [event for event, _ in self._newest_first(alert_id)][::-1]

    def zones(self) -> tuple[Zone, ...]:
        zones = []
        for name, corners in self._database.execute("SELECT name, corners_json FROM zones ORDER BY rowid"):
            with self._skipping_damage():
                check_zones((zone := Zone(str(name), _CORNERS.validate_json(corners)),))
                zones.append(zone)
        return tuple(zones)

    def replace_zones(self, zones: Sequence[Zone]) -> None:
        with self._database:
            self._database.execute("DELETE FROM zones")
            rows = [(zone.name, json.dumps(zone.corners)) for zone in zones]
            self._database.executemany("INSERT INTO zones VALUES (?, ?)", rows)

    def _newest_first(self, alert_id: str) -> Iterator[Entry]:
        query = """SELECT kind, time_s, CAST('[' || alert_json || ',' || datum_json || ']' AS BLOB)
            FROM events WHERE alert_id = ? ORDER BY number DESC"""
        for kind, time_s, both_json in self._database.execute(query, (alert_id,)):
            with self._skipping_damage():
                alert, datum = _ALERT_AND_DATUM.validate_json(both_json)
                _require_in_range(event := AlertEvent(EventKind(kind), float(time_s), alert), datum)
                yield event, datum

    @contextmanager
    def _skipping_damage(self) -> Iterator[None]:
        """One damaged row must not hide the other alerts."""
        try:
            yield
        except ValueError:
            self.damaged_rows += 1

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


def _require_in_range(event: AlertEvent, datum: Datum | None) -> None:
    alert = event.alert
    numbers = [event.time_s, alert.first_seen_s, alert.last_seen_s, alert.updated_s, alert.confidence]
    numbers += [datum.time_s, datum.east_mps, datum.north_mps, datum.velocity_sigma_mps or 0] if datum else []
    places = [place for place in (alert.position, datum.position if datum else None) if place]
    if not all(abs(number) < LATEST_TIME_S for number in numbers) or not all(map(_is_on_earth, places)):
        raise ValueError("a time or a place is out of range")


def _is_on_earth(place: Position) -> bool:
    variances_m2 = place.east_variance_m2, place.north_variance_m2
    has_spread = min(variances_m2) >= 0 and abs(place.east_north_covariance_m2) <= max(variances_m2) < LATEST_TIME_S**2
    return abs(place.latitude_deg) <= 90 and abs(place.longitude_deg) <= 360 and has_spread
