"""Alerts, their datum and their search plan as messages."""

import math
from collections.abc import Iterable

import numpy as np

from yolo_bev_ros.geo.earth import covariance_m2
from yolo_bev_ros.geo.geoid import geoid_height_m
from yolo_bev_ros.message_types import Message, header, make, stamp
from yolo_bev_ros.outputs.messages.topics import Output
from yolo_bev_ros.records import Alert, EventKind, Position, SearchPlan

STATUS_NO_FIX, STATUS_FIX = -1, 0
COVARIANCE_TYPE_KNOWN = 3
SEA_LEVEL_VARIANCE_M2 = 4.0  # tide, waves and the geoid model


def or_nan(value: float | None) -> float:
    return math.nan if value is None else value


def position_message(position: Position | None) -> Message:
    major_m, minor_m, bearing_deg = position.ellipse_95 if position else (math.nan,) * 3
    return make(
        "yolo_bev_ros/msg/GeoPosition",
        known=position is not None,
        latitude_deg=position.latitude_deg if position else math.nan,
        longitude_deg=position.longitude_deg if position else math.nan,
        covariance=covariance_m2(position).astype(float).ravel() if position else np.full(4, math.nan),
        ellipse_semi_major_m=major_m,
        ellipse_semi_minor_m=minor_m,
        ellipse_bearing_deg=bearing_deg,
    )


def chip_message(jpeg: bytes, time_s: float) -> Message:
    data = np.frombuffer(jpeg, np.uint8)
    return make("sensor_msgs/msg/CompressedImage", header=header(time_s), format="jpeg", data=data)


def alert_message(alert: Alert, event: EventKind = EventKind.UPDATED) -> Message:
    return make(
        Output.ALERT.type_name,
        header=header(alert.updated_s),
        id=alert.id,
        state=alert.state.value,
        event=event.value,
        origin=alert.origin.value,
        is_test=alert.is_test,
        manual=alert.manual,
        first_seen=stamp(alert.first_seen_s),
        last_seen=stamp(alert.last_seen_s),
        in_view=alert.in_view,
        confidence=alert.confidence,
        position=position_message(alert.position),
        drift_east_mps=alert.drift_east_mps,
        drift_north_mps=alert.drift_north_mps,
        range_m=or_nan(alert.range_m),
        bearing_deg=or_nan(alert.bearing_deg),
        camera_bearing_deg=or_nan(alert.camera_bearing_deg),
        chip=chip_message(alert.chip_jpeg, alert.last_seen_s),
    )


def alert_array_message(alerts: Iterable[Alert], time_s: float) -> Message:
    return make(Output.ALERTS.type_name, header=header(time_s), alerts=[alert_message(alert) for alert in alerts])


def datum_frame(alert: Alert) -> str:
    """NavSatFix and Path have no field for "this is a test", so their frame's name says it."""
    return f"{'TEST_' if alert.is_test else ''}mob_{alert.id}"


def datum_message(position: Position | None, time_s: float, frame_id: str = "") -> Message:
    """With no position, a message that says "no fix", which takes the place of a latched datum."""
    fix = make(Output.DATUM.type_name, header=header(time_s, frame_id))
    fix.status.status, fix.latitude, fix.longitude, fix.altitude = STATUS_NO_FIX, math.nan, math.nan, math.nan
    if position:
        covariance = np.diag((0.0, 0.0, SEA_LEVEL_VARIANCE_M2))
        covariance[:2, :2] = covariance_m2(position)
        fix.status.status, (fix.latitude, fix.longitude) = STATUS_FIX, position.lat_lon
        fix.altitude = geoid_height_m(*position.lat_lon)
        fix.position_covariance, fix.position_covariance_type = covariance.ravel(), COVARIANCE_TYPE_KNOWN
    return fix


def search_plan_message(plan: SearchPlan, is_test: bool, time_s: float) -> Message:
    return make(
        Output.SEARCH_PLAN.type_name,
        header=header(time_s),
        alert_id=plan.alert_id,
        is_test=is_test,
        pattern=plan.pattern,
        sweep_width_m=plan.sweep_width_m,
        height_m=plan.height_m,
        waypoints=[make("yolo_bev_ros/msg/LatLon", **place._asdict()) for place in plan.waypoints],
    )
