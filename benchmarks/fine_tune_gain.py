"""Fine-tunes against the shipped weights, on the test flights: python -m benchmarks.fine_tune_gain RUN...

Each run is scored as the frames are, and in the weathers that it trained in. The interval is that of a paired
bootstrap over stretches of each flight. It covers the luck of the frames, not that of the flights or of the seed.
"""

import json
import sys
from functools import cache
from pathlib import Path

import numpy as np

from benchmarks.frames import prepared_split
from yolo_bev_ros.datasets.frames import LabelledFrame
from yolo_bev_ros.datasets.sets import read_sets
from yolo_bev_ros.datasets.split import Split
from yolo_bev_ros.detection.class_names import CLASS_NAMES
from yolo_bev_ros.evaluation.boxes import BoxScorer
from yolo_bev_ros.evaluation.tables import Table, print_notes_and_tables
from yolo_bev_ros.model.torch_runtime import torch_detector
from yolo_bev_ros.model.weight_files import SHIPPED_WEIGHTS, load_networks
from yolo_bev_ros.training.scoring import ALL_FLIGHTS, COMPARED, held_out_sets, metrics_of, score_frame

STRETCH_FRAMES, RESAMPLES = 5, 300


@cache
def scorers_of(weights: Path, frames: tuple[LabelledFrame, ...]) -> list[BoxScorer]:
    detector = torch_detector(*load_networks(weights))
    return [score_frame(frame, detector) for frame in frames]


def resampled(rng: np.random.Generator, indices: list[int]) -> list[int]:
    stretches = [indices[first : first + STRETCH_FRAMES] for first in range(0, len(indices), STRETCH_FRAMES)]
    return [index for drawn in rng.integers(len(stretches), size=len(stretches)) for index in stretches[drawn]]


def compare(title: str, frames: tuple[LabelledFrame, ...], run: Path) -> Table:
    rng, models = np.random.default_rng(0), [scorers_of(weights, frames) for weights in (SHIPPED_WEIGHTS, run)]
    flights: dict[str, list[int]] = {}
    for index, frame in enumerate(frames):
        flights.setdefault(frame.flight, []).append(index)
    rows = []
    for name, groups in ({name: [own] for name, own in flights.items()} | {ALL_FLIGHTS: [*flights.values()]}).items():
        samples = [[index for own in groups for index in own]]
        samples += [[index for own in groups for index in resampled(rng, own)] for _ in range(RESAMPLES)]
        scored = [[metrics_of(scorers[index] for index in sample) for scorers in models] for sample in samples]
        cells = []
        for key in COMPARED:
            values = np.array([[each[key] for each in pair] for pair in scored], float)
            low, high = np.nanpercentile(values[1:, 1] - values[1:, 0], (2.5, 97.5))
            cells.append(f"{values[0, 0]:.3f} -> {values[0, 1]:.3f} ({low:+.3f} to {high:+.3f})")
        rows.append((name, *cells))
    return Table(title, ("flight", *COMPARED.values()), rows, ())


def main() -> None:
    split = Split(test=read_sets([prepared_split("test")], CLASS_NAMES).frames)
    for run in map(Path, sys.argv[1:]):
        weathers = json.loads((run / "run.json").read_text())["weathers"]
        for name, frames in held_out_sets(split, ["test"], weathers).items():
            print_notes_and_tables([], [compare(f"{run}: {name}, with 95% intervals", tuple(frames), run)])


if __name__ == "__main__":
    main()
