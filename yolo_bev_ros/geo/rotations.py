"""Rotations from a forward-right-down frame to north-east-down, as [3, 3] matrices."""

import math
from dataclasses import replace

import cv2
import numpy as np

from yolo_bev_ros.records import Attitude, FloatArray
from yolo_bev_ros.settings.camera import CameraSettings


def rotation_from_euler(yaw_deg: float, pitch_deg: float, roll_deg: float) -> FloatArray:
    """Rz(yaw) Ry(pitch) Rx(roll)."""
    angles = [math.radians(angle) for angle in (yaw_deg, pitch_deg, roll_deg)]
    (cy, cp, cr), (sy, sp, sr) = map(math.cos, angles), map(math.sin, angles)
    return np.array(
        (
            (cy * cp, cy * sp * sr - sy * cr, cy * sp * cr + sy * sr),
            (sy * cp, sy * sp * sr + cy * cr, sy * sp * cr - cy * sr),
            (-sp, cp * sr, cp * cr),
        )
    )


def euler_from_rotation(rotation: FloatArray) -> tuple[float, float, float]:
    """Yaw (0 to 360), pitch and roll in degrees, with the roll between -90 and 90 when looking steeply down.

    A camera a hair past the vertical thus keeps its yaw and gets a pitch below -90, instead of turning about.
    """
    level = math.hypot(rotation[0, 0], rotation[1, 0])
    pitch_deg = math.degrees(math.atan2(-rotation[2, 0], level))
    if level < 1e-7:  # straight down, yaw and roll are the same turn
        return math.degrees(math.atan2(-rotation[0, 1], rotation[1, 1])) % 360, pitch_deg, 0.0
    yaw_deg = math.degrees(math.atan2(rotation[1, 0], rotation[0, 0]))
    roll_deg = math.degrees(math.atan2(rotation[2, 1], rotation[2, 2]))
    if abs(roll_deg) > 90 and pitch_deg < -45:
        return (yaw_deg + 180) % 360, -180 - pitch_deg, roll_deg - math.copysign(180, roll_deg)
    return yaw_deg % 360, pitch_deg, roll_deg


def picture_heading_deg(rotation: FloatArray) -> float:
    """The bearing of "ahead" in the picture. Unlike yaw, it is steady when the camera looks nearly straight down."""
    return math.degrees(math.atan2(-rotation[0, 1], rotation[1, 1])) % 360


def rotation_between(first: FloatArray, second: FloatArray, fraction: float) -> FloatArray:
    """That fraction of the shortest turn from one to the other."""
    turn, _ = cv2.Rodrigues(first.T @ second)
    return np.asarray(first @ cv2.Rodrigues(turn * fraction)[0], np.float64)


def attitude_from_body(time_s: float, body_to_ned: FloatArray, camera: CameraSettings) -> Attitude:
    """The attitude of a camera on a fixed mount. With no mount set, the body is the camera itself."""
    mount = rotation_from_euler(camera.mount_yaw_deg, camera.mount_pitch_deg or 0.0, camera.mount_roll_deg)
    return Attitude(time_s, *euler_from_rotation(body_to_ned @ mount))


def trimmed_rotations(
    reported: FloatArray, camera: CameraSettings, yaw_deg: float, pitch_deg: float, roll_deg: float
) -> FloatArray:
    """Corrects [..., 3, 3] reported rotations. Those of a fixed mount already hold the angles that `camera` gives."""
    if camera.mount_pitch_deg is None:
        return rotation_from_euler(yaw_deg, 0, 0) @ reported @ rotation_from_euler(0, pitch_deg, roll_deg)
    as_read = rotation_from_euler(camera.mount_yaw_deg, camera.mount_pitch_deg, camera.mount_roll_deg)
    mount = rotation_from_euler(yaw_deg, camera.mount_pitch_deg, roll_deg)
    return reported @ (as_read.T @ mount @ rotation_from_euler(0, pitch_deg, 0))


def trimmed(attitude: Attitude, camera: CameraSettings, as_read: CameraSettings | None = None) -> Attitude:
    """Corrects a reported attitude. `as_read` are the settings with which it was decoded, if they have changed."""
    as_read = as_read or camera
    trims_deg = camera.mount_yaw_deg, camera.pitch_trim_deg, camera.mount_roll_deg
    is_gimbal = camera.mount_pitch_deg is None
    if trims_deg == ((0, 0, 0) if is_gimbal else (as_read.mount_yaw_deg, 0, as_read.mount_roll_deg)):
        return attitude
    reported = rotation_from_euler(attitude.yaw_deg or 0.0, attitude.pitch_deg, attitude.roll_deg)
    yaw_deg, pitch_deg, roll_deg = euler_from_rotation(trimmed_rotations(reported, as_read, *trims_deg))
    return replace(
        attitude, yaw_deg=None if attitude.yaw_deg is None else yaw_deg, pitch_deg=pitch_deg, roll_deg=roll_deg
    )
