"""What the node takes in: any QoS and encoding, bad frames, floods, and a video link."""

from dataclasses import replace
from functools import partial

import av
import cv2
import numpy as np
import pytest
from cv_bridge import CvBridge
from messages.making import bgr_image, compressed, fix, jpeg, quaternion_stamped, raw_image
from rclpy.serialization import serialize_message
from ros.flying import ERROR, FIX, IMAGE, JPEG, OK, WARN, ask_console, hover, show, wait_for_check

from yolo_bev_ros.message_types import deserialize, header, make, seconds
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.ros.harness import Harness
from yolo_bev_ros.ros.wire import as_rclpy
from yolo_bev_ros.sources.messages.profiles import MAVROS_GIMBAL

SIMULATOR = hover()
PICTURE = SIMULATOR.picture(SIMULATOR.frame_times_s[0])
HEIGHT, WIDTH, _ = PICTURE.shape
LEFT, TOP, RIGHT, BOTTOM = SIMULATOR.truth(SIMULATOR.frame_times_s[0]).people[0].box_xyxy


@pytest.fixture(scope="module")
def camera():
    """Shows an image to a running node."""
    with Harness() as harness:
        detections = harness.listen(Output.DETECTIONS)
        harness.start_node()
        harness.connect({"camera/image": IMAGE})

        def look(image):
            return show(harness, "camera/image", replace(image, header=header(1000.0 + len(detections))), detections)

        look.harness, look.detections = harness, detections
        yield look


def finds_the_person(message):
    centres = [detection.bbox.center.position for detection in message.detections]
    return any(LEFT < centre.x < RIGHT and TOP < centre.y < BOTTOM for centre in centres)


