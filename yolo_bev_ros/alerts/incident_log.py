"""The incident log: every event of every alert, in SQLite. docs/alerts.md describes the format."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from pydantic import ConfigDict, TypeAdapter

from yolo_bev_ros.alerts.clock import ClockReading
from yolo_bev_ros.alerts.log_format import APPLICATION_ID, FORMAT_VERSION, upgrade
from yolo_bev_ros.alerts.record import Resumable
from yolo_bev_ros.geo.zones import check_zones
from yolo_bev_ros.records import Alert, AlertEvent, AlertSighting, Datum, EventKind, LatLon, Position, Zone
from yolo_bev_ros.records.alerts import Box
from yolo_bev_ros.records.notes import LogNote
from yolo_bev_ros.records.search import Look, SearchOrders, SeenDrift

BUSY_TIMEOUT_S = 0.1
"""A locked log must not hold an alert back."""
LATEST_TIME_S = 2**32
MOST_SEARCH_NOTES = 1500
"""Over four hours of searching."""


class Entry(NamedTuple):
    """One row of events, and the pictures that are stored with it."""

    event: AlertEvent
    datum: Datum | None
    resumable: Resumable
    sightings: tuple[AlertSighting, ...] = ()


class Run(NamedTuple):
    """A time for which the watch was running, on the host's clock."""

    started_s: float
    alive_s: float


class SearchNote(NamedTuple):
    """What the search has seen since the last note. Its times are on a steady clock that then read `steady_s`."""

    clock: ClockReading
    steady_s: float
    looks: tuple[Look, ...]
    drifts: tuple[SeenDrift, ...]
    orders: SearchOrders


_FINITE = ConfigDict(allow_inf_nan=False)
_ROW = TypeAdapter(tuple[Alert, Datum | None, Resumable | None], config=_FINITE)
_ALERT, _DATUM, _RESUMABLE = TypeAdapter(Alert), TypeAdapter(Datum | None), TypeAdapter(Resumable)
_POSITION, _BOX = TypeAdapter(Position | None), TypeAdapter(Box | None)
_SEARCH_NOTE = TypeAdapter(SearchNote, config=_FINITE)
_NOTE = TypeAdapter(LogNote, config=_FINITE)
_CORNERS = TypeAdapter(tuple[LatLon, ...])


