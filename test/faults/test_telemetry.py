"""One node watches one swimmer while its inputs fail in turn. No fault may lose, double or misplace the alert."""

import math
import time
from dataclasses import replace

import pytest
from faults.drone import ATTITUDE_TOPIC, FIX_TOPIC, IMAGE_TOPIC, SETTINGS, Drone, holds, is_sharp
from messages.making import number, quaternion
from ros.flying import ERROR, OK, WARN

from yolo_bev_ros.detection.model_file import SHIPPED_MODEL
from yolo_bev_ros.message_types import header, seconds
from yolo_bev_ros.ros.harness import Harness

TOPICS = (IMAGE_TOPIC, FIX_TOPIC, ATTITUDE_TOPIC)


@pytest.fixture(scope="module")
def flying():
    with Harness() as harness, Drone(harness) as drone:
        (model := harness.folder / "corrupt.yolobev").write_bytes(SHIPPED_MODEL.read_bytes().replace(b"Conv", b"Cone"))
        harness.start_node({**SETTINGS, "detection.model": str(model)})
        drone.next_alerts(is_sharp)
        yield drone


@pytest.fixture
def drone(flying):
    first, log_before = len(flying.arrays) - 1, len(flying.harness.log)
    yield flying
    flying.tampering = {}
    flying.keeps_finding()
    flying.next_alerts(is_sharp)
    (alert,) = flying.raised()
    for array in flying.arrays[first:]:
        assert [each.id for each in array.alerts] == [alert.id]
        assert holds(array.alerts[0]), array.alerts[0].position
    assert "Traceback" not in flying.harness.log[log_before:]


def stepped(step_s):
    return lambda message: replace(message, header=header(seconds(message.header.stamp) + step_s))


def frozen(with_stamp=False):
    kept = []

    def tamper(message):
        kept[:] = kept or [message]
        return kept[0] if with_stamp else replace(kept[0], header=message.header)

    return tamper


def test_a_corrupt_model_file_is_named_and_gives_way_to_the_shipped_one(flying):
    flying.says("parameters", ERROR, "corrupt.yolobev: damaged")
    flying.says("model", OK)


def test_the_fix_and_the_attitude_stop(drone):
    drone.tampering = dict.fromkeys((FIX_TOPIC, ATTITUDE_TOPIC), lambda _: None)
    drone.says("fix", ERROR, "no fix for")
    drone.says("pose", WARN, "camera tilt assumed")
    drone.says("inputs", WARN, "/camera/attitude has stopped")
    drone.keeps_finding()


def test_the_fix_and_the_attitude_turn_to_nothing(drone):
    for fix_fields, xyzw, fix_cause, attitude_cause in (
        ({"latitude": math.nan}, (math.nan, 0, 0, 1), "fix: the position is nan, 7", "length is nan"),
        ({"latitude": 0.0, "longitude": 0.0}, (0, 0, 0, 0), "fix: the position is 0, 0", "length is 0, not 1"),
    ):
        drone.tampering = {
            FIX_TOPIC: lambda message, fields=fix_fields: replace(message, **fields),
            ATTITUDE_TOPIC: lambda message, xyzw=xyzw: replace(message, quaternion=quaternion(xyzw)),
            "relative_altitude": lambda _: number(3.4e38),
        }
        drone.says("messages", WARN, fix_cause)
        drone.says("messages", WARN, f"attitude: the quaternion's {attitude_cause}")
    drone.says("messages", WARN, "relative altitude: the value is 3.4e+38")
    drone.says("fix", ERROR, "no fix for")


def test_the_fix_and_the_attitude_jump(drone):
    spikes = [quaternion((0, 0.5, 0, 0.866))]
    drone.tampering = {
        FIX_TOPIC: lambda message: replace(message, latitude=message.latitude + 0.01),
        ATTITUDE_TOPIC: lambda message: replace(message, quaternion=spikes.pop()) if spikes else message,
    }
    drone.says("messages", WARN, "attitude: it jumped by")
    drone.says("messages", WARN, "fix: it jumped by 111")


def test_the_fix_and_the_attitude_freeze_under_fresh_stamps(drone):
    drone.tampering = {FIX_TOPIC: frozen(), ATTITUDE_TOPIC: frozen()}
    drone.says("messages", WARN, "fix: it is frozen")
    drone.says("messages", WARN, "attitude: it is frozen")


def test_the_camera_freezes_and_then_stops(drone):
    drone.tampering = {IMAGE_TOPIC: frozen(with_stamp=True)}
    drone.says("camera", ERROR, "frozen")
    drone.says("messages", WARN, "image: its stamp is stuck")
    drone.tampering = {IMAGE_TOPIC: lambda _: None}
    drone.says("camera", ERROR, "no frames for")
    drone.next_alerts(lambda alerts: not alerts[0].in_view)


def test_each_clock_in_turn_jumps_and_goes_back_in_time(drone):
    for topic, role, step_s, words in (
        (IMAGE_TOPIC, "image", -5, "behind"),
        (FIX_TOPIC, "fix", 3600, "ahead"),
        (ATTITUDE_TOPIC, "attitude", -300, "behind"),
    ):
        drone.tampering = {topic: stepped(step_s)}
        assert f" s {words}" in drone.says("messages", WARN, f"{role}: its stamps are").message
        assert abs(seconds(drone.arrays[-1].header.stamp) - drone.arrays.arrivals_s[-1]) < 100
        drone.harness.wait_for(lambda: is_sharp(drone.arrays[-1].alerts))


def test_every_clock_goes_back_an_hour_and_the_alert_keeps_its_age(drone):
    def age_s(alert):
        return seconds(alert.header.stamp) - seconds(alert.first_seen)

    (before,) = drone.arrays[-1].alerts
    drone.tampering = dict.fromkeys((*TOPICS, "camera/camera_info"), stepped(-3600))
    (after,) = drone.next_alerts(
        lambda alerts: is_sharp(alerts) and seconds(alerts[0].header.stamp) < time.time() - 3000
    )
    assert 0 < age_s(after) - age_s(before) < 120


def test_the_resolution_changes_and_the_publishers_restart(drone):
    with drone.sending:
        for topic in TOPICS:
            drone.harness.player.withdraw(topic)
        drone.size_px, drone.raw = (640, 360), True
    drone.harness.wait_for(lambda: any(each.bbox.center.position.x > 300 for each in drone.detections[-1].detections))
    drone.says("inputs", OK)
