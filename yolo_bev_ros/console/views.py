"""Records as the page wants them."""

import base64
import math
import zlib
from collections.abc import Iterable, Sequence
from typing import Any

from yolo_bev_ros import notation
from yolo_bev_ros.console.station import Station
from yolo_bev_ros.geo.earth import Place, bearing_deg_of
from yolo_bev_ros.outputs.exports.fields import was_seen
from yolo_bev_ros.records import (
    Alert,
    AlertSighting,
    AlertState,
    Check,
    Contact,
    ContactState,
    Level,
    Pose,
    Position,
    SearchPlan,
    Ship,
    Situation,
    Vessel,
)

View = dict[str, Any]
Outline = list[tuple[float, float]]

STATES = {
    AlertState.ACTIVE: "Not acknowledged",
    AlertState.ACKNOWLEDGED: "Acknowledged",
    AlertState.RESCUED: "Rescued",
    AlertState.FALSE_ALARM: "False alarm",
    AlertState.JOINED: "Joined",
    AlertState.POSSIBLE: "Possible contact",
    AlertState.DISMISSED: "Possible contact, dismissed",
}
CLOSED_LISTED = 200
GLINT_S = 1.0
STALLED = Check("watch", Level.ERROR, "its clock has stopped, so nothing here is current")
OFF_THE_CHART = Check("chart", Level.WARN, "the chart file does not cover this position")


def setup(station: Station) -> View:
    chart = station.chart
    return {
        "name": station.name,
        "video_fps": station.settings.video_fps,
        "closed_listed": CLOSED_LISTED,
        "chart": chart and {"min_zoom": chart.min_zoom, "max_zoom": chart.max_zoom, "credit": str(chart.attribution)},
    }


def alert(alert: Alert) -> View:
    return {
        "id": alert.id,
        "state": alert.state.value,
        "state_text": f"Same person as {alert.joined_to}" if alert.joined_to else STATES[alert.state],
        "test": f"TEST: {alert.origin.value}" if alert.is_test else "",
        "manual": alert.manual,
        "beacon": alert.beacon and str(alert.beacon),
        "seen": was_seen(alert),
        "selected": alert.selected,
        "may_be": alert.may_be,
        "ruled_out": alert.ruled_out,
        "joined": alert.joined,
        "joined_to": alert.joined_to,
        "note": alert.note,
        "in_view": alert.in_view,
        "first_seen_s": alert.first_seen_s,
        "last_seen_s": alert.last_seen_s,
        "updated_s": alert.updated_s,
        "position": alert.position and _position(alert.position),
        "range": None if alert.range_m is None else notation.distance(alert.range_m),
        "bearing": _bearing(alert.bearing_deg),
        "camera_bearing": _bearing(alert.camera_bearing_deg),
        "drift_mps": (round(alert.drift_east_mps, 3), round(alert.drift_north_mps, 3)),
        "drift": _drift(alert.drift_east_mps, alert.drift_north_mps),
        "picture": f"alerts/{alert.id}/picture.jpg?v={zlib.crc32(alert.chip_jpeg):x}" if alert.chip_jpeg else None,
    }


def sighting(seen: AlertSighting) -> View:
    return {
        "alert_id": seen.alert_id,
        "time_s": seen.time_s,
        "camera": seen.camera_id,
        "picture": f"data:image/jpeg;base64,{base64.b64encode(seen.chip_jpeg).decode()}",
    }


def situation(now: Situation, station: Station, stalled: bool, page_checks: Sequence[Check] = ()) -> View:
    return {
        "time_s": now.time_s,
        "origin": now.origin.value,
        "drone": now.drone and _drone(now.drone),
        "ship": now.ship and _ship(now.ship),
        "footprint": outline(now.footprint),
        "searching": now.searching and not stalled,
        "standby": now.standby,
        "contacts": [_contact(contact) for contact in now.contacts if _is_charted(contact)],
        "vessels": [_vessel(vessel) for vessel in now.vessels],
        "zones": [
            {"name": zone.name, "corners": outline(zone.corners), "useless": zone.name in now.useless_zones}
            for zone in now.zones
        ],
        "checks": [_check(check) for check in (*[STALLED] * stalled, *now.checks, *page_checks)],
        "video_address": station.video_link and station.video_link.address_shown,
    }


