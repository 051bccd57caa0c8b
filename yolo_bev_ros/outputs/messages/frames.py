"""What was found in one frame, as messages under that frame's header."""

from functools import cache

import cv2
import numpy as np

from yolo_bev_ros.message_types import Message, make, stamp
from yolo_bev_ros.outputs.drawing import BLACK, FONT, YELLOW, draw_result
from yolo_bev_ros.outputs.messages.alerts import or_nan, position_message
from yolo_bev_ros.outputs.messages.topics import Output
from yolo_bev_ros.records import Contact, ContactState, FrameResult, Image, Origin

JPEG_QUALITY = 85


def detections_message(result: FrameResult, header: Message) -> Message:
    found = result.detections
    rows = zip(found.boxes_xyxy.tolist(), found.names, found.scores.tolist(), result.contact_ids, strict=True)
    return make(Output.DETECTIONS.type_name, header=header, detections=[_detection(header, *row) for row in rows])


def _detection(header: Message, box_xyxy: list[float], name: str, score: float, contact_id: int | None) -> Message:
    left, top, right, bottom = box_xyxy
    centre = make("vision_msgs/msg/Point2D", x=(left + right) / 2, y=(top + bottom) / 2)
    hypothesis = make("vision_msgs/msg/ObjectHypothesis", class_id=name, score=score)
    return make(
        "vision_msgs/msg/Detection2D",
        header=header,
        results=[make("vision_msgs/msg/ObjectHypothesisWithPose", hypothesis=hypothesis, pose=_no_pose())],
        bbox=make(
            "vision_msgs/msg/BoundingBox2D",
            center=make("vision_msgs/msg/Pose2D", position=centre, theta=0.0),
            size_x=right - left,
            size_y=bottom - top,
        ),
        id="" if contact_id is None else str(contact_id),
    )


@cache
def _no_pose() -> Message:
    """Shared, as building it would take longer than the rest of a detection."""
    return make("geometry_msgs/msg/PoseWithCovariance")


def contacts_message(result: FrameResult, header: Message, origin: Origin) -> Message:
    contacts = [_contact(contact) for contact in result.contacts]
    return make(Output.CONTACTS.type_name, header=header, is_test=origin is not Origin.LIVE, contacts=contacts)


def _contact(contact: Contact) -> Message:
    return make(
        "yolo_bev_ros/msg/Contact",
        id=str(contact.id),
        class_name=contact.class_name,
        # The message has no state for a possible contact, which has a topic of its own.
        state=(ContactState.TENTATIVE if contact.state is ContactState.POSSIBLE else contact.state).value,
        suppressed_because=contact.suppressed_because or "",
        alert_id=contact.alert_id or "",
        first_seen=stamp(contact.first_seen_s),
        last_seen=stamp(contact.last_seen_s),
        in_view=contact.box_xyxy is not None,
        confidence=contact.confidence,
        position=position_message(contact.position),
        camera_bearing_deg=or_nan(contact.camera_bearing_deg),
    )


def annotated_picture(result: FrameResult, origin: Origin, max_width_px: int | None = None) -> Image:
    picture = draw_result(result, max_width_px)
    if origin is not Origin.LIVE:
        for colour, thickness in ((BLACK, 5), (YELLOW, 2)):
            cv2.putText(picture, f"TEST: {origin.value}", (10, 28), FONT, 0.8, colour, thickness, cv2.LINE_AA)
    return picture


def image_message(picture: Image, header: Message) -> Message:
    height, width, channels = picture.shape
    layout = {"height": height, "width": width, "encoding": "bgr8", "step": width * channels}
    return make(Output.ANNOTATED.type_name, header=header, data=np.ravel(picture), **layout)


def jpeg_message(picture: Image, header: Message) -> Message:
    _, jpeg = cv2.imencode(".jpg", picture, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))
    return make(Output.ANNOTATED_JPEG.type_name, header=header, format="bgr8; jpeg compressed bgr8", data=jpeg.ravel())
