"""More people than the node can hold."""

import resource

import numpy as np
import psutil
from faults.models import write_crowd_model
from messages.making import bgr_image
from ros.flying import ERROR, IMAGE, show, wait_for_check

from yolo_bev_ros.outputs.messages import Output

SPARE_BYTES = 300 << 20


def test_past_the_limits_on_contacts_and_alerts_it_says_so_and_drops_no_open_alert(harness, tmp_path):
    write_crowd_model(tmp_path / "crowd.onnx", side=35)
    detections, contacts, arrays = map(harness.listen, (Output.DETECTIONS, Output.CONTACTS, Output.ALERTS))
    harness.start_node(
        {"detection.model": str(tmp_path / "crowd.onnx"), "detection.search": "whole", "detection.verifier": False}
    )
    harness.connect({"camera/image": IMAGE})
    node, random = psutil.Process(harness.process.pid), np.random.default_rng(0)
    resource.prlimit(node.pid, resource.RLIMIT_DATA, (node.memory_info().data + SPARE_BYTES,) * 2)

    def look():
        picture = random.integers(40, 120, (640, 640, 3), np.uint8)
        return show(harness, "camera/image", bgr_image(picture, 1000 + len(detections) / 5), detections)

    def contacts_of(found):
        return harness.wait_for(lambda: [each for each in contacts if each.header.stamp == found.header.stamp])[0]

    def open_ids():
        return [alert.id for alert in arrays[-1].alerts]

    assert [len(look().detections) for _ in range(4)] == [35**2] * 4
    harness.wait_for(lambda: len(open_ids()) == 500)
    first_ids = open_ids()
    wait_for_check(harness, "alerting", ERROR, "limit")
    reasons = [contact.suppressed_because for contact in contacts_of(look()).contacts]
    assert (len(reasons), reasons.count("500 alerts are open")) == (1000, 500)
    assert "500 alerts are open" in harness.call("raise").message

    assert harness.call("close", id=first_ids[0], outcome="rescued").success
    look()
    harness.wait_for(lambda: len(open_ids()) == 500 and open_ids()[:499] == first_ids[1:])
    assert "Traceback" not in harness.log
