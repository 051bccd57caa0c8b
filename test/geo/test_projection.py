from dataclasses import replace

import cv2
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from pyproj import Transformer
from scipy.spatial.transform import Rotation
from scripted import GEOD, metres_between

from yolo_bev_ros.geo.earth import ellipse_outline, mahalanobis_squared
from yolo_bev_ros.geo.projection import locate, project
from yolo_bev_ros.geo.rotations import euler_from_rotation, rotation_from_euler
from yolo_bev_ros.records import Calibration, LatLon, Pose, Position
from yolo_bev_ros.records.places import CHI_SQUARE_95

LENS = Calibration(0, 1920, 1080, 1400, 1390, 955, 545, (-0.2, 0.08, 0.001, -0.002, -0.01))
POSE = Pose(0, 54, 7, 50, 30, -60, 0, LENS, 2, 2, 5, 1.5, 0.01)


def pixel_of(pose, target):
    """By another route: the sea point into PROJ's topocentric frame, then OpenCV's forward lens model."""
    to_local = Transformer.from_pipeline(
        "+proj=pipeline +step +proj=cart +ellps=WGS84 +step +proj=topocentric +ellps=WGS84 "
        f"+lon_0={pose.longitude_deg:.12f} +lat_0={pose.latitude_deg:.12f} +h_0={pose.height_m}"
    )
    east, north, up = to_local.transform(target.longitude_deg, target.latitude_deg, 0)
    to_ned = Rotation.from_euler("ZYX", (pose.yaw_deg, pose.pitch_deg, pose.roll_deg), degrees=True)
    ahead, right, down = to_ned.inv().apply((north, east, -up))
    lens = pose.lens
    matrix = np.array(((lens.fx_px, 0, lens.cx_px), (0, lens.fy_px, lens.cy_px), (0, 0, 1.0)))
    ray = np.array([[right, down, ahead]])
    pixel = cv2.projectPoints(ray, np.zeros(3), np.zeros(3), matrix, np.array(lens.distortion))[0].ravel()
    return pixel if ahead > 1.2 * np.hypot(right, down) else None


@pytest.mark.parametrize("camera", [(54, 7), (-16.5, 179.99999), (10, -179.99999), (80, 20), (80, 180), (0.001, 0)])
@given(
    height_m=st.floats(10, 150),
    yaw_deg=st.floats(0, 360),
    depression_deg=st.floats(10, 90),
    aside_deg=st.floats(-25, 25),
    above_deg=st.floats(-15, 15),
    roll_deg=st.floats(-30, 30),
)
def test_exact_inputs_agree_with_pyproj_within_a_centimetre(
    camera, height_m, yaw_deg, depression_deg, aside_deg, above_deg, roll_deg
):
    pose = Pose(0, *camera, height_m, yaw_deg, above_deg - depression_deg, roll_deg, LENS, 2, 2, 5, 1.5, 0.01)
    range_m = height_m / np.tan(np.radians(depression_deg))
    longitude_deg, latitude_deg, _ = GEOD.fwd(camera[1], camera[0], yaw_deg + aside_deg, range_m)
    target = LatLon(latitude_deg, longitude_deg)
    pixel = pixel_of(pose, target)
    assume(pixel is not None)
    (position,) = locate(pose, pixel)
    assert metres_between(position, target) < 0.01
    assert -180 <= position.longitude_deg <= 180


@pytest.mark.parametrize(("pitch_deg", "pixel"), [(-90, (1500, 200)), (-60, (200, 900)), (-35, (1200, 500))])
def test_the_ellipse_holds_95_percent_of_what_the_stated_errors_give(pitch_deg, pixel):
    random, pose = np.random.default_rng(1), replace(POSE, pitch_deg=pitch_deg)
    (position,) = locate(pose, pixel)
    inside = 0
    for east_m, north_m, height_m, yaw_deg, pitch, roll in random.normal(0, (2, 2, 2, 5, 1.5, 1.5), (500, 6)):
        longitude_deg, latitude_deg, _ = GEOD.fwd(
            7, 54, np.degrees(np.arctan2(east_m, north_m)), np.hypot(east_m, north_m)
        )
        tilted = rotation_from_euler(30 + yaw_deg, pitch, roll) @ rotation_from_euler(0, pitch_deg, 0)
        true = Pose(0, latitude_deg, longitude_deg, 50 + height_m, *euler_from_rotation(tilted), LENS, 2, 2, 5, 1.5, 0)
        inside += mahalanobis_squared(position, locate(true, pixel)[0]) < CHI_SQUARE_95
    assert 0.92 < inside / 500 < 0.98


@pytest.mark.parametrize("pitch_deg", [-2, 0, 20])
def test_a_ray_near_or_above_the_horizon_gives_a_bearing_and_no_position(pitch_deg):
    pose = replace(POSE, pitch_deg=pitch_deg)
    assert locate(pose, (955, 545)) == [None]
    assert project(pose, np.array([[955.0, 545.0]])).bearings_deg == pytest.approx([30])


def test_with_no_heading_the_position_is_the_drones_and_the_ellipse_covers_the_circle():
    (position,) = locate(replace(POSE, yaw_deg=None), (100, 100))
    assert position.lat_lon == (54, 7)
    for yaw_deg in range(0, 360, 30):
        assert mahalanobis_squared(position, locate(replace(POSE, yaw_deg=yaw_deg), (100, 100))[0]) < CHI_SQUARE_95


@pytest.mark.parametrize(
    "sigma", ["horizontal_sigma_m", "height_sigma_m", "yaw_sigma_deg", "tilt_sigma_deg", "focal_sigma_ratio"]
)
def test_every_error_widens_the_ellipse(sigma):
    (narrow,), (wide,) = (locate(replace(POSE, **{sigma: getattr(POSE, sigma) * k}), (1500, 200)) for k in (1, 4))
    assert np.prod(wide.ellipse_95[:2]) > 1.01 * np.prod(narrow.ellipse_95[:2])


@given(st.floats(0, 360), st.floats(-90, 90) | st.just(-90.0), st.floats(-180, 180))
def test_euler_angles_give_back_the_same_rotation(yaw_deg, pitch_deg, roll_deg):
    expected = Rotation.from_euler("ZYX", (yaw_deg, pitch_deg, roll_deg), degrees=True).as_matrix()
    assert rotation_from_euler(*euler_from_rotation(expected)) == pytest.approx(expected, abs=1e-6)


@given(st.floats(1, 400), st.floats(1, 400), st.floats(-0.9, 0.9))
def test_the_outline_lies_on_the_95_percent_ellipse(east_m2, north_m2, correlation):
    position = Position(54, 7, east_m2, north_m2, correlation * np.sqrt(east_m2 * north_m2))
    distances = [mahalanobis_squared(position, corner) for corner in ellipse_outline(position, 7)]
    assert distances == pytest.approx([CHI_SQUARE_95] * 7, rel=1e-4)
