"""`yolo-bev evaluate`

A bag of simulated footage, telemetry and truth, with the HTML report written.
"""

from pathlib import Path

from benchmarks.speed.cases import Case, Options
from benchmarks.speed.commands import measure_command
from benchmarks.speed.footage import write_bag
from benchmarks.speed.report import Report


def _arguments(case: Case, frame_count: int, folder: Path) -> list[object]:
    return ["evaluate", write_bag(case, frame_count, folder, with_truth=True), "--html", folder / "report.html"]


def measure(options: Options, report: Report) -> None:
    measure_command(_arguments, options, report)
