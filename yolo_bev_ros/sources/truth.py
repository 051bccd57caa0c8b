"""What is really there, and its form as a vision_msgs/Detection2DArray.

A detection's id names the object, and its first result gives the class and, as the pose's position, the true place in
Earth-centred coordinates (REP 105's `earth` frame). A box of no size means in the water but out of sight.
"""

import math
from dataclasses import dataclass

from yolo_bev_ros.geo.earth import to_earth_centred
from yolo_bev_ros.message_types import Message, header, make, seconds
from yolo_bev_ros.records import PERSON, LatLon

TRUTH_TOPIC = "truth"
TRUTH_TYPE = "vision_msgs/msg/Detection2DArray"
SIMULATED_CAMERA_FRAME = "simulated_camera"
"""Marks the simulator's pictures, so that a score on them is never taken for a real one."""
EARTH_RADII_M = (6.3e6, 6.4e6)


@dataclass(frozen=True)
class TrueObject:
    id: str
    """The same in every frame; empty if the labels do not follow objects."""
    class_name: str
    box_xyxy: tuple[float, float, float, float] | None
    """None while it is out of the picture or under water."""
    place: LatLon | None
    ignored: bool = False
    """A region in which a box is neither right nor wrong."""


@dataclass(frozen=True)
class TruthFrame:
    time_s: float
    objects: tuple[TrueObject, ...]
    """Everyone in the water, and whatever else is in sight."""
    has_boxes: bool = True
    """False for a GPS track, which says nothing of the picture."""

    @property
    def people(self) -> list[TrueObject]:
        return [thing for thing in self.objects if thing.class_name == PERSON]


def truth_message(truth: TruthFrame, frame_id: str) -> Message:
    detections = [_detection(thing, truth.time_s) for thing in truth.objects]
    return make(TRUTH_TYPE, header=header(truth.time_s, frame_id), detections=detections)


def truth_from_message(message: Message, arrival_s: float) -> TruthFrame:
    return TruthFrame(seconds(message.header.stamp) or arrival_s, tuple(map(_true_object, message.detections)))


def _detection(thing: TrueObject, time_s: float) -> Message:
    left, top, right, bottom = thing.box_xyxy or (0.0, 0.0, 0.0, 0.0)
    centre = make("vision_msgs/msg/Point2D", x=(left + right) / 2, y=(top + bottom) / 2)
    x, y, z = to_earth_centred().transform(*thing.place[::-1], 0.0) if thing.place else (0.0, 0.0, 0.0)
    pose = make("geometry_msgs/msg/Pose", position=make("geometry_msgs/msg/Point", x=x, y=y, z=z))
    result = make(
        "vision_msgs/msg/ObjectHypothesisWithPose",
        hypothesis=make("vision_msgs/msg/ObjectHypothesis", class_id=thing.class_name, score=1.0),
        pose=make("geometry_msgs/msg/PoseWithCovariance", pose=pose),
    )
    box = make(
        "vision_msgs/msg/BoundingBox2D",
        center=make("vision_msgs/msg/Pose2D", position=centre),
        size_x=right - left,
        size_y=bottom - top,
    )
    return make("vision_msgs/msg/Detection2D", header=header(time_s, "earth"), results=[result], bbox=box, id=thing.id)


def _true_object(detection: Message) -> TrueObject:
    centre, half_width, half_height = (
        detection.bbox.center.position,
        detection.bbox.size_x / 2,
        detection.bbox.size_y / 2,
    )
    box = (centre.x - half_width, centre.y - half_height, centre.x + half_width, centre.y + half_height)
    class_name, place = PERSON, None
    if detection.results:
        class_name, point = detection.results[0].hypothesis.class_id, detection.results[0].pose.pose.position
        if EARTH_RADII_M[0] < math.hypot(point.x, point.y, point.z) < EARTH_RADII_M[1]:
            longitude_deg, latitude_deg, _ = to_earth_centred().transform(
                point.x, point.y, point.z, direction="INVERSE"
            )
            place = LatLon(latitude_deg, longitude_deg)
    in_sight = half_width > 0 and half_height > 0 and all(abs(edge_px) < 1e9 for edge_px in box)
    return TrueObject(detection.id, class_name, box if in_sight else None, place)
