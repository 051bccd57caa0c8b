"""The camera's attitude, from each driver's frames and signs."""

import math
from collections import deque
from itertools import pairwise

import numpy as np
from scipy.spatial.transform import Rotation

from yolo_bev_ros.geo.pose import AIRFRAME_TILT_SIGMA_DEG
from yolo_bev_ros.geo.rotations import attitude_from_body, euler_from_rotation, rotation_from_euler
from yolo_bev_ros.message_types import Message
from yolo_bev_ros.records import Attitude, FloatArray, Heading, ShipAttitude, Telemetry
from yolo_bev_ros.settings.camera import CameraSettings
from yolo_bev_ros.sources.messages.dji_gimbal import DjiGimbal
from yolo_bev_ros.sources.messages.sensors import NoReading, pose_of

ENU_TO_NED = np.array([[0.0, 1, 0], [1, 0, 0], [0, 0, -1]])
FRD_TO_FLU = np.diag([1.0, -1, -1])

# MAVLink's GIMBAL_DEVICE_FLAGS, and those of its error flags that leave the angles unknown (encoder, link).
YAW_LOCK, YAW_IN_VEHICLE_FRAME, YAW_IN_EARTH_FRAME = 16, 32, 64
ANGLES_UNKNOWN = 8 | 128
PX4_SERVO_FLAGS = 30
"""Neutral, with all three axes locked. PX4 always says this of a servo gimbal, whose angles are from the airframe."""

STALE_S = 1.0
MAX_EXTRAPOLATION_S = 0.25


def orientation_of(message: Message) -> FloatArray:
    """The message's quaternion as a matrix, in the message's own frames."""
    if hasattr(message, "orientation_covariance") and message.orientation_covariance[0] == -1:
        raise NoReading("the sensor says that it has no orientation")
    holder = pose_of(message) if hasattr(message, "pose") else message
    quaternion = next(getattr(holder, name) for name in ("orientation", "quaternion", "q") if hasattr(holder, name))
    xyzw = (quaternion.x, quaternion.y, quaternion.z, quaternion.w)
    if not 0.5 < (length := math.hypot(*xyzw)) < 2:
        raise NoReading(f"the quaternion's length is {length:g}, not 1")
    return np.asarray(Rotation.from_quat(xyzw).as_matrix())


def is_mavlink_gimbal(message: Message) -> bool:
    """Whether it is MAVROS's GimbalDeviceAttitudeStatus."""
    return hasattr(message, "flags")


def _frd_to_ned(message: Message) -> FloatArray:
    """Of a message that keeps to ROS's convention: forward-left-up in east-north-up."""
    return ENU_TO_NED @ orientation_of(message) @ FRD_TO_FLU


def ship_attitude_from(message: Message, time_s: float) -> ShipAttitude:
    """Her yaw is left out: a motion sensor's seldom counts from true north."""
    return ShipAttitude(time_s, *euler_from_rotation(_frd_to_ned(message))[1:])


