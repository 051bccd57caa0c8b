"""The printable incident report. It holds its pictures, so it can be saved as it stands."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta
from typing import TypeVar

from aiohttp import web

from yolo_bev_ros import notation
from yolo_bev_ros.console import views
from yolo_bev_ros.console.pages import page
from yolo_bev_ros.console.station import Station
from yolo_bev_ros.outputs.exports.fields import Downtime, downtime_during
from yolo_bev_ros.records import Alert, AlertEvent, EventKind
from yolo_bev_ros.records.notes import LogNote
from yolo_bev_ros.watch import Watch

Item = TypeVar("Item")

POSITIONS_LISTED, PICTURES_SHOWN = 10, 5
NOTES_LISTED, NOTES_BEFORE_S = 100, 600.0
HAPPENINGS = {
    EventKind.RAISED: "Alarm raised",
    EventKind.ACKNOWLEDGED: "Acknowledged",
    EventKind.CLOSED: "Closed: {state}",
    EventKind.REOPENED: "Reopened",
    EventKind.RESIGHTED: "Seen again",
    EventKind.RESTORED: "Restored after a restart",
    EventKind.UPDATED: "{sight}",
    EventKind.POSSIBLE: "Listed as a possible contact",
    EventKind.DISMISSED: "Dismissed",
    EventKind.SELECTED: "Selected for the datum and the search",
    EventKind.SAME_PERSON: "Same person as {joined}",
    EventKind.SOMEONE_ELSE: "Someone other than {ruled_out}",
    EventKind.UNDONE: "Answer taken back",
}


@dataclass(frozen=True)
class Entry:
    """One line of an alert's table."""

    time: str
    what: str
    alert: views.View


def report_page(station: Station, alerts: Sequence[Alert]) -> web.Response:
    """The report of those alerts, newest first, and of the times when the watch was not running."""
    watch, downtime = station.watch, station.watch.downtime()
    notes = watch.notes()
    incidents = [
        {**_incident(watch, alert, downtime), "notes": _listed(_notes_of(alert, notes))} for alert in reversed(alerts)
    ]
    made = _utc(watch.situation().time_s)
    return page(
        "report.html",
        name=station.name,
        made=made,
        incidents=incidents,
        downtime=_spans(downtime),
        notes=_listed(notes),
    )


def _incident(watch: Watch, alert: Alert, downtime: Downtime) -> views.View:
    history, sightings = watch.history(alert.id), watch.sightings(alert.id)
    # A closed alert's contact may be tracked on, aboard the rescue boat; the report ends where it was closed.
    if not alert.is_open:
        closed = next((event.alert for event in reversed(history) if event.kind is EventKind.CLOSED), alert)
        alert = replace(closed, chip_jpeg=alert.chip_jpeg)
    return {
        **views.alert(alert),
        "open": alert.is_open,
        "pictures": [{**views.sighting(seen), "time": _utc(seen.time_s)} for seen in _few(sightings, PICTURES_SHOWN)],
        "first_seen": _utc(alert.first_seen_s),
        "last_seen": _utc(alert.last_seen_s),
        "lasted": _lasted(alert.first_seen_s, alert.updated_s),
        "downtime": _spans(downtime_during(alert, downtime)),
        "entries": [Entry(_utc(event.time_s), _what(event), views.alert(event.alert)) for event in _thinned(history)],
    }


def _notes_of(alert: Alert, notes: Sequence[LogNote]) -> list[LogNote]:
    """Its commands, and how the watch stood from ten minutes before it until it was closed."""
    from_s, until_s = alert.first_seen_s - NOTES_BEFORE_S, math.inf if alert.is_open else alert.updated_s
    in_force = {(note.kind, note.subject): note for note in notes if note.kind != "command" and note.time_s < from_s}
    return sorted(in_force.values()) + [
        note
        for note in notes
        if (
            note.subject in (alert.id, *alert.joined)
            if note.kind == "command" and note.subject
            else from_s <= note.time_s <= until_s
        )
    ]


def _listed(notes: Sequence[LogNote]) -> views.View:
    """A flickering camera must not crowd the commands and versions out."""
    by_kind = ([at for at, note in enumerate(notes) if note.kind == kind] for kind in ("command", "version", "camera"))
    kept = sorted(at for places in by_kind for at in places[-NOTES_LISTED:])
    rows = [{**notes[at]._asdict(), "time": _utc(notes[at].time_s)} for at in kept]
    return {"rows": rows, "left_out": len(notes) - len(kept)}


def _thinned(history: Sequence[AlertEvent]) -> list[AlertEvent]:
    """Everything that was done, and a few of the positions between; the GPX and GeoJSON files hold them all."""
    positions = [index for index, event in enumerate(history) if event.kind is EventKind.UPDATED]
    left_out = set(positions) - set(_few(positions, POSITIONS_LISTED))
    return [event for index, event in enumerate(history) if index not in left_out]


def _few(items: Sequence[Item], count: int) -> Sequence[Item]:
    """At most that many, evenly spread, with the first and the last."""
    return items if len(items) <= count else [items[step * (len(items) - 1) // (count - 1)] for step in range(count)]


def _spans(downtime: Downtime) -> list[str]:
    return [f"{_utc(from_s)} to {_utc(to_s)} ({_lasted(from_s, to_s)})" for from_s, to_s in downtime]


def _lasted(from_s: float, to_s: float) -> timedelta:
    return timedelta(seconds=max(0, round(to_s - from_s)))


def _utc(time_s: float) -> str:
    return f"{notation.utc(time_s):%Y-%m-%d %H:%M:%S}"


def _what(event: AlertEvent) -> str:
    alert = event.alert
    return HAPPENINGS[event.kind].format(
        state=views.alert(alert)["state_text"].lower(),
        sight="In view" if alert.in_view else "Predicted",
        joined=", ".join(alert.joined),
        ruled_out=", ".join(alert.ruled_out),
    )
