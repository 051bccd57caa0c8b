"""Silence must never look like an empty sea."""

import cv2
import numpy as np
import pytest
from scripted import HEIGHT_PX, WIDTH_PX, Scene, Thing, metres_between, place

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Frame, Level, ShipFix
from yolo_bev_ros.tracking.picture import PictureJudge


def assert_loud(scene, name, words):
    check = scene.check(name)
    assert check.level is Level.ERROR
    assert words in check.message


def assert_not_searching(scene):
    searched = scene.watch.searched_water()
    scene.velocity_mps = (20, 0)
    scene.fly(1.5)
    assert not scene.watch.situation().searching
    assert scene.watch.searched_water() == searched


def test_a_good_flight_is_all_ok_and_its_water_counts_as_searched():
    scene = Scene(velocity_mps=(10, 0), ship_m=(500, 0))
    scene.fly(4)
    situation = scene.watch.situation()
    assert {check.level for check in situation.checks} == {Level.OK}
    assert situation.searching
    assert min(metres_between(corner, place(40 + 27.4, 15.4)) for corner in situation.footprint) < 3
    assert len(scene.watch.searched_water()) >= 4


def test_no_frames_is_loud_before_the_first_and_after_the_last():
    scene = Scene()
    assert_loud(scene, "camera", "no frames yet")
    scene.fly(1)
    scene.wait(3)
    assert_loud(scene, "camera", "no frames for 3 s")
    assert not scene.watch.situation().footprint


def with_noise(scene, image):
    return (image + scene.random.integers(-1, 2, image.shape, np.int8)).astype(np.uint8)


def with_clock(scene, image):
    return cv2.putText(image.copy(), f"18:28:{scene.frames:04}", (20, 60), 0, 1.5, (255, 255, 255), 4)


def as_snow(scene, image):
    return scene.random.integers(0, 256, (*image.shape[:2], 1), np.uint8).repeat(3, 2)


@pytest.mark.parametrize(
    ("spoil", "words"),
    [(lambda _, image: image, "frozen"), (with_noise, "frozen"), (with_clock, "frozen"), (as_snow, "only noise")],
)
def test_a_dead_picture_is_loud_and_does_not_drag_its_person_along(spoil, words):
    scene = Scene([Thing(5, 3)], rate_hz=5)
    scene.fly(1)
    last = scene.sea[scene.frames :][:HEIGHT_PX]
    scene.velocity_mps = scene.things[0].velocity_mps = (20, 0)  # the box stays where it is in the picture
    searched = scene.watch.searched_water()
    for _ in range(25):
        scene.image = spoil(scene, last)
        scene.fly(0)
    assert_loud(scene, "camera", words)
    assert not scene.watch.situation().searching
    assert scene.watch.searched_water() == searched
    (alert,) = scene.alerts
    assert metres_between(alert.position, place(5, 3)) < 0.5
    assert not alert.in_view


@pytest.mark.parametrize("stamps_run", [False, True])
def test_a_repeated_picture_is_one_sighting_whose_person_is_a_possible_contact(stamps_run):
    scene = Scene([Thing(5, 3), Thing(-5, 3, score=0.45)])
    scene.image, process, stuck_s = scene.sea[:HEIGHT_PX], scene.watch.process, scene.time_s
    if not stamps_run:
        scene.watch.process = lambda frame: process(Frame(stuck_s, frame.image))
    scene.fly(10)
    (possible,) = scene.watch.possible_contacts()
    assert not scene.alerts
    assert metres_between(possible.position, place(5, 3)) < 0.1
    assert possible.first_seen_s == possible.last_seen_s


def test_a_swimmer_on_a_glassy_sea_is_no_frozen_picture():
    scene = Scene([swimmer := Thing(5, 3)])
    left, top, right, bottom = map(int, scene.box_of(swimmer)[:4])
    for _ in range(30):
        scene.image = scene.sea[:HEIGHT_PX].copy()
        scene.image[top:bottom, left:right] = scene.sea[scene.frames :][top:bottom, : right - left]
        scene.fly(0)
    assert scene.check("camera").level is Level.OK
    assert scene.alerts[0].in_view


