"""The part that each topic plays, and where each autopilot's driver publishes it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Literal

from yolo_bev_ros.records import AltitudeDatum
from yolo_bev_ros.settings import Settings

Role = Literal[
    "image",
    "camera_info",
    "fix",
    "attitude",
    "body_attitude",
    "heading",
    "relative_altitude",
    "altitude",
    "home_altitude",
    "ship_fix",
    "ship_heading",
    "ship_attitude",
]
SHIP_ROLES: tuple[Role, ...] = ("ship_fix", "ship_heading", "ship_attitude")

NOT_READ = "none"

MAVROS_GIMBAL = "mavros_msgs/msg/GimbalDeviceAttitudeStatus"
PSDK_GIMBAL = "geometry_msgs/msg/Vector3Stamped"
NUMBERS = ("std_msgs/msg/Float64", "std_msgs/msg/Float32")
POSES = ("geometry_msgs/msg/PoseStamped", "nav_msgs/msg/Odometry")
ORIENTATIONS = ("sensor_msgs/msg/Imu", "geometry_msgs/msg/QuaternionStamped")

ROLE_TYPES: Mapping[Role, tuple[str, ...]] = {
    "image": ("sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage"),
    "camera_info": ("sensor_msgs/msg/CameraInfo",),
    "fix": ("sensor_msgs/msg/NavSatFix",),
    "attitude": (*ORIENTATIONS, *POSES, MAVROS_GIMBAL, PSDK_GIMBAL),
    "body_attitude": (*ORIENTATIONS, *POSES),
    "heading": NUMBERS,
    "relative_altitude": (*NUMBERS, *POSES),
    "altitude": NUMBERS,
    "home_altitude": NUMBERS,
    "ship_fix": ("sensor_msgs/msg/NavSatFix",),
    "ship_heading": NUMBERS,
    "ship_attitude": (*ORIENTATIONS, *POSES),
}


@dataclass(frozen=True)
class Topic:
    role: Role
    name: str
    type_name: str
    datum: AltitudeDatum = "unknown"
    """Of a fix's altitude."""
    rectified: bool = False
    """Of a CameraInfo: the pictures are already undistorted, so its P holds and not its K."""


@dataclass(frozen=True)
class Profile:
    names: Mapping[Role, tuple[str, ...]]
    """Relative to the node's namespace, best first."""
    fix_datum: AltitudeDatum = "unknown"
    start_advice: Mapping[Role, str] = field(default_factory=dict)
    """What makes the driver send on a topic that it advertises in any case."""


def _psdk(*names: str) -> tuple[str, ...]:
    # The driver's launch file puts it in the namespace "wrapper" unless told otherwise.
    return tuple(f"{namespace}psdk_ros2/{name}" for name in names for namespace in ("wrapper/", ""))


GENERIC = Profile(
    {
        "image": ("camera/image", "camera/image_raw"),
        "camera_info": ("camera/camera_info",),
        "fix": ("fix",),
        "attitude": ("camera/attitude",),
        "body_attitude": ("imu/data",),
        "relative_altitude": ("relative_altitude",),
        "ship_fix": ("ship/fix",),
        "ship_heading": ("ship/heading",),
        "ship_attitude": ("ship/attitude",),
    }
)

MAVROS = Profile(
    {
        "fix": ("mavros/global_position/global", "mavros/global_position/raw/fix"),
        "attitude": ("mavros/gimbal_control/device/attitude_status",),
        "body_attitude": ("mavros/imu/data", "mavros/local_position/pose", "mavros/global_position/local"),
        "heading": ("mavros/global_position/compass_hdg",),
        "relative_altitude": ("mavros/global_position/rel_alt", "mavros/global_position/local"),
    },
    fix_datum="ellipsoid",
    start_advice=dict.fromkeys(
        ("fix", "attitude", "body_attitude", "heading", "relative_altitude"),
        "ArduPilot streams nothing until it is asked: call mavros/set_stream_rate, or set its SRn_ parameters",
    ),
)

