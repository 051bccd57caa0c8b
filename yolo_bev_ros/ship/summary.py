"""What every output says of an alert, and how it marks a test."""

import math
from dataclasses import replace

from yolo_bev_ros import notation
from yolo_bev_ros.records import Alert, AlertState, Fix, Position

OPENINGS = {
    AlertState.JOINED: "Same person as another alert: man overboard",
    AlertState.RESCUED: "Rescued: man overboard",
    AlertState.FALSE_ALARM: "False alarm: man overboard",
}


def position_of(alert: Alert) -> Position | None:
    """None rather than 0,0 or NaN."""
    position = alert.position
    if not position or not Fix(0, *position.lat_lon).usable or not math.isfinite(position.ellipse_95[0]):
        return None
    return replace(position, longitude_deg=notation.wrapped_longitude_deg(position.longitude_deg))


def short_id(alert: Alert) -> str:
    return _shortened(alert.id)


def may_be(alert: Alert) -> str:
    """Such as "may be ABCDE or 12345"; empty if the person is none of those who are missing."""
    return f"may be {' or '.join(map(_shortened, alert.may_be))}" if alert.may_be and alert.is_open else ""


def _shortened(alert_id: str) -> str:
    return alert_id[:5].upper()


def label(alert: Alert) -> str:
    """Short, and with the test mark first, as plotters cut names off."""
    return f"{'TEST-' if alert.is_test else ''}MOB-{short_id(alert)}"


def headline(alert: Alert) -> str:
    text = f"TEST ({alert.origin.value}): " if alert.is_test else ""
    if alert.joined_to:
        return f"{text}Man overboard {short_id(alert)} is the same person as {_shortened(alert.joined_to)}"
    text += f"{OPENINGS.get(alert.state, 'MAN OVERBOARD')} {short_id(alert)}"
    text += f" ({alert.beacon})" if alert.beacon else ""
    if position := position_of(alert):
        place = " ".join(notation.latitude_longitude(*position.lat_lon))
        text += f" at {place}, within {notation.distance(position.ellipse_95[0])}"
    else:
        text += ", position unknown"
        if alert.camera_bearing_deg is not None:
            text += f", bearing {notation.bearing(alert.camera_bearing_deg)} from the drone"
    if alert.range_m is not None and alert.bearing_deg is not None:
        text += f", {notation.distance(alert.range_m)} at {notation.bearing(alert.bearing_deg)} from the ship"
    return "; ".join(filter(None, (text, may_be(alert))))
