"""What every format says of an alert or a track, under the same names."""

from collections.abc import Sequence

from yolo_bev_ros.notation import iso_time, wrapped_longitude_deg
from yolo_bev_ros.outputs.exports.tracks import Track, TrackPoint
from yolo_bev_ros.records import Alert, Origin

Value = str | float | bool | None
Downtime = Sequence[tuple[float, float]]
"""When the watch was not running: from and to."""
DEGREE_DECIMALS = 8

ALERT_FIELDS = (
    *("id", "name", "test", "origin", "state", "manual", "confidence", "latitude", "longitude"),
    *("semi_major_95_m", "semi_minor_95_m", "major_axis_bearing_deg", "range_m", "bearing_deg", "camera_bearing_deg"),
    *("first_seen", "last_seen", "position_time", "first_seen_s", "last_seen_s"),
    *("may_be", "joined_to", "note", "watch_down"),
)
TRACK_FIELDS = ("track", "name", "test", "origin", "kind", "state", "alert_id")
POINT_FIELDS = ("time", "time_s", "latitude", "longitude", "error_95_m")


def marked(name: str, origin: Origin) -> str:
    return name if origin is Origin.LIVE else f"TEST {name}"


def _rounded(value: float | None, decimals: int) -> float | None:
    return None if value is None else round(float(value), decimals)


def was_seen(alert: Alert) -> bool:
    """Whether any camera has seen the person. An alert from a log of format 1 tells that only by its picture."""
    return not alert.manual or alert.camera_id is not None or bool(alert.chip_jpeg)


def downtime_during(alert: Alert, downtime: Downtime) -> Downtime:
    """The part of the downtime that overlaps the alert's time in the water."""
    return [(from_s, to_s) for from_s, to_s in downtime if to_s > alert.first_seen_s and from_s < alert.updated_s]


def alert_fields(alert: Alert, downtime: Downtime = ()) -> dict[str, Value]:
    """Someone whom no camera has seen has no confidence and no time when last seen."""
    place = alert.position.lat_lon if alert.position else (None, None)
    ellipse = alert.position.ellipse_95 if alert.position else (None, None, None)
    values = (
        *(alert.id, marked(f"MOB {alert.id}", alert.origin), alert.is_test, alert.origin.value, alert.state.value),
        *(alert.manual, _rounded(alert.confidence, 3)),
        *(_rounded(degrees, DEGREE_DECIMALS) for degrees in place),
        *(_rounded(value, 1) for value in (*ellipse, alert.range_m, alert.bearing_deg, alert.camera_bearing_deg)),
        *map(iso_time, (alert.first_seen_s, alert.last_seen_s, alert.updated_s)),
        *(_rounded(time_s, 3) for time_s in (alert.first_seen_s, alert.last_seen_s)),
        *(" ".join(alert.may_be) if alert.is_open else "", alert.joined_to, alert.note),
        " ".join(f"{iso_time(from_s)}/{iso_time(to_s)}" for from_s, to_s in downtime_during(alert, downtime)),
    )
    fields: dict[str, Value] = dict(zip(ALERT_FIELDS, values, strict=True))
    return fields if was_seen(alert) else fields | dict.fromkeys(("confidence", "last_seen", "last_seen_s"))


def track_fields(track: Track) -> dict[str, Value]:
    name = marked(track.id if track.id == track.kind else f"{track.kind} {track.id}", track.origin)
    is_test = track.origin is not Origin.LIVE
    values = (track.id, name, is_test, track.origin.value, track.kind, track.state, track.alert_id)
    return dict(zip(TRACK_FIELDS, values, strict=True))


def point_fields(point: TrackPoint) -> dict[str, Value]:
    place = lat_lon(point)
    values = (iso_time(point.time_s), _rounded(point.time_s, 3), *place, _rounded(point.error_95_m, 1))
    return dict(zip(POINT_FIELDS, values, strict=True))


def lat_lon(point: TrackPoint) -> tuple[float, float]:
    """Some receivers count longitude from 0 to 360."""
    longitude_deg = wrapped_longitude_deg(point.longitude_deg)
    return round(point.latitude_deg, DEGREE_DECIMALS), round(longitude_deg, DEGREE_DECIMALS)
