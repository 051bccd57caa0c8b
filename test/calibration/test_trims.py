"""Flights are drawn here with their own geometry, and with the simulator's wandering instruments."""

import cv2
import numpy as np
import pytest
import yaml
from scipy.spatial.transform import Rotation
from scripted import START_S, ScriptedDetector, place
from typer.testing import CliRunner

from yolo_bev_ros.calibration import find_trims, read_flight
from yolo_bev_ros.cli import build_app
from yolo_bev_ros.datasets.gps_tracks import GpsTrack
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.outputs.bag_writer import BagWriter
from yolo_bev_ros.records import Attitude, Calibration, Fix, Frame, RelativeAltitude
from yolo_bev_ros.settings import load_settings
from yolo_bev_ros.sources.simulator import sensors
from yolo_bev_ros.sources.simulator.topics import topic_and_message

WIDTH_PX, HEIGHT_PX, FOCAL_PX, HEIGHT_M = 320, 180, 230.0, 40.0
TRUE = 6.0, 3.0, 0.0, 0.6
DRIFT_MPS = np.array((0.3, -0.2))
DECK = {"position.deck_height_m": 0}


def passes(time_s):
    """A rosette of passes from all sides, with the camera swinging about the thing."""
    bearing, range_m = time_s / 9, 50 + 28 * np.sin(time_s / 4)
    east_north_m = -range_m * np.array((np.sin(bearing), np.cos(bearing))) + DRIFT_MPS * time_s
    return east_north_m, np.degrees(bearing) + 25 * np.sin(time_s), -44 + 8 * np.sin(time_s / 4)


def hover(_):
    return np.array((0.0, -40.0)), 0.0, -45.0


def overhead(time_s):
    return DRIFT_MPS * time_s + (20 * np.sin(time_s / 2), 9 * np.sin(time_s / 1.3)), 0.0, -90.0


def rotation(yaw_deg, pitch_deg, roll_deg=0.0):
    return Rotation.from_euler("ZYX", (yaw_deg, pitch_deg, roll_deg), degrees=True)


def flight(path=passes, seconds=110, seed=0, true=TRUE, false_share=0.0):
    random = np.random.default_rng(seed)
    gps = sensors.Wander(random, (*sensors.GPS_SIGMAS_M[:2], sensors.BAROMETER_SIGMA_M), (30, 600))
    gimbal = sensors.Wander(random, sensors.GIMBAL_WANDER_SIGMAS_DEG, (8, 200))
    yield Calibration(START_S, WIDTH_PX, HEIGHT_PX, FOCAL_PX, FOCAL_PX, 159.5, 89.5)
    for step, time_s in enumerate(np.arange(0, seconds, 0.125).tolist()):
        place_m, *aim_deg = path(time_s)
        yield Fix(START_S + time_s, *place(*(place_m + gps(time_s)[:2])))
        yield RelativeAltitude(START_S + time_s, float(HEIGHT_M + gps(time_s)[2]))
        yield Attitude(START_S + time_s, *np.add((*aim_deg, 0), gimbal(time_s)).tolist())
        if step % 6 == 0:
            place_m, yaw_deg, pitch_deg = path(exposed_s := time_s - true[3])
            east_m, north_m = DRIFT_MPS * exposed_s - place_m
            camera = rotation(yaw_deg + true[0], pitch_deg) * rotation(0, *true[1:3])
            ahead, *across = camera.inv().apply((north_m, east_m, HEIGHT_M))
            pixel = np.multiply(across, FOCAL_PX / ahead) + np.array((159.5, 89.5))
            pixel = random.uniform(20, 160, 2) if random.random() < false_share else pixel
            image = np.zeros((HEIGHT_PX, WIDTH_PX, 3), np.uint8)
            yield Frame(START_S + time_s, cv2.circle(image, np.rint(pixel).astype(int).tolist(), 3, (255,) * 3, -1))


class SpotDetector(ScriptedDetector):
    def detect(self, image, follow_xyxy, step_s):
        left, top, width, height = cv2.boundingRect((image[..., 0] > 128).astype(np.uint8))
        self.boxes = [(left, top, left + width, top + height, 0.9)] if width else []
        return super().detect(image, follow_xyxy, step_s)


class InRoughSea(SpotDetector):
    """In every third picture a whitecap scores more than the thing, and in some of those it hides the thing."""

    def __init__(self):
        super().__init__()
        self.random = np.random.default_rng(0)

    def detect(self, image, follow_xyxy, step_s):
        super().detect(image, follow_xyxy, step_s)
        if self.boxes and (chance := self.random.random()) < 1 / 3:
            whitecap = np.add(self.boxes[0], (*np.tile(self.random.normal(0, 25, 2), 2), 0.05))
            self.boxes = [whitecap, *self.boxes * (chance > 0.1)]
        return ScriptedDetector.detect(self, image, follow_xyxy, step_s)


def read(records, settings=None):
    return read_flight(records, load_settings(None, DECK | (settings or {})), SpotDetector())


def test_the_command_finds_six_degrees_of_yaw_three_of_pitch_and_the_delay_in_a_bag(tmp_path, monkeypatch):
    with BagWriter(tmp_path / "bag") as bag:
        for record in flight(false_share=0.1):
            topic, message = topic_and_message(record, False)
            bag.write(topic, record.time_s, message)
    monkeypatch.setattr("yolo_bev_ros.watch.detectors.detector_for", lambda _: InRoughSea())
    settings = ["--set", "position.deck_height_m=0", "--set", "camera.mount_yaw_deg=-2"]
    result = CliRunner().invoke(build_app(), ["calibrate", str(tmp_path / "bag"), *settings], catch_exceptions=False)
    print(result.stdout)
    camera = load_settings(None, yaml.safe_load(result.stdout)).camera
    assert (camera.mount_yaw_deg, camera.pitch_trim_deg, camera.mount_roll_deg) == pytest.approx(TRUE[:3], abs=1)
    assert camera.delay_s == pytest.approx(0.6, abs=0.05) and result.exit_code == 0


def test_the_things_own_track_is_used_and_any_other_is_refused():
    flown, times_s = read(flight(seconds=50, seed=1, true=(-4, -2, 3, 0.2))), np.arange(-5.0, 60.0)
    places_deg = np.array([place(*(DRIFT_MPS * time_s + 1)) for time_s in times_s])
    tracked = find_trims(flown, GpsTrack("buoy", START_S + times_s, places_deg))
    for found, true in zip(tracked.estimates, (-4, -2, 3, 0.2), strict=True):
        assert found.is_told and abs(found.value - true) < found.error_95
    with pytest.raises(InputError, match="cannot tell"):
        find_trims(flown, GpsTrack("boat", START_S + times_s, np.array([place(3 * each, 0) for each in times_s])))
    with pytest.raises(InputError, match="does not cover"):
        find_trims(flown, GpsTrack("buoy", START_S + times_s + 86_400, places_deg))


def test_a_flight_that_cannot_tell_says_so():
    with pytest.raises(InputError, match="hover"):
        find_trims(read(flight(hover, 25)))
    yaw, _, roll, _ = find_trims(read(flight(overhead, 40))).estimates
    assert not roll.is_told and abs(yaw.value - 6) < yaw.error_95
    with pytest.raises(InputError, match="fit one floating thing"):
        find_trims(read(flight(seconds=25, false_share=0.8)))
    with pytest.raises(InputError, match=r"0 pictures .* heading and tilt"):
        read(record for record in flight(seconds=20) if not isinstance(record, Attitude))