@pytest.mark.parametrize(
    ("rate_hz", "speed_mps", "warns"), [(1, 0, True), (2, 20, True), (2, 5, False), (5, 20, False)]
)
def test_a_frame_rate_too_low_for_the_speed_is_named_and_searches_nothing(rate_hz, speed_mps, warns):
    scene = Scene(rate_hz=rate_hz, velocity_mps=(0, speed_mps))
    scene.fly(3)
    searched = scene.watch.searched_water()
    scene.fly(6)
    assert (scene.check("frame rate").level is Level.WARN) == warns
    assert (scene.watch.searched_water() == searched) == warns


def test_standby_searches_nothing():
    assert_not_searching(Scene(settings={"alerts.standby": True}))


def test_a_ships_fix_that_stops_is_as_loud_as_the_drones():
    scene = Scene(ship_m=(100, 0), ship_velocity_mps=(0, 5))
    scene.fly(6)
    ship = scene.watch.situation().ship
    assert (ship.heading_deg, ship.course_deg % 359.9, ship.speed_mps) == pytest.approx((None, 0, 5), abs=0.2)
    scene.ship_m = None
    scene.fly(4)
    assert_loud(scene, "ship", "no fix from the ship for 4 s")


def test_no_fix_is_loud_and_assumptions_are_named():
    scene = Scene(telemetry=("fix",))
    scene.fly(1)
    assert "height assumed; camera tilt assumed; field of view assumed; no heading" in scene.check("pose").message
    scene.telemetry = ()
    scene.fly(4)
    assert_loud(scene, "fix", "no fix for 4 s")
    assert scene.watch.situation().drone is None


def test_a_failed_model_is_loud_until_it_recovers():
    scene = Scene([Thing(5, 3)])
    scene.detector.detect = lambda *_: 1 / 0
    scene.fly(0.5)
    assert_loud(scene, "model", "division by zero")
    assert_not_searching(scene)
    del scene.detector.detect
    assert scene.fly(4).model_fault is None
    assert_loud(scene, "model", "division by zero")
    scene.fly(1.2)
    assert scene.check("model").level is Level.OK


@pytest.mark.parametrize(("colour", "words"), [((6, 6, 6), "dark"), ((190, 188, 185), "fog"), ((230, 170, 120), "sky")])
def test_a_picture_that_could_show_nobody_is_loud(colour, words):
    scene = Scene()
    scene.sea = scene.random.normal(colour, 0.8, (HEIGHT_PX + 64, WIDTH_PX, 3)).astype(np.uint8)
    assert_not_searching(scene)
    assert_loud(scene, "view", words)


@pytest.mark.parametrize(("fields", "words"), [({"height_m": 300}, "too high"), ({"pitch_deg": 30}, "sky")])
def test_a_pose_from_which_nobody_could_be_seen_is_loud(fields, words):
    scene = Scene(**fields)
    assert_not_searching(scene)
    assert_loud(scene, "view", words)


def test_no_real_sea_is_called_blind(shared):
    blind = []
    for path in sorted((shared / "data/frames").glob("*/images/*.jpg"))[::3]:
        (judge := PictureJudge()).see(cv2.imread(str(path)), 0.1)
        blind += [(path.name, judge.blind_because)] if judge.blind_because or judge.is_snow else []
    assert not blind


def test_the_host_and_the_ship_may_be_on_another_clock_than_the_drone():
    scene, host_s = Scene([Thing(5, 3)]), 5000.0
    tick, scene.watch.tick = scene.watch.tick, lambda time_s, _: tick(time_s - scene.time_s + host_s)
    scene.fly(1)
    scene.watch.feed(ShipFix(host_s, *place(105, 3)))
    tick(host_s + 1)
    (alert,) = scene.alerts
    assert alert.updated_s == pytest.approx(scene.time_s + 1)
    assert alert.range_m == pytest.approx(100, abs=0.1)


def test_a_camera_whose_stamp_is_stuck_still_alerts():
    scene = Scene([Thing(5, 3)])
    process, stuck_s = scene.watch.process, scene.time_s
    scene.watch.process = lambda frame: process(Frame(stuck_s, frame.image))
    scene.fly(1)
    assert len(scene.alerts) == 1


@pytest.mark.parametrize("image", [np.zeros((9, 9), np.uint8), np.zeros((9, 9, 3)), np.zeros((0, 9, 3), np.uint8)])
def test_a_frame_of_the_wrong_kind_is_named(image):
    with pytest.raises(InputError, match="uint8 BGR"):
        Scene().watch.process(Frame(0, image))
