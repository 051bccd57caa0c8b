"""Stores events before anyone hears of them, on a thread of its own, so that frames wait for neither."""

import logging
import math
import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path
from queue import SimpleQueue
from typing import NamedTuple
from urllib.parse import quote

from yolo_bev_ros.alerts.incident_log import Entry, IncidentLog, Run, SearchNote
from yolo_bev_ros.alerts.log_keeper import MOST_NOTES_IN_MEMORY, LogKeeper, Recalled
from yolo_bev_ros.records import AlertEvent, AlertSighting, AlertState, Check, EventKind, Level, Zone
from yolo_bev_ros.records.notes import LogNote

Listener = Callable[[AlertEvent], None]

STORE_POSITION_EVERY_S = 10.0
HEARD_AS_THEY_ARE = {EventKind.RAISED, EventKind.ACKNOWLEDGED, EventKind.CLOSED, EventKind.REOPENED, EventKind.RESTORED}

logger = logging.getLogger(__name__)


def default_log_file(name: str) -> Path:
    state = Path(os.environ.get("XDG_STATE_HOME") or Path.home() / ".local" / "state")
    suffix = quote(name.strip("/").replace("/", "."), safe="")
    return state / "yolo_bev_ros" / (f"incidents-{suffix}.sqlite3" if suffix else "incidents.sqlite3")


class _Job(NamedTuple):
    entries: Sequence[Entry]
    done: threading.Event
    zones: tuple[Zone, ...] | None = None
    run: Run | None = None
    new_listener: Listener | None = None
    """It alone hears these entries, and from then on all."""
    is_last: bool = False


class Journal:
    """Takes events in order and never blocks. Each call that takes some returns a flag, set once they are delivered."""

    def __init__(self, path: Path | None) -> None:
        """With no path, everything stays in memory, as test alerts always do."""
        self._keeper = LogKeeper(path) if path else None
        self._in_memory, self._memory_lock = IncidentLog(None), threading.Lock()
        self._last_stored: dict[str, tuple[float, bool, bool]] = {}
        """For each alert: the time, and whether it was in view and selected."""
        self._notes: deque[LogNote] = deque(maxlen=MOST_NOTES_IN_MEMORY)
        self._listeners: list[Listener] = []
        self._jobs: SimpleQueue[_Job] = SimpleQueue()
        self._is_closed = False
        self._thread = threading.Thread(target=self._run, name="journal", daemon=True)
        self._thread.start()

    @property
    def is_calling(self) -> bool:
        """Whether the caller is a listener, which must not wait for its own thread."""
        return threading.current_thread() is self._thread

    def recall(self) -> Recalled | None:
        """The log's alerts, zones and search notes. None if it cannot be read yet, or was read before."""
        return self._keeper.recall() if self._keeper else None

    def publish(
        self, entries: Sequence[Entry], zones: tuple[Zone, ...] | None = None, run: Run | None = None
    ) -> threading.Event:
        return self._queue(_Job(entries, threading.Event(), zones, run))

    def store_search_note(self, note: SearchNote | None) -> None:
        """It is stored with the next events."""
        if note and self._keeper:
            self._keeper.store_search_note(note)

    def store_note(self, note: LogNote) -> None:
        """It is stored with the next events, and within ten seconds."""
        (self._keeper.store_note if self._keeper else self._notes.append)(note)

    def notes(self) -> list[LogNote]:
        return self._keeper.notes() if self._keeper else list(self._notes.copy())

    def add_listener(self, listener: Listener, open_entries: Sequence[Entry]) -> threading.Event:
        return self._queue(_Job(open_entries, threading.Event(), new_listener=listener))

    def close(self, last_entries: Sequence[Entry], run: Run | None) -> threading.Event:
        """The last entries are stored, and not heard."""
        return self._queue(_Job(last_entries, threading.Event(), run=run, is_last=True))

    def history(self, alert_id: str) -> list[AlertEvent]:
        with self._memory_lock:
            in_memory = self._in_memory.history(alert_id)
        return in_memory or (self._keeper.history(alert_id) if self._keeper else [])

    def sightings(self, alert_id: str) -> list[AlertSighting]:
        with self._memory_lock:
            in_memory = self._in_memory.sightings(alert_id)
        return in_memory or (self._keeper.sightings(alert_id) if self._keeper else [])

    def runs(self) -> list[Run]:
        return self._keeper.runs() if self._keeper else []

    def check(self) -> Check:
        if self._keeper:
            return self._keeper.check()
        return Check("incident log", Level.OK, "in memory, as this is not a live watch")

    def _queue(self, job: _Job) -> threading.Event:
        if self._is_closed:
            job.done.set()
        else:
            self._is_closed = job.is_last
            self._jobs.put(job)
        return job.done

    def _run(self) -> None:
        jobs: list[_Job] = []
        while not (jobs and jobs[-1].is_last):
            # Whatever has piled up behind a slow write shares the next one.
            jobs = [self._jobs.get(), *(self._jobs.get() for _ in range(self._jobs.qsize()))]
            try:
                self._store(jobs)
            except Exception:  # an alert that cannot be stored must still be heard
                logger.exception("events could not be stored")
            for job in jobs:
                self._deliver(job)
                job.done.set()

    def _store(self, jobs: list[_Job]) -> None:
        entries = [entry for job in jobs for entry in job.entries if job.is_last or self._is_worth_storing(entry)]
        logged = [entry for entry in entries if self._keeper and entry.event.alert.origin.is_logged]
        with self._memory_lock:
            self._in_memory.append(
                [entry for entry in entries if not self._keeper or not entry.event.alert.origin.is_logged]
            )
        if self._keeper:
            zones = next((job.zones for job in reversed(jobs) if job.zones is not None), None)
            run = next((job.run for job in reversed(jobs) if job.run), None)
            is_news = zones is not None or any(entry.event.kind is not EventKind.UPDATED for entry in logged)
            self._keeper.store(logged, zones, run, wait=is_news)
            if jobs[-1].is_last:
                self._keeper.close()

    def _is_worth_storing(self, entry: Entry) -> bool:
        event, alert = entry.event, entry.event.alert
        if event.kind is EventKind.RESTORED:
            return False
        stored_s, *standing = self._last_stored.get(alert.id, (math.inf, False, False))
        # Coming into view or leaving it moves the datum, by which a restarted watch knows the person again.
        if event.kind is EventKind.UPDATED and not entry.sightings and standing == [alert.in_view, alert.selected]:
            is_unwatched = alert.state is AlertState.POSSIBLE and not alert.in_view
            if is_unwatched or abs(event.time_s - stored_s) < STORE_POSITION_EVERY_S:
                return False
        self._last_stored[alert.id] = event.time_s, alert.in_view, alert.selected
        return True

    def _deliver(self, job: _Job) -> None:
        if job.new_listener:
            self._listeners.append(job.new_listener)
        for event, *_ in () if job.is_last else job.entries:
            if event.kind not in HEARD_AS_THEY_ARE:
                if not event.alert.is_open:
                    continue
                event = event if event.kind is EventKind.UPDATED else replace(event, kind=EventKind.UPDATED)
            for listener in [job.new_listener] if job.new_listener else self._listeners:
                try:
                    listener(event)
                except Exception:  # one broken output must not keep the alert from the others
                    logger.exception("an output failed on alert %s", event.alert.id)
