"""Each driver's own topics, frames and signs, from a bag through the watch to a person's known position."""

import math
import sqlite3
from contextlib import closing
from dataclasses import replace

import numpy as np
import pytest
from bags.writing import write_bag
from messages import flight
from messages.flight import FOCAL_PX, HEIGHT_PX, WIDTH_PX, body_angles_deg, camera_angles_deg, in_ned, ros_quaternion
from messages.making import (
    bgr_image,
    camera_info,
    fix,
    imu,
    number,
    quaternion,
    quaternion_stamped,
    raw_image,
    settings_with,
    vector,
)
from rosbags.typesys import Stores, get_types_from_msg, get_typestore

from yolo_bev_ros.message_types import header, make
from yolo_bev_ros.records import Origin
from yolo_bev_ros.sources.messages import MessageConverter, choose_topics
from yolo_bev_ros.sources.recordings import open_recording
from yolo_bev_ros.watch import Watch

NOW = 1_800_000_000.0
TIMES_S = np.arange(25) / 10
TOLERANCE_M = 0.3
MOUNT = {"camera__mount_yaw_deg": -15, "camera__mount_pitch_deg": -50, "camera__mount_roll_deg": 3}

GIMBAL = "mavros_msgs/msg/GimbalDeviceAttitudeStatus"
WITH_MAVROS = get_typestore(Stores.ROS2_JAZZY)
WITH_MAVROS.register(
    get_types_from_msg(
        "std_msgs/Header header\nuint8 target_system\nuint8 target_component\nuint16 flags\n"
        "uint16 GIMBAL_DEVICE_FLAGS_YAW_LOCK = 16\ngeometry_msgs/Quaternion q\nfloat32 angular_velocity_x\n"
        "float32 angular_velocity_y\nfloat32 angular_velocity_z\nuint32 failure_flags",
        GIMBAL,
    )
)


def camera(flown_s, stamp_s, mounted=False, focal_px=FOCAL_PX):
    rotation = in_ned(body_angles_deg(flown_s)) * in_ned(tuple(MOUNT.values())) if mounted else None
    return {
        "/camera/camera_info": camera_info(stamp_s, WIDTH_PX, HEIGHT_PX, focal_px),
        "/camera/image": bgr_image(flight.picture(flown_s, rotation, focal_px), stamp_s),
    }


def generic(flown_s, stamp_s, orientation=quaternion_stamped):
    return {
        "/fix": fix(stamp_s, *flight.lat_lon(flown_s), flight.ALTITUDE_M),
        "/relative_altitude": number(flight.ABOVE_DECK_M),
        "/camera/attitude": orientation(stamp_s, ros_quaternion(camera_angles_deg(flown_s))),
        **camera(flown_s, stamp_s),
    }


def mavros(flown_s, stamp_s, flags=32, from_north=False, failure_flags=0):
    yaw, pitch, roll = camera_angles_deg(flown_s)
    q = quaternion(in_ned((yaw if from_north else yaw - flight.heading_deg(flown_s), pitch, roll)).as_quat())
    position = fix(stamp_s, *flight.lat_lon(flown_s), flight.ALTITUDE_M, variances=(1, 1, 4))
    return {
        "/mavros/global_position/raw/fix": replace(position, latitude=position.latitude + 1e-4),
        "/mavros/global_position/global": position,
        "/mavros/global_position/rel_alt": number(flight.ABOVE_DECK_M),
        "/mavros/imu/data": imu(stamp_s, ros_quaternion(body_angles_deg(flown_s))),
        "/mavros/imu/data_raw": imu(stamp_s, (0, 0, 0, 1), has_orientation=False),
        "/mavros/global_position/compass_hdg": number(flight.heading_deg(flown_s)),
        "/mavros/gimbal_control/device/attitude_status": WITH_MAVROS.types[GIMBAL](
            header(stamp_s), 0, 0, flags, q, math.nan, math.nan, math.nan, failure_flags
        ),
        **camera(flown_s, stamp_s),
    }


