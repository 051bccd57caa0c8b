"""Pixels to boxes, on real stills

`Detector.detect_still` on the test flights, whose frames are 1920 pixels wide. The peer is YOLO11n, trained on the
same frames as ours. Each detector has its own process, and they take turns on the same frames.
"""

from collections.abc import Mapping
from functools import partial
from itertools import islice

from benchmarks.accuracy import labelled_frames
from benchmarks.speed import contest
from benchmarks.speed.cases import Options
from benchmarks.speed.contender import Entry, on_stills
from benchmarks.speed.report import Report
from yolo_bev_ros.detection.boxes import LOWEST_SCORE
from yolo_bev_ros.detection.class_names import CLASS_NAMES
from yolo_bev_ros.evaluation.boxes import BoxScorer
from yolo_bev_ros.evaluation.metrics import box_metrics
from yolo_bev_ros.model.agreement import SURE_SCORE

FRAMES_PER_TURN = 4


def compare(entries: Mapping[str, Entry], options: Options, report: Report) -> None:
    frames = list(islice(labelled_frames("test", CLASS_NAMES), 0, None, options.every))
    scorers = {name: BoxScorer(SURE_SCORE) for name in entries}
    with contest.contenders(entries, frames[0][1], options) as field:
        for first in range(0, len(frames), FRAMES_PER_TURN):
            for name, contender in contest.in_turn(field):
                for _, image, labels in frames[first : first + FRAMES_PER_TURN]:
                    scorers[name].add(labels, contender.search(image))
        for name, scorer in scorers.items():
            report.add(contest.cells(field, name) | {"Person AP50": f"{box_metrics(scorer)['ap50.person']:.3f}"})
        if not options.on_gpu:
            contest.judge(field, contest.OURS, contest.SAHI, 2, "real stills", report)
            contest.judge(field, contest.UNVERIFIED, contest.INT8, 10, "real stills", report)


def measure(options: Options, report: Report) -> None:
    ours = {contest.OURS: partial(on_stills, runtime=options.runtime)}
    ours[contest.UNVERIFIED] = partial(on_stills, runtime=options.runtime, verifier=False)
    compare(ours | contest.peers(options, report, LOWEST_SCORE), options, report)
