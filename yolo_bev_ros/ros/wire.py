"""Messages travel as bytes, so that topics and bags share one conversion and an image is never copied into a list."""

from collections.abc import Callable
from importlib import import_module
from typing import Any

from rclpy.exceptions import InvalidTopicNameException
from rclpy.expand_topic_name import expand_topic_name
from rclpy.node import Node
from rclpy.publisher import PublisherEventCallbacks
from rclpy.qos import DurabilityPolicy, QoSProfile, ReliabilityPolicy
from rclpy.serialization import deserialize_message
from rclpy.subscription import SubscriptionEventCallbacks
from rclpy.validate_full_topic_name import validate_full_topic_name

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.message_types import Message, deserialize, serialize, typestore


def ros_type(type_name: str) -> Any:
    """The rclpy class of a message or a service."""
    package, kind, name = type_name.split("/")
    try:
        return getattr(import_module(f"{package}.{kind}"), name)
    except (ImportError, AttributeError) as error:
        raise InputError(f"the type {type_name} is not installed: install the ROS package {package}") from error


def check_topic_name(name: str) -> None:
    try:
        validate_full_topic_name(expand_topic_name(name, "node", "/"))
    except (InvalidTopicNameException, ValueError) as error:
        raise InputError(f"{name!r} is not a topic name") from error


def qos(reliable: bool = True, latched: bool = False, depth: int = 10) -> QoSProfile:
    return QoSProfile(
        depth=depth,
        reliability=ReliabilityPolicy.RELIABLE if reliable else ReliabilityPolicy.BEST_EFFORT,
        durability=DurabilityPolicy.TRANSIENT_LOCAL if latched else DurabilityPolicy.VOLATILE,
    )


def advertise(node: Node, name: str, type_name: str, profile: QoSProfile) -> Any:
    # The executor would go through each topic's default QoS event handlers for every message that it takes.
    no_events = PublisherEventCallbacks(use_default_callbacks=False)
    return node.create_publisher(ros_type(type_name), name, profile, event_callbacks=no_events)


def subscribe(node: Node, name: str, type_name: str, profile: QoSProfile, on_bytes: Callable[[bytes], None]) -> Any:
    no_events = SubscriptionEventCallbacks(use_default_callbacks=False)
    return node.create_subscription(ros_type(type_name), name, on_bytes, profile, event_callbacks=no_events, raw=True)


def subscribe_in_batches(
    node: Node, name: str, type_name: str, profile: QoSProfile, on_bytes: Callable[[bytes], None]
) -> Any:
    """Takes all that wait. The executor takes one from each topic in a round, and so falls behind on a busy machine."""

    def take_all(cdr: bytes) -> None:
        on_bytes(cdr)
        for _ in range(profile.depth):
            with subscription.handle:
                taken = subscription.handle.take_message(subscription.msg_type, True)
            if taken is None:
                return
            on_bytes(taken[0])

    subscription = subscribe(node, name, type_name, profile, take_all)
    return subscription


def decode(cdr: bytes, type_name: str) -> Message:
    if type_name in typestore().types:
        return deserialize(cdr, type_name)
    return deserialize_message(cdr, ros_type(type_name))


def as_rclpy(message: Message) -> Message:
    """For a service's reply, which cannot be sent as bytes."""
    return deserialize_message(serialize(message), ros_type(message.__msgtype__))
