"""A fault is any exception but InputError, a hang, or too much memory. Each kind's first input is kept in --out."""

import argparse
import logging
import multiprocessing
import os
import sys
import time
import traceback
import warnings
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import atheris

from fuzz.mutation import mutate

with atheris.instrument_imports(include=["yolo_bev_ros"], enable_loader_override=False):
    from fuzz.targets import TARGETS, Target
    from yolo_bev_ros.errors import InputError

HANG_S, MEMORY_MB, MAX_BYTES = 20, 1500, 60_000


class Campaign:
    """One target's run, in a process of its own, since libFuzzer never returns."""

    def __init__(self, name: str, scratch: Path, options: argparse.Namespace) -> None:
        self._name, self._target, self._scratch, self._options = name, TARGETS[name], scratch, options
        self._faults: set[tuple[str, str]] = set()
        self._runs = self._refused = 0

    def run(self) -> None:
        options, corpus = self._options, self._scratch / "corpus"
        corpus.mkdir()
        samples = list(self._target.samples(self._scratch))
        for number, sample in enumerate(samples):
            (corpus / str(number)).write_bytes(sample)
            _read(self._target, sample, self._scratch)  # a sample that is refused would test next to nothing
        self._deadline_s = time.process_time() + options.seconds
        os.dup2(os.open(options.out / f"{self._name}.log", os.O_WRONLY | os.O_CREAT | os.O_TRUNC), sys.stderr.fileno())
        flags = {"seed": options.seed, "timeout": HANG_S, "rss_limit_mb": MEMORY_MB, "max_len": MAX_BYTES}
        flags |= {"mutate_depth": 2, "artifact_prefix": options.out / f"{self._name}-"}
        arguments = ["fuzz", str(corpus), *(f"-{name}={value}" for name, value in flags.items())]
        atheris.Setup(arguments, self._try, custom_mutator=partial(mutate, samples))
        atheris.Fuzz()

    def _try(self, data: bytes) -> None:
        self._runs += 1
        try:
            _read(self._target, data, self._scratch)
        except InputError:
            self._refused += 1
        except Exception as error:
            self._note(error, data)
        if time.process_time() > self._deadline_s:
            print(f"{self._name}: {self._runs} inputs, {self._refused} refused, {len(self._faults)} faults", flush=True)
            os._exit(bool(self._faults))

    def _note(self, error: Exception, data: bytes) -> None:
        frames = traceback.extract_tb(error.__traceback__)
        ours = [frame for frame in frames if "yolo_bev_ros" in Path(frame.filename).parts] or frames
        kind = type(error).__name__, f"{Path(ours[-1].filename).name}:{ours[-1].name}"
        if kind not in self._faults:
            self._faults.add(kind)
            (kept := self._options.out / f"{self._name}-{len(self._faults)}").write_bytes(data)
            print(f"  {kept}: {' in '.join(kind)}: {str(error)[:150]!r}", flush=True)
            traceback.print_exception(error)


def _read(target: Target, data: bytes, scratch: Path) -> None:
    with TemporaryDirectory(dir=scratch) as folder:
        (path := Path(folder, target.file_name)).write_bytes(data)
        target.read(path)


def main() -> int:
    parser = argparse.ArgumentParser("python -m fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"Unset, all: {', '.join(TARGETS)}")
    parser.add_argument("--seconds", type=float, default=10, help="Of processor time, for each target.")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--out", type=Path, default=Path("build/fuzz"))
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"no such target: {', '.join(unknown)}")
    options.out.mkdir(parents=True, exist_ok=True)
    warnings.simplefilter("ignore")
    logging.disable()
    failed = []
    for name in options.targets or TARGETS:
        with TemporaryDirectory() as scratch:
            process = multiprocessing.get_context("fork").Process(target=Campaign(name, Path(scratch), options).run)
            process.start()
            process.join()
        failed += [name] if process.exitcode else []
    print(f"failed: {', '.join(failed)}; see the logs in {options.out}" if failed else "no faults")
    return bool(failed)


sys.exit(main())
