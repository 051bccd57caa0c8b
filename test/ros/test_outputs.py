"""One node in a namespace sees one person. Subscribers here use rclpy's own types, as users' nodes do."""

import json
import math
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import cv2
import gpxpy
import numpy as np
import pytest
import yaml
from ros.flying import fly, hover, rows_of, show

from yolo_bev_ros.geo.earth import range_bearing
from yolo_bev_ros.message_types import seconds
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.records import LatLon
from yolo_bev_ros.ros.harness import Harness
from yolo_bev_ros.ros.wire import qos, ros_type

REPOSITORY = Path(__file__).resolve().parents[2]


def typed(harness, output):
    messages = []
    harness.node.create_subscription(
        ros_type(output.type_name), output.topic, lambda message: messages.append(message), qos(latched=output.latched)
    )
    return messages


@pytest.fixture(scope="module")
def flown():
    with Harness("/drone1") as harness:
        detections, contacts = typed(harness, Output.DETECTIONS), typed(harness, Output.CONTACTS)
        harness.start_node({"node.origin": "simulation", "position.deck_height_m": 3})
        simulator = hover()
        rows = rows_of(simulator)
        inbox = fly(harness, rows)
        images = [message for topic, message in rows if topic == "camera/image"]
        harness.wait_for(lambda: contacts and contacts[-1].header.stamp == detections[-1].header.stamp)
        (person,) = simulator.truth(simulator.frame_times_s[-1]).people
        # These subscriptions come after the alert.
        events = typed(harness, Output.ALERT)
        yield SimpleNamespace(
            harness=harness,
            images=images,
            inbox=inbox,
            detections=list(detections),
            contacts=contacts[-1],
            person=person,
            alert=harness.wait_for(lambda: events)[0],
            events=events,
        )


def first(flown, output):
    messages = typed(flown.harness, output)
    return flown.harness.wait_for(lambda: messages)[0]


def test_detections_carry_the_images_header_and_a_steady_track_id(flown):
    last, image = flown.detections[-1], flown.images[-1]
    assert (last.header.stamp.sec, last.header.stamp.nanosec) == (image.header.stamp.sec, image.header.stamp.nanosec)
    assert last.header.frame_id == last.detections[0].header.frame_id == "simulated_camera"
    box, hypothesis = last.detections[0].bbox, last.detections[0].results[0].hypothesis
    left, top, right, bottom = flown.person.box_xyxy
    assert math.dist((box.center.position.x, box.center.position.y), ((left + right) / 2, (top + bottom) / 2)) < 5
    assert (hypothesis.class_id, hypothesis.score > 0.5) == ("person", True)
    (contact,) = [contact for contact in flown.contacts.contacts if contact.alert_id == flown.alert.id]
    assert {message.detections[0].id for message in (*flown.detections[3:8], last)} == {contact.id}
    assert (contact.state, contact.position.known, flown.contacts.is_test) == (contact.STATE_ALERTED, True, True)


def test_one_alert_holds_the_person_in_its_ellipse_with_a_picture(flown):
    alert = flown.alert
    assert [event.event for event in flown.events] == [alert.EVENT_RAISED]
    assert (alert.state, alert.origin, alert.is_test) == (alert.STATE_ACTIVE, alert.ORIGIN_SIMULATION, True)
    assert range_bearing(alert.position, flown.person.place)[0] < alert.position.ellipse_semi_major_m < 25
    assert 0 < seconds(alert.last_seen) - seconds(alert.first_seen) <= 1
    assert alert.range_m > 0 and 0 <= alert.bearing_deg < 360
    assert cv2.imdecode(np.frombuffer(alert.chip.data, np.uint8), cv2.IMREAD_COLOR).shape[0] >= 64
    assert f"TEST (simulation) MAN OVERBOARD {alert.id} raised" in flown.harness.log


def test_open_alerts_are_repeated(flown):
    arrays = typed(flown.harness, Output.ALERTS)
    flown.harness.wait_for(lambda: len(arrays) >= 3)
    assert [[alert.id for alert in array.alerts] for array in arrays[:3]] == [[flown.alert.id]] * 3


def test_the_datum_the_plan_and_the_markers_are_marked_as_tests(flown):
    datum, plan, path = (first(flown, output) for output in (Output.DATUM, Output.SEARCH_PLAN, Output.SEARCH_PATH))
    assert datum.header.frame_id == path.header.frame_id == f"TEST_mob_{flown.alert.id}"
    assert range_bearing(LatLon(datum.latitude, datum.longitude), flown.person.place)[0] < 30
    assert (plan.alert_id, plan.is_test, len(plan.waypoints) > 4) == (flown.alert.id, True, True)
    markers = first(flown, Output.MARKERS).markers
    assert f"TEST MOB {flown.alert.id}" in [marker.text for marker in markers]
    assert {marker.header.frame_id for marker in markers} == {"drone1/mob_map"}
    assert first(flown, Output.TF_STATIC).transforms[0].child_frame_id == "drone1/mob_map"


def test_a_search_plan_comes_as_gpx_and_for_qgroundcontrol(flown):
    reply = flown.harness.call("get_search_plan", pattern="sector")
    (route,) = gpxpy.parse(reply.gpx).routes
    assert (reply.success, reply.plan.pattern, len(route.points)) == (True, "sector", len(reply.plan.waypoints))
    assert "TEST" in route.name and "TEST" in json.loads(reply.qgc_plan)["name"]
    assert "spiral" in flown.harness.call("get_search_plan", pattern="spiral").message


def test_the_annotated_image_comes_once_someone_listens(flown):
    harness, jpegs = flown.harness, typed(flown.harness, Output.ANNOTATED_JPEG)
    harness.wait_for(lambda: show(harness, "camera/image", flown.images[-1], flown.inbox) and jpegs)
    picture = cv2.imdecode(np.frombuffer(jpegs[0].data, np.uint8), cv2.IMREAD_COLOR).astype(int)
    left, top, right, bottom = np.rint(flown.person.box_xyxy).astype(int)
    around = picture[max(top - 10, 0) : bottom + 10, max(left - 10, 0) : right + 10]
    assert (around[..., 2] - around[..., 1] > 120).sum() > 40, "a red outline"
    assert (picture[:40, :200, 2] - picture[:40, :200, 0] > 150).sum() > 200, "a yellow TEST banner"


def test_the_worked_subscriber(flown):
    command = [sys.executable, REPOSITORY / "examples/alert_subscriber.py", "--ros-args", "-r", "__ns:=/drone1"]
    with subprocess.Popen(
        ["timeout", "60", *command], env=flown.harness.environment, stdout=subprocess.PIPE
    ) as example:
        line = example.stdout.readline().decode()
        example.terminate()
    assert line.startswith(f"TEST {flown.alert.id} (active) at 49.")


def test_the_rviz_configuration_names_topics_that_exist(flown):
    manager = yaml.safe_load((REPOSITORY / "config/mob.rviz").read_text())["Visualization Manager"]
    published = dict(flown.harness.node.get_publisher_names_and_types_by_node("detect", "/drone1"))
    shown = [display for display in manager["Displays"] if "Topic" in display]
    assert [published[f"/drone1/{each['Topic']['Value']}"][0].split("/")[-1] for each in shown] == [
        each["Class"].split("/")[-1] for each in shown
    ]
    assert (
        first(flown, Output.TF_STATIC).transforms[0].child_frame_id.endswith(manager["Global Options"]["Fixed Frame"])
    )