class AttitudeConverter:
    """Remembers the airframe's recent headings, since a gimbal may give its yaw from the nose."""

    def __init__(self, camera: CameraSettings) -> None:
        self._camera = camera
        self._fixed_mount = camera.mount_pitch_deg is not None
        self._headings: deque[Heading] = deque(maxlen=200)
        self._body_time_s, self._body_tilt_deg = -math.inf, (0.0, 0.0)
        self._dji_gimbal = DjiGimbal()

    @property
    def warning(self) -> str | None:
        """What is wrong with the gimbal's readings, although they are used."""
        return self._dji_gimbal.warning

    def from_body(self, message: Message, time_s: float) -> list[Telemetry]:
        records = self._from_airframe(message, time_s)
        self._body_time_s = time_s
        return records

    def from_compass(self, heading_deg: float, time_s: float) -> list[Telemetry]:
        return [] if self._hears_body(time_s) else [self._remember(time_s, heading_deg)]

    def from_camera(self, message: Message, time_s: float) -> list[Telemetry]:
        is_gimbal = is_mavlink_gimbal(message) or hasattr(message, "vector")
        if self._fixed_mount:
            # One source only: two would differ by a little, and the camera would seem to shake.
            return [] if is_gimbal or self._hears_body(time_s) else self._from_airframe(message, time_s)
        if is_mavlink_gimbal(message):
            return self._from_mavlink_gimbal(message, time_s)
        if hasattr(message, "vector"):
            return [self._dji_gimbal.attitude(message.vector, time_s, self._heading_at(time_s))]
        return [Attitude(time_s, *euler_from_rotation(_frd_to_ned(message)))]

    def _from_airframe(self, message: Message, time_s: float) -> list[Telemetry]:
        body_to_ned = _frd_to_ned(message)
        heading_deg, pitch_deg, roll_deg = euler_from_rotation(body_to_ned)
        heading, self._body_tilt_deg = self._remember(time_s, heading_deg), (pitch_deg, roll_deg)
        return [heading, attitude_from_body(time_s, body_to_ned, self._camera)] if self._fixed_mount else [heading]

    def _from_mavlink_gimbal(self, message: Message, time_s: float) -> list[Telemetry]:
        """MAVROS leaves this quaternion forward-right-down, in a level frame that faces north or the nose."""
        if message.failure_flags & ANGLES_UNKNOWN:
            raise NoReading("the gimbal reports an encoder or link error")
        if message.flags == PX4_SERVO_FLAGS:
            return [self._from_servo_gimbal(orientation_of(message), time_s)]
        yaw_deg, pitch_deg, roll_deg = euler_from_rotation(orientation_of(message))
        frame_flags = message.flags & (YAW_IN_EARTH_FRAME | YAW_IN_VEHICLE_FRAME)
        from_north = frame_flags & YAW_IN_EARTH_FRAME if frame_flags else message.flags & YAW_LOCK
        zero_deg = 0.0 if from_north else self._heading_at(time_s)
        return [Attitude(time_s, None if zero_deg is None else (zero_deg + yaw_deg) % 360, pitch_deg, roll_deg)]

    def _from_servo_gimbal(self, camera_to_body: FloatArray, time_s: float) -> Attitude:
        """Some such gimbals level themselves, which PX4 cannot know, so the airframe's tilt may not apply."""
        heading_deg, tilt_deg = self._heading_at(time_s), self._body_tilt_deg if self._hears_body(time_s) else None
        rotation = rotation_from_euler(heading_deg or 0.0, *(tilt_deg or (0.0, 0.0))) @ camera_to_body
        yaw_deg, pitch_deg, roll_deg = euler_from_rotation(rotation)
        sigma_deg = math.hypot(*tilt_deg) / 2 if tilt_deg else AIRFRAME_TILT_SIGMA_DEG
        known_yaw_deg = None if heading_deg is None else yaw_deg
        return Attitude(time_s, known_yaw_deg, pitch_deg, roll_deg, extra_tilt_sigma_deg=sigma_deg)

    def _hears_body(self, time_s: float) -> bool:
        return abs(time_s - self._body_time_s) < STALE_S

    def _remember(self, time_s: float, heading_deg: float) -> Heading:
        if self._headings and not 0 < time_s - self._headings[-1].time_s < STALE_S:
            self._headings.clear()
        self._headings.append(Heading(time_s, heading_deg % 360))
        return self._headings[-1]

    def _heading_at(self, time_s: float) -> float | None:
        headings = self._headings
        if not headings or not headings[0].time_s - STALE_S < time_s < headings[-1].time_s + STALE_S:
            return None
        for later, earlier in pairwise(reversed(headings)):
            if earlier.time_s <= time_s:
                span_s = later.time_s - earlier.time_s
                ahead_s = min(time_s - later.time_s, span_s, MAX_EXTRAPOLATION_S)
                turn_deg = (later.heading_deg - earlier.heading_deg + 180) % 360 - 180
                return later.heading_deg + turn_deg * ahead_s / span_s
        return headings[0].heading_deg
