"""Measures each door on this machine, and prints Markdown. Progress goes to stderr.

By default one factor varies at a time, round 1080p JPEG at 30 frames a second with 8 people. Choosing sizes,
encodings, seas or rates runs their grid instead. For one case: python -m benchmarks.speed node --sizes 4K
"""

import argparse
import os
import platform
import re
import shlex
import shutil
import subprocess
import sys
import time
from importlib import import_module
from pathlib import Path

from benchmarks.speed.cases import ENCODINGS, GPU_RUNTIMES, SEAS, SIZES_PX, Options
from benchmarks.speed.report import Report, table
from yolo_bev_ros.detection.runtimes import RUNTIMES

DOORS = (
    "stills",
    "video",
    "watch",
    "node",
    "detect",
    "replay",
    "evaluate",
    "console",
    "training",
    "tracking",
    "runtimes",
)
"""Each is a module with `measure(options, report)`, whose docstring heads its table."""
ONLY_IN_FULL = ("runtimes",)


def parse_arguments() -> tuple[list[str], Options]:
    parser = argparse.ArgumentParser("python -m benchmarks.speed", description=__doc__)
    parser.add_argument("doors", nargs="*", metavar="DOOR", help=", ".join(DOORS))
    for name, choices in {"sizes": SIZES_PX, "encodings": ENCODINGS, "seas": SEAS}.items():
        parser.add_argument(f"--{name}", nargs="+", choices=choices, default=())
    parser.add_argument("--fps", nargs="+", type=int, default=(), help="of the footage; unset, 30, or 25 at 4K")
    parser.add_argument("--full", action="store_true", help="every door on the whole grid, and every real frame")
    parser.add_argument("--seconds", type=float, default=5.0, help="of footage for each live case; files get a third")
    parser.add_argument("--every", type=int, help="take every Nth real frame; unset, every 6th")
    parser.add_argument("--runtime", choices=("auto", "gpu", *RUNTIMES), default="auto")
    parser.add_argument("--no-peers", dest="peers", action="store_false", help="measure only ours")
    parser.add_argument("--sahi-python", type=Path, help="of an environment that also has sahi and ultralytics (AGPL)")
    parser.add_argument("--foreign", type=Path, help="the folder that ../shared/data/foreign/gather.py wrote")
    values = vars(parser.parse_args())
    doors = values.pop("doors") or [door for door in DOORS if values["full"] or door not in ONLY_IN_FULL]
    if unknown := set(doors) - set(DOORS):
        parser.error(f"there is no door {unknown.pop()}; choose from {', '.join(DOORS)}")
    return doors, Options(**values | {"every": values["every"] or (1 if values["full"] else 6)})


def hardware(runtime: str) -> str:
    about = Path("/proc/cpuinfo").read_text()
    name = next(iter(re.findall(r"model name\s*: (.*)", about)), platform.machine())
    extensions = [flag.upper() for flag in ("avx2", "avx512f", "avx_vnni", "avx512_vnni") if flag in about.split()]
    parts = [f"{len(os.sched_getaffinity(0))} cores of {name}", *extensions]
    if runtime in GPU_RUNTIMES and shutil.which("nvidia-smi"):
        query = ["nvidia-smi", "--query-gpu=name", "--format=csv,noheader"]
        parts += subprocess.check_output(query, text=True).splitlines()[:1]
    return f"{', '.join(parts)}; Python {platform.python_version()}; load {os.getloadavg()[0]:.1f} at the start"


def main() -> None:
    doors, options = parse_arguments()
    command = shlex.join(["python", "-m", "benchmarks.speed", *sys.argv[1:]])
    print(f"`{command}` on {hardware(options.runtime)}.", flush=True)
    targets, failed = [], []
    for door in doors:
        started_s, report, about = time.monotonic(), Report(), door
        try:
            module = import_module(f"benchmarks.speed.{door}")
            about = module.__doc__.strip()
            module.measure(options, report)
        except Exception as error:  # minutes of other doors' figures must not be lost with it
            sys.excepthook(type(error), error, error.__traceback__)
            report.note(f"**Not finished:** {error!r:.300}")
            failed.append(door)
        print("", "\n\n".join(filter(None, (f"## {about}", table(report.rows), *report.notes))), sep="\n", flush=True)
        print(f"{door} took {time.monotonic() - started_s:.0f} s", file=sys.stderr)
        targets += report.targets
    if targets:
        print(f"\n## Targets\n\n{table(targets)}")
    sys.exit(f"not finished: {', '.join(failed)}" if failed else 0)


if __name__ == "__main__":
    main()
