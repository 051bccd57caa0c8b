"""The half of the watch that the operator commands: the register, and how its changes get out."""

import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import replace
from itertools import count, pairwise

from yolo_bev_ros.alerts import commands
from yolo_bev_ros.alerts.clip_folder import ClipFolder
from yolo_bev_ros.alerts.clock import SteadyClock
from yolo_bev_ros.alerts.incident_log import Run
from yolo_bev_ros.alerts.journal import Journal, Listener, default_log_file
from yolo_bev_ros.alerts.manager import AlertManager
from yolo_bev_ros.alerts.record import AlertRecord, Moment
from yolo_bev_ros.alerts.register import AlertRegister
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.zones import ZoneShape, check_zones
from yolo_bev_ros.records import Alert, AlertEvent, AlertSighting, AlertState, EventKind, Origin, Zone
from yolo_bev_ros.records.notes import LogNote
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.watch.clips import ClipRecorder
from yolo_bev_ros.watch.command_source import COMMAND_SOURCE
from yolo_bev_ros.watch.own_ship import OwnShip
from yolo_bev_ros.watch.search_memory import SearchMemory

UPDATE_EVERY_S, ALIVE_EVERY_S = 1.0, 10.0
COMMAND_WAIT_S, FRAME_WAIT_S = 5.0, 0.25
"""For events to be stored and heard. A live frame waits only while the disk and the listeners are keeping up."""
LEAST_ZONE_WIDTH_M = 0.5


