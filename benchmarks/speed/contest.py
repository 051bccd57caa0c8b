"""Ours against the peers. They take short turns, so that a change in the machine's speed falls on all alike."""

import os
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from functools import partial

from benchmarks.peers import ONNX_PEER, ONNX_PEER_NAME
from benchmarks.speed.cases import Options
from benchmarks.speed.contender import Contender, Entry, int8_at_full_size, on_stills, with_sahi
from benchmarks.speed.report import Report, Row
from yolo_bev_ros.records import Image

OURS, INT8, SAHI, SAHI_AS_INSTALLED = "ours", "YOLO11n, full size", "YOLO11n, SAHI", "YOLO11n, SAHI as installed"
UNVERIFIED = "ours without the verifier"
SPINNING_S = 0.2


def peers(options: Options, report: Report, min_score: float, with_sahi_too: bool = True) -> dict[str, Entry]:
    """They keep the same scores as ours, since every faint box takes time to merge."""
    if not options.peers:
        return {}
    entries: dict[str, Entry] = {} if options.on_gpu else {INT8: partial(int8_at_full_size, min_score)}
    if options.runtime != "auto":
        entries[ONNX_PEER_NAME] = partial(on_stills, min_score, model=ONNX_PEER, runtime=options.runtime)
    if with_sahi_too and options.sahi_python:
        cores, device = len(os.sched_getaffinity(0)), "cuda" if options.on_gpu else "cpu"
        entries[SAHI] = partial(with_sahi, cores, device, min_score)
        if options.full:  # left to itself, Ultralytics keeps one core idle
            entries[SAHI_AS_INSTALLED] = partial(with_sahi, min(max(cores - 1, 1), 8), device, min_score)
    elif with_sahi_too:
        report.note("SAHI was skipped, as no `--sahi-python` was given.")
    return entries


@contextmanager
def contenders(entries: Mapping[str, Entry], first: Image, options: Options) -> Iterator[dict[str, Contender]]:
    with ExitStack() as running:
        pythons = dict.fromkeys((SAHI, SAHI_AS_INSTALLED), options.sahi_python)
        yield {name: running.enter_context(Contender(each, first, pythons.get(name))) for name, each in entries.items()}


def in_turn(field: Mapping[str, Contender]) -> Iterator[tuple[str, Contender]]:
    for turn in field.items():
        time.sleep(SPINNING_S * (len(field) > 1))  # until the last one's threads are still
        yield turn


def cells(field: Mapping[str, Contender], name: str) -> Row:
    """With its time over the first one's."""
    timing, first = field[name].timing(), next(iter(field.values())).timing()
    ratios = {"Median ratio": timing.percentile_ms(50) / first.percentile_ms(50), "Mean ratio": _ratio(field, name)}
    return {"Detector": name, "Runtime": field[name].runtime} | timing.cells() | ratios


def judge(field: Mapping[str, Contender], ours: str, peer: str, wanted: float, case: object, report: Report) -> None:
    if ours in field and peer in field:
        ratio = _ratio(field, peer) / _ratio(field, ours)
        report.target(f"Pixels to boxes, {ours}: {wanted} times {peer}, by mean time", case, ratio, ratio >= wanted)


def _ratio(field: Mapping[str, Contender], name: str) -> float:
    return next(iter(field.values())).timing().frames_per_second / field[name].timing().frames_per_second
