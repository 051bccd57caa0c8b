"""`yolo-bev calibrate` with the shipped model, on simulated bags with 6° of yaw, 3° of pitch and 0.6 s of delay.

The drone flies a rosette of passes over one person, 30 m up, with the camera swinging from side to side.
"""

import argparse
import math
import subprocess
import sys
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import yaml

from yolo_bev_ros.outputs.bag_writer import BagWriter
from yolo_bev_ros.records import Attitude, Frame
from yolo_bev_ros.settings import load_settings
from yolo_bev_ros.sources.simulator import Scenario, Simulator, Story
from yolo_bev_ros.sources.simulator.camera import View, towards
from yolo_bev_ros.sources.simulator.ship import DECK_HEIGHT_M
from yolo_bev_ros.sources.simulator.topics import topic_and_message

YAW_DEG, PITCH_DEG, DELAY_S = 6.0, 3.0, 0.6
FLIGHT = {"seconds": 110, "fps": 2.5, "width_px": 1280, "height_px": 720, "height_m": 30, "horizontal_fov_deg": 70}


def write_bag(path: Path, seed: int, debris: int) -> None:
    story = {"debris": debris, "clutter": debris, "pitch_deg": -45, "yaw_bias_deg": -YAW_DEG}
    simulator = Simulator(Scenario(seed, Story.CROWD, **story, **FLIGHT))
    stage = simulator.stage

    def view(time_s: float) -> View:
        bearing_deg, range_m = math.degrees(time_s / 9), 34 + 19 * math.sin(time_s / 4)
        return replace(
            stage.first_view,
            place_m=stage.floaters[0].course(0)[0]
            + stage.floaters[0].drift_mps * time_s
            - range_m * towards(bearing_deg),
            yaw_deg=bearing_deg + 22 * math.sin(time_s),
            pitch_deg=-44 + 8 * math.sin(time_s / 4),
        )

    stage.view = view
    with BagWriter(path) as bag:
        for record in simulator.records():
            if isinstance(record, Frame):
                record = replace(record, time_s=record.time_s + DELAY_S)
            elif isinstance(record, Attitude):
                record = replace(record, pitch_deg=record.pitch_deg - PITCH_DEG)
            if published := topic_and_message(record, raw=False):
                bag.write(published[0], record.time_s, published[1])


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("seeds", type=int, nargs="*", default=range(6))
    parser.add_argument("--debris", type=int, default=0, help="pieces near the person, and as many birds and weed")
    options = parser.parse_args()
    for seed in options.seeds:
        with TemporaryDirectory() as folder:
            write_bag(bag := Path(folder) / "bag", seed, options.debris)
            command = "-m", "yolo_bev_ros.cli", "calibrate", bag, "--set", f"position.deck_height_m={DECK_HEIGHT_M}"
            result = subprocess.run([sys.executable, *command], stdout=subprocess.PIPE, text=True)
        print(f"{result.stdout}seed {seed}: exit status {result.returncode}", flush=True)
        if found := yaml.safe_load(result.stdout):
            camera = load_settings(None, found).camera
            print(
                f"errors: yaw {camera.mount_yaw_deg - YAW_DEG:.1f}°, pitch {camera.pitch_trim_deg - PITCH_DEG:.1f}°, "
                f"roll {camera.mount_roll_deg:.1f}°, delay {camera.delay_s - DELAY_S:.2f} s",
                flush=True,
            )
