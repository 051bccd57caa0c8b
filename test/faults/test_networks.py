"""Default DDS and default ports, inside network namespaces."""

import fcntl
import os
import random
import select
import struct
import subprocess
import threading
import urllib.request
from contextlib import suppress

import numpy as np
import pytest
from faults.drone import SETTINGS, Drone, holds, is_sharp
from faults.namespaces import in_a_network_of_its_own, namespace, require_namespaces
from messages.making import bgr_image
from ros.flying import IMAGE, OK

from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.ros.harness import Harness
from yolo_bev_ros.ros.transport import socket_buffers_are_large

TUNSETIFF, TUN_WITHOUT_HEADER = 0x400454CA, 0x1001


class Radio:
    """Carries IP packets of up to 1500 bytes to another network namespace and back, and loses a share of them."""

    def __init__(self, holder_id):
        self.loss, self.packets_lost = 0.0, 0
        self.enter = ["nsenter", "-t", str(holder_id), "-n"]
        self._ends = [os.open("/dev/net/tun", os.O_RDWR) for _ in range(2)]
        for end, name in zip(self._ends, (b"near", b"far"), strict=True):
            fcntl.ioctl(end, TUNSETIFF, struct.pack("16sH22x", name, TUN_WITHOUT_HEADER))
        subprocess.run(["ip", "link", "set", "far", "netns", str(holder_id)], check=True)
        for enter, name, address in (([], "near", "10.0.0.1/24"), (self.enter, "far", "10.0.0.2/24")):
            steps = (
                f"link set lo up\naddress add {address} dev {name}\nlink set {name} up\nroute add default dev {name}"
            )
            subprocess.run([*enter, "ip", "-batch", "-"], input=steps, text=True, check=True)
        threading.Thread(target=self._carry, daemon=True).start()

    def _carry(self):
        chance = random.Random(0)
        with suppress(OSError):  # The far namespace has gone.
            while ready := select.select(self._ends, [], [])[0]:
                for end in ready:
                    packet = os.read(end, 2048)
                    if chance.random() < self.loss:
                        self.packets_lost += 1
                    else:
                        os.write(sum(self._ends) - end, packet)


def over_a_lossy_radio():
    people_m = [(east_m, north_m) for east_m in (-6, -3, 0, 3, 6) for north_m in (-2, 2)]
    with namespace("-n") as holder_id:
        radio = Radio(holder_id)
        with Harness(default_dds=True) as harness, Drone(harness, people_m=[]) as drone:
            harness.launcher = radio.enter
            harness.start_node(SETTINGS)
            drone.says("camera", OK)

            radio.loss = 0.1
            drone.set_afloat(people_m)
            harness.wait_for(lambda: len(drone.raised()) == len(people_m))
            radio.loss = 0.3  # The array's 18 packets would hardly ever come together.
            alerts = drone.next_alerts(lambda alerts: len(alerts) == len(people_m))
            assert all(any(holds(alert, *person_m) for alert in alerts) for person_m in people_m)

            radio.loss = 1.0
            harness.wait_for(lambda: "camera: no frames for" in harness.log)
            radio.loss = 0.0
            drone.next_alerts(is_sharp)
            assert len(drone.raised()) == len(people_m) and radio.packets_lost > 30


def test_packet_loss_and_a_blackout_lose_no_alert_and_double_none():
    require_namespaces("mount -t tmpfs none /dev/shm && ip tuntap add name trial mode tun")
    in_a_network_of_its_own(over_a_lossy_radio)


def two_drones():
    with (
        Harness("/port", domain=0, default_dds=True) as port,
        Harness("/starboard", domain=0, default_dds=True) as starboard,
        Drone(port) as first,
        Drone(starboard, people_m=[(-2, 0), (2, 0)]) as second,
    ):
        starboard.environment = port.environment  # one user, with one home
        maps, datums = port.listen(Output.TF_STATIC), port.listen(Output.TF)
        for harness in (port, starboard):
            harness.start_node({"console.enabled": True})
        ids = [
            {alert.id for alert in drone.next_alerts(lambda alerts, count=count: len(alerts) == count)}
            for drone, count in ((first, 1), (second, 2))
        ]
        assert not ids[0] & ids[1]
        assert not starboard.call("acknowledge", id=min(ids[0])).success

        port.wait_for(lambda: len(_frames(maps)) == len(_frames(datums)) == 2)
        assert _frames(maps) == {"port/mob_map", "starboard/mob_map"}
        for drone, own_ids, console_port in zip((first, second), ids, (8080, 8081), strict=True):
            url = f"http://127.0.0.1:{console_port}/"
            assert drone.says("console", OK, url).hardware_id == drone.harness.namespace
            with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(f"{url}incidents.csv") as reply:
                table = reply.read().decode()
            assert {alert_id for alert_id in ids[0] | ids[1] if alert_id in table} == own_ids
            drone.says("incident log", OK, f"incidents-{drone.harness.namespace[1:]}.sqlite3")
            assert {event.id for event in drone.events} == own_ids


def _frames(messages):
    return {transform.child_frame_id for message in messages for transform in message.transforms}


def test_two_drones_with_default_settings_share_nothing():
    require_namespaces()
    in_a_network_of_its_own(two_drones)


def raw_frames_by_best_effort():
    with Harness(default_dds=True) as harness:
        detections = harness.listen(Output.DETECTIONS)
        harness.start_node()
        harness.connect({"camera/image": IMAGE}, reliable=False)
        for height in (1080, 2160):
            image = bgr_image(np.full((height, height * 16 // 9, 3), 90, np.uint8), time_s=height)

            def is_heard(image=image):
                harness.publish("camera/image", image)
                return any(message.header.stamp.sec == image.height for message in detections)

            harness.wait_for(is_heard)


@pytest.mark.skipif(not socket_buffers_are_large(), reason="needs net.core.rmem_max of 4 MB or more")
def test_large_raw_frames_arrive_from_a_best_effort_publisher_with_default_dds():
    require_namespaces()
    in_a_network_of_its_own(raw_frames_by_best_effort)
