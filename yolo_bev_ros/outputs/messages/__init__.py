"""The one conversion from records to ROS messages, for the node's topics and for replay's output bag."""

from yolo_bev_ros.outputs.messages.alerts import alert_array_message, alert_message, search_plan_message
from yolo_bev_ros.outputs.messages.frames import (
    annotated_picture,
    contacts_message,
    detections_message,
    image_message,
    jpeg_message,
)
from yolo_bev_ros.outputs.messages.situation import SituationMessages, diagnostics_message
from yolo_bev_ros.outputs.messages.topics import Output

__all__ = [
    "Output",
    "SituationMessages",
    "alert_array_message",
    "alert_message",
    "annotated_picture",
    "contacts_message",
    "detections_message",
    "diagnostics_message",
    "image_message",
    "jpeg_message",
    "search_plan_message",
]
