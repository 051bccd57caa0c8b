"""The one conversion from ROS messages to records, for live topics and bags alike."""

from yolo_bev_ros.sources.messages.converter import MessageConverter, PendingFrame
from yolo_bev_ros.sources.messages.profiles import ROLE_TYPES, Role, Topic, how_to_start
from yolo_bev_ros.sources.messages.topics_by_name import TopicChoice, choose_topics
from yolo_bev_ros.sources.messages.topics_by_type import find_topics

__all__ = [
    "ROLE_TYPES",
    "MessageConverter",
    "PendingFrame",
    "Role",
    "Topic",
    "TopicChoice",
    "choose_topics",
    "find_topics",
    "how_to_start",
]
