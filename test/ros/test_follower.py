"""The follower node against a stand-in for MAVROS, with its topics, types, QoS and frames, on real DDS."""

import math
import subprocess
import sys
import time
from dataclasses import replace
from pathlib import Path

import pytest
from scripted import place

from yolo_bev_ros.message_types import make
from yolo_bev_ros.outputs.messages.search import guidance_message
from yolo_bev_ros.records.search import Guidance, GuidanceMode, Waypoint
from yolo_bev_ros.ros.wire import qos, ros_type

types = pytest.importorskip("mavros_msgs.srv", reason="needs the messages that scripts/setup.sh builds")
COMMAND = [sys.executable, str(Path(__file__).parents[2] / "scripts/follow_node"), "--ros-args"]
EAST = Guidance(
    "", GuidanceMode.SEARCH, "searching", Waypoint(place(300, 0), 8, 0, 8, 52, 40, 120, -90), "a", ship=place(0, 0)
)


class FakeMavros:
    def __init__(self, harness):
        self.harness, self.mode, self.guidance, self.stamp_age_s = harness, "LOITER", EAST, 0
        self.setpoints, self.gimbal, node = [], [], harness.node
        self._state_type = ros_type("mavros_msgs/msg/State")
        self._state = node.create_publisher(self._state_type, "mavros/state", qos(latched=True))
        target_type = ros_type("mavros_msgs/msg/PositionTarget")
        node.create_subscription(target_type, "mavros/setpoint_raw/local", self.setpoints.append, qos(reliable=False))
        for name, kind in (("configure", types.GimbalManagerConfigure), ("pitchyaw", types.GimbalManagerPitchyaw)):
            node.create_service(kind, f"mavros/gimbal_control/manager/{name}", self._answer)
        harness.player.advertise("mavros/global_position/global", "sensor_msgs/msg/NavSatFix", reliable=False)
        harness.player.advertise("mavros/global_position/rel_alt", "std_msgs/msg/Float64", reliable=False)

    def until(self, condition):
        def step():
            self._state.publish(self._state_type(connected=True, armed=True, guided=True, mode=self.mode))
            # The fix's altitude is above the ellipsoid, and must play no part.
            fix = make("sensor_msgs/msg/NavSatFix", latitude=54.0, longitude=7.0, altitude=82.0)
            self.harness.publish("mavros/global_position/global", fix)
            self.harness.publish("mavros/global_position/rel_alt", make("std_msgs/msg/Float64", data=30.0))
            self.harness.publish("mob/guidance", guidance_message(self.guidance, time.time() - self.stamp_age_s))
            return condition()

        return self.harness.wait_for(step)

    def is_moving(self):
        return self.setpoints and self.setpoints[-1].velocity.x > 0

    def _answer(self, request, response):
        self.gimbal.append(request)
        response.success = True
        return response


def test_the_follower_flies_only_while_the_pilot_allows_and_in_mavros_own_frames(harness):
    mavros, log = FakeMavros(harness), harness.folder / "follower.log"
    with log.open("w") as output:
        harness.process = subprocess.Popen(COMMAND, env=harness.environment, stdout=output, stderr=output)
    for mavros.mode in ("LOITER", "RTL"):
        mavros.until(lambda: f"({mavros.mode})" in log.read_text())
    assert not mavros.setpoints + mavros.gimbal

    mavros.mode = "GUIDED"
    mavros.until(lambda: mavros.is_moving() and len(mavros.gimbal) > 1)
    target, (configure, tilt, *_) = [each for each in mavros.setpoints if each.velocity.x][-1], mavros.gimbal
    assert (target.coordinate_frame, target.type_mask) == (1, 0b1001_1100_0111)
    assert (target.velocity.x, target.velocity.y, target.velocity.z) == pytest.approx((8, 0, 2.5), abs=0.01)
    assert target.yaw == pytest.approx(math.radians(-30))
    assert (configure.sysid_primary, tilt.pitch, tilt.yaw, tilt.flags) == (-2, -90, 0, 12)

    mavros.guidance = replace(EAST, is_test=True)
    mavros.until(lambda: not mavros.is_moving())
    mavros.guidance, mavros.mode = EAST, "OFFBOARD"
    mavros.until(mavros.is_moving)

    mavros.mode = "POSCTL"
    mavros.until(lambda: not mavros.is_moving() and getattr(mavros.gimbal[-1], "sysid_primary", 0) == -3)
    count = len(mavros.setpoints)
    mavros.until(lambda: len(mavros.setpoints) > count + 2)
    assert (mavros.setpoints[-1].velocity.x, mavros.setpoints[-1].velocity.z) == (0, 0)

    mavros.mode = "OFFBOARD"
    mavros.until(mavros.is_moving)
    mavros.stamp_age_s = 3600
    mavros.until(lambda: not mavros.is_moving() and "not on this machine's clock" in log.read_text())
    clients = harness.node.get_client_names_and_types_by_node("follow", "/")
    assert all("gimbal_control" in name for name, _ in clients)
    assert harness.stop_node() == 0


def test_the_follower_will_not_start_with_a_wrong_limit(harness):
    command = [*COMMAND, "-p", "follower.min_height_m:=1.0"]
    ended = subprocess.run(command, env=harness.environment, capture_output=True, text=True, timeout=120)
    assert (ended.returncode, "follower.min_height_m" in ended.stderr) == (2, True)
