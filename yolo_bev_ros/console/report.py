"""The printable incident report. It holds its pictures, so it can be saved as it stands."""

import base64
import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import timedelta

from aiohttp import web

from yolo_bev_ros import notation
from yolo_bev_ros.console import views
from yolo_bev_ros.console.pages import page
from yolo_bev_ros.console.station import Station
from yolo_bev_ros.records import Alert, AlertEvent, EventKind

POSITIONS_LISTED = 10
HAPPENINGS = {
    EventKind.RAISED: "Alarm raised",
    EventKind.ACKNOWLEDGED: "Acknowledged",
    EventKind.REOPENED: "Reopened",
    EventKind.RESIGHTED: "Found again",
}


@dataclass(frozen=True)
class Entry:
    time: str
    what: str
    alert: views.View


def report_page(station: Station, alerts: Sequence[Alert]) -> web.Response:
    incidents = [_incident(alert, station.watch.history(alert.id)) for alert in reversed(alerts)]
    made = _utc(station.watch.situation().time_s)
    return page("report.html", name=station.name, made=made, incidents=incidents)


def _incident(alert: Alert, history: Sequence[AlertEvent]) -> views.View:
    # A closed alert's contact may be tracked on, aboard the rescue boat; the report ends where it was closed.
    if not alert.is_open:
        closed = next((event.alert for event in reversed(history) if event.kind is EventKind.CLOSED), alert)
        alert = replace(closed, chip_jpeg=alert.chip_jpeg)
    return {
        **views.alert(alert),
        "open": alert.is_open,
        "jpeg_base64": base64.b64encode(alert.chip_jpeg).decode(),
        "first_seen": _utc(alert.first_seen_s),
        "last_seen": _utc(alert.last_seen_s),
        "lasted": timedelta(seconds=max(0, round(alert.updated_s - alert.first_seen_s))),
        "entries": [Entry(_utc(event.time_s), _what(event), views.alert(event.alert)) for event in _thinned(history)],
    }


def _thinned(history: Sequence[AlertEvent]) -> list[AlertEvent]:
    """Everything that was done, and a few of the positions between; the GPX and GeoJSON files hold them all."""
    positions = [index for index, event in enumerate(history) if event.kind is EventKind.UPDATED]
    left_out = set(positions) - set(positions[:: max(1, math.ceil(len(positions) / POSITIONS_LISTED))])
    return [event for index, event in enumerate(history) if index not in left_out]


def _utc(time_s: float) -> str:
    return f"{notation.utc(time_s):%Y-%m-%d %H:%M:%S}"


def _what(event: AlertEvent) -> str:
    if event.kind is EventKind.CLOSED:
        return f"Closed: {views.STATES[event.alert.state].lower()}"
    return HAPPENINGS.get(event.kind) or ("In view" if event.alert.in_view else "Predicted")
