"""The simulator's two drones and stern camera as live topics, with small thermal pictures of the true places."""

import time

import numpy as np

from yolo_bev_ros.message_types import header, make
from yolo_bev_ros.records import CameraTelemetry, Frame
from yolo_bev_ros.sources.simulator import Scenario, Story
from yolo_bev_ros.sources.simulator.cameras import SeveralCameras
from yolo_bev_ros.sources.simulator.thermal import ThermalSea
from yolo_bev_ros.sources.simulator.topics import ship_topic_and_message

SIZE_PX = (480, 270)
SMALL_THERMAL = {"thermal.palette": "white_hot", "thermal.evidence_s": 0.3, "search.min_person_px": 4.25}
HEAD_PX = 4
"""0.6 m from a drone. Larger spots run together where the simulator's people drift close."""
READING_EVERY_S = 0.19
"""Taking a message costs the node as much as a third of such a picture."""


def overboard(seed, start_s, seconds=26):
    story = {"people": 3, "debris": 0, "fps": 4, "width_px": SIZE_PX[0], "height_px": SIZE_PX[1], "person_px": 12}
    return SeveralCameras(Scenario(seed, Story.OVERBOARD, seconds, start_s=start_s, **story))


def rows_of(several):
    """Each message with its time and topic. The sea has no whitecaps, as the trial is of who is who."""
    sea = ThermalSea(several.scenario.seed, *SIZE_PX, whitecaps=0)
    due_s = {}
    for record in several.records(draw=False):
        if isinstance(record, Frame):
            boxes = [each.box_xyxy for each in several.cameras[record.camera_id].truth(record.time_s).people]
            heads = [((box[0] + box[2]) / 2, (box[1] + box[3]) / 2, HEAD_PX) for box in boxes if box]
            yield (
                record.time_s,
                f"{record.camera_id}/camera/image",
                mono16(sea.picture(record.time_s % 1000, heads), record.time_s),
            )
        else:
            folder, reading = (
                (f"{record.camera_id}/", record.reading) if isinstance(record, CameraTelemetry) else ("", record)
            )
            if record.time_s >= due_s.get((folder, type(reading)), 0.0):
                due_s[folder, type(reading)] = record.time_s + READING_EVERY_S
                topic, message = ship_topic_and_message(reading)
                yield record.time_s, folder + topic, message


def mono16(picture, time_s):
    layout = {"height": len(picture), "width": picture.shape[1], "encoding": "mono16"}
    return make("sensor_msgs/msg/Image", header=header(time_s, "camera"), data=picture.view(np.uint8).ravel(), **layout)


def play(harness, rows):
    """In real time."""
    for time_s, topic, message in rows:
        time.sleep(max(time_s - time.time(), 0))
        harness.publish(topic, message)
