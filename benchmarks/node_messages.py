"""The node's conversion of messages against rclpy's own: python -m benchmarks.node_messages"""

import time
from collections.abc import Callable

import numpy as np
from rclpy.serialization import deserialize_message, serialize_message

from yolo_bev_ros.message_types import deserialize, header, make, serialize
from yolo_bev_ros.outputs.messages import Output, image_message
from yolo_bev_ros.ros.transport import keep_freed_memory
from yolo_bev_ros.ros.wire import ros_type


def cpu_ms(job: Callable[[], object], repeats: int = 50) -> float:
    job()
    started_s = time.process_time()
    for _ in range(repeats):
        job()
    return (time.process_time() - started_s) / repeats * 1000


def boxes(create: Callable[..., object]) -> object:
    return create(
        Output.DETECTIONS.type_name,
        detections=[
            create("vision_msgs/msg/Detection2D", results=[create("vision_msgs/msg/ObjectHypothesisWithPose")])
            for _ in range(20)
        ],
    )


def main() -> None:
    keep_freed_memory()
    image_type = Output.ANNOTATED.type_name
    cdr = serialize(image_message(np.ones((1080, 1920, 3), np.uint8), header(1)))
    jobs = {
        "read a raw 1080p image": (
            lambda: deserialize(cdr, image_type),
            lambda: deserialize_message(cdr, ros_type(image_type)),
        ),
        "write 20 detections": (
            lambda: serialize(boxes(make)),
            lambda: serialize_message(boxes(lambda name, **fields: ros_type(name)(**fields))),
        ),
    }
    for name, (ours, rclpys) in jobs.items():
        print(f"{name}: {cpu_ms(ours):.2f} ms of CPU as bytes, {cpu_ms(rclpys):.2f} ms with rclpy's types")


if __name__ == "__main__":
    main()
