"""Searching a list of files. One that cannot be read is named, and the rest go on."""

from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from dataclasses import dataclass, field
from pathlib import Path

import cv2

from yolo_bev_ros.batch.destination import annotated_names
from yolo_bev_ros.batch.inputs import Input
from yolo_bev_ros.batch.results import ResultsWriter
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.outputs.drawing import draw_detections
from yolo_bev_ros.records import Detections, Frame, Image
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.sources.pictures import read_picture
from yolo_bev_ros.sources.read_ahead import read_ahead

PICTURES_AT_ONCE = 3  # one being read, one searched, one written
JPEG_QUALITY = 90

Searched = tuple[tuple[int, ...], Detections]


@dataclass
class Batch:
    detector: Detector
    settings: Settings
    written_score: float
    """Boxes from this score go in the results. Those drawn also reach detection.min_score."""
    results: ResultsWriter
    on_warning: Callable[[str], None]
    on_progress: Callable[[int, int], None]
    """Is told how many pictures are done, and how many are expected. That grows as each video is opened."""
    problem_count: int = field(default=0, init=False)
    _done: int = field(default=0, init=False)
    _expected: int = field(default=0, init=False)

    def run(self, inputs: Sequence[Input], pictures_folder: Path | None) -> None:
        self._advance(0, len(inputs))
        pending: deque[tuple[Input, Future[Searched]]] = deque()
        with ThreadPoolExecutor(PICTURES_AT_ONCE, "detect") as pool:
            for source, name in zip(inputs, annotated_names(inputs), strict=True):
                target = pictures_folder / name if pictures_folder else None
                while len(pending) > (PICTURES_AT_ONCE if source.is_picture else 0):
                    self._finish_picture(*pending.popleft())
                if source.is_picture:
                    pending.append((source, pool.submit(self._search_picture, source, target)))
                else:
                    self._try_video(source, target)
            for source, future in pending:
                self._finish_picture(source, future)

    def _search_picture(self, source: Input, target: Path | None) -> Searched:
        labelled = source.coco_image
        image = read_picture(source.path, (labelled.width, labelled.height) if labelled else (None, None))
        found = self.detector.detect_still(image, self.written_score)
        if target:
            _, jpeg = cv2.imencode(".jpg", self._annotated(image, found), (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))
            target.parent.mkdir(parents=True, exist_ok=True)
            target.write_bytes(jpeg.data)
        return image.shape, found

    def _finish_picture(self, source: Input, future: "Future[Searched]") -> None:
        try:
            self.results.add(source, *future.result())
        except InputError as error:
            self._report(str(error))
        self._advance(1, 0)

    def _try_video(self, source: Input, target: Path | None) -> None:
        try:
            self._search_video(source, target)
        except InputError as error:
            self._report(str(error) if source.path.name in str(error) else f"{source.path}: {error}")
        self._advance(0, -1)  # it was counted as one picture until it was opened

    def _search_video(self, source: Input, target: Path | None) -> None:
        # FFmpeg is slow to load, and pictures do not need it.
        from yolo_bev_ros.outputs.video_writer import VideoWriter
        from yolo_bev_ros.sources.video import open_video

        video = open_video(source.path.absolute(), self.settings.video, with_subtitles=False)
        earlier_notes, expected = len(video.notes), video.frame_count or 0
        self._advance(0, expected)
        frames = (record for record in read_ahead(video) if isinstance(record, Frame))
        with ExitStack() as stack:
            if target:
                target.parent.mkdir(parents=True, exist_ok=True)
                writer = stack.enter_context(VideoWriter(target))
            for frame_no, frame in enumerate(frames):
                # Nothing hurries a file, so each frame is searched as fully as a still.
                found = self.detector.detect_still(frame.image, self.written_score)
                self.results.add(source, frame.image.shape, found, frame_no)
                if target:
                    writer.write(self._annotated(frame.image, found), frame.time_s)
                self._advance(1, int(frame_no >= expected))
        for note in video.notes[earlier_notes:]:  # those from its opening are about telemetry, which is not used
            self.on_warning(note)

    def _annotated(self, image: Image, found: Detections) -> Image:
        return draw_detections(image, found[found.scores >= self.settings.detection.min_score])

    def _report(self, problem: str) -> None:
        self.problem_count += 1
        self.on_warning(problem)

    def _advance(self, done: int, more_expected: int) -> None:
        self._done += done
        self._expected += more_expected
        self.on_progress(self._done, self._expected)