class IncidentLog:
    """One open log. Faults are sqlite3.Error or OSError. Calls may come from any thread, one at a time."""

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
            for event, datum, resumable, sightings in entries:
                texts = (
                    _ALERT.dump_json(event.alert, exclude={"chip_jpeg"}, warnings=False),
                    _DATUM.dump_json(datum, warnings=False),
                    _RESUMABLE.dump_json(resumable, warnings=False),
                )
                row = event.alert.id, event.kind.value, event.time_s, *(text.decode() for text in texts)
                self._database.execute("INSERT INTO events VALUES (NULL, ?, ?, ?, ?, ?, ?)", row)
                for seen in sightings:
                    position, box = _POSITION.dump_json(seen.position), json.dumps(seen.chip_box_xyxy)
                    picture = seen.alert_id, seen.time_s, seen.camera_id, position.decode(), box, seen.chip_jpeg
                    self._database.execute("INSERT INTO sightings VALUES (NULL, ?, ?, ?, ?, ?, ?)", picture)

    def latest(self) -> list[Entry]:
        """Each alert and possible contact as last stored in a sound row, oldest first, with its own last picture."""
        query = """SELECT alert_id FROM events GROUP BY alert_id
            ORDER BY COALESCE(MIN(number) FILTER (WHERE kind = 'raised'), MIN(number))"""
        entries = []
        for (alert_id,) in self._database.execute(query).fetchall():
            for entry in islice(self._newest_first(alert_id), 1):
                alert = entry.event.alert
                for seen in self.sightings(alert_id, last_only=True):
                    alert = replace(alert, chip_jpeg=seen.chip_jpeg, chip_box_xyxy=seen.chip_box_xyxy)
                entries.append(entry._replace(event=replace(entry.event, alert=alert)))
        return entries

    def history(self, alert_id: str) -> list[AlertEvent]:
        """The alert's events, oldest first, without pictures."""
        return [entry.event for entry in self._newest_first(alert_id)][::-1]

    def sightings(self, alert_id: str, last_only: bool = False) -> list[AlertSighting]:
        """The alert's own pictures, oldest first."""
        query = """SELECT time_s, camera_id, CAST(position_json AS BLOB), CAST(box_json AS BLOB), CAST(jpeg AS BLOB)
            FROM sightings WHERE alert_id = ? ORDER BY number DESC LIMIT ?"""
        found = []
        for time_s, camera_id, position, box, jpeg in self._database.execute(query, (alert_id, 1 if last_only else -1)):
            with self._skipping_damage():
                place, box_xyxy = _POSITION.validate_json(position), _BOX.validate_json(box)
                found.append(AlertSighting(alert_id, float(time_s), str(camera_id), place, jpeg, box_xyxy))
        return found[::-1]

    def runs(self) -> list[Run]:
        """Oldest first."""
        query = "SELECT CAST(started_s AS REAL), CAST(alive_s AS REAL) FROM runs ORDER BY rowid"
        return [Run(*row) for row in self._database.execute(query)]

    def store_run(self, run_id: str, run: Run) -> None:
        """Adds a run, or brings it up to date."""
        query = "INSERT INTO runs VALUES (?, ?, ?) ON CONFLICT (id) DO UPDATE SET started_s = ?2, alive_s = ?3"
        with self._database:
            self._database.execute(query, (run_id, *run))

    def notes(self) -> list[LogNote]:
        """Oldest first."""
        notes = []
        for row in self._database.execute("SELECT time_s, kind, subject, text, source FROM notes ORDER BY number"):
            with self._skipping_damage():
                notes.append(_NOTE.validate_python(row))
        return [note for note in notes if abs(note.time_s) < LATEST_TIME_S]

    def add_notes(self, notes: Sequence[LogNote]) -> None:
        with self._database:
            self._database.executemany("INSERT INTO notes VALUES (NULL, ?, ?, ?, ?, ?)", notes)

    def search_notes(self) -> list[SearchNote]:
        """Oldest first."""
        notes = []
        for (note_json,) in self._database.execute("SELECT CAST(note_json AS BLOB) FROM search_notes ORDER BY number"):
            with self._skipping_damage():
                notes.append(_SEARCH_NOTE.validate_json(note_json))
        return notes

    def add_search_notes(self, notes: Sequence[SearchNote]) -> None:
        """The oldest make way for them."""
        rows = [(_SEARCH_NOTE.dump_json(note, warnings=False).decode(),) for note in notes]
        with self._database:
            self._database.executemany("INSERT INTO search_notes VALUES (NULL, ?)", rows)
            query = "DELETE FROM search_notes WHERE number <= last_insert_rowid() - ?"
            self._database.execute(query, (MOST_SEARCH_NOTES,))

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
        query = """SELECT kind, time_s,
            CAST('[' || alert_json || ',' || datum_json || ',' || resume_json || ']' AS BLOB)
            FROM events WHERE alert_id = ? ORDER BY number DESC"""
        for kind, time_s, row_json in self._database.execute(query, (alert_id,)):
            with self._skipping_damage():
                alert, datum, resumable = _ROW.validate_json(row_json)
                event = AlertEvent(EventKind(kind), float(time_s), alert)
                resumable = resumable or Resumable(ClockReading(alert.updated_s), alert.first_seen_s, alert.last_seen_s)
                _require_in_range(entry := Entry(event, datum, resumable))
                yield entry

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
        self._database = sqlite3.connect(address, timeout=BUSY_TIMEOUT_S, check_same_thread=False, uri=True)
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
        if not tables and not read_only:
            self._database.execute("PRAGMA journal_mode = WAL")  # so that a reader never blocks an alert
        self._database.execute("PRAGMA synchronous = FULL")
        if version < FORMAT_VERSION and read_only:
            # The file stays as it is, and a copy in memory is upgraded.
            original, self._database = self._database, sqlite3.connect(":memory:", check_same_thread=False)
            original.backup(self._database)
            original.close()
        upgrade(self._database, version if tables else 0)


def _require_in_range(entry: Entry) -> None:
    event, datum, resumable, _ = entry
    alert = event.alert
    numbers = [event.time_s, alert.first_seen_s, alert.last_seen_s, alert.updated_s, alert.confidence]
    numbers += [datum.time_s, datum.east_mps, datum.north_mps, datum.velocity_sigma_mps or 0] if datum else []
    numbers += [resumable.first_seen_s, resumable.last_seen_s, *(each or 0.0 for each in resumable.clock[:3])]
    places = [place for place in (alert.position, datum.position if datum else None) if place]
    if not all(abs(number) < LATEST_TIME_S for number in numbers) or not all(map(_is_on_earth, places)):
        raise ValueError("a time or a place is out of range")


def _is_on_earth(place: Position) -> bool:
    variances_m2 = place.east_variance_m2, place.north_variance_m2
    has_spread = min(variances_m2) >= 0 and abs(place.east_north_covariance_m2) <= max(variances_m2) < LATEST_TIME_S**2
    return abs(place.latitude_deg) <= 90 and abs(place.longitude_deg) <= 360 and has_spread
