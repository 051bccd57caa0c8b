"""East-north-up frames on the sea, for RViz and for planners that work in metres."""

from yolo_bev_ros.geo.earth import Place, offset_m, to_earth_centred
from yolo_bev_ros.geo.geoid import geoid_height_m
from yolo_bev_ros.message_types import Message, header, make
from yolo_bev_ros.outputs.messages.topics import Output
from yolo_bev_ros.records import SearchPlan

EARTH_FRAME = "earth"  # Earth-centred, as in REP 105


def point_message(origin: Place, place: Place, height_m: float = 0.0) -> Message:
    east_m, north_m = offset_m(origin, place)
    return make("geometry_msgs/msg/Point", x=east_m, y=north_m, z=height_m)


def frame_message(origin: Place, frame_id: str, time_s: float) -> Message:
    """The transform from the Earth's frame to the one at sea level at `origin`."""
    from scipy.spatial.transform import Rotation  # slow to import, and the node needs this package before its model

    latitude_deg, longitude_deg = origin.latitude_deg, origin.longitude_deg
    centred_m = to_earth_centred().transform(longitude_deg, latitude_deg, geoid_height_m(latitude_deg, longitude_deg))
    turn = Rotation.from_euler("ZX", (longitude_deg + 90, 90 - latitude_deg), degrees=True)
    transform = make(
        "geometry_msgs/msg/Transform",
        translation=make("geometry_msgs/msg/Vector3", **dict(zip("xyz", centred_m, strict=True))),
        rotation=make("geometry_msgs/msg/Quaternion", **dict(zip("xyzw", turn.as_quat().tolist(), strict=True))),
    )
    stamped = make(
        "geometry_msgs/msg/TransformStamped",
        header=header(time_s, EARTH_FRAME),
        child_frame_id=frame_id,
        transform=transform,
    )
    return make(Output.TF.type_name, transforms=[stamped])


def path_message(plan: SearchPlan, origin: Place, frame_header: Message) -> Message:
    poses = [
        make(
            "geometry_msgs/msg/PoseStamped",
            header=frame_header,
            pose=make("geometry_msgs/msg/Pose", position=point_message(origin, waypoint, plan.height_m)),
        )
        for waypoint in plan.waypoints
    ]
    return make(Output.SEARCH_PATH.type_name, header=frame_header, poses=poses)