class AlertDesk:
    """The ship's alerts and the operator's commands. Any thread may call it. `Watch` adds the cameras."""

    def __init__(self, settings: Settings, origin: Origin, name: str) -> None:
        self._lock, self._clock, self._ship = threading.RLock(), SteadyClock(), OwnShip(settings.search)
        self._next_contact_id = count(1).__next__
        self._search_memory = SearchMemory(self._clock)
        self._register = AlertRegister(origin, self._clock, self._moment, self._next_contact_id)
        self._manager = AlertManager(self._register, settings.alerts.standby)
        self._log_file = log_file = (settings.alerts.log_file or default_log_file(name)).expanduser()
        self._journal = Journal(log_file if origin.is_logged else None)
        self.clip_folder = ClipFolder(log_file, settings.alerts.video_budget_mb * 10**6)
        keeps_video = origin.is_logged and settings.alerts.video_budget_mb and not settings.link.to_ship
        self.clip_recorder = ClipRecorder(self.clip_folder) if keeps_video else None
        self._updated_s = self._alive_s = self._started_s = float("-inf")
        self._overdue: threading.Event | None = None
        with self._changing():
            self._recall()

    def close(self) -> None:
        """Stores where everyone is, and lets the log go."""
        self.settle()
        with self._lock:
            self._register.note_updates()
            self._journal.store_search_note(self._search_memory.take_note(self._register, is_last=True))
            done = self._journal.close(self._register.take_entries(), self._this_run())
        self._wait_for(done)
        if self.clip_recorder:
            self.clip_recorder.close()

    def settle(self) -> None:
        """For when no more frames will come: contacts that were still gathering evidence become possible ones."""
        with self._changing():
            self._manager.add_due_possibles()

    def add_listener(self, listener: Listener) -> None:
        """It hears each event once that is stored, starting with the open alerts. It must not block."""
        with self._lock:
            for record in self._register.open:
                self._register.note(EventKind.RESTORED, record)
            done = self._journal.add_listener(listener, self._register.take_entries())
        self._wait_for(done)

    def flush(self) -> None:
        """Waits until every event so far has been stored and heard."""
        with self._lock:
            done = self._journal.publish([])
        self._wait_for(done)

    def alerts(self) -> list[Alert]:
        """Every alert, closed ones too, oldest first."""
        return self._listed(lambda record: record.state.has_sounded)

    def possible_contacts(self, dismissed: bool = False) -> list[Alert]:
        """Those that wait for someone to look at them, or else those that were dismissed; oldest first."""
        state = AlertState.DISMISSED if dismissed else AlertState.POSSIBLE
        return self._listed(lambda record: record.state is state)

    def history(self, alert_id: str) -> list[AlertEvent]:
        """The alert's stored events, with its position every ten seconds."""
        with self._lock:
            alert_id = self._register.get(alert_id).id
        self.flush()
        return self._journal.history(alert_id)

    def sightings(self, alert_id: str) -> list[AlertSighting]:
        """Every picture of the alert's person, oldest first, with those of the alerts that were joined to it."""
        with self._lock:
            alert_ids = [record.id for record in self._register.group_of(self._register.get(alert_id))]
        self.flush()
        return sorted((seen for each in alert_ids for seen in self._journal.sightings(each)), key=lambda s: s.time_s)

    def downtime(self) -> list[tuple[float, float]]:
        """When the watch was not running, as (from, to) on the alerts' clock. Each may begin up to 10 s early."""
        self.flush()
        with self._lock:
            now = self._clock.reading
        offset_s = 0.0 if now.host_s is None else now.shown_s - now.host_s
        return [(old.alive_s + offset_s, new.started_s + offset_s) for old, new in pairwise(self._journal.runs())]

    def notes(self) -> list[LogNote]:
        """The commands and their sources, the versions in use, and when each camera was watching; oldest first."""
        self.flush()
        return self._journal.notes()

    def acknowledge(self, alert_id: str) -> Alert:
        """Silences an alert."""
        return self._command(commands.acknowledge, alert_id, "acknowledge")

    def close_alert(self, alert_id: str, outcome: AlertState) -> Alert:
        """Ends an alert, as RESCUED or FALSE_ALARM."""
        return self._command(lambda register, record: commands.close(register, record, outcome), alert_id, "close")

    def reopen(self, alert_id: str) -> Alert:
        """Undoes closing, joining or dismissing."""
        return self._command(commands.reopen, alert_id, "reopen")

    def same_person(self, alert_id: str, other_id: str | None = None) -> Alert:
        """Joins an alert to the other, which carries on with the sightings of both. Returns the joined one."""
        return self._command(
            lambda register, record: commands.same_person(
                register, record, register.get(other_id) if other_id else None
            ),
            alert_id,
            "same person",
        )

    def someone_else(self, alert_id: str) -> Alert:
        """Answers that the alert is none of those that it may be."""
        return self._command(commands.someone_else, alert_id, "someone else")

    def undo(self, alert_id: str) -> Alert:
        """Takes back the last answer about an alert or a possible contact, whichever it was."""
        return self._command(commands.undo, alert_id, "undo")

    def select(self, alert_id: str) -> Alert:
        """Makes it the alert that the datum and the search plan are for."""
        return self._command(commands.select, alert_id, "select")

    def dismiss_possible(self, contact_id: str) -> Alert:
        """Takes a possible contact off the chart."""
        return self._command(commands.dismiss_possible, contact_id, "dismiss")

    def raise_possible(self, contact_id: str) -> Alert:
        """Makes a possible contact an alert, under the same id."""
        return self._command(commands.raise_possible, contact_id, "raise as an alert")

    def set_standby(self, standby: bool) -> None:
        """In standby, people are shown but raise no alert."""
        with self._lock:
            self._manager.suppression = replace(self._manager.suppression, standby=standby)
            self._note_command("go on standby" if standby else "end the standby")

    def set_zones(self, zones: Sequence[Zone]) -> None:
        """Replaces the exclusion zones."""
        check_zones(zones := tuple(zones))
        known = {shape.zone: shape for shape in self._manager.suppression.zones}
        shapes = tuple(known.get(zone) or ZoneShape(zone) for zone in zones)
        for shape in shapes:
            if 2 * shape.inner_radius_m < LEAST_ZONE_WIDTH_M and shape.zone not in known:
                raise InputError(f"zone {shape.zone.name!r} has no area: its corners lie on one line")
        with self._lock:
            self._manager.suppression = replace(self._manager.suppression, zones=shapes)
            self._note_command(f"set the zones to {', '.join(zone.name for zone in zones) or 'none'}")
            done = self._journal.publish([], zones)
        self._wait_for(done)

    def _command(self, command: Callable[[AlertRegister, AlertRecord], None], alert_id: str, text: str) -> Alert:
        with self._changing():
            command(self._register, record := self._register.get(alert_id))
            self._note_command(text, record.id)
        assert record.published
        return record.published

    @property
    def _shown_s(self) -> float:
        return self._clock.now_s + self._clock.shown_offset_s

    def _note_command(self, text: str, alert_id: str = "") -> None:
        self._journal.store_note(LogNote(self._shown_s, "command", alert_id, text, COMMAND_SOURCE.get()))

    def _note_cameras(self) -> None:
        """Called every second, for a watch that has cameras."""

    def _listed(self, is_wanted: Callable[[AlertRecord], bool]) -> list[Alert]:
        with self._lock:
            register, moment = self._register, self._moment()
            for record in filter(is_wanted, (*register.open, *register.possible)):
                register.publish(record, moment)
            return [record.published for record in register.records.values() if record.published and is_wanted(record)]

    @contextmanager
    def _changing(self, is_command: bool = True) -> Iterator[None]:
        """Holds the lock for a change. Its events are stored and heard after the lock has been let go."""
        done = None
        with self._lock:
            try:
                yield
            finally:
                run = self._update_if_due()
                if (entries := self._register.take_entries()) or run:
                    done = self._journal.publish(entries, run=run)
                for event, *_ in entries:
                    if self.clip_recorder and event.kind is EventKind.RAISED and event.alert.origin.is_logged:
                        self.clip_recorder.keep(event.alert.id, self._clock.now_s)
        if done is None:
            return
        if is_command or not self._register.origin.is_logged:
            self._wait_for(done)
        elif entries and not self._journal.is_calling and (self._overdue is None or self._overdue.is_set()):
            self._overdue = None if done.wait(FRAME_WAIT_S) else done

    def _wait_for(self, done: threading.Event) -> None:
        if not self._journal.is_calling:
            done.wait(COMMAND_WAIT_S)

    def _update_if_due(self) -> Run | None:
        """Returns this run, when the log is due to hear that the watch is still alive."""
        now_s = self._clock.now_s
        if not self._clock.has_started:
            return None
        self._manager.add_due_possibles(now_s)
        if now_s - self._updated_s >= UPDATE_EVERY_S:
            self._updated_s = now_s
            self._recall()
            self._register.resume()
            self._search_memory.refresh(self._register)
            self._journal.store_search_note(self._search_memory.take_note(self._register))
            self._register.note_updates()
            self._note_cameras()
        if now_s - self._alive_s < ALIVE_EVERY_S:
            return None
        self._started_s, self._alive_s = now_s if self._alive_s < 0 else self._started_s, now_s
        return self._this_run()

    def _this_run(self) -> Run | None:
        reading = self._clock.reading
        host_s = reading.shown_s if reading.host_s is None else reading.host_s
        return Run(host_s - (self._clock.now_s - self._started_s), host_s) if self._clock.has_started else None

    def _recall(self) -> None:
        if recalled := self._journal.recall():
            (entries, zones, search_notes), suppression = recalled, self._manager.suppression
            self._manager.suppression = replace(suppression, zones=suppression.zones or tuple(map(ZoneShape, zones)))
            self._register.restore(entries)
            self._search_memory.recall(search_notes)

    def _moment(self) -> Moment:
        now_s, search = self._clock.now_s, self._search_memory
        weather, ship = search.with_seen_drift(self._ship.weather(now_s)), self._ship.at(now_s)
        return Moment(now_s, self._clock.shown_offset_s, weather, ship, self._clock.played_offset_s, search.widenings)
