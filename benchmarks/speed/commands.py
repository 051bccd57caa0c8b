"""Times a `yolo-bev` command on each case's files."""

import json
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.peers import ONNX_PEER, ONNX_PEER_NAME
from benchmarks.speed.cases import BASE, Case, Options
from benchmarks.speed.report import Report, Row, Timing

Arguments = Callable[[Case, int, Path], Sequence[object]]
"""Writes a case's input, of so many frames, into a folder; and gives the command's arguments."""

PEER_FRAMES = 4


def measure_command(arguments: Arguments, options: Options, report: Report, flags: Sequence[str] = ()) -> None:
    """The base case is also run with each of the flags, and with the peer's model in place of ours."""
    for case in options.cases():
        frame_count = max(round(options.seconds / 3 * case.fps), PEER_FRAMES)
        runs: dict[str, tuple[int, list[object]]] = {"defaults": (frame_count, [])}
        if case == BASE:
            runs |= {f"`{flag}`": (frame_count, [flag]) for flag in flags}
            runs |= {ONNX_PEER_NAME: (PEER_FRAMES, ["--model", ONNX_PEER])} if options.peers else {}
        for name, (count, more) in runs.items():
            with TemporaryDirectory() as folder:
                command = [*arguments(case, count, Path(folder)), "--runtime", options.runtime, *more]
                report.add({"Case": case, "With": name} | _run(command, count, Path(folder) / "notes.json"))
    report.note("Times are those between one frame's boxes and the next. The whole run includes the start and the end.")


def _run(arguments: Sequence[object], frame_count: int, notes_file: Path) -> Row:
    command = [sys.executable, "-m", "benchmarks.speed.probe", notes_file, *arguments]
    launched_s = time.time()
    run = subprocess.run(list(map(str, command)), capture_output=True, text=True)
    whole_s = time.time() - launched_s
    if run.returncode:
        raise ChildProcessError(run.stderr[-2000:])
    notes = json.loads(notes_file.read_text())
    if len(notes["clocks_s"]) != frame_count:
        raise ChildProcessError(f"{len(notes['clocks_s'])} of {frame_count} frames were searched")
    return Timing.between(notes["clocks_s"], notes["peak_mb"], launched_s).cells() | {"Whole run s": whole_s}
