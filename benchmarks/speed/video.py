"""Pixels to boxes, on simulated video

`Detector.detect` with its budget of windows, following the people whom it has found. A peer does the same work on
every frame, so it takes one frame for each half second that ours takes.
"""

from dataclasses import replace
from functools import partial
from itertools import islice

from benchmarks.speed import contest, footage
from benchmarks.speed.cases import BASE, ONE_FACTOR_AT_A_TIME, SEAS, Case, Options
from benchmarks.speed.contender import on_video
from benchmarks.speed.report import Report
from yolo_bev_ros.settings.detection import DetectionSettings

GPU_TARGET = Case("4K", fps=120)


def _compare(case: Case, options: Options, report: Report) -> None:
    entries = {contest.OURS: partial(on_video, case.fps, runtime=options.runtime)}
    entries |= contest.peers(options, report, DetectionSettings().min_score, with_sahi_too=case == BASE or options.full)
    images, label = footage.images(case), f"{case.size} at {case.fps}, {SEAS[case.sea]}"
    with contest.contenders(entries, next(images), options) as field:
        for _ in range(max(round(options.seconds), 1)):
            turn = list(islice(images, max(case.fps // 2, 1)))
            for name, contender in contest.in_turn(field):
                for image in turn if name == contest.OURS else turn[:1]:
                    contender.search(image)
        for name in field:
            report.add({"Case": label} | contest.cells(field, name))
        if options.on_gpu and case.size == GPU_TARGET.size:
            rate = field[contest.OURS].timing().frames_per_second
            report.target(f"GPU: 4K at {GPU_TARGET.fps} frames a second", label, rate, rate >= GPU_TARGET.fps)
        elif not options.on_gpu and case.size == BASE.size:
            contest.judge(field, contest.OURS, contest.INT8, 10, label, report)


def measure(options: Options, report: Report) -> None:
    cases = options.cases((*ONE_FACTOR_AT_A_TIME, *[GPU_TARGET] * options.on_gpu))
    for case in dict.fromkeys(replace(case, encoding=BASE.encoding) for case in cases):
        _compare(case, options, report)
