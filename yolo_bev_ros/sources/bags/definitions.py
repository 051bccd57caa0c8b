"""Finds the definition of a recorded type: the standard's, the bag's own, or ours for bags too old to carry any."""

from functools import cache

from rosbags.typesys import Stores, TypesysError, get_types_from_msg, get_typestore
from rosbags.typesys.store import Typestore

from yolo_bev_ros.message_types import typestore
from yolo_bev_ros.sources.messages.profiles import MAVROS_GIMBAL

# The layout of those of their types that we read is the same in ROS 1 and in every ROS 2.
STABLE_PACKAGES = ("builtin_interfaces/", "std_msgs/", "geometry_msgs/", "sensor_msgs/", "nav_msgs/")

FALLBACK_DEFINITIONS = {
    MAVROS_GIMBAL: """
        std_msgs/Header header
        uint8 target_system
        uint8 target_component
        uint16 flags
        geometry_msgs/Quaternion q
        float32 angular_velocity_x
        float32 angular_velocity_y
        float32 angular_velocity_z
        uint32 failure_flags
    """
}


@cache
def store_for(type_name: str, recorded_definition: str = "") -> Typestore:
    """A typestore that knows the type, if anything does."""
    known = typestore().fielddefs
    definition = recorded_definition or FALLBACK_DEFINITIONS.get(type_name)
    if not definition or (type_name in known and type_name.startswith(STABLE_PACKAGES)):
        return typestore()
    try:
        recorded = get_types_from_msg(definition, type_name)
    except TypesysError:  # rosbags parses less than ROS allows.
        return store_for(type_name) if recorded_definition else typestore()
    # ROS 1's header has a sequence number, which the conversion to CDR drops.
    recorded.pop("std_msgs/msg/Header", None)
    store = get_typestore(Stores.EMPTY)
    store.register({**{name: known[name] for name in known if name.startswith(STABLE_PACKAGES)}, **recorded})
    return store
