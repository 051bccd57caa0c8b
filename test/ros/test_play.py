"""Bags played to the node, and the demo."""

import itertools
import os
import re
import signal
import subprocess
import sys

import psutil
import pytest
from messages.making import fix
from rclpy.qos import DurabilityPolicy, ReliabilityPolicy
from ros.flying import ERROR, FIX, OK, run_cli, wait_for_check
from rosbags.interfaces import Qos, QosDurability, QosHistory, QosLiveliness, QosReliability, QosTime
from rosbags.rosbag2 import Writer

from yolo_bev_ros.geo.earth import range_bearing
from yolo_bev_ros.message_types import make, seconds, serialize, typestore
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.ros.harness import Inbox
from yolo_bev_ros.ros.wire import qos, subscribe
from yolo_bev_ros.sources.bags import open_bag

FLIGHT = (
    "--story",
    "crowd",
    "--people",
    3,
    "--debris",
    0,
    "--seconds",
    3,
    "--size",
    "960x540",
    "--fps",
    10,
    "--seed",
    2,
)


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    path = tmp_path_factory.mktemp("play") / "flight"
    run_cli("simulate", "--out", path, *FLIGHT).check_returncode()
    return path


@pytest.fixture
def play(harness):
    started = []

    def start(*arguments):
        command = [sys.executable, "-m", "yolo_bev_ros.cli", "play", "--wait", "60", *map(str, arguments)]
        started.append(subprocess.Popen(command, env=harness.environment, stdout=subprocess.PIPE, text=True))
        return started[-1]

    yield start
    for player in started:
        player.kill()
        player.communicate()


def raised(events):
    return [event for event in events if event.event == "raised"]


def test_the_node_and_replay_alert_on_the_same_people(harness, play, bag, tmp_path):
    events, arrays = harness.listen(Output.ALERT), harness.listen(Output.ALERTS)
    harness.start_node()
    player = play(bag, "--rate", 0.3)  # slowly, so that a busy machine drops few frames
    assert player.wait(120) == 0
    run_cli("replay", bag, "--out", tmp_path / "out").check_returncode()
    with open_bag(tmp_path / "out/bag") as output:
        replayed = raised(map(output.decode, output.messages(["/mob/alert"])))
    assert len(raised(events)) == len(replayed) == len(arrays[-1].alerts) == 3
    assert {event.origin for event in events} == {"replay"}
    for alert in replayed:
        live = min(raised(events), key=lambda event: range_bearing(event.position, alert.position)[0])
        assert range_bearing(live.position, alert.position)[0] < 2
        assert abs(seconds(live.header.stamp) - seconds(alert.header.stamp)) < 1


def test_sim_time_and_a_looping_bag_give_each_person_one_test_alert(harness, play, bag):
    events, detections = harness.listen(Output.ALERT), harness.listen(Output.DETECTIONS)
    harness.start_node({"use_sim_time": True})
    wait_for_check(harness, "clock", ERROR, "waiting for /clock")
    player = play(bag, "--loop", "--clock", "--rate", 1.5)
    wait_for_check(harness, "clock", OK)

    def loops():
        stamps_s = [seconds(message.header.stamp) for message in detections]
        return sum(later < earlier for earlier, later in itertools.pairwise(stamps_s))

    harness.wait_for(lambda: loops() >= 3)
    player.send_signal(signal.SIGINT)
    assert player.wait(30) == 0
    assert [(event.origin, event.position.known) for event in raised(events)] == [("replay", True)] * 3


def test_recorded_qos_and_rate_are_kept_and_recorded_alerts_are_not_played(harness, play, tmp_path):
    never = QosTime(0, 0)
    offers = {"/fix": (QosReliability.BEST_EFFORT, QosDurability.VOLATILE)}
    offers["/home"] = offers["/mob/datum"] = QosReliability.RELIABLE, QosDurability.TRANSIENT_LOCAL
    with Writer(tmp_path / "bag", version=9) as writer:
        for topic, offer in offers.items():
            profile = Qos(QosHistory.KEEP_LAST, 5, *offer, never, never, QosLiveliness.AUTOMATIC, never, False)
            connection = writer.add_connection(topic, FIX, typestore=typestore(), offered_qos_profiles=[profile])
            for second in range(1, 14):
                writer.write(connection, second * 10**9, serialize(fix(float(second))))
        unknown = writer.add_connection("/odd", "odd_msgs/msg/Odd", msgdef="int32 data", rihs01="RIHS01_" + "0" * 64)
        writer.write(unknown, 10**9, serialize(make("std_msgs/msg/Int32")))
    fixes = Inbox(FIX)
    subscribe(harness.node, "/home", FIX, qos(depth=20), fixes.receive)
    player = play(tmp_path / "bag", "--rate", 8)
    harness.wait_for(lambda: fixes)
    best_effort, latched = (
        harness.node.get_publishers_info_by_topic(name)[0].qos_profile for name in ("/fix", "/home")
    )
    assert (best_effort.reliability, best_effort.durability) == (
        ReliabilityPolicy.BEST_EFFORT,
        DurabilityPolicy.VOLATILE,
    )
    assert (latched.reliability, latched.durability) == (ReliabilityPolicy.RELIABLE, DurabilityPolicy.TRANSIENT_LOCAL)
    assert not harness.node.count_publishers("/mob/datum")
    said, _ = player.communicate(timeout=60)
    assert "/odd is left out: the type odd_msgs/msg/Odd is not installed" in said
    harness.wait_for(lambda: len(fixes) == 13)
    assert 0.75 < fixes.arrivals_s[-1] - fixes.arrivals_s[0] < 9


def test_play_names_a_missing_topic_and_a_missing_ros(bag):
    result = run_cli("play", bag, "--topic", "/nope")
    assert result.returncode == 2 and "/camera/image" in result.stderr
    result = run_cli("play", bag, environment={**os.environ, "PYTHONPATH": ""})
    assert result.returncode == 2 and "needs ROS 2" in result.stderr


def test_the_demo_tells_the_story_on_loopback_only(harness):
    command = [
        sys.executable,
        "-m",
        "yolo_bev_ros.cli",
        "demo",
        "--fps",
        "6",
        "--width",
        "960",
        "--set",
        "console.port=0",
    ]
    environment = {name: value for name, value in harness.environment.items() if "FASTRTPS" not in name}
    with subprocess.Popen([*command, "--rate", "5"], env=environment, stdout=subprocess.PIPE, text=True) as demo:
        said, addresses = "", set()
        for line in demo.stdout:
            said += line
            if "fallen overboard" in line:
                processes = [psutil.Process(demo.pid), *psutil.Process(demo.pid).children()]
                addresses = {each.laddr.ip for process in processes for each in process.net_connections()}
    assert demo.returncode == 0
    assert addresses == {"127.0.0.1"}
    story = (
        r"console: http://127\.0\.0\.1.*fallen overboard.*TEST \(simulation\) MAN OVERBOARD (\w+) raised.*\1 rescued"
    )
    assert re.search(story, said, re.DOTALL), said
