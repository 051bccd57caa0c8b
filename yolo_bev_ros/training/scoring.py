"""How well a model does on held-out frames, flight by flight."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence

import numpy as np

from yolo_bev_ros.datasets.frames import LabelledFrame
from yolo_bev_ros.datasets.split import Split
from yolo_bev_ros.datasets.weather import parse_weathers
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.detection.cascade import LOWEST_SCORE
from yolo_bev_ros.evaluation.boxes import BoxScorer
from yolo_bev_ros.evaluation.metrics import Metrics, box_metrics
from yolo_bev_ros.evaluation.tables import Table
from yolo_bev_ros.settings.alerts import AlertSettings

ALL_FLIGHTS = "all flights"
MOST_FRAMES = 2000
ALERTING_SCORE = AlertSettings().neutral_score
COMPARED = {"ap50.person": "AP50", "recall.person": "recall", "false_per_frame.person": "false per frame"}

Scores = dict[str, Metrics]
"""By flight, and for ALL_FLIGHTS."""


def spread(frames: Sequence[LabelledFrame], most: int) -> Sequence[LabelledFrame]:
    return [frames[index] for index in np.linspace(0, len(frames) - 1, min(most, len(frames))).astype(int)]


def held_out_sets(split: Split, parts: Sequence[str], weathers: Sequence[str]) -> dict[str, Sequence[LabelledFrame]]:
    """Each part that has frames: as it is, and in each weather."""
    sets = {}
    for part in parts:
        if frames := spread(split.parts[part], MOST_FRAMES):
            sets[part] = frames
            for weather in parse_weathers(weathers) if weathers else ():
                sets[f"{part} in {weather}"] = [frame.in_weather(weather, seed) for seed, frame in enumerate(frames)]
    return sets


def score_frames(
    frames: Sequence[LabelledFrame], detector: Detector, progress: Callable[[], object] = lambda: None
) -> Scores:
    flights = defaultdict(list)
    for frame in frames:
        flights[frame.flight].append(score_frame(frame, detector))
        progress()
    every_frame = [scorer for own in flights.values() for scorer in own]
    return {name: metrics_of(own) for name, own in (*sorted(flights.items()), (ALL_FLIGHTS, every_frame))}


def score_frame(frame: LabelledFrame, detector: Detector) -> BoxScorer:
    (image, labels), scorer = frame.load(), BoxScorer(ALERTING_SCORE)
    scorer.add(labels, detector.detect_still(image, LOWEST_SCORE))
    return scorer


def metrics_of(scorers: Iterable[BoxScorer]) -> Metrics:
    """Recall and false boxes are at the score above which a box is evidence for an alert."""
    total = BoxScorer(ALERTING_SCORE)
    for scorer in scorers:
        total.include(scorer)
    return box_metrics(total) | {"frames": total.pictures}


def figure(value: float | None) -> str:
    return "-" if value is None else f"{value:.3f}"


def comparison(title: str, before: Scores, after: Scores) -> Table:
    """With nothing before, as after training from scratch, it shows only what is now."""
    rows = [
        (
            flight,
            str(metrics["frames"]),
            str(metrics["labels.person"] or 0),
            *(" -> ".join(figure(each[flight][name]) for each in (before, after) if each) for name in COMPARED),
        )
        for flight, metrics in after.items()
    ]
    return Table(title, ("flight", "frames", "people", *COMPARED.values()), rows, range(1, 6))


def verdict(before: Scores, after: Scores) -> str:
    def changes(name: str) -> list[float]:
        pairs = [(before[flight][name], after[flight][name]) for flight in after if flight != ALL_FLIGHTS]
        return [round(new - old, 2) for old, new in pairs if old is not None and new is not None]

    ap_changes, more_false = changes("ap50.person"), sum(change > 0 for change in changes("false_per_frame.person"))
    better, worse = sum(change > 0 for change in ap_changes), sum(change < 0 for change in ap_changes)
    fewer_found = sum(change < 0 for change in changes("recall.person"))
    advice = (
        "The gain holds across these flights"
        if better and not (worse or fewer_found or more_false)
        else "No clear gain"
    )
    return (
        f"{advice}: person AP50 rose on {better} and fell on {worse} of {len(ap_changes)} flights with people; "
        f"recall fell on {fewer_found}; false people became more frequent on {more_false}."
    )
