from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from messages.making import COMPRESSED, FIX, FLOAT64, IMAGE, IMU, INFO, QUATERNION, bgr_image, imu, settings_with

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings import load_settings
from yolo_bev_ros.sources.messages import choose_topics, find_topics

CONFIG = Path(__file__).parents[2] / "config"
MAVROS = {
    "/mavros/global_position/global": FIX,
    "/mavros/global_position/raw/fix": FIX,
    "/mavros/global_position/rel_alt": FLOAT64,
    "/mavros/imu/data": IMU,
    "/mavros/imu/data_raw": IMU,
}


def first_message(name):
    if "imu" in name:
        return imu(1.0, (0, 0, 0, 1), has_orientation="raw" not in name)
    return replace(bgr_image(np.zeros((2, 2, 3), np.uint8)), encoding="32FC1" if "range" in name else "bgr8")


def found(available, **values):
    return {role: topic.name for role, topic in find_topics(available, settings_with(**values), first_message).items()}


def test_a_live_node_keeps_to_its_namespace_and_never_guesses_by_type():
    available = {"/a/camera/image/compressed": COMPRESSED, "/b/fix": FIX, "/gps": FIX, "/a/camera/attitude": FLOAT64}
    choice = choose_topics(available, settings_with(), "/a")
    assert {role: topic.name for role, topic in choice.topics.items()} == {"image": "/a/camera/image/compressed"}
    assert choice.missing["fix"] == "waiting for /a/fix (NavSatFix)"
    assert choice.missing["attitude"].startswith("/a/camera/attitude is Float64, not Imu or QuaternionStamped")
    assert choice.required == {"image", "fix"}


def test_a_named_topic_is_required_and_its_camera_info_is_beside_it():
    available = {"/eo/raw": IMAGE, "/eo/camera_info": INFO, "/camera/camera_info": INFO, "/ship/fix": FIX}
    settings = settings_with(inputs__image_topic="/eo/raw", inputs__heading_topic="hdg", inputs__ship_fix_topic="None")
    choice = choose_topics(available, settings)
    assert [topic.name for topic in choice.topics.values()] == ["/eo/raw", "/eo/camera_info"]
    assert choice.required == {"image", "fix", "heading"} and "ship_fix" not in choice.missing


@pytest.mark.parametrize(
    ("profile", "expected"),
    [
        ("generic", "/fix"),
        ("mavros", "/mavros/global_position/global"),
        ("psdk", "/wrapper/psdk_ros2/gps_position_fused"),
    ],
)
def test_each_profile_file_waits_for_its_drivers_fix(profile, expected):
    choice = choose_topics({}, load_settings(CONFIG / f"{profile}.yaml"))
    assert choice.missing["fix"] == f"waiting for {expected} (NavSatFix)"


@pytest.mark.parametrize(
    ("name", "values", "datum"),
    [
        ("/mavros/global_position/global", {}, "ellipsoid"),
        ("/uav1/global_position/global", {}, "ellipsoid"),
        ("/gps", {"inputs__autopilot": "mavros", "inputs__fix_topic": "/gps"}, "ellipsoid"),
        ("/fix", {"inputs__autopilot": "mavros"}, "unknown"),
        ("/wrapper/psdk_ros2/gps_position_fused", {}, "unknown"),
        ("/fix", {"inputs__fix_datum": "sea_level"}, "sea_level"),
    ],
)
def test_only_mavros_is_trusted_to_keep_to_the_ellipsoid(name, values, datum):
    assert find_topics({name: FIX}, settings_with(**values), first_message, with_image=False)["fix"].datum == datum


def test_a_bag_of_everything_on_the_network_is_not_ambiguous():
    available = {
        "/eo/image_raw": IMAGE,
        "/eo/image_raw/compressed": COMPRESSED,
        "/eo/image_rect": IMAGE,
        "/eo/camera_info": INFO,
        "/stereo/depth/image": IMAGE,
        "/stereo/depth/camera_info": INFO,
        "/lidar/range_image": IMAGE,
        "/detect/annotated/compressed": COMPRESSED,
        "/detect/datum": FIX,
        "/ublox/fix": FIX,
        "/ship/gps": FIX,
        "/ship/imu": IMU,
        "/truth/person_1": FIX,
        "/gimbal/orientation": QUATERNION,
        "/imu/raw": IMU,
        "/imu/fused": IMU,
        "/battery_voltage": FLOAT64,
        "/rel_alt": FLOAT64,
    }
    assert found(available) == {
        "image": "/eo/image_raw",
        "camera_info": "/eo/camera_info",
        "fix": "/ublox/fix",
        "attitude": "/gimbal/orientation",
        "body_attitude": "/imu/fused",
        "relative_altitude": "/rel_alt",
        "ship_fix": "/ship/gps",
    }


@pytest.mark.parametrize(
    ("extra", "role"), [({"/thermal/image": IMAGE}, "image"), ({"/fix": FIX, "/gps2/fix": FIX}, "fix")]
)
def test_a_real_choice_is_left_to_the_user(extra, role):
    with pytest.raises(InputError, match=f"{list(extra)[-1]}.*inputs.{role}_topic"):
        found({"/camera/image": IMAGE, **extra})


def test_of_two_drones_the_named_cameras_own_telemetry_is_taken():
    drone = {"/camera/image": IMAGE, **MAVROS}
    available = {f"{namespace}{name}": drone[name] for namespace in ("/uav1", "/uav12") for name in drone}
    names = found(available, inputs__image_topic="/uav12/camera/image")
    assert len(names) == 4 and all(name.startswith("/uav12/") for name in names.values())


def test_another_cameras_calibration_is_not_used():
    available = {"/eo/image": IMAGE, "/ir/image": IMAGE, "/ir/camera_info": INFO}
    assert found(available, inputs__image_topic="eo/image") == {"image": "/eo/image"}


@pytest.mark.parametrize(
    ("name", "cause"), [("/gone", "/gone is absent"), ("/fix", "/fix is NavSatFix, not Image or CompressedImage")]
)
def test_a_wrongly_named_topic_is_an_error(name, cause):
    with pytest.raises(InputError, match=cause):
        found({"/camera/image": IMAGE, "/fix": FIX}, inputs__image_topic=name)


def test_the_last_vehicle_in_a_name_says_whose_it_is():
    available = {"/ship/drone/eo": IMAGE, "/ship/cctv": IMAGE, "/ship/drone/fix": FIX, "/drone/ship/fix": FIX}
    assert found(available) == {"image": "/ship/drone/eo", "fix": "/ship/drone/fix", "ship_fix": "/drone/ship/fix"}