def psdk(flown_s, stamp_s, status):
    yaw, pitch, roll = np.radians(camera_angles_deg(flown_s))
    angles = vector(roll, -pitch, math.remainder(math.pi / 2 - yaw, math.tau))
    topics = {
        "gps_position_fused": fix(stamp_s, *flight.lat_lon(flown_s), flight.ALTITUDE_M, status),
        "gps_position": fix(stamp_s, 0.0, 0.0, 0.0, status),
        "home_point": fix(stamp_s, 0.87, -0.07, 0.0, status),
        "height_above_ground": number(9.0, 32),
        "home_point_altitude": number(-61.5, 32),
        "altitude_sea_level": number(-61.5 + flight.ABOVE_DECK_M, 32),
        "attitude": quaternion_stamped(stamp_s, ros_quaternion(body_angles_deg(flown_s))),
        "gimbal_angles": make("geometry_msgs/msg/Vector3Stamped", header=header(stamp_s), vector=angles),
        "fpv_camera_stream": bgr_image(np.zeros((4, 4, 3), np.uint8), stamp_s),
        "main_camera_stream": raw_image(flight.picture(flown_s)[..., ::-1], "rgb8", WIDTH_PX, HEIGHT_PX, stamp_s),
    }
    return {f"/wrapper/psdk_ros2/{name}": message for name, message in topics.items()}


def recorded(published, first_stamp_s=NOW, times_s=TIMES_S, without=()):
    return [
        (topic, NOW + step / 10, message)
        for step, flown_s in enumerate(times_s)
        for topic, message in published(flown_s, first_stamp_s + flown_s).items()
        if not topic.endswith(without)
    ]


def watched(records, settings):
    with Watch(settings, Origin.REPLAY, flight.RedSpotFinder()) as watch:
        last = list(watch.run(records))[-1]
        (alert,) = watch.alerts()
    return alert, last.pose


@pytest.fixture(params=["bag", "live"])
def check(request, tmp_path):
    """By a bag's topic types, and by the names that the node would subscribe to."""

    def records(rows, settings):
        if request.param == "bag":
            with open_recording(write_bag(tmp_path, "sqlite", rows, WITH_MAVROS), settings) as recording:
                yield from recording
            return
        choice = choose_topics({topic: message.__msgtype__ for topic, _, message in rows}, settings)
        topics, converter = {topic.name: topic for topic in choice.topics.values()}, MessageConverter(settings)
        for name, arrival_s, message in rows:
            yield from converter.convert(topics[name], message, arrival_s) if name in topics else ()

    def checked(rows, tolerance_m=TOLERANCE_M, assumed=(), **values):
        settings = settings_with(position__deck_height_m=flight.DECK_M, **values)
        alert, pose = watched(records(rows, settings), settings)
        assert flight.error_m(alert.position.lat_lon) < (tolerance_m or alert.position.ellipse_95[0])
        assert pose.assumed == assumed

    return checked


@pytest.mark.parametrize("orientation", [quaternion_stamped, imu])
def test_generic_gimbal(check, orientation):
    check(recorded(lambda *when: generic(*when, orientation)), inputs__autopilot="generic")


@pytest.mark.parametrize("topic", ["/camera/attitude", "/imu/data"])
def test_generic_fixed_mount(check, topic):
    def published(flown_s, stamp_s):
        telemetry = {name: each for name, each in generic(flown_s, stamp_s).items() if "camera" not in name}
        body = imu(stamp_s, ros_quaternion(body_angles_deg(flown_s)))
        return {**telemetry, topic: body, **camera(flown_s, stamp_s, mounted=True)}

    check(recorded(published), **MOUNT)


@pytest.mark.parametrize(
    ("flags", "from_north"),
    [(12 | 32, False), (12 | 16 | 32, False), (12 | 64, True), (12 | 16 | 64, True), (12 | 16, True), (12, False)],
)
def test_mavros_gimbal_flags(check, flags, from_north):
    check(recorded(lambda *when: mavros(*when, flags, from_north)), inputs__autopilot="mavros")


