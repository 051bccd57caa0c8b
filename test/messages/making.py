"""ROS messages as drivers fill them."""

import cv2
import numpy as np

from yolo_bev_ros.message_types import header, make
from yolo_bev_ros.settings import load_settings

IMAGE, COMPRESSED = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"
FIX, INFO, IMU = "sensor_msgs/msg/NavSatFix", "sensor_msgs/msg/CameraInfo", "sensor_msgs/msg/Imu"
QUATERNION, FLOAT64 = "geometry_msgs/msg/QuaternionStamped", "std_msgs/msg/Float64"


def settings_with(**values):
    """Double underscores stand for dots."""
    return load_settings(None, {name.replace("__", "."): value for name, value in values.items()})


def raw_image(rows, encoding, width, height, time_s=1.0, padding=0, big_endian=False):
    rows = np.ascontiguousarray(rows).reshape(len(rows), -1).view(np.uint8)
    rows = np.pad(rows, ((0, 0), (0, padding)), constant_values=255)
    return make(
        IMAGE,
        header=header(time_s),
        height=height,
        width=width,
        encoding=encoding,
        is_bigendian=int(big_endian),
        step=rows.shape[1],
        data=rows.ravel(),
    )


def bgr_image(pixels, time_s=1.0):
    return raw_image(pixels, "bgr8", pixels.shape[1], pixels.shape[0], time_s)


def compressed(content, image_format="jpeg", time_s=1.0):
    return make(COMPRESSED, header=header(time_s), format=image_format, data=np.frombuffer(content, np.uint8))


def jpeg(pixels, time_s=1.0):
    return compressed(cv2.imencode(".jpg", pixels)[1], "bgr8; jpeg compressed bgr8", time_s)


def fix(time_s, latitude=50.0, longitude=-4.0, altitude=90.0, status=0, variances=None):
    return make(
        FIX,
        header=header(time_s),
        status=make("sensor_msgs/msg/NavSatStatus", status=status, service=1),
        latitude=latitude,
        longitude=longitude,
        altitude=altitude,
        position_covariance=np.diag(variances or (0.0, 0.0, 0.0)).astype(float).ravel(),
        position_covariance_type=2 if variances else 0,
    )


def camera_info(time_s, width, height, focal_px, binning=0, window=(0, 0, 0, 0), distortion=(), rectified_focal_px=0.0):
    cx, cy = (width - 1) / 2, (height - 1) / 2
    roi = dict(zip(("x_offset", "y_offset", "width", "height"), window, strict=True))
    return make(
        INFO,
        header=header(time_s),
        height=height,
        width=width,
        distortion_model="plumb_bob",
        d=np.array(distortion, float),
        k=np.array([focal_px, 0, cx, 0, focal_px, cy, 0, 0, 1.0]),
        r=np.eye(3).ravel(),
        p=np.array([rectified_focal_px, 0, cx, 0, 0, rectified_focal_px, cy, 0, 0, 0, 1.0, 0]),
        binning_x=binning,
        binning_y=binning,
        roi=make("sensor_msgs/msg/RegionOfInterest", **roi, do_rectify=False),
    )


def quaternion(xyzw):
    return make("geometry_msgs/msg/Quaternion", **dict(zip("xyzw", map(float, xyzw), strict=True)))


def vector(x=0.0, y=0.0, z=0.0):
    return make("geometry_msgs/msg/Vector3", x=x, y=y, z=z)


def quaternion_stamped(time_s, xyzw):
    return make(QUATERNION, header=header(time_s), quaternion=quaternion(xyzw))


def imu(time_s, xyzw, has_orientation=True):
    return make(
        IMU,
        header=header(time_s),
        orientation=quaternion(xyzw),
        orientation_covariance=np.array([0.0 if has_orientation else -1.0, *[0.0] * 8]),
        angular_velocity=vector(),
        angular_velocity_covariance=np.zeros(9),
        linear_acceleration=vector(),
        linear_acceleration_covariance=np.zeros(9),
    )


def number(value, bits=64):
    return make(f"std_msgs/msg/Float{bits}", data=float(value))
