"""What one output still has to be told. It holds an entry for each alert, however long the link is down."""

from collections import deque
from dataclasses import replace

from yolo_bev_ros.records import AlertEvent, EventKind

UNCONFIRMED_CLOSING_S = 60.0
"""A closing written this shortly before a link failed may never have arrived."""


class Outbox:
    """Changes of state go first and in order; of an alert's position updates only the newest is kept."""

    def __init__(self, update_period_s: float | None) -> None:
        self._update_period_s = update_period_s
        self._changes: deque[AlertEvent] = deque()
        self._updates: dict[str, AlertEvent] = {}
        self._open: dict[str, AlertEvent] = {}
        self._sent_s: dict[str, float] = {}
        self._postponed_s: dict[str, float] = {}
        self._unconfirmed_closings: dict[str, tuple[float, AlertEvent]] = {}

    @property
    def undelivered(self) -> int:
        return len({event.alert.id for event in self._changes})

    def put(self, event: AlertEvent) -> bool:
        """Returns whether it is a change of state."""
        alert_id = event.alert.id
        is_update = event.kind is EventKind.UPDATED and event.alert.is_open and alert_id in self._open
        self._unconfirmed_closings.pop(alert_id, None)
        if event.alert.is_open:
            self._open[alert_id] = event
        else:
            self._open.pop(alert_id, None)
        if not is_update:
            self._updates.pop(alert_id, None)
            self._changes.append(event)
        elif self._update_period_s is not None:
            self._updates[alert_id] = event
        return not is_update

    def next(self, now_s: float) -> AlertEvent | None:
        """It stays in the outbox until `sent`. At an infinite time, every update is due."""
        waiting = {alert_id for alert_id, until_s in self._postponed_s.items() if until_s >= now_s}
        if change := next((event for event in self._changes if event.alert.id not in waiting), None):
            return change
        oldest = min(self._updates.keys() - waiting, key=lambda alert_id: self._sent_s.get(alert_id, 0), default=None)
        due = oldest is not None and now_s - self._sent_s.get(oldest, 0) >= (self._update_period_s or 0)
        return self._updates[oldest] if oldest and due else None

    def sent(self, event: AlertEvent, now_s: float, confirmed: bool) -> None:
        alert_id = event.alert.id
        self._postponed_s.pop(alert_id, None)
        if event in self._changes:
            self._changes.remove(event)
        if self._updates.get(alert_id) is event:
            del self._updates[alert_id]
        if alert_id in self._open:
            self._sent_s[alert_id] = now_s
        else:
            self._sent_s.pop(alert_id, None)
            if not confirmed and not event.alert.is_open:
                self._unconfirmed_closings.setdefault(alert_id, (now_s, event))

    def postpone(self, event: AlertEvent, until_s: float) -> None:
        """Lets other alerts go first, and lets a later change of this one take the refused event's place."""
        alert_id = event.alert.id
        self._postponed_s[alert_id] = until_s
        if own := [change for change in self._changes if change.alert.id == alert_id]:
            newest = self._open.get(alert_id, own[-1])
            kind = EventKind.RAISED if own[0].kind is EventKind.RAISED and newest.alert.is_open else own[-1].kind
            self._changes = deque(change for change in self._changes if change.alert.id != alert_id)
            self._changes.append(replace(newest, kind=kind))

    def start_over(self, now_s: float) -> None:
        """For a receiver that may know nothing: each open alert as it is now, unsent ones first, then the closings."""
        unsent = {event.alert.id: event for event in self._changes if event.kind is not EventKind.RESTORED}
        never_raised = {event.alert.id for event in self._changes if event.kind is EventKind.RAISED}
        self._changes, self._updates = deque(), {}
        for alert_id in sorted(self._open, key=lambda alert_id: alert_id not in unsent):
            kind = unsent[alert_id].kind if alert_id in unsent else EventKind.RESTORED
            self._changes.append(
                replace(self._open[alert_id], kind=EventKind.RAISED if alert_id in never_raised else kind)
            )
        self._changes.extend(event for alert_id, event in unsent.items() if alert_id not in self._open)
        self.repeat_closings(now_s)
        # A datagram is written even with nobody listening, so a closing is kept for as long as the failures last.
        self._unconfirmed_closings = {key: (now_s, event) for key, (_, event) in self._unconfirmed_closings.items()}

    def repeat_closings(self, now_s: float) -> None:
        recent = self._unconfirmed_closings.items()
        self._unconfirmed_closings = {key: entry for key, entry in recent if now_s - entry[0] < UNCONFIRMED_CLOSING_S}
        waiting = {event.alert.id for event in self._changes}
        self._changes.extend(event for key, (_, event) in self._unconfirmed_closings.items() if key not in waiting)
