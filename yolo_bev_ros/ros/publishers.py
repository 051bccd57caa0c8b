"""The node's topics. Any thread may publish."""

import posixpath
from collections.abc import Iterable

from rclpy.node import Node

from yolo_bev_ros.message_types import Message, serialize
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.ros.wire import advertise, qos


class Publishers:
    def __init__(self, node: Node, outputs: Iterable[Output] = Output, folder: str = "") -> None:
        """Relative names lie under `folder`."""
        self._publishers = {
            output: advertise(
                node,
                posixpath.join(folder, output.topic),
                output.type_name,
                qos(latched=output.latched, depth=output.depth),
            )
            for output in outputs
        }

    def is_heard(self, output: Output) -> bool:
        return bool(self._publishers[output].get_subscription_count())

    def publish(self, output: Output, message: Message) -> None:
        self._publishers[output].publish(serialize(message))
