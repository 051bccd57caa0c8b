"""Which topics are read, and by which autopilot's conventions."""

from typing import Literal

from yolo_bev_ros.settings.section import Section

Datum = Literal["ellipsoid", "sea_level", "unknown"]


class InputSettings(Section):
    autopilot: Literal["auto", "generic", "mavros", "psdk"] = "auto"
    """Whose topic names and conventions to expect; auto takes the driver whose topics are there."""
    image_topic: str | None = None
    """Image or CompressedImage. Like every topic, it is the autopilot's if unset, and is not read if "none"."""
    camera_info_topic: str | None = None
    """CameraInfo. Unset, camera_info beside the image."""
    fix_topic: str | None = None
    """The drone's NavSatFix."""
    attitude_topic: str | None = None
    """The camera's attitude: Imu, QuaternionStamped or a driver's gimbal. With a fixed mount, the airframe's."""
    body_attitude_topic: str | None = None
    """The airframe's attitude, forward-left-up in ENU: Imu, QuaternionStamped, PoseStamped or Odometry."""
    heading_topic: str | None = None
    """The drone's heading, in degrees clockwise from true north: Float64 or Float32."""
    relative_altitude_topic: str | None = None
    """Metres above the take-off point: Float64, Float32, or the z of a PoseStamped or Odometry."""
    altitude_topic: str | None = None
    """Metres above any level, where there is no relative altitude. The home altitude is taken from it."""
    home_altitude_topic: str | None = None
    """The take-off point, in metres above the same level as the altitude."""
    ship_fix_topic: str | None = None
    """The ship's NavSatFix."""
    button_topic: str = "mob/button"
    """A man-overboard button: a Bool that is true while it is pressed."""
    ship_heading_topic: str | None = None
    """The ship's true heading in degrees: Float64 or Float32. Unset, ship/heading, for a fixed camera or a hull."""
    ship_attitude_topic: str | None = None
    """The ship's roll and pitch, forward-left-up: Imu, QuaternionStamped or a pose. Unset, ship/attitude, likewise."""
    fix_datum: Datum | None = None
    """What the altitude of the drone's fix is measured from. Unset: ellipsoid for MAVROS, otherwise unknown."""
    ship_fix_datum: Datum = "unknown"
    """What the altitude of the ship's fix is measured from."""