def test_a_px4_servo_gimbals_angles_are_from_the_airframe_whatever_its_flags_say(check):
    def published(flown_s, stamp_s):
        messages = mavros(flown_s, stamp_s, flags=30)
        to_body = in_ned(body_angles_deg(flown_s)).inv() * in_ned(camera_angles_deg(flown_s))
        messages["/mavros/gimbal_control/device/attitude_status"].q = quaternion(to_body.as_quat())
        return messages

    check(recorded(published))


@pytest.mark.parametrize("booted_later_s", [-1.5, 0.8, 40])
def test_a_mavlink_gimbals_own_clock_is_not_believed(check, booted_later_s):
    def published(flown_s, stamp_s):
        messages = mavros(flown_s, stamp_s)
        messages["/mavros/gimbal_control/device/attitude_status"].header = header(stamp_s - booted_later_s)
        return messages

    check(recorded(published))


def test_a_gimbal_is_trimmed(check):
    def published(flown_s, stamp_s):
        reported = in_ned((-6, 0, 0)) * in_ned(camera_angles_deg(flown_s)) * in_ned((0, 3, -2)).inv()
        attitude = quaternion_stamped(stamp_s, ros_quaternion(reported.as_euler("ZYX", degrees=True)))
        return {**generic(flown_s, stamp_s), "/camera/attitude": attitude}

    check(recorded(published), camera__mount_yaw_deg=6, camera__pitch_trim_deg=3, camera__mount_roll_deg=-2)


@pytest.mark.parametrize("error_deg", [-40, 40])
def test_a_dji_gimbal_that_was_started_near_steel_stays_inside_the_ellipse(check, error_deg):
    def published(flown_s, stamp_s):
        messages, following = psdk(flown_s, stamp_s, 0), (camera_angles_deg(flown_s)[0], 0, 0)
        messages["/wrapper/psdk_ros2/attitude"] = quaternion_stamped(stamp_s, ros_quaternion(following))
        messages["/wrapper/psdk_ros2/gimbal_angles"].vector.z += math.radians(error_deg)
        return messages

    fov_deg = math.degrees(2 * math.atan(WIDTH_PX / 2 / FOCAL_PX))
    check(recorded(published), tolerance_m=None, camera__horizontal_fov_deg=fov_deg)


def test_mavros_gimbal_with_only_the_compass(check):
    check(recorded(mavros, without=("imu/data", "imu/data_raw")))


def test_mavros_gimbal_between_two_attitudes_of_a_turning_drone(check):
    rows = recorded(mavros, without=("compass_hdg",))
    check([row for row in rows if "imu" not in row[0] or round((row[1] - NOW) * 10) % 3 == 0], tolerance_m=0.2)


def test_mavros_height_from_its_ellipsoidal_fix_alone(check):
    # The sea here is put at the geoid's height only to the nearest metre or so.
    check(recorded(mavros, without=("rel_alt",)), tolerance_m=1.0)


def test_mavros_odometry_gives_the_relative_altitude(check):
    def published(flown_s, stamp_s):
        odometry = make("nav_msgs/msg/Odometry", header=header(stamp_s))
        pose = replace(odometry.pose.pose, position=make("geometry_msgs/msg/Point", z=flight.ABOVE_DECK_M))
        messages = mavros(flown_s, stamp_s)
        messages["/mavros/global_position/global"].altitude = math.nan
        return {"/mavros/global_position/local": replace(odometry, pose=replace(odometry.pose, pose=pose)), **messages}

    check(recorded(published, without=("rel_alt",)))


def test_mavros_fixed_mount_outranks_a_gimbal(check):
    check(recorded(lambda *when: {**mavros(*when), **camera(*when, mounted=True)}), **MOUNT)


