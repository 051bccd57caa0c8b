"""One detector in a process of its own, so that it has its own memory, start and, if need be, interpreter."""

import os
import pickle
import subprocess
import sys
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.peers import Search, int8_peer, sahi_peer
from benchmarks.speed.processes import peak_mb
from benchmarks.speed.report import Timing
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.detection.boxes import LOWEST_SCORE
from yolo_bev_ros.detection.class_names import CLASS_NAMES
from yolo_bev_ros.records import Detections, Image
from yolo_bev_ros.settings.detection import DetectionSettings

Entry = Callable[[], tuple[Search, str]]
"""Can be pickled, and gives a search and the name of its runtime."""

FOLLOWED_SCORE = 0.5


def on_stills(min_score: float = LOWEST_SCORE, **settings: object) -> tuple[Search, str]:
    detector = Detector(DetectionSettings(**settings))
    return partial(detector.detect_still, min_score=min_score), detector.runtime


def on_video(fps: float, **settings: object) -> tuple[Search, str]:
    """It follows the people of the frame before, as the tracker would have it do."""
    detector, follow_xyxy = Detector(DetectionSettings(**settings)), np.empty((0, 4))

    def search(image: Image) -> Detections:
        nonlocal follow_xyxy
        found = detector.detect(image, follow_xyxy, 1 / fps)
        follow_xyxy = found[found.is_person & (found.scores > FOLLOWED_SCORE)].boxes_xyxy
        return found

    return search, detector.runtime


def int8_at_full_size(min_score: float) -> tuple[Search, str]:
    return int8_peer(CLASS_NAMES, min_score), "OpenVINO CPU, int8"


def with_sahi(threads: int, device: str, min_score: float) -> tuple[Search, str]:
    search = sahi_peer(CLASS_NAMES, threads, device, min_score)
    return search, f"torch, {device}, {threads} thread{'s' * (threads > 1)}"


class Contender:
    """A context manager. The first picture of each size compiles the networks, so it is searched once untimed."""

    def __init__(self, entry: Entry, first: Image, python: Path | None = None) -> None:
        launched_s = time.perf_counter()
        command = [python or sys.executable, "-m", __name__]
        self._process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.runtime = self._ask(entry)
        self._ask(first)
        self._start_s, self._shapes = time.perf_counter() - launched_s, {first.shape}
        self._times_ms: list[float] = []
        self._cpu_ms = 0.0

    def __enter__(self) -> "Contender":
        return self

    def __exit__(self, *_: object) -> None:
        self._process.kill()
        self._process.communicate()

    def search(self, image: Image) -> Detections:
        if image.shape not in self._shapes:
            self._shapes.add(image.shape)
            self._ask(image)
        found, elapsed_ms, cpu_ms = self._ask(image)
        self._times_ms.append(elapsed_ms)
        self._cpu_ms += cpu_ms
        return found

    def timing(self) -> Timing:
        return Timing.of(self._times_ms, self._cpu_ms, peak_mb(self._process.pid), self._start_s)

    def _ask(self, question: object) -> object:
        pickle.dump(question, self._process.stdin, pickle.HIGHEST_PROTOCOL)
        self._process.stdin.flush()
        try:
            return pickle.load(self._process.stdout)
        except EOFError:
            raise ChildProcessError(f"a detector ended with status {self._process.wait()}; see stderr") from None


def _serve() -> None:
    answers = os.fdopen(os.dup(1), "wb", buffering=0)
    os.dup2(2, 1)  # libraries print
    search, runtime = pickle.load(sys.stdin.buffer)()
    pickle.dump(runtime, answers)
    while sys.stdin.buffer.peek(1):
        image = pickle.load(sys.stdin.buffer)
        started_s, cpu_s = time.perf_counter(), time.process_time()
        found = search(image)
        pickle.dump((found, 1000 * (time.perf_counter() - started_s), 1000 * (time.process_time() - cpu_s)), answers)


if __name__ == "__main__":
    _serve()
