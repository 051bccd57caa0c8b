"""CSV: a row for each alert, or for each point of a track."""

import csv
import io
from collections.abc import Iterable

from yolo_bev_ros.outputs.exports.fields import (
    ALERT_FIELDS,
    POINT_FIELDS,
    TRACK_FIELDS,
    Downtime,
    Value,
    alert_fields,
    point_fields,
    track_fields,
)
from yolo_bev_ros.outputs.exports.tracks import Track
from yolo_bev_ros.records import Alert

FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")


def alerts_csv(alerts: Iterable[Alert], downtime: Downtime = ()) -> str:
    return _table(ALERT_FIELDS, (alert_fields(alert, downtime) for alert in alerts))


def tracks_csv(tracks: Iterable[Track]) -> str:
    rows = (track_fields(track) | point_fields(point) for track in tracks for point in track.points)
    return _table(TRACK_FIELDS + POINT_FIELDS, rows)


def _table(columns: tuple[str, ...], rows: Iterable[dict[str, Value]]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(columns)
    writer.writerows([_cell(row[column]) for column in columns] for row in rows)
    return text.getvalue()


def _cell(value: Value) -> Value:
    if isinstance(value, bool):
        return str(value).lower()
    # A model's class names are its author's text, which a spreadsheet must not run.
    return f"'{value}" if isinstance(value, str) and value.startswith(FORMULA_STARTS) else value
