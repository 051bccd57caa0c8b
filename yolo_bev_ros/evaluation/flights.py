"""Runs the watch over a recording, and scores what it does against the truth."""

import time
from collections.abc import Callable, Iterable

import numpy as np

from yolo_bev_ros.datasets.labels import Labels, areas_px2
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.detection.boxes import LOWEST_SCORE
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.evaluation.boxes import BoxScorer
from yolo_bev_ros.evaluation.health_summary import HealthSummary
from yolo_bev_ros.evaluation.metrics import box_metrics, ship_metrics
from yolo_bev_ros.evaluation.outcome import Evaluation, Trail
from yolo_bev_ros.evaluation.ship import MATCH_RADIUS_M, ShipScorer
from yolo_bev_ros.evaluation.timing import Stopwatch
from yolo_bev_ros.records import Detections, FloatArray, Frame, Image, LatLon, Origin, Record, Situation
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.sources.truth import TruthFrame
from yolo_bev_ros.wiring import Installation

Truth = Callable[[float], TruthFrame | None]
"""Asked once for each frame, in order, with its time. None means that nothing is known of that frame."""

SCENE_S = 3.0
"""The gallery keeps one mistake of each kind from this long a stretch."""


class _Tap:
    """Gives the watch the boxes that it would always get, and keeps the faint ones too, for AP."""

    def __init__(self, detector: Detector, min_score: float) -> None:
        self.runtime, self.class_names = detector.runtime, detector.class_names
        self.verifier, self.stopwatch = getattr(detector, "verifier", None), Stopwatch()
        self._detector, self._min_score = detector, min_score
        self._latest: Detections | Exception = Detections.empty()

    def detect(self, image: Image, follow_xyxy: FloatArray, step_s: float) -> Detections:
        try:
            with self.stopwatch.timing(image):
                found = self._latest = self._detector.detect(image, follow_xyxy, step_s, LOWEST_SCORE)
        except Exception as error:
            self._latest = error
            raise
        return found[found.scores >= self._min_score]

    def look_ahead(self, image: Image) -> None:
        """Not passed on: work done ahead would escape the stopwatch."""

    def latest(self) -> Detections:
        # The watch outlives a failed model, but its silence must not be scored as "no false alerts".
        if isinstance(self._latest, Exception):
            raise InputError(f"the model failed: {self._latest}") from self._latest
        return self._latest


def evaluate_recording(
    recording: Iterable[Record],
    truth: Truth,
    settings: Settings | None = None,
    detector: Detector | None = None,
    match_radius_m: float = MATCH_RADIUS_M,
) -> Evaluation:
    """For the simulator: evaluate_recording(simulator.records(), simulator.truth).metrics"""
    settings = settings or Settings()
    tap = _Tap(detector or Detector(settings.detection), settings.detection.min_score)
    ship, troubles, frames = ShipScorer(match_radius_m), HealthSummary(), 0
    evaluation = Evaluation(BoxScorer(settings.detection.min_score), ship, about={"runtime": tap.runtime})
    started_s = time.perf_counter()
    with Installation(settings, Origin.REPLAY, tap) as installation:
        watch = installation.watch
        for frames, result in enumerate(watch.run(installation.with_ship_input(recording)), 1):
            frame, found, situation = result.frame, tap.latest(), watch.situation()
            evaluation.start_s, evaluation.end_s = frame.time_s if frames == 1 else evaluation.start_s, frame.time_s
            true = truth(frame.time_s)
            ship.add(result, situation, true)
            if true and true.has_boxes:
                _score_boxes(evaluation, frame, true, found)
            _extend_trails(evaluation, situation, true)
            troubles.add(situation.checks)
    ship.finish()
    evaluation.metrics = box_metrics(evaluation.boxes) | ship_metrics(ship)
    evaluation.metrics |= {
        "frames": frames,
        "frames_per_second": tap.stopwatch.frames_per_second,
        "replay_frames_per_second": frames / (time.perf_counter() - started_s),
    }
    if evaluation.metrics["unjudged_alerts"]:
        evaluation.notes.append("Some alerts are outside the truth's time or on ignored regions, and are not judged.")
    evaluation.notes += troubles.lines()
    if not ship.people_have_ids:
        evaluation.notes.append("The people's labels have no ids (track_id), so people cannot be counted.")
    return evaluation


def labels_of(truth: TruthFrame) -> Labels:
    boxed = [thing for thing in truth.objects if thing.box_xyxy]
    boxes_xyxy = np.array([thing.box_xyxy for thing in boxed], float).reshape(-1, 4)
    ignored = np.array([thing.ignored for thing in boxed], bool)
    return Labels(boxes_xyxy, [thing.class_name for thing in boxed], ignored, areas_px2(boxes_xyxy))


def _score_boxes(evaluation: Evaluation, frame: Frame, truth: TruthFrame, found: Detections) -> None:
    labels = labels_of(truth)
    mistakes, flown_s = evaluation.boxes.add(labels, found), frame.time_s - evaluation.start_s
    evaluation.gallery.add(flown_s // SCENE_S, f"{flown_s:.2f} s", lambda: frame.image, labels, found, mistakes)


def _extend_trails(evaluation: Evaluation, situation: Situation, truth: TruthFrame | None) -> None:
    people = {("person", person.id): person.place for person in truth.people} if truth else {}
    for key, place in {("drone", ""): situation.drone, ("ship", ""): situation.ship, **people}.items():
        if place:
            evaluation.trails.setdefault(key, Trail()).add(LatLon(place.latitude_deg, place.longitude_deg))
