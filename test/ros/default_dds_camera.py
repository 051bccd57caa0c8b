"""Prints the heights of the raw best-effort images that the node heard, with no DDS profile on either side."""

import json
from contextlib import suppress

import numpy as np

from yolo_bev_ros.message_types import header
from yolo_bev_ros.outputs.messages import Output, image_message
from yolo_bev_ros.ros.harness import Harness

with Harness(default_dds=True) as harness:
    detections, heard = harness.listen(Output.DETECTIONS), []
    harness.start_node()
    harness.connect({"camera/image": "sensor_msgs/msg/Image"}, reliable=False)
    for height in (1080, 2160):
        image = image_message(np.full((height, height * 16 // 9, 3), 90, np.uint8), header(height))

        def is_heard(image=image):
            harness.publish("camera/image", image)
            return any(message.header.stamp.sec == image.height for message in detections)

        with suppress(TimeoutError):
            heard += [height] if harness.wait_for(is_heard) else []
print(json.dumps(heard))
