"""A camera on the ship: its pose, the hull and masks."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from scripted import Thing, metres_between, place
from several_cameras import Ship, drone, is_inside

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.fixed_pose import FixedPoseEstimator
from yolo_bev_ros.message_types import header, make
from yolo_bev_ros.records import ContactState, Level, Origin, ShipAttitude, ShipFix, ShipHeading
from yolo_bev_ros.settings import load_settings, salvage_settings
from yolo_bev_ros.settings.fixed import FixedSettings
from yolo_bev_ros.ship.nmea.instruments import ShipInstruments
from yolo_bev_ros.sources.messages.transforms import TF_STATIC, TF_TYPE, MountFinder

MOUNT = {"height_m": 15, "forward_m": -5, "yaw_deg": 180, "pitch_deg": -33}
HULL = {"hull.bow_m": 20, "hull.stern_m": 20, "hull.port_m": 4.5, "hull.starboard_m": 4.5, "hull.freeboard_m": 3}


def with_stern_camera(*places_m, settings=None, speed_mps=0.0, origin=Origin.SIMULATION):
    """She heads north, with her antenna at the origin. Gives the ship, and what to do at each step."""
    moving = {"velocity_mps": (0, speed_mps), "ship_velocity_mps": (0, speed_mps), "ship_m": (0.0, 0.0)}
    scene = drone(*places_m, drone_m=(0, -5), height_m=15, yaw_deg=180, pitch_deg=-33, telemetry=("lens",), **moving)
    values = {f"cameras.stern.fixed.{name}": value for name, value in MOUNT.items()} | HULL | (settings or {})
    ship = Ship(values, origin, stern=scene)

    def instruments():
        ship.watch.feed(ShipHeading(scene.time_s, 0.0))
        ship.watch.feed(ShipAttitude(scene.time_s, 0.0, 0.0))

    return ship, instruments


def test_it_places_a_person_60_m_astern_with_no_fix_of_its_own():
    ship, instruments = with_stern_camera((6, -64), speed_mps=4)
    (alert,) = ship.fly(1.4, instruments)
    assert metres_between(alert.position, place(6, -64)) < 1 and is_inside(alert, place(6, -64))
    assert ship.check("stern: fix").message == "the ship has a fix"
    assert ship.check("alerting").level is Level.OK


def test_crew_on_deck_are_quiet_until_one_is_in_the_water_beside_her():
    ship, instruments = with_stern_camera((-2, -19), (3, -19))
    assert not ship.fly(3, instruments)
    contacts = ship.watch.situation().contacts
    assert [(each.state, each.suppressed_because) for each in contacts] == [(ContactState.SUPPRESSED, "on deck")] * 2
    falling = ship.scenes["stern"].things[1]
    falling.velocity_mps = (3, 0)
    ship.fly(1, instruments)
    falling.velocity_mps = (0, 0)
    (alert,) = ship.fly(2, instruments)
    assert metres_between(alert.position, place(6, -19)) < 1


def test_from_a_drone_the_hull_is_a_zone_that_moves_with_her():
    hull = {"hull.bow_m": 100, "hull.stern_m": 100, "hull.port_m": 22, "hull.starboard_m": 22}
    scene = drone((0, 0), (26, 0), ship_m=(0.0, 0.0))
    ship = Ship(hull, a=scene)

    def heading():
        ship.watch.feed(ShipHeading(scene.time_s, 0.0))

    assert len(ship.fly(2, heading)) == 1
    scene.ship_m = (0.0, 300.0)
    assert len(ship.fly(2, heading)) == 2


@pytest.mark.parametrize("seed", range(5))
def test_the_pose_follows_her_heading_roll_and_pitch(seed):
    heading_deg, pitch_deg, roll_deg = np.random.default_rng(seed).uniform((0, -5, -15), (360, 5, 15)).tolist()
    values = {f"fixed.{name}": value for name, value in MOUNT.items()}
    poses = FixedPoseEstimator(
        load_settings(None, values | {"fixed.starboard_m": 3, "position.ship_antenna_height_m": 20})
    )
    for reading in (ShipFix(9, *place(0, 0)), ShipHeading(9, heading_deg), ShipAttitude(9, pitch_deg, roll_deg)):
        poses.feed(reading)
    pose, hull = poses.at(9, 960, 540).pose, Rotation.from_euler("ZYX", (heading_deg, pitch_deg, roll_deg), True)
    north_m, east_m, _ = hull.apply((-5, 3, 5))
    assert metres_between(pose, place(east_m, north_m)) < 0.01
    assert pose.height_m == pytest.approx(-hull.apply((-5, 3, -15))[2])
    aim = Rotation.from_euler("ZYX", (pose.yaw_deg, pose.pitch_deg, pose.roll_deg), True)
    assert (aim.inv() * hull * Rotation.from_euler("ZYX", (180, -33, 0), True)).magnitude() < 1e-6


def test_roll_and_pitch_come_from_nmea_in_one_sentence_or_two():
    instruments = ShipInstruments()

    def read(text):
        return instruments.read(SimpleNamespace(talker="II", kind="XDR", fields=text.split(",")), 5.0)

    assert read("C,12.5,C,AIRTEMP,A,-1.5,D,PTCH") is None
    assert read("A,3.0,D,ROLL") == ShipAttitude(5.0, -1.5, 3.0)
    assert read("A,20,D,RUDDER") is None
    assert read("A,0.5,D,Pitch,A,-2,D,Roll") == ShipAttitude(5.0, 0.5, -2.0)


def test_with_no_heading_it_still_alerts_inside_a_wide_ellipse():
    ship, _ = with_stern_camera((6, -64))
    (alert,) = ship.fly(2)
    assert is_inside(alert, place(6, -64))
    assert "no heading" in ship.check("stern: pose").message


def test_tf_gives_the_mount_through_a_chain_that_ends_in_an_optical_frame_until_a_moving_joint_falls_silent():
    def transform(parent, child, xyz, rotation):
        shift = make("geometry_msgs/msg/Vector3", **dict(zip("xyz", map(float, xyz), strict=True)))
        turn = make("geometry_msgs/msg/Quaternion", **dict(zip("xyzw", rotation.as_quat().tolist(), strict=True)))
        placed = make("geometry_msgs/msg/Transform", translation=shift, rotation=turn)
        stamped = make(
            "geometry_msgs/msg/TransformStamped", header=header(0, parent), child_frame_id=child, transform=placed
        )
        return make(TF_TYPE, transforms=[stamped])

    finder = MountFinder(FixedSettings(frame_id="stern_optical"))
    assert not finder.mounts(transform("base_link", "ship_gps", (10, 0, 20), Rotation.identity()), 1, TF_STATIC)
    to_optical = Rotation.from_euler("xyz", (-math.pi / 2, 0, -math.pi / 2))
    assert not finder.mounts(transform("stern", "stern_optical", (0, 0, 0), to_optical), 1, TF_STATIC)
    (mount,) = finder.mounts(
        transform("base_link", "stern", (-30, 2, 15), Rotation.from_euler("ZY", (90, 20), True)), 1, "/tf"
    )
    assert list(vars(mount).values()) == pytest.approx([1, -40, -2, -5, 270, -20, 0, 0], abs=1e-6)

    poses = FixedPoseEstimator(load_settings(None, {"fixed.frame_id": "stern_optical"}))
    for reading in (mount, ShipFix(4, *place(0, 0)), ShipHeading(4, 0.0)):
        poses.feed(reading)
    assert poses.at(2, 640, 480).located and not poses.why_not_located()
    assert not poses.at(7, 640, 480).located and "stopped" in poses.why_not_located()


def test_a_mask_hides_part_of_the_picture_and_outlasts_a_restart(tmp_path):
    log = {"alerts.log_file": tmp_path / "log.sqlite3"}
    ship, _ = with_stern_camera(settings=log, origin=Origin.LIVE)
    with pytest.raises(InputError, match="from 0 to 1"):
        ship.watch.set_mask("stern", (((0, 0), (2, 0), (0, math.nan)),))
    ship.watch.set_mask("stern", (((0, 0), (0.45, 0), (0.45, 1), (0, 1)),))
    ship.watch.close()

    ship, instruments = with_stern_camera((12, -40), settings=log, origin=Origin.LIVE)
    assert not ship.fly(2, instruments)
    assert ship.check("stern: mask").message == "45% of the picture is not searched"
    ship.scenes["stern"].things.append(Thing(-12, -40))
    assert len(ship.fly(2, instruments)) == 1
    ship.watch.close()


def test_a_camera_takes_the_ships_settings_under_its_own_and_each_wrong_one_is_named():
    settings, problems = salvage_settings(
        {
            "camera.delay_s": 0.5,
            "video.address": "rtsp://127.0.0.1/one",
            "cameras.a.camera.delay_s": 0.1,
            "cameras.b.console.port": 1,
            "cameras.b.fixed.height_m": 15,
            "cameras.b.camera.mask": "0,0 1,1",
            "cameras.no-dash.camera.delay_s": 0,
        }
    )
    assert {name: own.camera.delay_s for name, own in settings.cameras.items()} == {"a": 0.1, "b": 0.5}
    assert not any(own.video.address for own in settings.cameras.values())
    assert sorted(problem.partition(": ")[0] for problem in problems) == [
        *("cameras.b.camera.mask", "cameras.b.console.port", "cameras.b.fixed", "cameras.no-dash", "video.address")
    ]
