"""The whole watch against the peer's bare inference

`Watch.process` from decoded frames to alerts, with the verifier within its live share of a core.
The int8 peer only runs its network on the full frame: padding and boxes are not timed. They take turns, and the peer
takes two frames of each second.
"""

import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import numpy as np

from benchmarks.peers import int8_inference, padded
from benchmarks.speed.cases import BASE, SEAS, SIZES_PX, Options
from benchmarks.speed.contest import SPINNING_S
from benchmarks.speed.footage import SCENES
from benchmarks.speed.report import Report
from yolo_bev_ros.records import Frame, Origin, Record
from yolo_bev_ros.settings import load_settings
from yolo_bev_ros.settings.video import VideoSettings
from yolo_bev_ros.sources.simulator import Scenario, Simulator, Story
from yolo_bev_ros.sources.video import open_video
from yolo_bev_ros.watch import Watch

FRAMES_PER_TURN, PEER_FRAMES_PER_TURN = 30, 2
REAL_RATIO, SIMULATED_RATIO = 20, 12


@dataclass
class _Stopwatch:
    times_ms: list[float] = field(default_factory=list)
    cpu_ms: float = 0.0

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Its CPU time includes what other threads finish just after it."""
        started_s = time.process_time()
        yield
        time.sleep(SPINNING_S)
        self.cpu_ms += 1000 * (time.process_time() - started_s)

    @contextmanager
    def frame(self) -> Iterator[None]:
        started_s = time.perf_counter()
        yield
        self.times_ms.append(1000 * (time.perf_counter() - started_s))

    @property
    def means_ms(self) -> tuple[float, float]:
        """By the wall clock, and of CPU time."""
        return float(np.mean(self.times_ms)), self.cpu_ms / len(self.times_ms)


def _turns(records: Iterable[Record]) -> Iterator[list[Record]]:
    """The first holds one frame, which compiles the networks."""
    turn, frame_count = [], 0
    for record in records:
        turn.append(record)
        if isinstance(record, Frame):
            if frame_count % FRAMES_PER_TURN == 0:
                yield turn
                turn = []
            frame_count += 1


def _compare(name: str, records: Iterable[Record], wanted: int, options: Options, report: Report) -> None:
    ours, peer, infer, turns = _Stopwatch(), _Stopwatch(), int8_inference(), _turns(records)
    with Watch(load_settings(None, {"detection.runtime": options.runtime}), Origin.SIMULATION) as watch:
        (first,) = watch.run(next(turns))
        infer(padded(first.frame.image))
        time.sleep(5 * SPINNING_S)  # the verifier loads
        for turn in turns:
            frames = [record for record in turn if isinstance(record, Frame)]
            results = watch.run(turn)
            with ours.turn():
                for _ in frames:
                    with ours.frame():
                        result = next(results)
                    if result.model_fault:
                        raise RuntimeError(result.model_fault)
            images = [padded(frame.image) for frame in frames[:PEER_FRAMES_PER_TURN]]
            with peer.turn():
                for image in images:
                    with peer.frame():
                        infer(image)
        alert_count = len(watch.alerts())
    (mean_ms, cpu_ms), (peer_ms, peer_cpu_ms) = ours.means_ms, peer.means_ms
    row = {"Footage": name, "Frames": len(ours.times_ms), "Alerts": alert_count, "Mean ms": mean_ms}
    row |= {"99% ms": float(np.percentile(ours.times_ms, 99)), "CPU ms": cpu_ms}
    row |= {"Peer ms": peer_ms, "Peer CPU ms": peer_cpu_ms}
    report.add(row | {"Ratio": peer_ms / mean_ms, "CPU ratio": peer_cpu_ms / cpu_ms})
    if wanted:
        report.target(f"The watch: {wanted} times the peer", name, peer_ms / mean_ms, peer_ms / mean_ms >= wanted)


def measure(options: Options, report: Report) -> None:
    if not options.foreign:
        report.note("The real clips were skipped, as no `--foreign` was given.")
    for clip in sorted((options.foreign / "clips").iterdir()) if options.foreign else ():
        video = open_video(clip, VideoSettings())
        if next(record for record in video if isinstance(record, Frame)).image.shape[1::-1] == SIZES_PX[BASE.size]:
            _compare(f"real: {clip.stem}", video, REAL_RATIO, options, report)
    for sea in options.seas or [BASE.sea]:
        scenario = Scenario(story=Story.CROWD, seconds=options.seconds, fps=BASE.fps, person_px=25, **SCENES[sea])
        wanted = SIMULATED_RATIO * (sea == BASE.sea)
        _compare(f"simulated: {SEAS[sea]}", Simulator(scenario).records(), wanted, options, report)
