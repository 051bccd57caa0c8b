"""Runs the watch over a recording, and scores what it does against the truth."""

import time
from collections.abc import Callable, Iterable, Mapping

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
from yolo_bev_ros.watch.camera import FindsBoxes
from yolo_bev_ros.watch.detectors import detectors_for
from yolo_bev_ros.wiring import Installation

Truth = Callable[[float], TruthFrame | None]
"""Asked once for each frame, in order, with its time. None means that nothing is known of that frame."""

SCENE_S = 3.0
"""The gallery keeps one mistake of each kind from this long a stretch."""


class _Tap:
    """Gives the watch the boxes that it would always get, and keeps the faint ones too, for AP."""

    def __init__(self, detector: FindsBoxes, min_score: float, stopwatch: Stopwatch) -> None:
        self.runtime, self.class_names = detector.runtime, detector.class_names
        self.verifier, self.stopwatch = getattr(detector, "verifier", None), stopwatch
        self._detector, self._min_score = detector, min_score
        self._latest: Detections | Exception = Detections.empty()

    def detect(self, image: Image, follow_xyxy: FloatArray, step_s: float) -> Detections:
        try:
            with self.stopwatch.timing(image):
                faint_too = (LOWEST_SCORE,) if isinstance(self._detector, Detector) else ()
                found = self._latest = self._detector.detect(image, follow_xyxy, step_s, *faint_too)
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
    truth: Truth | Mapping[str, Truth],
    settings: Settings | None = None,
    detector: FindsBoxes | Mapping[str, FindsBoxes] | None = None,
    match_radius_m: float = MATCH_RADIUS_M,
) -> Evaluation:
    """For the simulator: evaluate_recording(simulator.records(), simulator.truth).metrics

    With several cameras, give the truth and any detectors by camera.
    """
    settings = settings or Settings()
    detectors, stopwatch = detectors_for(settings, detector), Stopwatch()
    taps = {name: _Tap(detectors[name], own.detection.min_score, stopwatch) for name, own in settings.by_camera.items()}
    truths = truth if isinstance(truth, Mapping) else dict.fromkeys(taps, truth)
    runtime = "; ".join(dict.fromkeys(tap.runtime for tap in taps.values()))
    ship, troubles, frames = ShipScorer(match_radius_m), HealthSummary(), 0
    evaluation = Evaluation(BoxScorer(settings.detection.min_score), ship, about={"runtime": runtime})
    started_s = time.perf_counter()
    with Installation(settings, Origin.REPLAY, taps) as installation:
        watch = installation.watch
        for frames, result in enumerate(watch.run(installation.with_ship_input(recording)), 1):
            frame, found, situation = result.frame, taps[result.camera_id].latest(), watch.situation()
            evaluation.start_s, evaluation.end_s = frame.time_s if frames == 1 else evaluation.start_s, frame.time_s
            true = truths[result.camera_id](frame.time_s)
            ship.add(result, situation, true)
            if true and true.has_boxes:
                _score_boxes(evaluation, frame, true, found)
            _extend_trails(evaluation, situation, true)
            troubles.add(situation.checks)
    ship.finish()
    evaluation.metrics = box_metrics(evaluation.boxes) | ship_metrics(ship)
    evaluation.metrics |= {
        "frames": frames,
        "frames_per_second": stopwatch.frames_per_second,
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
    drones = {("drone", camera.id): camera.pose for camera in situation.cameras if not camera.is_fixed}
    for key, place in {**drones, ("ship", ""): situation.ship, **people}.items():
        if place:
            evaluation.trails.setdefault(key, Trail()).add(LatLon(place.latitude_deg, place.longitude_deg))