@pytest.mark.parametrize(
    "rows", [recorded(mavros, without=("attitude_status",)), recorded(lambda *when: mavros(*when, failure_flags=128))]
)
def test_an_airframes_attitude_is_not_taken_for_an_unknown_cameras(check, rows):
    check(rows, tolerance_m=None, assumed=("tilt", "heading"))


def test_an_old_bag_needs_no_definition_of_the_gimbals_message(tmp_path):
    path, settings = (
        write_bag(tmp_path, "sqlite", recorded(mavros), WITH_MAVROS),
        settings_with(position__deck_height_m=8),
    )
    with closing(sqlite3.connect(path / "flight.db3")) as database:
        database.execute("DROP TABLE message_definitions")
    with open_recording(path, settings) as recording:
        assert flight.error_m(watched(recording, settings)[0].position.lat_lon) < TOLERANCE_M


@pytest.mark.parametrize("status", [0, -2], ids=["humble", "jazzy"])
@pytest.mark.parametrize("autopilot", ["psdk", "auto"])
def test_psdk(check, status, autopilot):
    fov_deg = math.degrees(2 * math.atan(WIDTH_PX / 2 / FOCAL_PX))
    check(recorded(lambda *when: psdk(*when, status)), inputs__autopilot=autopilot, camera__horizontal_fov_deg=fov_deg)


def test_zoom(check):
    check(recorded(lambda t, stamp_s: {**generic(t, stamp_s), **camera(t, stamp_s, focal_px=220 + 120 * t)}))


@pytest.mark.parametrize(
    ("width", "height", "focal_px", "details"),
    [(1600, 1200, 4 * FOCAL_PX, {}), (2000, 1500, 2 * FOCAL_PX, {"binning": 2, "window": (600, 450, 800, 600)})],
)
def test_camera_info_for_another_size(check, width, height, focal_px, details):
    def published(flown_s, stamp_s):
        return {
            **generic(flown_s, stamp_s),
            "/camera/camera_info": camera_info(stamp_s, width, height, focal_px, **details),
        }

    check(recorded(published))


@pytest.mark.parametrize("first_stamp_s", [NOW, NOW - 95, NOW + 3600, 12.0], ids=["same", "behind", "ahead", "sim"])
@pytest.mark.parametrize("unstamped", [(), ("/camera/image", "/camera/camera_info"), ("/fix",), "all"])
def test_zero_stamps_and_a_drone_on_another_clock(check, unstamped, first_stamp_s):
    def published(flown_s, stamp_s):
        stamped, bare = generic(flown_s, stamp_s), generic(flown_s, 0.0)
        return {name: (bare if unstamped == "all" or name in unstamped else stamped)[name] for name in stamped}

    check(recorded(published, first_stamp_s))


def test_sim_time_that_runs_slower_than_the_recorders_clock(check):
    check(recorded(generic, 3.0, TIMES_S / 2))


def test_a_bag_says_what_was_wrong_with_its_messages(tmp_path):
    def published(flown_s, stamp_s):
        messages = psdk(flown_s, stamp_s, 0)
        messages["/wrapper/psdk_ros2/main_camera_stream"].header = header(0.0)
        messages["/wrapper/psdk_ros2/gimbal_angles"].vector.z += 1.0
        return messages

    with open_recording(write_bag(tmp_path, "sqlite", recorded(published), WITH_MAVROS), settings_with()) as recording:
        list(recording)
    assert "image: its stamps are zero" in str(recording.notes) and "degrees from the nose" in str(recording.notes)


def test_a_video_delay(check):
    rows = recorded(lambda t, stamp_s: {**generic(t, stamp_s), **camera(t - 0.6, stamp_s)})
    rows = [row for row in rows if row[0] != "/camera/image" or row[1] > NOW + 0.55]
    check(rows, camera__delay_s=0.6)


@pytest.mark.parametrize("loop_s", [1.5, 3.0])
def test_a_looping_bag_gives_one_alert(check, loop_s):
    check(recorded(mavros, NOW - 86_400, np.tile(np.arange(0, loop_s, 0.1), 3)[:-5]))
