"""Each driver's topics and QoS over real DDS, with the real model, against a position worked out independently."""

import math
from pathlib import Path

import cv2
import numpy as np
import pytest
from messages import flight
from messages.test_autopilots import GIMBAL, WITH_MAVROS, generic, mavros, psdk, recorded
from ros.flying import IMAGE, hover, show

from yolo_bev_ros.outputs.messages import Output

CONFIG = Path(__file__).resolve().parents[2] / "config"
FOV_DEG = math.degrees(2 * math.atan(flight.WIDTH_PX / 2 / flight.FOCAL_PX))

DRIVERS = {
    "generic": (generic, lambda topic, type_name: True),
    "mavros": (mavros, lambda topic, type_name: type_name == GIMBAL or "camera" in topic),
    "psdk": (lambda *when: psdk(*when, status=-2), lambda topic, type_name: type_name != IMAGE),
}
"""What each publishes, and which of that is reliable."""


@pytest.fixture(autouse=True)
def swimmer_for_the_red_spot(monkeypatch):
    simulator, red_spot = hover(person_px=18), flight.picture
    time_s = simulator.frame_times_s[0]
    sea, box = simulator.picture(time_s), np.reshape(simulator.truth(time_s).people[0].box_xyxy, (2, 2))

    def picture(*arguments):
        spot = flight.RedSpotFinder().detect(red_spot(*arguments)).boxes_xyxy.reshape(2, 2)
        shift = np.column_stack((np.eye(2), spot.mean(axis=0) - box.mean(axis=0)))
        return cv2.warpAffine(sea, shift, (flight.WIDTH_PX, flight.HEIGHT_PX), borderMode=cv2.BORDER_REPLICATE)

    monkeypatch.setattr(flight, "picture", picture)


@pytest.mark.parametrize("name", DRIVERS)
def test_a_profile_places_the_person(harness, name):
    published, is_reliable = DRIVERS[name]
    rows = [(topic, message) for topic, _, message in recorded(published)]
    types = {topic: message.__msgtype__ for topic, message in rows}
    for topic, type_name in types.items():
        harness.player.advertise(topic, type_name, is_reliable(topic, type_name))
    detections, contacts = harness.listen(Output.DETECTIONS), harness.listen(Output.CONTACTS)
    parameters = {"position.deck_height_m": flight.DECK_M, "camera.horizontal_fov_deg": FOV_DEG}
    harness.start_node(parameters, ["--params-file", str(CONFIG / f"{name}.yaml")])
    harness.player.wait_for_listeners(60)
    harness.wait_until_heard(Output.CONTACTS)

    for topic, message in rows:
        if message.__msgtype__ == IMAGE and harness.player.listeners(topic):
            show(harness, topic, message, detections)
        else:
            harness.player.publish(topic, bytes(WITH_MAVROS.serialize_cdr(message, message.__msgtype__)))
    (contact,) = [contact for contact in contacts[-1].contacts if contact.alert_id]
    assert flight.error_m((contact.position.latitude_deg, contact.position.longitude_deg)) < 1.0
