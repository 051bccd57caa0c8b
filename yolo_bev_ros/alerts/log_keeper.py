"""Keeps the incident log on a disk that may be full, read-only, emptied or hung, and catches up when it recovers."""

import os
import sqlite3
import threading
import uuid
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from yolo_bev_ros.alerts.incident_log import MOST_SEARCH_NOTES, Entry, IncidentLog, Run, SearchNote
from yolo_bev_ros.records import AlertEvent, AlertSighting, Check, EventKind, Level, Zone
from yolo_bev_ros.records.notes import LogNote

Recalled = tuple[list[Entry], tuple[Zone, ...], list[SearchNote]]
Row = TypeVar("Row")

LONGEST_WAIT_S = 2.0
"""For the disk, before an alert goes out unstored."""
LONGEST_START_S = 30.0
LOW_SPACE_BYTES = 20 << 20
MOST_NOTES_IN_MEMORY = 10_000


class LogKeeper:
    """Owns the log's file. A thread of its own writes to the disk, so that no caller hangs with it."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._changed = threading.Condition()
        self._asked, self._answered, self._is_hung, self._is_closing = 0, 0, False, False
        self._unstored: list[Entry] = []
        self._search_notes: deque[SearchNote] = deque(maxlen=MOST_SEARCH_NOTES)
        self._notes: deque[LogNote] = deque(maxlen=MOST_NOTES_IN_MEMORY)
        self._newest: dict[str, Entry] = {}
        self._zones: tuple[Zone, ...] | None = None
        self._run_id = uuid.uuid4().hex
        self._this_run: Run | None = None
        self._recalled: Recalled | None = None
        self._fault: str | None = None
        self._free_bytes, self._damaged_rows, self._note = LOW_SPACE_BYTES, 0, ""
        # These belong to the thread.
        self._log: IncidentLog | None = None
        self._inode: int | None = None
        self._stored_zones: tuple[Zone, ...] | None = None
        self._stored_run: Run | None = None
        self._was_read = False
        threading.Thread(target=self._run, name="incident log", daemon=True).start()
        self._ask(LONGEST_START_S)

    def recall(self) -> Recalled | None:
        with self._changed:
            recalled, self._recalled = self._recalled, None
        return recalled

    def store(self, entries: Sequence[Entry], zones: tuple[Zone, ...] | None, run: Run | None, wait: bool) -> None:
        """If told to wait, they are on the disk when it returns, or else `check` says why not."""
        with self._changed:
            self._zones, self._this_run = self._zones if zones is None else zones, run or self._this_run
            self._newest.update((entry.event.alert.id, entry) for entry in entries)
            # While the log is down, only each alert's newest position waits for it.
            self._unstored = [
                entry
                for entry in (*self._unstored, *entries)
                if entry.event.kind is not EventKind.UPDATED
                or entry.sightings
                or self._newest[entry.event.alert.id] is entry
            ]
            self._ask(LONGEST_WAIT_S if wait or self._fault else None)

    def store_search_note(self, note: SearchNote) -> None:
        """It goes to the disk with the next round."""
        self._search_notes.append(note)

    def store_note(self, note: LogNote) -> None:
        """It goes to the disk with the next round."""
        self._notes.append(note)

    def notes(self) -> list[LogNote]:
        waiting = self._notes.copy()
        stored = self._read(IncidentLog.notes)[0]
        known = set(stored)
        return stored + [note for note in waiting if note not in known]

    def history(self, alert_id: str) -> list[AlertEvent]:
        stored, unstored = self._read(lambda log: log.history(alert_id))
        events = [entry.event for entry in unstored if entry.event.alert.id == alert_id]
        known = {(event.kind, event.time_s) for event in stored}
        return stored + [event for event in events if (event.kind, event.time_s) not in known]

    def sightings(self, alert_id: str) -> list[AlertSighting]:
        stored, unstored = self._read(lambda log: log.sightings(alert_id))
        waiting = [seen for entry in unstored for seen in entry.sightings if seen.alert_id == alert_id]
        return stored + [seen for seen in waiting if seen not in stored]

    def runs(self) -> list[Run]:
        return self._read(IncidentLog.runs)[0]

    def check(self) -> Check:
        if fault := "the disk does not answer" if self._is_hung else self._fault:
            return Check("incident log", Level.ERROR, f"alerts go out but are not stored: {self._path}: {fault}")
        if self._free_bytes < LOW_SPACE_BYTES:
            return Check("incident log", Level.WARN, f"{self._path}: the disk has {self._free_bytes >> 20} MB left")
        if self._damaged_rows:
            return Check("incident log", Level.WARN, f"{self._path}: damaged rows were skipped: {self._damaged_rows}")
        return Check("incident log", Level.OK, f"{self._path}{self._note}")

    def close(self) -> None:
        self._ask(LONGEST_WAIT_S, last=True)

    def _read(self, rows_of: Callable[[IncidentLog], list[Row]]) -> tuple[list[Row], list[Entry]]:
        """What is on the disk, if that answers; and what was waiting for it just before."""
        self._ask(LONGEST_WAIT_S)
        unstored = self._unstored
        if not self._is_hung:
            with suppress(sqlite3.Error, OSError), closing(IncidentLog(self._path, read_only=True)) as log:
                return rows_of(log), unstored
        return [], unstored

    def _ask(self, timeout_s: float | None, last: bool = False) -> None:
        """Has the thread make a round, and waits if given a time. A hung disk is not waited for until it answers."""
        with self._changed:
            if self._is_closing:
                return
            self._asked, self._is_closing = self._asked + 1, last
            self._changed.notify_all()
            if timeout_s and not self._is_hung:
                asked = self._asked
                self._is_hung = not self._changed.wait_for(lambda: self._answered >= asked, timeout_s)

    def _run(self) -> None:
        is_last = False
        while not is_last:
            with self._changed:
                self._changed.wait_for(lambda: self._answered < self._asked)
                asked, is_last = self._asked, self._is_closing
            self._make_round()
            if is_last:
                self._let_go()
            with self._changed:
                self._answered = asked
                self._is_hung &= asked < self._asked
                self._changed.notify_all()

    def _make_round(self) -> None:
        try:
            self._read_once()
            self._write(self._writable_log())
            fault = None
        except Exception as error:  # Whatever it was, the next round must come.
            fault = str(error)
            self._let_go()  # A connection made while the disk was read-only would stay so.
        with suppress(OSError):
            disk = os.statvfs(self._path.parent)
            self._free_bytes = disk.f_bavail * disk.f_frsize
            # SQLite's own words for these are often "disk I/O error" and "unable to open database file".
            if disk.f_flag & os.ST_RDONLY:
                fault = "the disk is read-only"
            elif fault and not self._free_bytes:
                fault = "the disk is full"
        self._fault = fault

    def _read_once(self) -> None:
        """Open alerts must come back even from a disk that takes no writes."""
        if not self._was_read and self._path.exists():
            with closing(IncidentLog(self._path, read_only=True)) as log:
                entries, zones = log.latest(), log.zones()
                notes = log.search_notes() if any(entry.event.alert.is_open for entry in entries) else []
            with self._changed:
                self._recalled, self._stored_zones = (entries, zones, notes), zones
                self._damaged_rows = log.damaged_rows
                self._zones = zones if self._zones is None else self._zones
                self._newest = {entry.event.alert.id: entry for entry in entries} | self._newest
        self._was_read = True

    def _writable_log(self) -> IncidentLog:
        """SQLite would go on writing to a file that has been deleted, so a new one gets each alert as it now is."""
        if self._inode is not None and not (self._path.exists() and self._path.stat().st_ino == self._inode):
            self._let_go()
            self._inode, self._stored_zones, self._note = None, None, ", begun anew as it had been deleted"
            with self._changed:
                waiting = {event.alert.id for event, *_ in self._unstored if event.kind is not EventKind.UPDATED}
                lost = [entry for alert_id, entry in self._newest.items() if alert_id not in waiting]
                self._unstored = [_restored(entry) for entry in lost] + self._unstored
        if self._log is None:
            self._log = IncidentLog(self._path)
            self._inode = self._path.stat().st_ino
        return self._log

    def _write(self, log: IncidentLog) -> None:
        entries, zones = self._unstored, self._zones
        if entries:
            log.append(entries)
            written = set(map(id, entries))
            with self._changed:
                self._unstored = [entry for entry in self._unstored if id(entry) not in written]
        if zones is not None and zones is not self._stored_zones:
            log.replace_zones(zones)
            self._stored_zones = zones
        if (run := self._this_run) and run is not self._stored_run:
            log.store_run(self._run_id, run)
            self._stored_run = run
        if notes := self._search_notes.copy():
            log.add_search_notes(notes)
            for _ in notes:
                self._search_notes.popleft()
        if log_notes := self._notes.copy():
            log.add_notes(log_notes)
            for _ in log_notes:
                self._notes.popleft()

    def _let_go(self) -> None:
        log, self._log = self._log, None
        if log:
            log.close()


def _restored(entry: Entry) -> Entry:
    """An alert's first row in a log that has been begun anew, with the one picture that is still in memory."""
    alert = entry.event.alert
    seen = AlertSighting(alert.id, alert.last_seen_s, alert.camera_id or "", None, alert.chip_jpeg, alert.chip_box_xyxy)
    return entry._replace(event=replace(entry.event, kind=EventKind.RESTORED), sightings=(seen,) * bool(seen.chip_jpeg))
