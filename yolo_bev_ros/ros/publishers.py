"""The node's topics. Any thread may publish."""

from rclpy.node import Node

from yolo_bev_ros.message_types import Message, serialize
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.ros.wire import advertise, qos


class Publishers:
    def __init__(self, node: Node) -> None:
        self._publishers = {
            output: advertise(node, output.topic, output.type_name, qos(latched=output.latched, depth=output.depth))
            for output in Output
        }

    def is_heard(self, output: Output) -> bool:
        return bool(self._publishers[output].get_subscription_count())

    def publish(self, output: Output, message: Message) -> None:
        self._publishers[output].publish(serialize(message))
