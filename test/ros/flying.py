"""Flights for the node, sent one frame at a time so that a busy machine drops none."""

import json
import subprocess
import sys
import time
import urllib.request

from yolo_bev_ros.message_types import seconds
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.sources.simulator import TRUTH_TOPIC, Scenario, Simulator, Story

IMAGE, JPEG, FIX = "sensor_msgs/msg/Image", "sensor_msgs/msg/CompressedImage", "sensor_msgs/msg/NavSatFix"
OK, WARN, ERROR = 0, 1, 2


def hover(**changes):
    calm = {"seed": 1, "seconds": 2, "people": 1, "debris": 0, "sea_state": 0, "person_px": 28, "start_s": time.time()}
    return Simulator(Scenario(story=Story.CROWD, **{"width_px": 640, "height_px": 360, "fps": 10, **calm, **changes}))


def rows_of(simulator, raw=False):
    return [(topic, message) for topic, _, _, message in simulator.messages(raw) if topic != TRUTH_TOPIC]


def fly(harness, rows, reliable=True):
    """Gives the detections, one message for each image."""
    detections = harness.listen(Output.DETECTIONS)
    harness.connect({topic: message.__msgtype__ for topic, message in rows}, reliable)
    harness.wait_until_heard(Output.DETECTIONS)
    for topic, message in rows:
        if message.__msgtype__ in (IMAGE, JPEG):
            show(harness, topic, message, detections)
        else:
            harness.publish(topic, message)
    return detections


def show(harness, topic, image, detections):
    """Sends it again if it was lost, as a best-effort image may be."""
    before, stamp_s = len(detections), seconds(image.header.stamp)
    for _ in range(10):
        harness.publish(topic, image)
        try:
            return harness.wait_for(lambda: [m for m in detections[before:] if seconds(m.header.stamp) == stamp_s], 6)[
                0
            ]
        except TimeoutError:
            continue
    raise AssertionError(f"an image got no detections\n{harness.log}")


def wait_for_check(harness, name, level, words=""):
    def matching():
        check = harness.check(name)
        return check if check and check.level == level and words in check.message else None

    return harness.wait_for(matching)


def ask_console(harness, path="", command=None):
    """Gives the reply's status and text."""
    url, body = harness.log.partition("console: ")[2].split()[0] + path, command and json.dumps(command).encode()
    request = urllib.request.Request(url, body, {"Content-Type": "application/json"})
    try:
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=30) as reply:
            return reply.status, reply.read().decode()
    except urllib.error.HTTPError as refusal:
        return refusal.code, refusal.read().decode()


def run_cli(*arguments, environment=None):
    command = [sys.executable, "-m", "yolo_bev_ros.cli", *map(str, arguments)]
    return subprocess.run(command, env=environment, capture_output=True, text=True, timeout=240)
