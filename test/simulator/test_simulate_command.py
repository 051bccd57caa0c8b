from dataclasses import astuple

import cv2
import pytest
from typer.testing import CliRunner

from yolo_bev_ros.cli import build_app
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.rotations import rotation_from_euler
from yolo_bev_ros.records import Attitude, Calibration, Fix, Frame, RelativeAltitude, ShipFix
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.sources.recordings import open_recording
from yolo_bev_ros.sources.simulator import Scenario, Simulator


def simulate(*arguments):
    return CliRunner().invoke(build_app(), ["simulate", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("flags, pitch_deg, worst_grey_error", [((), -60, 4), (("--raw",), -90, 0)])
def test_the_bag_reads_back_as_the_flight_with_default_settings(tmp_path, flags, pitch_deg, worst_grey_error):
    simulate(
        "--out", tmp_path / "bag", "--seed", 4, "--seconds", 0.5, "--size", "640x360", "--pitch", pitch_deg, *flags
    )
    flown = list(
        Simulator(Scenario(4, seconds=0.5, width_px=640, height_px=360, pitch_deg=pitch_deg, clutter=3)).records()
    )
    with open_recording(tmp_path / "bag", Settings()) as recording:
        read = list(recording)
        assert recording.bag.topics["/truth"].count == recording.frame_count == 15 and not recording.notes

    def pairs(kind):
        both = [[record for record in records if type(record) is kind] for records in (flown, read)]
        assert both[0] and [each.time_s for each in both[1]] == pytest.approx(
            [each.time_s for each in both[0]], abs=1e-5
        )
        return zip(*both, strict=True)

    for before, after in pairs(Frame):
        assert cv2.absdiff(before.image, after.image).mean() <= worst_grey_error
    for before, after in pairs(Attitude):
        assert rotation_from_euler(*astuple(after)[1:4]) == pytest.approx(
            rotation_from_euler(*astuple(before)[1:4]), abs=1e-6
        )
    for kind, fields in ((Fix, 4), (ShipFix, 4), (RelativeAltitude, 2), (Calibration, 7)):
        for before, after in pairs(kind):
            assert astuple(after)[1:fields] == astuple(before)[1:fields]


@pytest.mark.parametrize("wrong", [("--size", "big"), ("--story", "storm"), ("--seconds", "-1"), ("--pitch", "-22")])
def test_a_wrong_option_leaves_no_bag(tmp_path, wrong):
    with pytest.raises(InputError):
        simulate("--out", tmp_path / "bag", *wrong)
    assert not (tmp_path / "bag").exists()
