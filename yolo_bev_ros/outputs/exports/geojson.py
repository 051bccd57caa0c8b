"""GeoJSON: a point for each alert, and a line for each track."""

import json
import math
from collections.abc import Iterable
from itertools import pairwise
from typing import Any

from yolo_bev_ros.notation import iso_time
from yolo_bev_ros.outputs.exports.fields import Downtime, Value, alert_fields, lat_lon, track_fields
from yolo_bev_ros.outputs.exports.tracks import Track
from yolo_bev_ros.records import Alert


def alerts_geojson(alerts: Iterable[Alert], tracks: Iterable[Track] = (), downtime: Downtime = ()) -> str:
    features = [_alert_feature(alert_fields(alert, downtime)) for alert in alerts]
    features += [_track_feature(track) for track in tracks if track.points]
    return json.dumps({"type": "FeatureCollection", "features": features}, allow_nan=False) + "\n"


def _alert_feature(fields: dict[str, Value]) -> dict[str, Any]:
    point = {"type": "Point", "coordinates": [fields["longitude"], fields["latitude"]]}
    return {"type": "Feature", "geometry": None if fields["latitude"] is None else point, "properties": fields}


def _track_feature(track: Track) -> dict[str, Any]:
    places = [lat_lon(point)[::-1] for point in track.points]
    lines = _cut_at_antimeridian(places)
    if len(places) == 1:
        geometry: dict[str, Any] = {"type": "Point", "coordinates": places[0]}
    elif len(lines) == 1:
        geometry = {"type": "LineString", "coordinates": places}
    else:
        geometry = {"type": "MultiLineString", "coordinates": lines}
    times = [iso_time(point.time_s) for point in track.points]
    return {"type": "Feature", "geometry": geometry, "properties": {**track_fields(track), "times": times}}


def _cut_at_antimeridian(places: list[tuple[float, float]]) -> list[list[tuple[float, float]]]:
    """Uncut, a map would draw the step from 180 E to 180 W round the world."""
    lines = [[places[0]]]
    for (from_lon, from_lat), (to_lon, to_lat) in pairwise(places):
        if abs(to_lon - from_lon) > 180:
            edge = math.copysign(180, from_lon)
            span = to_lon + 2 * edge - from_lon
            latitude = from_lat + (to_lat - from_lat) * ((edge - from_lon) / span if span else 0)
            lines[-1].append((edge, latitude))
            lines.append([(-edge, latitude)])
        lines[-1].append((to_lon, to_lat))
    return lines
