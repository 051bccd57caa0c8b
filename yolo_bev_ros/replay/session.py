"""One replay: the watch, and everything that listens to it."""

import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator, Mapping
from contextlib import ExitStack, nullcontext, suppress
from itertools import chain
from pathlib import Path

from yolo_bev_ros.detection import Detector
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.outputs.exports import TrackRecorder
from yolo_bev_ros.records import (
    AlertEvent,
    Check,
    Detections,
    EventKind,
    FloatArray,
    Frame,
    FrameResult,
    Image,
    Level,
    Origin,
    Record,
    Situation,
)
from yolo_bev_ros.replay.folder import SUMMARY, clear, write_exports
from yolo_bev_ros.replay.pacing import paced, ticking
from yolo_bev_ros.replay.recorder import Recorder
from yolo_bev_ros.replay.summary import Summary
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.sources.read_ahead import read_ahead
from yolo_bev_ros.sources.recordings import Recording
from yolo_bev_ros.watch.camera import FindsBoxes
from yolo_bev_ros.watch.detectors import detectors_for, uses_networks
from yolo_bev_ros.wiring import Installation

CHECKUP_EVERY_S = 1.0
ONE_PICTURE = "one picture raises no alert, as that takes evidence over time; what it shows is in the tracks"


class _StillDetector(Detector):
    """There is no next frame to which leads could be put off."""

    def detect(
        self, image: Image, follow_xyxy: FloatArray | None = None, step_s: float = 0.0, min_score: float | None = None
    ) -> Detections:
        return self.detect_still(image, min_score)


def _looked_at(records: Iterable[Record], detectors: Mapping[str, FindsBoxes]) -> Iterator[Record]:
    for record in records:
        if isinstance(record, Frame):
            detectors[record.camera_id].look_ahead(record.image)
        yield record


class Replay:
    """A context manager. Its alerts are tests, and never enter the ship's log."""

    def __init__(
        self, recording: Recording, settings: Settings, detector: FindsBoxes | Mapping[str, FindsBoxes] | None = None
    ) -> None:
        self._recording, self._settings = recording, settings
        self._is_still = recording.kind == "still"
        self._links: dict[str, Check] = {}
        self._events: deque[AlertEvent] = deque()
        self._tracks = TrackRecorder(Origin.REPLAY, keep_tentative=self._is_still)
        self._summary = Summary(recording.name, recording.topics)
        detector = detector or (
            _StillDetector(settings.detection) if self._is_still and uses_networks(settings) else None
        )
        self._detectors = detectors_for(settings, detector)
        with ExitStack() as starting:
            installation = Installation(settings, Origin.REPLAY, self._detectors, on_link_check=self._note_link)
            self._installation, self.watch = starting.enter_context(installation), installation.watch
            installation.start_ship_outputs()
            self.watch.add_listener(self._note_event)
            self.console_url = installation.start_console()
            starting.pop_all()

    def __enter__(self) -> "Replay":
        return self

    def __exit__(self, *_: object) -> None:
        self._installation.close()

    @property
    def link_warnings(self) -> list[str]:
        """Of the ship's systems and the console. Whether the last alerts were delivered is known once closed."""
        return [f"{check.name}: {check.message}" for check in self._links.values() if check.level is not Level.OK]

    def run(
        self,
        folder: Path,
        video: bool = False,
        rate: float = 0.0,
        on_frame: Callable[[FrameResult], None] | None = None,
    ) -> Summary:
        """Writes the results even after Ctrl-C. `rate` is a multiple of real time; 0 is as fast as it goes."""
        summary, results = self._summary, self._results(rate)
        with ticking(self.watch) if self._recording.kind == "stream" else nullcontext():
            result = next(results, None)
            if result is None:
                raise InputError("; ".join([f"{summary.recording}: no frame can be read", *self._recording.notes]))
            clear(folder)
            summary.interrupted = True
            try:
                with suppress(KeyboardInterrupt), Recorder(folder, Origin.REPLAY, video) as recorder:
                    self._record(result, results, recorder, on_frame or (lambda _: None))
                    summary.interrupted = False
            finally:
                results.close()
                self._write_results(folder)
        return summary

    def serve_until_interrupted(self) -> None:
        """Keeps the console and the ship's links up after the recording has ended."""
        with ticking(self.watch), suppress(KeyboardInterrupt):
            while True:
                time.sleep(0.2)  # an endless wait would miss a signal that lands on another thread

    def _results(self, rate: float) -> Generator[FrameResult, None, None]:
        records = self._installation.with_ship_input(self._summary.noting_telemetry(self._recording))
        if self._recording.kind != "stream":
            records = read_ahead(_looked_at(records, self._detectors))
        yield from self.watch.run(paced(records, rate) if rate else records)

    def _record(
        self,
        first: FrameResult,
        rest: Iterator[FrameResult],
        recorder: Recorder,
        on_frame: Callable[[FrameResult], None],
    ) -> None:
        checked_s = first.frame.time_s
        for result in chain([first], rest):
            self._summary.add_frame(result.frame.time_s)
            self._tracks.add(result)
            events = [self._events.popleft() for _ in range(len(self._events))]
            is_due = abs(result.frame.time_s - checked_s) >= CHECKUP_EVERY_S
            situation = self.watch.situation() if is_due or events else None
            if situation and is_due:
                checked_s = result.frame.time_s
                self._check_up(situation)
            recorder.add(result, events, situation)
            on_frame(result)
        situation = self.watch.situation()
        recorder.add_last(situation)
        self._check_up(situation)

    def _check_up(self, situation: Situation) -> None:
        self._summary.troubles.add(check for check in situation.checks if check.name not in self._links)

    def _write_results(self, folder: Path) -> None:
        summary = self._summary
        self.watch.settle()
        summary.possible_contacts = self.watch.possible_contacts()
        summary.alerts, summary.tracks = self.watch.alerts(), self._tracks.tracks()
        summary.notes = self._recording.notes + [ONE_PICTURE] * self._is_still
        write_exports(folder, summary.alerts, summary.tracks, self.watch.search_plan())
        (folder / SUMMARY).write_text(summary.as_json(), encoding="utf-8")

    def _note_event(self, event: AlertEvent) -> None:
        if event.kind is not EventKind.UPDATED:
            self._events.append(event)

    def _note_link(self, check: Check) -> None:
        self._links[check.name] = check
        # A link's state depends on the wall clock, so it reaches the output bag only where a person is watching.
        if self._settings.console.enabled:
            self.watch.report(check)
