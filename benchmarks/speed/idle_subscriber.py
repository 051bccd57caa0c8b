"""Stands in for the node, and does nothing: it answers each raw image with no detections, under the image's stamp."""

from contextlib import suppress

import rclpy
from rclpy.executors import ExternalShutdownException

from benchmarks.speed.camera import STAMP_BYTES
from benchmarks.speed.footage import IMAGE_TOPIC
from yolo_bev_ros.message_types import make, serialize
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.ros.transport import keep_freed_memory
from yolo_bev_ros.ros.wire import advertise, qos, subscribe


def main() -> None:
    keep_freed_memory()
    rclpy.init()
    node, output = rclpy.create_node("idle"), Output.DETECTIONS
    publisher = advertise(node, output.topic, output.type_name, qos())
    rest = serialize(make(output.type_name))[STAMP_BYTES.stop :]
    subscribe(
        node, IMAGE_TOPIC, "sensor_msgs/msg/Image", qos(), lambda cdr: publisher.publish(cdr[: STAMP_BYTES.stop] + rest)
    )
    with suppress(ExternalShutdownException, RuntimeError):  # SIGTERM, which may also come during an answer
        rclpy.spin(node)
    node.destroy_node()  # frees its shared memory


if __name__ == "__main__":
    main()
