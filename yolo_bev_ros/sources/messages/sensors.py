"""Fixes, lenses and bare numbers, from their messages."""

import math
from dataclasses import replace

from yolo_bev_ros.geo.calibration import make_calibration
from yolo_bev_ros.message_types import Message
from yolo_bev_ros.records import Calibration, Fix, ShipFix
from yolo_bev_ros.sources.messages.profiles import Topic

STATUS_NO_FIX = -1
COVARIANCE_UNKNOWN = 0
HIGHEST_M, WIDEST_SIGMA_M = 10_000.0, 100_000.0
"""Beyond these, a number is a driver's way of saying that it does not know."""


class NoReading(Exception):
    """A well-formed message that holds nothing to go by. The text says why."""


def fix_from(message: Message, time_s: float, topic: Topic) -> Fix | ShipFix:
    """Some drivers never set the status, so only "no fix" is believed, and the coordinates judge the rest."""
    altitude_m = float(message.altitude)
    variances_m2 = message.position_covariance
    known = message.position_covariance_type != COVARIANCE_UNKNOWN
    fix = (ShipFix if topic.role == "ship_fix" else Fix)(
        time_s,
        float(message.latitude),
        float(message.longitude),
        # Exactly zero is a field that nobody filled.
        altitude_m if 0 < abs(altitude_m) < HIGHEST_M else None,
        topic.datum,
        _sigma(max(variances_m2[0], variances_m2[4])) if known else None,
        _sigma(variances_m2[8]) if known else None,
    )
    if message.status.status == STATUS_NO_FIX:
        raise NoReading("the receiver says that it has no fix")
    if not fix.usable:
        raise NoReading(f"the position is {fix.latitude_deg:g}, {fix.longitude_deg:g}")
    return fix


def _sigma(variance: float) -> float | None:
    return min(math.sqrt(variance), WIDEST_SIGMA_M) if 0 < variance < math.inf else None


def number_from(message: Message) -> float:
    """The value of a Float message, or the z of a pose."""
    value = float(message.data if hasattr(message, "data") else pose_of(message).position.z)
    if not abs(value) < HIGHEST_M:
        raise NoReading(f"the value is {value:g}")
    return value


def pose_of(message: Message) -> Message:
    """Of a PoseStamped or an Odometry."""
    return getattr(message.pose, "pose", message.pose)


def calibration_from(message: Message, time_s: float, rectified: bool) -> Calibration | None:
    """For the pictures as published: K describes the whole sensor, before any window or binning."""
    if message.k[0] == 0:
        return None
    matrix, distortion = list(map(float, message.k)), list(map(float, message.d))
    model = message.distortion_model
    if rectified:
        projection = list(map(float, message.p))
        matrix = projection[0:3] + projection[4:7] + projection[8:11] if projection[0] else matrix
        distortion, model = [], "plumb_bob"
    sensor = make_calibration(time_s, int(message.width), int(message.height), matrix, distortion, model)
    window, across, down = message.roi, max(int(message.binning_x), 1), max(int(message.binning_y), 1)
    return replace(
        sensor,
        width_px=max((int(window.width) or sensor.width_px) // across, 1),
        height_px=max((int(window.height) or sensor.height_px) // down, 1),
        fx_px=sensor.fx_px / across,
        fy_px=sensor.fy_px / down,
        cx_px=(sensor.cx_px - int(window.x_offset) + 0.5) / across - 0.5,
        cy_px=(sensor.cy_px - int(window.y_offset) + 0.5) / down - 0.5,
    )
