import cv2
import numpy as np
import pytest

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.calibration import doubt_about, read_calibration_file, scaled_to
from yolo_bev_ros.geo.lens import undistort
from yolo_bev_ros.records import Calibration

FILE = """image_width: 640
image_height: 480
camera_matrix: {rows: 3, cols: 3, data: [500, 0, 320, 0, 5e2, 240, 0, 0, 1]}
distortion_model: plumb_bob
distortion_coefficients: {rows: 1, cols: 5, data: [-0.1, 1e-2, 0, 0, 0]}
"""


def test_every_real_calibration_inverts_opencvs_forward_model(shared):
    paths = sorted((shared / "data/formats/calibration").glob("*.yaml"))
    assert len(paths) >= 7
    rays = np.random.default_rng(0).uniform((-0.6, -0.35, 1), (0.6, 0.35, 1), (200, 1, 3))
    for path in paths:
        lens = read_calibration_file(path)
        assert lens.equidistant == ("equidistant" in path.name)
        matrix = np.array(((lens.fx_px, 0, lens.cx_px), (0, lens.fy_px, lens.cy_px), (0, 0, 1)))
        forward = cv2.fisheye.projectPoints if lens.equidistant else cv2.projectPoints
        pixels = forward(rays, np.zeros(3), np.zeros(3), matrix, np.array(lens.distortion))[0][:, 0]
        assert undistort(lens, pixels)[0] == pytest.approx(rays[:, 0, :2], abs=1e-7), path.name


def test_a_corner_that_the_polynomial_does_not_reach_reports_its_miss():
    lens = Calibration(0, 640, 480, 300, 300, 320, 240, (-0.4,))
    points, miss = undistort(lens, np.array([[0.0, 0.0], [350, 260]]))
    assert (points[0] < 0).all()
    assert miss[0] > 0.3
    assert miss[1] < 1e-8


@pytest.mark.parametrize(("size_px", "focal_px"), [((1920, 1080), 1479.5), ((1280, 720), 996)])
def test_a_matrix_for_another_size_than_stated_is_fitted_and_doubted(shared, size_px, focal_px):
    lens = read_calibration_file(shared / "data/formats/calibration/oak_color_14_labelled_plumb_bob.yaml")
    assert scaled_to(lens, *size_px).fx_px == pytest.approx(focal_px, rel=0.01)
    assert "another size" in doubt_about(lens, *size_px)


def test_scaling_keeps_each_ray():
    lens = Calibration(0, 3840, 2160, 2800, 2790, 1900, 1100, (-0.1,))
    small = undistort(scaled_to(lens, 1920, 1080), np.array([[100.0, 50.0]]))[0]
    assert small == pytest.approx(undistort(lens, np.array([[200.5, 100.5]]))[0])
    assert doubt_about(lens, 1920, 1080) is None
    assert "another shape" in doubt_about(lens, 1440, 1080)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    (path := tmp_path / "lens.yaml").write_bytes(FILE.replace("\n", "\r\n").encode(encoding))
    assert read_calibration_file(path) == Calibration(0, 640, 480, 500, 500, 320, 240, (-0.1, 0.01, 0, 0, 0))


@pytest.mark.parametrize(
    ("old", "new", "cause"),
    [
        ("[500,", "[0,", "uncalibrated"),
        ("[500,", "[500,5,", "9 finite numbers"),
        ("[-0.1,", "[-0,1,", "6 distortion coefficients"),
        ("[500,", "[five,", "five"),
        ("[500,", "[0.8,", "not in pixels"),
        ("640", ".inf", "infinity"),
        ("plumb_bob", "omni", "omni"),
        ("image_width", "width", "no image_width"),
        (FILE, "", "name: value"),
    ],
)
def test_a_bad_file_names_the_cause(tmp_path, old, new, cause):
    (path := tmp_path / "lens.yaml").write_text(FILE.replace(old, new))
    with pytest.raises(InputError, match=cause):
        read_calibration_file(path)
