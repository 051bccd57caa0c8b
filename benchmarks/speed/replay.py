"""`yolo-bev replay`

A bag of simulated footage and telemetry, at full speed, with every result but the video written.
"""

from pathlib import Path

from benchmarks.speed.cases import Case, Options
from benchmarks.speed.commands import measure_command
from benchmarks.speed.footage import write_bag
from benchmarks.speed.report import Report


def _arguments(case: Case, frame_count: int, folder: Path) -> list[object]:
    return ["replay", write_bag(case, frame_count, folder, with_truth=False), "--out", folder / "out"]


def measure(options: Options, report: Report) -> None:
    measure_command(_arguments, options, report, ["--video"])
