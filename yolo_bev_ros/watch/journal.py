"""Stores events before anyone hears of them."""

import logging
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from urllib.parse import quote

from yolo_bev_ros.outputs.incident_log import Entry, IncidentLog
from yolo_bev_ros.records import AlertEvent, Check, EventKind, Level, Zone
from yolo_bev_ros.watch.log_keeper import LogKeeper, Recalled

Listener = Callable[[AlertEvent], None]

STORE_POSITION_EVERY_S = 10.0

logger = logging.getLogger(__name__)


def default_log_file(name: str) -> Path:
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    suffix = quote(name.strip("/").replace("/", "."), safe="")
    return state / "yolo_bev_ros" / (f"incidents-{suffix}.sqlite3" if suffix else "incidents.sqlite3")


class Journal:
    def __init__(self, path: Path | None) -> None:
        """With no path, everything stays in memory, as test alerts always do."""
        self._keeper = LogKeeper(path) if path else None
        self._in_memory = IncidentLog(None)
        self._last_stored: dict[str, tuple[float, bool]] = {}
        """For each alert, the time, and whether it was in view."""
        self._listeners: list[Listener] = []

    def recall(self) -> Recalled | None:
        """The log's alerts and zones. None if it cannot be read yet, or was read before."""
        return self._keeper.recall() if self._keeper else None

    def add_listener(self, listener: Listener, open_events: Sequence[AlertEvent]) -> None:
        self._listeners.append(listener)
        self._tell(open_events, [listener])

    def publish(self, entries: Sequence[Entry]) -> None:
        self._store([entry for entry in entries if self._is_worth_storing(entry[0])])
        self._tell([event for event, _ in entries], self._listeners)

    def store_zones(self, zones: tuple[Zone, ...]) -> None:
        if self._keeper:
            self._keeper.store([], zones)

    def history(self, alert_id: str) -> list[AlertEvent]:
        return self._in_memory.history(alert_id) + (self._keeper.history(alert_id) if self._keeper else [])

    def check(self) -> Check:
        if self._keeper:
            return self._keeper.check()
        return Check("incident log", Level.OK, "in memory, as this is not a live watch")

    def close(self, last_entries: Sequence[Entry]) -> None:
        self._store(last_entries)
        if self._keeper:
            self._keeper.close()

    def _is_worth_storing(self, event: AlertEvent) -> bool:
        if event.kind is EventKind.RESTORED:
            return False
        stored_s, was_in_view = self._last_stored.get(event.alert.id, (float("inf"), False))
        # Coming into view or leaving it moves the datum, by which a restarted watch knows the person again.
        is_routine = event.kind is EventKind.UPDATED and event.alert.in_view == was_in_view
        if is_routine and abs(event.time_s - stored_s) < STORE_POSITION_EVERY_S:
            return False
        self._last_stored[event.alert.id] = event.time_s, event.alert.in_view
        return True

    def _store(self, entries: Sequence[Entry]) -> None:
        self._in_memory.append([entry for entry in entries if not (self._keeper and entry[0].alert.origin.is_logged)])
        if self._keeper:
            self._keeper.store([entry for entry in entries if entry[0].alert.origin.is_logged])

    @staticmethod
    def _tell(events: Sequence[AlertEvent], listeners: Sequence[Listener]) -> None:
        for event in events:
            for listener in listeners:
                try:
                    listener(event)
                except Exception:  # one broken output must not keep the alert from the others
                    logger.exception("an output failed on alert %s", event.alert.id)
