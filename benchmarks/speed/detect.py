"""`yolo-bev detect`

Simulated footage as a folder of BMP or JPEG pictures, or as an MP4 file. Each frame is searched as fully as a still,
and its annotated copy is written.
"""

from pathlib import Path

from benchmarks.speed.cases import Case, Options
from benchmarks.speed.commands import measure_command
from benchmarks.speed.footage import write_files
from benchmarks.speed.report import Report


def _arguments(case: Case, frame_count: int, folder: Path) -> list[object]:
    return ["detect", write_files(case, frame_count, folder), "--out", folder / "out"]


def measure(options: Options, report: Report) -> None:
    measure_command(_arguments, options, report, ["--no-pictures"])
