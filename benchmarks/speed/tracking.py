"""Tracking and projection

`Watch.process` at 1080p30 with a scripted detector, a full pose, and a stored alert for each contact. The mean
includes the update of every open alert once a second. Alert video, which another thread encodes, is off.
"""

import time
from contextlib import ExitStack
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.speed.cases import BASE, SIZES_PX, Options
from benchmarks.speed.report import Report, Timing
from yolo_bev_ros.geo.calibration import from_field_of_view
from yolo_bev_ros.records import PERSON, Attitude, Detections, Fix, FloatArray, Frame, Image, RelativeAltitude, ShipFix
from yolo_bev_ros.settings import load_settings
from yolo_bev_ros.watch import Watch

COUNTS = (1, 50, 100, 500)
WIDTH_PX, HEIGHT_PX = SIZES_PX[BASE.size]
FOV_DEG, HEIGHT_M, PERSON_PX, JITTER_PX = 70.0, 100.0, 18, 0.5
COLUMNS, ROWS = 30, 17
LIFE_JACKET_BGR = (30, 110, 240)
WARM_UP_S = 3


class Swimmers:
    """A hover over people on a grid, and the detector that finds them all."""

    runtime, class_names = "scripted", (PERSON,)

    def __init__(self, count: int, log_file: Path) -> None:
        self._rng, self._count, self._start_s, self._frames = np.random.default_rng(0), count, time.time(), 0
        cells = self._rng.permutation(list(np.ndindex(COLUMNS, ROWS)))[:count]
        corners_xy = ((cells + 0.5) * (WIDTH_PX / COLUMNS, HEIGHT_PX / ROWS)).astype(int)
        self._boxes_xyxy = np.hstack((corners_xy, corners_xy + PERSON_PX))
        self._images = self._rng.integers(50, 90, (2, HEIGHT_PX, WIDTH_PX, 3), np.uint8)  # one alone is a frozen camera
        for left, top, right, bottom in self._boxes_xyxy:
            self._images[:, top:bottom, left:right] = LIFE_JACKET_BGR
        self._found = Detections.empty()
        self.watch = Watch(
            load_settings(None, {"alerts.log_file": log_file, "alerts.video_budget_mb": 0}), detector=self
        )
        self.watch.feed(from_field_of_view(FOV_DEG, WIDTH_PX, HEIGHT_PX))

    def detect(self, image: Image, follow_xyxy: FloatArray, step_s: float) -> Detections:
        return self._found

    def next_frame(self) -> tuple[float, float]:
        """The milliseconds that the watch took, and those of CPU."""
        self._frames += 1
        time_s, count = self._start_s + self._frames / BASE.fps, self._count
        for record in (Fix(time_s, 54, 7), RelativeAltitude(time_s, HEIGHT_M), Attitude(time_s, 0, -90)):
            self.watch.feed(record)
        self.watch.feed(ShipFix(time_s, 54.005, 7))
        boxes_xyxy = self._boxes_xyxy + self._rng.normal(0, JITTER_PX, (count, 4))
        self._found = Detections(boxes_xyxy, np.full(count, 0.9), np.zeros(count, np.int64), self.class_names)
        started_s, cpu_s = time.perf_counter(), time.process_time()
        self.watch.process(Frame(time_s, self._images[self._frames % 2]))
        return 1000 * (time.perf_counter() - started_s), 1000 * (time.process_time() - cpu_s)


def measure(options: Options, report: Report) -> None:
    with TemporaryDirectory() as folder, ExitStack() as watches:
        scenes = {count: Swimmers(count, Path(folder) / f"{count}.sqlite3") for count in COUNTS}
        samples_ms: dict[int, list[tuple[float, float]]] = {count: [] for count in COUNTS}
        for scene in scenes.values():
            watches.enter_context(scene.watch)
        for _ in range(WARM_UP_S + max(round(options.seconds), 1)):
            for count, scene in scenes.items():
                samples_ms[count] += [scene.next_frame() for _ in range(BASE.fps)]
        mean_ms = {}
        for count, scene in scenes.items():
            times_ms, cpu_ms = np.transpose(samples_ms[count][WARM_UP_S * BASE.fps :])
            situation, mean_ms[count] = scene.watch.situation(), times_ms.mean()
            located = sum(contact.position is not None for contact in situation.contacts)
            held = {"People": count, "Located contacts": located, "Open alerts": len(situation.alerts)}
            report.add(held | {"Mean ms": mean_ms[count]} | Timing.of(times_ms, cpu_ms.sum()).cells())
    report.target("Tracking: a mean under 2 ms a frame", "50 contacts", mean_ms[50], mean_ms[50] < 2)
    growth = mean_ms[500] / mean_ms[50]
    report.target("Tracking: linear, so at most 10 times as long", "500 against 50 contacts", growth, growth <= 10)
