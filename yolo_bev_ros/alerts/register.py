"""The list of alerts and possible contacts, and every change that can be made to it."""

import hashlib
import uuid
from collections.abc import Callable, Iterable
from dataclasses import replace

from yolo_bev_ros.alerts.clock import SteadyClock
from yolo_bev_ros.alerts.identity import is_seen_apart, likely_matches
from yolo_bev_ros.alerts.incident_log import Entry
from yolo_bev_ros.alerts.record import AlertRecord, Moment, alert_of
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Alert, AlertEvent, AlertState, EventKind, Origin

MAX_OPEN_ALERTS, MAX_POSSIBLE_CONTACTS = 500, 200
CROWDED_OUT_NOTE = f"Dismissed by the watch, as the weakest of {MAX_POSSIBLE_CONTACTS} possible contacts"


class AlertRegister:
    """Holds the records, and notes each change as an event until `take_entries` collects them."""

    def __init__(
        self, origin: Origin, clock: SteadyClock, moment: Callable[[], Moment], next_contact_id: Callable[[], int]
    ) -> None:
        self.origin, self.moment = origin, moment
        self.records: dict[str, AlertRecord] = {}
        self.open: list[AlertRecord] = []
        self.possible: list[AlertRecord] = []
        self._clock, self._next_contact_id = clock, next_contact_id
        self._joined: dict[str, list[AlertRecord]] = {}
        self.selected: AlertRecord | None = None
        self._changes: list[tuple[EventKind, AlertRecord]] = []
        self._unresumed: list[AlertRecord] = []
        self._made = 0

    @property
    def is_full(self) -> bool:
        """Whether so many alerts are open that no other can be raised."""
        return len(self.open) >= MAX_OPEN_ALERTS

    def get(self, alert_id: str) -> AlertRecord:
        if record := self.records.get(alert_id.strip().lower()):
            return record
        raise InputError(f"there is no alert {alert_id!r}")

    def head_of(self, record: AlertRecord) -> AlertRecord:
        """The record that carries on for this one: itself, unless it was joined to another."""
        while record.joined_to in self.records:
            record = self.records[record.joined_to]
        return record

    def group_of(self, record: AlertRecord) -> list[AlertRecord]:
        """The record, and then all that were joined to it."""
        group = [record]
        for member in group:
            group += self._joined.get(member.id, ())
        return group

    def new_record(self, origin: Origin, time_s: float, contact_id: int | None = None) -> AlertRecord:
        """One that is not yet in the register."""
        self._made += 1
        seed = f"{time_s:.3f} {self._made}".encode()
        # Two replays must be identical.
        alert_id = hashlib.sha256(seed).hexdigest() if self.origin is Origin.REPLAY else uuid.uuid4().hex
        contact_id = self._next_contact_id() if contact_id is None else contact_id
        return AlertRecord(alert_id[:8], origin, AlertState.POSSIBLE, contact_id, time_s, time_s)

    def raise_alert(self, record: AlertRecord) -> None:
        """Sounds a new record or a possible contact, naming the missing people whom it may be."""
        if self.is_full:
            raise InputError(f"{MAX_OPEN_ALERTS} alerts are open, which is the limit; close some first")
        record.may_be = self._missing_near(record)
        if not self._clock.has_started and not record.stored:
            self._unresumed.append(record)
        self.records.pop(record.id, None)  # so that alerts stand in the order in which they sounded
        self.records[record.id] = record
        self.set_state(record, AlertState.ACTIVE, EventKind.RAISED)

    def add_possible(self, record: AlertRecord) -> None:
        """Puts a contact on the chart, in silence."""
        self.records[record.id] = record
        self.set_state(record, AlertState.POSSIBLE, EventKind.POSSIBLE)
        if len(self.possible) > MAX_POSSIBLE_CONTACTS:
            weakest = min(self.possible, key=lambda each: each.confidence)
            weakest.note = CROWDED_OUT_NOTE
            self.set_state(weakest, AlertState.DISMISSED, EventKind.DISMISSED)

    def set_state(self, record: AlertRecord, state: AlertState, kind: EventKind) -> None:
        record.state = state
        for listed, belongs in ((self.open, state.is_open), (self.possible, state is AlertState.POSSIBLE)):
            if belongs != (record in listed):
                listed.append(record) if belongs else listed.remove(record)
        if kind is EventKind.REOPENED:
            self.open = [each for each in self.records.values() if each.state.is_open]
        self.note(kind, record)

    def join(self, record: AlertRecord, head: AlertRecord) -> None:
        """Closes one alert in favour of another, which goes on with the sightings of both."""
        record.joined_to = head.id
        self._joined.setdefault(head.id, []).append(record)
        self.set_state(record, AlertState.JOINED, EventKind.CLOSED)
        self.note(EventKind.SAME_PERSON, head)
        if self.selected is record:
            self.selected = head

    def part(self, record: AlertRecord) -> None:
        """Undoes `join`. Each alert has its own sightings again."""
        head = self.records.get(record.joined_to or "")
        record.joined_to = None
        self.set_state(record, AlertState.ACTIVE, EventKind.REOPENED)
        if head:
            self._joined[head.id].remove(record)
            self.note(EventKind.UNDONE, self.head_of(head))

    def select(self, record: AlertRecord | None) -> None:
        before, self.selected = self.selected, record
        if before is not record:
            announced = [each for _, each in self._changes]
            for kind, each in ((EventKind.SELECTED, record), (EventKind.UPDATED, before)):
                if each and each not in announced:
                    self.note(kind, each)

    def note(self, kind: EventKind, record: AlertRecord) -> None:
        self._changes.append((kind, record))

    def note_updates(self) -> None:
        """Once a second, for all whose positions move with the drift."""
        for head in (*self.open, *self.possible):
            self._changes += [(EventKind.UPDATED, record) for record in self.group_of(head)]

    def restore(self, entries: Iterable[Entry]) -> None:
        """Takes each alert's last row in the log."""
        restored = {
            entry.event.alert.id: AlertRecord.restored(entry.event.alert, *entry[1:3], self._next_contact_id())
            for entry in entries
        }
        self.records = restored | self.records
        self._unresumed += restored.values()
        for record in restored.values():
            if record.state is AlertState.JOINED:
                self._rejoin(record)
        self.open = [record for record in self.records.values() if record.state.is_open]
        self.possible = [record for record in self.records.values() if record.state is AlertState.POSSIBLE]
        selected = [record for record in restored.values() if record.published and record.published.selected]
        self.selected = self.selected or max(selected, key=lambda record: record.state.is_open, default=None)
        self._changes += [(EventKind.RESTORED, record) for record in restored.values() if record.state.is_open]

    def resume(self) -> None:
        """Puts restored records on the steady clock, once that runs."""
        while self._unresumed and self._clock.has_started:
            record = self._unresumed.pop()
            if record.stored:
                record.resume(self._clock.now_s, self._clock.seconds_since(record.stored.clock))
            else:
                record.begin_at(self._clock.now_s)

    def take_entries(self) -> list[Entry]:
        """The events since the last call, each with its alert as it is now."""
        if not self._changes:
            return []
        self.resume()
        self._keep_one_selected()
        changes, self._changes, moment, reading = self._changes, [], self.moment(), self._clock.reading
        entries = []
        for kind, record in changes:
            alert, sightings, record.unstored_sightings = self.publish(record, moment), record.unstored_sightings, []
            datum, resumable = record.resumable(reading, moment.shown_offset_s)
            entries.append(Entry(AlertEvent(kind, alert.updated_s, alert), datum, resumable, tuple(sightings)))
        return entries

    def publish(self, record: AlertRecord, moment: Moment) -> Alert:
        """Brings the record's alert up to that moment. Until the clock runs, a restored one stays as stored."""
        group = self.group_of(record)
        alert = record.published if record.stored and record.published else alert_of(group, moment)
        standing = {
            "state": record.state,
            "may_be": self.open_heads(record.may_be, record),
            "ruled_out": record.ruled_out,
            "joined_to": record.joined_to,
            "joined": tuple(member.id for member in group[1:]),
            "selected": record is self.selected,
        }
        is_plain = not (record.stored or any(list(standing.values())[1:]))
        record.published = alert if is_plain else replace(alert, **standing)  # type: ignore[arg-type]
        return record.published

    def open_heads(self, alert_ids: Iterable[str], apart_from: AlertRecord) -> tuple[str, ...]:
        """The open alerts that now stand for those."""
        heads = (self.head_of(self.records[alert_id]) for alert_id in alert_ids if alert_id in self.records)
        return tuple(dict.fromkeys(head.id for head in heads if head.state.is_open and head is not apart_from))

    def _rejoin(self, record: AlertRecord) -> None:
        """A damaged log may have lost the other alert, or left two joined to each other. Nobody is lost by that."""
        target, record.joined_to = self.records.get(record.joined_to or ""), None
        seen = {record.id}
        head = target
        while head and head.id not in seen and head.joined_to:
            seen.add(head.id)
            head = self.records.get(head.joined_to)
        if target and head and head.id not in seen:
            record.joined_to = target.id
            self._joined.setdefault(target.id, []).append(record)
        else:
            record.state = AlertState.ACTIVE

    def _missing_near(self, new: AlertRecord) -> tuple[str, ...]:
        moment, candidates = self.moment(), {}
        for head in self.open:
            group = self.group_of(head)
            # Two presses of the button are two reports, and the same camera's two people are two people.
            if head.origin is new.origin and not _are_two_reports(new, head) and not is_seen_apart(group, new):
                candidates[head.id] = alert_of(group, moment).position
        return likely_matches(new.position_at(moment.time_s, moment.weather), candidates)

    def _keep_one_selected(self) -> None:
        """The selection moves by itself only from an alert that has closed, or from a test to a real person."""
        selected = self.selected if self.selected and self.selected.state.is_open else None
        if selected and (selected.origin is Origin.LIVE or not self._has_new_real_alert()):
            return
        now_s = self._clock.now_s

        def urgency(head: AlertRecord) -> tuple[bool, bool, bool]:
            """Real before test, out of sight before in view; and then the oldest, as `min` takes the first."""
            in_view = any(record.is_in_view(now_s) for record in self.group_of(head))
            return head.origin is not Origin.LIVE, head.origin is Origin.DRILL, in_view

        placed = [head for head in self.open if any(record.datum for record in self.group_of(head))]
        self.select(min(placed, key=urgency, default=None))

    def _has_new_real_alert(self) -> bool:
        return any(record.origin is Origin.LIVE and record.state.is_open for _, record in self._changes)


def _are_two_reports(one: AlertRecord, other: AlertRecord) -> bool:
    """A beacon and a button may well report one person; two of a kind do not."""
    kinds = {record.beacon and record.beacon.kind for record in (one, other)}
    return one.manual and other.manual and len(kinds) == 1
