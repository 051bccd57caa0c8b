"""Speed and memory of `yolo-bev replay` on 1080p30 bags and videos: python -m benchmarks.replay [speed|memory]"""

import argparse
import json
import os
import re
import subprocess
import sys
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import av
import cv2
import numpy as np

from yolo_bev_ros.message_types import header
from yolo_bev_ros.outputs.bag_writer import BagWriter
from yolo_bev_ros.records import Attitude, Fix, Frame, Record, RelativeAltitude
from yolo_bev_ros.sources.bags import open_bag
from yolo_bev_ros.sources.simulator import Scenario, Simulator, Story
from yolo_bev_ros.sources.simulator.topics import topic_and_message

FPS = 30
REAL_FRAMES = Path(__file__).resolve().parents[2] / "shared/data/frames/seadronessee-val"
TEST_FLIGHT = "sds-m210-NorthSea_Sat_Z30_DJI003"
FRAMES_BETWEEN_STILLS = 15
VIDEO_BITS_PER_S = 12_000_000


def real_flight(seconds: int) -> Iterator[Record]:
    """Every 15th frame of the test flight is at hand, so each is panned until the next. The hover is made up."""
    images = json.loads((REAL_FRAMES / "annotations.json").read_text())["images"]
    names = sorted(Path(image["file_name"]).name for image in images if image["group"] == TEST_FLIGHT)
    for index in range(seconds * FPS):
        time_s, (still, step) = Scenario.start_s + index / FPS, divmod(index, FRAMES_BETWEEN_STILLS)
        if step == 0:
            picture = cv2.resize(cv2.imread(str(REAL_FRAMES / "images" / names[still % len(names)])), (1920, 1080))
        yield Fix(time_s, 54.0, 8.0, None, "unknown", 2.0, 4.0)
        yield RelativeAltitude(time_s, 40.0)
        yield Attitude(time_s, 0.0, -60.0)
        yield Frame(time_s, np.roll(picture, step, axis=1))


def simulated_flight(seconds: int) -> Iterator[Record]:
    return Simulator(Scenario(0, Story.CROWD, seconds, people=3)).records()


def write_inputs(folder: Path, scene: str, seconds: int) -> None:
    """A bag of JPEG frames, and an H.264 file of the High profile with B-frames."""
    with BagWriter(folder / scene) as bag, av.open(folder / f"{scene}.mp4", "w") as video:
        stream = video.add_stream("h264", FPS, {"preset": "veryfast"}, width=1920, height=1080)
        stream.bit_rate = VIDEO_BITS_PER_S
        for record in (real_flight if scene == "real" else simulated_flight)(seconds):
            if published := topic_and_message(record, raw=False):
                bag.write(published[0], record.time_s, published[1])
            if isinstance(record, Frame):
                video.mux(stream.encode(av.VideoFrame.from_ndarray(record.image, "bgr24")))
        video.mux(stream.encode(None))


def write_repeated(source: Path, target: Path, seconds: int, times: int) -> None:
    with open_bag(source) as bag, BagWriter(target) as longer:
        for lap in range(times):
            for raw in bag.messages():
                message, time_s = bag.decode(raw), raw.time_ns / 1e9 + lap * seconds
                stamped = replace(message, header=header(time_s)) if hasattr(message, "header") else message
                longer.write(raw.topic, time_s, stamped)


def measure(label: str, source: Path, *options: str) -> None:
    with TemporaryDirectory() as out:
        command = [sys.executable, "-m", "yolo_bev_ros.cli", "replay", str(source), "--out", out, *options]
        started_s = time.perf_counter()
        with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True) as process:
            said = process.stdout.read()
            usage = os.wait4(process.pid, 0)[2]
    if not (result := re.search(r"(\d+) frames \(.*\) at ([\d.]+) frames a second", said)):
        sys.exit(said)
    frames, rate, whole_s = int(result[1]), float(result[2]), time.perf_counter() - started_s
    print(
        f"{label:34} {frames:6} {rate:9.1f} {whole_s - frames / rate:11.1f} {usage.ru_maxrss / 1024:9.0f}", flush=True
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", nargs="?", choices=("speed", "memory", "inputs"), default="speed")
    parser.add_argument("--seconds", type=int, default=10)
    parser.add_argument("--inputs", type=Path, help="a folder in which to keep the bags and videos between runs")
    arguments = parser.parse_args()
    scenes = ["real", "simulated"] if REAL_FRAMES.is_dir() else ["simulated"]
    with TemporaryDirectory() as scratch:
        folder = (arguments.inputs or Path(scratch)) / f"{arguments.seconds}s"
        longer = folder / "longer"
        # A child's peak memory starts at its parent's, so the inputs are made in another process.
        with ProcessPoolExecutor(2) as pool:
            absent = [scene for scene in scenes if not (folder / scene).exists()]
            for job in [pool.submit(write_inputs, folder, scene, arguments.seconds) for scene in absent]:
                job.result()
            if arguments.what != "speed" and not longer.exists():
                pool.submit(write_repeated, folder / "simulated", longer, arguments.seconds, 10).result()
        print(f"{'input':34} frames  frames/s  start-up s  peak MiB")
        if arguments.what == "speed":
            for scene in scenes:
                measure(f"{scene}, JPEG bag", folder / scene)
                measure(f"{scene}, H.264 file", folder / f"{scene}.mp4")
            measure(f"{scenes[0]}, JPEG bag, --video", folder / scenes[0], "--video")
        elif arguments.what == "memory":
            measure("simulated, JPEG bag", folder / "simulated")
            measure("the same, ten times over", longer)


if __name__ == "__main__":
    main()
