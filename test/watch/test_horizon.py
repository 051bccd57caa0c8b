import cv2
import numpy as np
import pytest
from scipy.spatial.transform import Rotation
from scripted import FOCAL_PX, HEIGHT_PX, WIDTH_PX, Scene

from yolo_bev_ros.geo.calibration import from_field_of_view
from yolo_bev_ros.records import Level
from yolo_bev_ros.tracking.horizon import horizon_tilt


def show(scene, pitch_deg, roll_deg, sky=(230, 200, 180)):
    """Eleven seconds of a horizon, as a camera 40 m up sees it."""
    right, down = np.meshgrid(np.arange(WIDTH_PX) - 479.5, np.arange(HEIGHT_PX) - 269.5)
    ahead, across, below = Rotation.from_euler("ZYX", (0, pitch_deg, roll_deg), degrees=True).as_matrix()[2]
    is_sky = (ahead * FOCAL_PX + across * right + below * down < 0.0035 * FOCAL_PX)[..., None]
    pictures = [np.where(is_sky, np.uint8(sky), scene.sea[shift:][:HEIGHT_PX]) for shift in (0, 7)]
    for second in range(11):
        scene.image = pictures[second % 2]
        scene.fly(1)
    return [check for check in scene.watch.situation().checks if check.name == "horizon"]


def test_a_wrong_tilt_names_the_trims_that_cure_it():
    scene = Scene(pitch_deg=-15, rate_hz=1, settings={"camera.pitch_trim_deg": 1})
    (check,) = show(scene, -11, -3)
    assert check.level is Level.WARN
    trims = {words.split()[-3]: float(words.split()[-1]) for words in check.message.split(";")}
    assert trims == pytest.approx({"camera.pitch_trim_deg": 4, "camera.mount_roll_deg": -3}, abs=0.25)
    scene.watch.adjust(trims)
    assert [check.level for check in show(scene, -11, -3)] == [Level.OK]


def test_a_beach_is_no_horizon():
    assert not show(Scene(pitch_deg=-15, rate_hz=1), -8, 0, sky=(170, 200, 220))


def test_real_horizons_are_found_and_real_shores_are_not(shared):
    def tilt(name):
        image = cv2.imread(next(shared.glob(f"data/*/*/images/{name}.jpg")), cv2.IMREAD_REDUCED_COLOR_2)
        return horizon_tilt(image, from_field_of_view(70, image.shape[1], image.shape[0]), 40)

    assert tilt("8279-sky") == pytest.approx((18, 0.7), abs=0.5)
    assert not any(map(tilt, ("3488-bright-horizon", "4382", "constance-horizon")))