# height_above_ground is left out: out of range of its sensors, as over water, it silently holds its last value.
PSDK = Profile(
    {
        "image": _psdk("main_camera_stream"),
        "fix": _psdk("gps_position_fused", "gps_position"),
        "attitude": _psdk("gimbal_angles"),
        "body_attitude": _psdk("attitude", "imu"),
        "altitude": _psdk("altitude_sea_level"),
        "home_altitude": _psdk("home_point_altitude"),
    },
    start_advice={"image": "psdk_ros2 sends no pictures until its service camera_setup_streaming is called"},
)

PROFILES = {"generic": GENERIC, "mavros": MAVROS, "psdk": PSDK}


def candidate_profiles(settings: Settings) -> list[Profile]:
    """Best first. The generic names stand in for whatever a driver does not publish."""
    if settings.inputs.autopilot == "auto":
        return [MAVROS, PSDK, GENERIC]
    return [GENERIC] if settings.inputs.autopilot == "generic" else [PROFILES[settings.inputs.autopilot], GENERIC]


def configured_name(role: Role, settings: Settings) -> str | None:
    name: str | None = getattr(settings.inputs, f"{role}_topic")
    if settings.fixed.is_set and role not in ("image", "camera_info", *SHIP_ROLES):
        return NOT_READ
    if name is None and role in SHIP_ROLES[1:]:
        is_needed = settings.hull.is_set or any(each.fixed.is_set for each in settings.by_camera.values())
        return None if is_needed else NOT_READ
    return NOT_READ if name and name.lower() == NOT_READ else name


def without_the_ship(settings: Settings) -> Settings:
    """For one of several cameras, which reads its own topics alone."""
    return _not_reading(SHIP_ROLES, settings)


def only_the_ship(settings: Settings) -> Settings:
    """For the ship's topics, which are read once for all the cameras."""
    return _not_reading([role for role in ROLE_TYPES if role not in SHIP_ROLES], settings)


def _not_reading(roles: Iterable[Role], settings: Settings) -> Settings:
    inputs = settings.inputs.model_copy(update={f"{role}_topic": NOT_READ for role in roles})
    return settings.model_copy(update={"inputs": inputs})


def camera_folder(image_name: str) -> str:
    """Where image_transport puts an image's camera_info, with the closing slash."""
    folder, slash, _ = image_name.removesuffix("/compressed").rpartition("/")
    return folder + slash


def describe_topics(names: Mapping[Role, str], types: Mapping[str, str], settings: Settings) -> dict[Role, Topic]:
    """Adds what the converter must know of each chosen topic."""
    rectified = "image_rect" in names.get("image", "")
    datums = {"fix": _fix_datum(names.get("fix", ""), settings), "ship_fix": settings.inputs.ship_fix_datum}
    return {
        role: Topic(role, name, types[name], datums.get(role, "unknown"), rectified and role == "camera_info")
        for role, name in names.items()
    }


def _fix_datum(name: str, settings: Settings) -> AltitudeDatum:
    if settings.inputs.fix_datum:
        return settings.inputs.fix_datum
    for profile in candidate_profiles(settings):
        renamed = profile is PROFILES.get(settings.inputs.autopilot) and settings.inputs.fix_topic
        if renamed or any(is_drivers(name, drivers_name) for drivers_name in profile.names["fix"]):
            return profile.fix_datum
    return "unknown"


def is_one_of(name: str, relative_names: tuple[str, ...]) -> bool:
    """In whichever namespace."""
    return f"/{name}".endswith(tuple(f"/{relative_name}" for relative_name in relative_names))


def is_drivers(name: str, drivers_name: str) -> bool:
    """MAVROS often runs under the drone's name in place of its own, and this plugin's name is telling enough."""
    return is_one_of(name, (drivers_name.replace("mavros/global_position", "global_position"),))


def how_to_start(topic: Topic) -> list[str]:
    """Advice for a topic that is advertised but silent, if it belongs to a driver that must be asked."""
    return [
        profile.start_advice[topic.role]
        for profile in PROFILES.values()
        if topic.role in profile.start_advice
        and any(is_drivers(topic.name, name) for name in profile.names[topic.role])
    ]


def short_type(type_name: str) -> str:
    return type_name.rpartition("/")[2]


def wrong_type(role: Role, name: str, type_name: str) -> str:
    return f"{name} is {short_type(type_name)}, not {' or '.join(map(short_type, ROLE_TYPES[role]))}"