def percent(chance: float) -> str:
    """Rounded down, so that no search ever looks certain."""
    return f"{min(math.floor(100 * chance), 99)}%"


def plan(plan: SearchPlan) -> View:
    chance = "" if plan.success_chance is None else f", {percent(plan.success_chance)} chance"
    flight = f"{plan.length_m / 1000:.1f} km in {plan.duration_s / 60:.0f} min at {plan.speed_mps:g} m/s"
    return {
        "alert_id": plan.alert_id,
        "pattern": plan.pattern,
        "waypoints": outline(plan.waypoints),
        "text": f"{plan.sweep_width_m:.0f} m sweep from {plan.height_m:.0f} m up, {flight}{chance}",
    }


def is_glint(contact: Contact) -> bool:
    """Whitecaps come and go by the dozen, and would bury what matters on the chart and in the video."""
    unconfirmed = contact.state in (ContactState.TENTATIVE, ContactState.OBJECT)
    return unconfirmed and contact.last_seen_s - contact.first_seen_s < GLINT_S


def outline(corners: Iterable[Place]) -> Outline:
    return [_point(corner) for corner in corners]


def _point(place: Place) -> tuple[float, float]:
    return round(place.latitude_deg, 6), round(place.longitude_deg, 6)


def _place(place: Place) -> View:
    return {"at": _point(place), "text": notation.latitude_longitude(place.latitude_deg, place.longitude_deg)}


def _position(position: Position) -> View:
    major_m, minor_m, bearing_deg = position.ellipse_95
    ellipse = (round(major_m, 1), round(minor_m, 1), round(bearing_deg))
    return {**_place(position), "ellipse": ellipse, "within": notation.distance(math.ceil(major_m))}


def _bearing(bearing_deg: float | None) -> str | None:
    return None if bearing_deg is None else notation.bearing(bearing_deg)


def _drift(east_mps: float, north_mps: float) -> str | None:
    knots = round(math.hypot(east_mps, north_mps) / notation.KNOT_MPS, 1)
    return f"{knots} kn towards {notation.bearing(bearing_deg_of(east_mps, north_mps))}" if knots else None


def _drone(pose: Pose) -> View:
    height = f"{pose.height_m:.0f} m" + (" (assumed)" if "height" in pose.assumed else "")
    return {**_place(pose), "heading_deg": pose.yaw_deg, "height": height}


def _ship(ship: Ship) -> View:
    knots = ship.speed_mps / notation.KNOT_MPS
    return {
        **_place(ship),
        "heading_deg": ship.heading_deg,
        "heading": _bearing(ship.heading_deg),
        "course_deg": ship.course_deg,
        "speed_mps": round(ship.speed_mps, 2),
        "course": None if ship.course_deg is None else f"{notation.bearing(ship.course_deg)} at {knots:.1f} kn",
    }


def _vessel(vessel: Vessel) -> View:
    return {"at": _point(vessel), "name": vessel.name, "heading_deg": vessel.course_deg if vessel.speed_mps else None}


def _is_charted(contact: Contact) -> bool:
    """Alerts and possible contacts are sent by themselves."""
    return contact.state not in (ContactState.ALERTED, ContactState.POSSIBLE) and not is_glint(contact)


def _contact(contact: Contact) -> View:
    return {
        "name": contact.class_name if contact.ais_name is None else contact.ais_name or "boat, no AIS",
        "state": contact.state.value,
        "position": contact.position and _position(contact.position),
        "suppressed_because": contact.suppressed_because,
    }


def _check(check: Check) -> View:
    return {"name": check.name, "level": check.level.name.lower(), "message": check.message}
