"""The simulator's records as the messages that drivers would publish, on the default topics."""

import math

import cv2
import numpy as np
from scipy.spatial.transform import Rotation

from yolo_bev_ros.message_types import Message, header, make
from yolo_bev_ros.records import (
    Attitude,
    Calibration,
    Fix,
    Frame,
    Record,
    RelativeAltitude,
    ShipAttitude,
    ShipFix,
    ShipHeading,
)
from yolo_bev_ros.sources.truth import SIMULATED_CAMERA_FRAME

JPEG_QUALITY = 85
COVARIANCE_TYPE_DIAGONAL_KNOWN = 2


def topic_and_message(record: Record, raw: bool) -> tuple[str, Message] | None:
    """None for what reaches the node by NMEA and not by a topic: the ship's heading, wind and current."""
    match record:
        case Frame():
            return "camera/image", _raw_image(record) if raw else _jpeg_image(record)
        case Calibration():
            return "camera/camera_info", _camera_info(record)
        case Attitude():
            return "camera/attitude", _quaternion(record)
        case Fix():
            return "fix", _nav_sat_fix(record, "drone_gps")
        case ShipFix():
            return "ship/fix", _nav_sat_fix(record, "ship_gps")
        case RelativeAltitude():
            return "relative_altitude", make("std_msgs/msg/Float64", data=record.height_m)
    return None


def ship_topic_and_message(record: Record) -> tuple[str, Message] | None:
    """For a ship with a fixed camera, which publishes her heading, roll and pitch too."""
    match record:
        case ShipHeading():
            return "ship/heading", make("std_msgs/msg/Float64", data=record.heading_deg)
        case ShipAttitude():
            return "ship/attitude", _quaternion(Attitude(record.time_s, 0.0, record.pitch_deg, record.roll_deg))
    return topic_and_message(record, raw=False)


def _raw_image(frame: Frame) -> Message:
    height, width, _ = frame.image.shape
    layout = {"height": height, "width": width, "encoding": "bgr8", "step": 3 * width}
    return make(
        "sensor_msgs/msg/Image", header=header(frame.time_s, SIMULATED_CAMERA_FRAME), data=frame.image.ravel(), **layout
    )


def _jpeg_image(frame: Frame) -> Message:
    _, jpeg = cv2.imencode(".jpg", frame.image, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))
    return make(
        "sensor_msgs/msg/CompressedImage",
        header=header(frame.time_s, SIMULATED_CAMERA_FRAME),
        format="bgr8; jpeg compressed bgr8",
        data=jpeg.ravel(),
    )


def _camera_info(lens: Calibration) -> Message:
    projection = np.array(((lens.fx_px, 0, lens.cx_px, 0), (0, lens.fy_px, lens.cy_px, 0), (0, 0, 1, 0)))
    return make(
        "sensor_msgs/msg/CameraInfo",
        header=header(lens.time_s, SIMULATED_CAMERA_FRAME),
        height=lens.height_px,
        width=lens.width_px,
        distortion_model="plumb_bob",
        d=np.zeros(5),
        k=projection[:, :3].ravel(),
        r=np.eye(3).ravel(),
        p=projection.ravel(),
    )


def _quaternion(attitude: Attitude) -> Message:
    """Forward-left-up in east-north-up, where yaw runs anticlockwise from east and pitch is positive down."""
    angles_deg = (90 - (attitude.yaw_deg or 0), -attitude.pitch_deg, attitude.roll_deg)
    x, y, z, w = Rotation.from_euler("ZYX", angles_deg, degrees=True).as_quat().tolist()
    quaternion = make("geometry_msgs/msg/Quaternion", x=x, y=y, z=z, w=w)
    return make("geometry_msgs/msg/QuaternionStamped", header=header(attitude.time_s, "map"), quaternion=quaternion)


def _nav_sat_fix(fix: Fix | ShipFix, frame_id: str) -> Message:
    sigmas_m = np.array((fix.horizontal_sigma_m, fix.horizontal_sigma_m, fix.vertical_sigma_m), float)
    return make(
        "sensor_msgs/msg/NavSatFix",
        header=header(fix.time_s, frame_id),
        status=make("sensor_msgs/msg/NavSatStatus", status=0, service=1),
        latitude=fix.latitude_deg,
        longitude=fix.longitude_deg,
        altitude=math.nan if fix.altitude_m is None else fix.altitude_m,
        position_covariance=np.diag(sigmas_m**2).ravel(),
        position_covariance_type=COVARIANCE_TYPE_DIAGONAL_KNOWN,
    )
