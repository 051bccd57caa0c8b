"""Position error and ellipse coverage against surveyed points: python -m benchmarks.geolocation CASES.csv"""

import csv
import sys
from pathlib import Path

import numpy as np

from yolo_bev_ros.geo.earth import mahalanobis_squared, range_bearing
from yolo_bev_ros.geo.geoid import geoid_height_m
from yolo_bev_ros.geo.pose import PoseEstimator
from yolo_bev_ros.geo.projection import locate
from yolo_bev_ros.records import Attitude, Calibration, Fix, LatLon, RelativeAltitude, Telemetry
from yolo_bev_ros.records.places import CHI_SQUARE_95
from yolo_bev_ros.settings import load_settings

INPUTS = ("everything", "everything but the deck's height", "a fix with its altitude", "a fix with no altitude")


def telemetry_of(case: dict[str, float], inputs: str) -> list[Telemetry]:
    where = case["cam_lat"], case["cam_lon"]
    if inputs.startswith("a fix"):
        return [Fix(0, *where, None if "no altitude" in inputs else case["height_m"] + geoid_height_m(*where))]
    distortion = tuple(case[name] for name in ("k1", "k2", "p1", "p2", "k3"))
    size_px = int(case["image_width"]), int(case["image_height"])
    return [
        Fix(0, *where),
        RelativeAltitude(0, case["height_m"]),
        Attitude(0, case["yaw_deg"], case["pitch_deg"], case["roll_deg"]),
        Calibration(0, *size_px, case["fx"], case["fy"], case["cx"], case["cy"], distortion),
    ]


def measure(path: Path, inputs: str) -> tuple[float, float, float, float]:
    """Median and 95th-percentile error, the share inside the 95% ellipse, and the median semi-major axis."""
    settings, rows = load_settings(None, {"position.deck_height_m": 0 if inputs == INPUTS[0] else None}), []
    for texts in csv.DictReader(path.read_text().splitlines()):
        case = {name: float(text) for name, text in texts.items() if name not in ("id", "source", "target")}
        poses, truth = PoseEstimator(settings), LatLon(case["true_lat"], case["true_lon"])
        for sample in telemetry_of(case, inputs):
            poses.feed(sample)
        (position,) = locate(
            poses.at(0, int(case["image_width"]), int(case["image_height"])).pose, (case["u"], case["v"])
        )
        assert position, f"{texts['id']} got no position"
        inside = mahalanobis_squared(position, truth) < CHI_SQUARE_95
        rows.append((range_bearing(position, truth)[0], inside, position.ellipse_95[0]))
    errors_m, insides, axes_m = np.array(rows).T
    return np.median(errors_m), np.percentile(errors_m, 95), insides.mean(), np.median(axes_m)


if __name__ == "__main__":
    print(f"{'inputs':34} median m   95% m  inside  semi-major m")
    for name in INPUTS:
        print("{:34} {:8.2f} {:7.2f} {:7.1%} {:13.0f}".format(name, *measure(Path(sys.argv[1]), name)))
