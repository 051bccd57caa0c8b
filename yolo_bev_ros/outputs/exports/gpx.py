"""GPX: a waypoint for each alert, tracks, and a search plan as a route."""

from collections.abc import Iterable

from gpxpy.gpx import GPX, GPXRoute, GPXRoutePoint, GPXTrack, GPXTrackPoint, GPXTrackSegment, GPXWaypoint

from yolo_bev_ros.notation import utc
from yolo_bev_ros.outputs.exports.fields import DEGREE_DECIMALS, Downtime, alert_fields, lat_lon, marked, track_fields
from yolo_bev_ros.outputs.exports.tracks import Track
from yolo_bev_ros.records import Alert, LatLon, Origin, SearchPlan

REMARKS = {"may_be": "may be {}", "joined_to": "same person as {}", "note": "{}", "watch_down": "watch not running {}"}


def alerts_gpx(alerts: Iterable[Alert], tracks: Iterable[Track] = (), downtime: Downtime = ()) -> str:
    """A waypoint must have a position, so an alert with none is named in the file's description."""
    document, unplaced = GPX(), []
    for alert in alerts:
        fields = alert_fields(alert, downtime)
        remarks = [words.format(fields[key]) for key, words in REMARKS.items() if fields[key]]
        name, status = str(fields["name"]), ", ".join((alert.origin.value, alert.state.value, *remarks))
        if alert.position is None:
            unplaced.append(f"{name} ({status}) has no position.")
            continue
        description = f"{status}, within {alert.position.ellipse_95[0]:.0f} m (95%)"
        document.waypoints.append(
            GPXWaypoint(
                *_rounded(alert.position.lat_lon),
                time=utc(alert.updated_s),
                name=name,
                description=description,
                symbol="Man Overboard",
            )
        )
    document.description = " ".join(unplaced) or None
    document.tracks = [_track(track) for track in tracks if track.points]
    return _text(document)


def plan_gpx(plan: SearchPlan, origin: Origin = Origin.LIVE) -> str:
    """`origin` is that of the plan's alert."""
    first = "Start" if plan.pattern == "best_route" else "Datum"
    chance = "" if plan.success_chance is None else f", {plan.success_chance:.0%} chance of success"
    route = GPXRoute(
        name=marked(f"Search {plan.alert_id}", origin),
        description=f"{plan.pattern.replace('_', ' ')}, sweep width {plan.sweep_width_m:.0f} m "
        f"from {plan.height_m:.0f} m above the sea, {plan.length_m / 1000:.1f} km "
        f"in {plan.duration_s / 60:.0f} minutes at {plan.speed_mps:g} m/s{chance}",
    )
    route.points = [
        GPXRoutePoint(*_rounded(place), name=marked(f"S{number}" if number else first, origin))
        for number, place in enumerate(plan.waypoints)
    ]
    document = GPX()
    document.routes.append(route)
    return _text(document)


def _rounded(place: LatLon) -> tuple[float, float]:
    return round(place.latitude_deg, DEGREE_DECIMALS), round(place.longitude_deg, DEGREE_DECIMALS)


def _track(track: Track) -> GPXTrack:
    written = GPXTrack(name=str(track_fields(track)["name"]), description=f"{track.origin.value} {track.state}".strip())
    points = [GPXTrackPoint(*lat_lon(point), time=utc(point.time_s)) for point in track.points]
    written.segments.append(GPXTrackSegment(points))
    return written


def _text(document: GPX) -> str:
    document.creator = "yolo_bev_ros"
    return document.to_xml(version="1.1") + "\n"
