"""Stores events before anyone hears of them, and carries on when the disk does not."""

import logging
import os
import sqlite3
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote

from yolo_bev_ros.outputs.incident_log import Entry, IncidentLog
from yolo_bev_ros.records import Alert, AlertEvent, Check, Datum, EventKind, Level, Zone

Listener = Callable[[AlertEvent], None]

STORE_POSITION_EVERY_S = 10.0
LOG_FAULTS = (sqlite3.Error, OSError, ValueError)

logger = logging.getLogger(__name__)


def default_log_file(name: str) -> Path:
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    suffix = quote(name.strip("/").replace("/", "."), safe="")
    return state / "yolo_bev_ros" / (f"incidents-{suffix}.sqlite3" if suffix else "incidents.sqlite3")


class Journal:
    def __init__(self, path: Path | None) -> None:
        self._path = path
        self._log: IncidentLog | None = None
        self._test_log = IncidentLog(None)
        self._fault: str | None = None
        self._unstored: list[Entry] = []
        self._unstored_zones: tuple[Zone, ...] | None = None
        self._stored_s: dict[str, float] = {}
        self._listeners: list[Listener] = []

    def recall(self) -> tuple[list[tuple[Alert, Datum | None]], tuple[Zone, ...]] | None:
        """Opens the log, and returns its alerts and zones. None if it cannot be read yet, or was read before."""
        if self._log:
            return None
        log = None
        try:
            log = IncidentLog(self._path)
            recalled = log.latest(), log.zones()
        except LOG_FAULTS as error:
            if log:
                log.close()
            self._fault = str(error)
            return None
        self._log, self._fault = log, None
        return recalled

    def add_listener(self, listener: Listener, open_events: Sequence[AlertEvent]) -> None:
        self._listeners.append(listener)
        self._tell(open_events, [listener])

    def publish(self, entries: Sequence[Entry]) -> None:
        self._store([entry for entry in entries if self._is_worth_storing(entry[0])])
        self._tell([event for event, _ in entries], self._listeners)

    def store_zones(self, zones: tuple[Zone, ...]) -> None:
        self._unstored_zones = zones
        self._store()

    def history(self, alert_id: str) -> list[AlertEvent]:
        stored = self._test_log.history(alert_id)
        with suppress(*LOG_FAULTS):
            stored += self._log.history(alert_id) if self._log else []
        return stored + [event for event, _ in self._unstored if event.alert.id == alert_id]

    def check(self) -> Check:
        if self._fault:
            return Check("incident log", Level.ERROR, f"alerts go out but are not stored: {self._path}: {self._fault}")
        return Check("incident log", Level.OK, str(self._path or "in memory, as this is not a live watch"))

    def close(self, last_entries: Sequence[Entry]) -> None:
        self._store(last_entries)
        if self._log:
            self._log.close()

    def _is_worth_storing(self, event: AlertEvent) -> bool:
        if event.kind is EventKind.RESTORED:
            return False
        since_s = abs(event.time_s - self._stored_s.get(event.alert.id, float("inf")))
        if event.kind is EventKind.UPDATED and since_s < STORE_POSITION_EVERY_S:
            return False
        self._stored_s[event.alert.id] = event.time_s
        return True

    def _store(self, entries: Sequence[Entry] = ()) -> None:
        self._test_log.append([entry for entry in entries if not entry[0].alert.origin.is_logged])
        self._unstored += [entry for entry in entries if entry[0].alert.origin.is_logged]
        try:
            if self._log and self._unstored:
                self._log.append(self._unstored)
                self._unstored, self._fault = [], None
            if self._log and self._unstored_zones is not None:
                self._log.replace_zones(self._unstored_zones)
                self._unstored_zones, self._fault = None, None
        except LOG_FAULTS as error:
            self._fault = str(error)
        # While the log is down, only each alert's newest position waits for it.
        newest = {event.alert.id: event for event, _ in self._unstored}
        self._unstored = [
            (event, datum)
            for event, datum in self._unstored
            if event.kind is not EventKind.UPDATED or newest[event.alert.id] is event
        ]

    @staticmethod
    def _tell(events: Sequence[AlertEvent], listeners: Sequence[Listener]) -> None:
        for event in events:
            for listener in listeners:
                try:
                    listener(event)
                except Exception:  # one broken output must not keep the alert from the others
                    logger.exception("an output failed on alert %s", event.alert.id)
