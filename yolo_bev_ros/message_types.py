"""The ROS message types that the product reads and writes, usable with no ROS installed."""

from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from rosbags.interfaces import Nodetype
from rosbags.typesys import Stores, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

Message = Any
"""A rosbags or an rclpy message. Both are generated, and have the same fields."""

NANOSECONDS = 1_000_000_000
DTYPES = {"byte": "uint8", "char": "uint8"}

# A link to the top-level msg/ folder, so that a wheel carries the same files that colcon builds.
OUR_DEFINITIONS = Path(__file__).parent / "msg_definitions"

# The field layout of vision_msgs 4, which rosbags does not bundle.
VISION_DEFINITIONS = {
    "Point2D": "float64 x\nfloat64 y",
    "Pose2D": "Point2D position\nfloat64 theta",
    "BoundingBox2D": "Pose2D center\nfloat64 size_x\nfloat64 size_y",
    "ObjectHypothesis": "string class_id\nfloat64 score",
    "ObjectHypothesisWithPose": "ObjectHypothesis hypothesis\ngeometry_msgs/PoseWithCovariance pose",
    "Detection2D": "std_msgs/Header header\nObjectHypothesisWithPose[] results\nBoundingBox2D bbox\nstring id",
    "Detection2DArray": "std_msgs/Header header\nDetection2D[] detections",
}


@cache
def typestore() -> Typestore:
    """Jazzy's types, vision_msgs and ours."""
    definitions = {f"vision_msgs/msg/{name}": text for name, text in VISION_DEFINITIONS.items()}
    for path in OUR_DEFINITIONS.glob("*.msg"):
        definitions[f"yolo_bev_ros/msg/{path.stem}"] = path.read_text(encoding="utf-8")
    types: dict[str, Any] = {}
    for type_name, text in definitions.items():
        types.update(get_types_from_msg(text, type_name))
    store = get_typestore(Stores.ROS2_JAZZY)
    store.register(types)
    return store


def make(type_name: str, /, **fields: Any) -> Message:
    """A message of a type such as "sensor_msgs/msg/NavSatFix". Fields left out are zero or empty."""
    message_class, scalars, others = _blank(type_name)
    for name, description in others:
        if name not in fields:
            fields[name] = _zero(description)
    return message_class(**(scalars | fields))


@cache
def _blank(type_name: str) -> tuple[Any, dict[str, Any], list[tuple[str, Any]]]:
    """The class, the defaults that messages can share, and the fields that each needs afresh."""
    described = typestore().fielddefs[type_name][1]
    scalars = {name: _zero(description) for name, description in described if description[0] == Nodetype.BASE}
    if type_name == "geometry_msgs/msg/Quaternion":
        scalars["w"] = 1.0
    return typestore().types[type_name], scalars, [field for field in described if field[0] not in scalars]


def _zero(description: Any) -> Any:
    kind, detail = description
    if kind == Nodetype.NAME:
        return make(detail)
    if kind == Nodetype.BASE:
        return "" if detail[0] == "string" else np.dtype(DTYPES.get(detail[0], detail[0])).type().item()
    element, length = detail[0], detail[1] if kind == Nodetype.ARRAY else 0
    if element[0] == Nodetype.NAME or element[1][0] == "string":
        return [_zero(element) for _ in range(length)]
    return np.zeros(length, DTYPES.get(element[1][0], element[1][0]))


def stamp(time_s: float) -> Message:
    # Splitting first keeps the nanoseconds, which a float the size of a Unix time cannot hold once multiplied.
    whole_s, fraction_s = divmod(time_s, 1)
    carry, nanosec = divmod(round(fraction_s * NANOSECONDS), NANOSECONDS)
    sec = int(whole_s) + carry
    # ROS's seconds end in 2038. A later date, as from a drone's wrong clock, wraps round and keeps its intervals.
    return make("builtin_interfaces/msg/Time", sec=sec if abs(sec) < 2**31 else sec % 2**31, nanosec=nanosec)


def seconds(time: Message) -> float:
    """Of a builtin_interfaces/Time."""
    return float(time.sec + time.nanosec / NANOSECONDS)


def header(time_s: float, frame_id: str = "") -> Message:
    return make("std_msgs/msg/Header", stamp=stamp(time_s), frame_id=frame_id)


def serialize(message: Message) -> bytes:
    """A rosbags message as CDR, which is what DDS carries and what ROS 2 bags hold."""
    return bytes(typestore().serialize_cdr(message, message.__msgtype__))


def deserialize(cdr: bytes | memoryview, type_name: str) -> Message:
    """Arrays in the result are views of `cdr`, so an image is not copied."""
    return typestore().deserialize_cdr(memoryview(cdr), type_name)