@pytest.mark.parametrize(
    ("encoding", "rows", "layout"),
    [
        ("rgb8", PICTURE[..., ::-1], {"padding": 13}),
        ("bgra8", cv2.cvtColor(PICTURE, cv2.COLOR_BGR2BGRA), {}),
        ("bgr16", PICTURE.astype(np.uint16) * 256, {"big_endian": True}),
        ("yuv422_yuy2", cv2.cvtColor(PICTURE, cv2.COLOR_BGR2YUV_YUY2), {}),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_encodings_padding_and_byte_order(camera, encoding, rows, layout):
    assert finds_the_person(camera(raw_image(rows, encoding, WIDTH, HEIGHT, **layout)))


class _ForNumpy1Code(np.ndarray):
    def tostring(self):
        return self.tobytes()


def test_cv_bridge_both_ways(camera, monkeypatch):
    # It has the bit layout of OpenCV 4's type codes built in.
    channels = {getattr(cv2, f"CV_8UC{count}"): count for count in (1, 2, 3, 4)}
    monkeypatch.setattr("cv_bridge.boost.cv_bridge_boost.CV_MAT_CNWrap", channels.get)
    bridge, annotated = CvBridge(), camera.harness.listen(Output.ANNOTATED)
    sent = deserialize(serialize_message(bridge.cv2_to_imgmsg(PICTURE.view(_ForNumpy1Code), "bgr8")), IMAGE)
    assert finds_the_person(camera(sent))
    camera.harness.wait_for(lambda: camera(sent) and annotated)
    unchanged = (bridge.imgmsg_to_cv2(as_rclpy(annotated[-1]), "bgr8") == PICTURE).all(axis=2).mean()
    assert 0.95 < unchanged < 1


def test_a_bad_frame_gets_one_message_and_the_watch_goes_on(camera):
    harness, good = camera.harness, bgr_image(PICTURE)
    for bad, words in ((replace(good, encoding="martian"), "martian"), (replace(good, data=good.data[:99]), "99")):
        for _ in range(2):
            harness.publish("camera/image", bad)
            wait_for_check(harness, "faults", WARN, words)
        assert finds_the_person(camera(good))
    assert harness.log.count("a frame was skipped") == 2
    assert "Traceback" not in harness.log


def test_raw_4k_from_a_reliable_publisher(camera):
    sea = cv2.copyMakeBorder(PICTURE, 0, 2160 - HEIGHT, 0, 3840 - WIDTH, cv2.BORDER_REPLICATE)
    assert finds_the_person(camera(bgr_image(sea)))


def test_a_flood_is_skipped_through_to_its_newest_frame(camera):
    harness, before = camera.harness, len(camera.detections)
    image = bgr_image(PICTURE)
    for number in range(200):
        harness.publish("camera/image", replace(image, header=header(5000.0 + number)))
    harness.wait_for(lambda: seconds(camera.detections[-1].header.stamp) == 5199)
    assert len(camera.detections) - before < 150


def test_it_names_what_it_waits_for_and_follows_a_driver_that_changes_qos_and_type(harness):
    detections = harness.listen(Output.DETECTIONS)
    harness.player.advertise("gps", FIX)
    harness.start_node({"inputs.attitude_topic": "gimbal"})
    check = wait_for_check(harness, "inputs", ERROR, "inputs.fix_topic could name /gps")
    assert all(f"waiting for /{name}" in check.message for name in ("camera/image", "fix", "gimbal"))
    harness.wait_for(lambda: "waiting for /camera/image" in harness.log)

    harness.publish("gimbal", make("std_msgs/msg/String"))
    harness.connect({"camera/image": IMAGE, "fix": FIX})
    harness.publish("fix", fix(1.0))
    wait_for_check(harness, "inputs", WARN, "/gimbal is String")
    assert "DDS" not in wait_for_check(harness, "inputs", WARN, "/camera/image has a publisher, but").message
    show(harness, "camera/image", bgr_image(PICTURE, 2.0), detections)

    harness.player.withdraw("camera/image")
    harness.connect({"camera/image/compressed": JPEG}, reliable=False)
    harness.publish("camera/image/compressed", compressed(b"not a picture", time_s=3.0))
    assert finds_the_person(show(harness, "camera/image/compressed", jpeg(PICTURE, 4.0), detections))
    harness.player.withdraw("camera/image/compressed")
    harness.connect({"camera/image": IMAGE}, reliable=False)
    assert finds_the_person(show(harness, "camera/image", bgr_image(PICTURE, 5.0), detections))


def test_a_topic_that_is_only_advertised_hides_none_that_sends_and_its_driver_is_named(harness):
    pictures, gimbal = "psdk_ros2/main_camera_stream", "mavros/gimbal_control/device/attitude_status"
    better, worse = "mavros/global_position/global", "mavros/global_position/raw/fix"
    for topic, type_name in {pictures: IMAGE, gimbal: MAVROS_GIMBAL, better: FIX, worse: FIX}.items():
        harness.player.advertise(topic, type_name, reliable=False)
    harness.start_node()
    message = wait_for_check(harness, "inputs", WARN, "set_stream_rate").message
    assert "camera_setup_streaming" in message and "large_images.xml" in message

    def chosen_while_sending(fix_topic):
        harness.publish("camera/attitude", quaternion_stamped(0.0, (0, 0, 0, 1)))
        harness.publish(fix_topic, fix(0.0))
        chosen = {each.key: each.value for each in harness.check("inputs").values}
        return (chosen["fix"], chosen["attitude"]) == (f"/{fix_topic}", "/camera/attitude")

    for fix_topic in (worse, better):
        harness.wait_for(partial(chosen_while_sending, fix_topic))
    harness.wait_for(lambda: chosen_while_sending(better) and not harness.player.listeners(worse))
    wait_for_check(harness, "inputs", WARN, f"/{better} has a publisher, but nothing arrives")
    assert not harness.player.listeners(worse)


def test_a_video_file_takes_the_image_topics_place_and_is_a_replay(harness, tmp_path):
    with av.open(tmp_path / "flight.mp4", "w") as file:
        stream = file.add_stream("mpeg4", 10, width=WIDTH, height=HEIGHT, bit_rate=8_000_000)
        for time_s in SIMULATOR.frame_times_s:
            file.mux(stream.encode(av.VideoFrame.from_ndarray(SIMULATOR.picture(time_s), "bgr24")))
        file.mux(stream.encode())
    events = harness.listen(Output.ALERT)
    harness.start_node(
        {"video.address": str(tmp_path / "flight.mp4"), "video.loop": True, "console.enabled": True, "console.port": 0}
    )
    harness.connect({"fix": FIX})
    alerts = harness.listen(Output.ALERTS)
    harness.wait_for(
        lambda: harness.publish("fix", fix(0.0)) or any(a.position.known for m in alerts for a in m.alerts)
    )
    assert harness.wait_for(lambda: events)[0].origin == "replay"
    assert "camera/image" not in wait_for_check(harness, "inputs", OK).message
    status, text = ask_console(harness, "command", {"command": "video_address", "address": "rtsp://127.0.0.1:9/live"})
    assert status == 400 and "would mark real alerts as tests" in text
