"""Milliseconds from pixels to boxes: python -m benchmarks.detection_speed [peers|runtimes|video] [--every N]

peers: the default detector beside YOLO11n on the test frames, in one run, each with its AP50 on the timed frames.
runtimes: each runtime and search on the test frames. video: `detect` with its budget, on simulated seas.
"""

import argparse
import os
import time
from collections.abc import Callable, Sequence
from functools import partial
from itertools import islice

import numpy as np

from benchmarks.accuracy import labelled_frames
from benchmarks.peers import Search, int8_peer, sahi_peer
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.detection.boxes import LOWEST_SCORE
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.evaluation.boxes import BoxScorer, Labels
from yolo_bev_ros.evaluation.metrics import box_metrics
from yolo_bev_ros.model.agreement import SURE_SCORE
from yolo_bev_ros.records import Detections, Frame, Image
from yolo_bev_ros.settings.detection import DetectionSettings
from yolo_bev_ros.sources.simulator import Scenario, Simulator, Story

FRAMES_PER_TURN = 16
VARIANTS = (
    {},
    {"precision": "fp32"},
    {"runtime": "onnxruntime"},
    {"runtime": "onnxruntime", "precision": "fp32"},
    {"search": "whole"},
    {"search": "sliced"},
    {"runtime": "gpu"},
)
SEAS = {
    "empty, light breeze": Scenario(story=Story.SEARCH, people=0, debris=0, sea_state=0),
    "empty, glitter and whitecaps": Scenario(story=Story.SEARCH, people=0, debris=0, sea_state=1),
    "8 people, followed": Scenario(story=Story.CROWD, people=8, person_px=25),
    "50 people, followed": Scenario(story=Story.CROWD, people=50, person_px=25),
    "8 people, followed, 4K": Scenario(story=Story.CROWD, people=8, person_px=50, width_px=3840, height_px=2160),
}
VIDEO_FRAMES = 60


def timed_ms(search: Callable[[], Detections]) -> tuple[float, Detections]:
    started_s = time.perf_counter()
    found = search()
    return 1000 * (time.perf_counter() - started_s), found


def compare(searches: dict[str, Search], frames: Sequence[tuple[Image, Labels]]) -> None:
    """The contenders take turns, so that a change in the machine's speed falls on all alike."""
    times_ms: dict[str, list[float]] = {name: [] for name in searches}
    scorers = {name: BoxScorer(SURE_SCORE) for name in searches}
    for image in {image.shape: image for image, _ in frames}.values():
        for search in searches.values():
            search(image)
    for first in range(0, len(frames), FRAMES_PER_TURN):
        for name, search in searches.items():
            time.sleep(0.25)  # until the last one's threads have stopped spinning
            for image, labels in frames[first : first + FRAMES_PER_TURN]:
                elapsed_ms, found = timed_ms(partial(search, image))
                times_ms[name].append(elapsed_ms)
                scorers[name].add(labels, found)
    ours_ms = np.median(next(iter(times_ms.values())))
    print(f"{len(frames)} test frames{'median ms':>39}{'mean ms':>10}{'x the first':>13}{'person AP50':>13}")
    for name, own_ms in times_ms.items():
        median_ms, ap50 = np.median(own_ms), box_metrics(scorers[name])["ap50.person"]
        print(f"{name:44}{median_ms:10.1f}{np.mean(own_ms):10.1f}{median_ms / ours_ms:13.1f}{ap50:13.3f}")


def ours(variants: Sequence[dict[str, str]]) -> dict[str, Search]:
    searches = {}
    for settings in (DetectionSettings(**variant) for variant in variants):
        try:
            detector = Detector(settings)
        except InputError as error:
            print(f"left out: {error}")
        else:
            searches[f"{settings.search}, {detector.runtime}"] = partial(detector.detect_still, min_score=LOWEST_SCORE)
    return searches


def peers(class_names: tuple[str, ...]) -> dict[str, Search]:
    searches = {"YOLO11n int8, full size": int8_peer(class_names)}
    try:
        cores = len(os.sched_getaffinity(0))
        searches["YOLO11n with SAHI, given every core"] = sahi_peer(class_names, cores)
        # Left to itself, Ultralytics keeps one core idle.
        searches["YOLO11n with SAHI, as installed"] = sahi_peer(class_names, min(max(cores - 1, 1), 8))
    except ImportError as error:
        print(f"SAHI is left out, as {error.name} is not installed")
    return searches


def video(detector: Detector) -> None:
    print(f"simulated, {detector.runtime:23}{'followed':>10}{'median ms':>11}{'95% ms':>10}")
    for name, scenario in SEAS.items():
        frames = (record.image for record in Simulator(scenario).records() if isinstance(record, Frame))
        times_ms, follow_xyxy = [], np.empty((0, 4))
        for image in list(islice(frames, VIDEO_FRAMES)):
            elapsed_ms, found = timed_ms(partial(detector.detect, image, follow_xyxy, 1 / scenario.fps))
            times_ms.append(elapsed_ms)
            follow_xyxy = found[found.is_person & (found.scores > SURE_SCORE)].boxes_xyxy
        median_ms, slow_ms = np.percentile(times_ms[1:], (50, 95))
        print(f"{name:34}{len(follow_xyxy):10}{median_ms:11.1f}{slow_ms:10.1f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", nargs="?", choices=("peers", "runtimes", "video"), default="peers")
    parser.add_argument("--every", type=int, default=1, help="use only every Nth test frame")
    arguments = parser.parse_args()
    started_s = time.perf_counter()
    detector = Detector()
    print(f"loading and compiling the model: {time.perf_counter() - started_s:.1f} s")
    if arguments.what == "video":
        video(detector)
        return
    frames = [(image, labels) for _, image, labels in labelled_frames("test", detector.class_names)]
    searches = ours(VARIANTS) if arguments.what == "runtimes" else ours([{}]) | peers(detector.class_names)
    compare(searches, frames[:: arguments.every])


if __name__ == "__main__":
    main()
