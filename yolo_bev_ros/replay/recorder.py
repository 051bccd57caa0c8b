"""Writes the topics that the node would have published, and the annotated video, on a thread of their own."""

import math
import posixpath
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

from yolo_bev_ros.message_types import Message, header
from yolo_bev_ros.outputs import messages
from yolo_bev_ros.outputs.bag_writer import BagWriter
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.outputs.video_writer import VideoWriter
from yolo_bev_ros.records import AlertEvent, FrameResult, Origin, Situation
from yolo_bev_ros.replay.folder import BAG, VIDEO

CAMERA_FRAME = "camera"
PICTURE_EVERY_S = 0.195
"""Five a second, whatever the jitter in the stamps."""
PICTURE_WIDTH_PX = 1280
VIDEO_WIDTH_PX = 3840
FRAMES_WAITING = 2


class Recorder:
    """A context manager. Ctrl-C reaches only the main thread, so it cannot leave a file half written."""

    def __init__(self, folder: Path, origin: Origin, with_video: bool) -> None:
        self._origin, self._folder, self._with_video = origin, folder, with_video
        self._videos: dict[str, VideoWriter] = {}
        self._situations = messages.SituationMessages()
        self._pictured_s: dict[str, float] = {}
        self._waiting: deque[Future[None]] = deque()
        with ExitStack() as files:
            self._bag = files.enter_context(BagWriter(folder / BAG))
            self._video_files = files.enter_context(ExitStack())
            self._thread = files.enter_context(ThreadPoolExecutor(1, "recorder"))
            self._files = files.pop_all()

    def __enter__(self) -> "Recorder":
        return self

    def __exit__(self, *_: object) -> None:
        with self._files:
            self._wait(0)

    def add(self, result: FrameResult, events: Sequence[AlertEvent], situation: Situation | None) -> None:
        self._waiting.append(self._thread.submit(self._write, result, events, situation))
        self._wait(FRAMES_WAITING)

    def add_last(self, situation: Situation) -> None:
        self._waiting.append(self._thread.submit(self._write_situation, situation))

    def _wait(self, most_waiting: int) -> None:
        while len(self._waiting) > most_waiting:
            self._waiting.popleft().result()

    def _write(self, result: FrameResult, events: Sequence[AlertEvent], situation: Situation | None) -> None:
        time_s = result.frame.time_s
        frame_header = header(time_s, CAMERA_FRAME)
        published: list[tuple[Output, Message]] = [
            (Output.DETECTIONS, messages.detections_message(result, frame_header)),
            (Output.CONTACTS, messages.contacts_message(result, frame_header, self._origin)),
            *((Output.ALERT, messages.alert_message(event.alert, event.kind)) for event in events),
        ]
        if events or abs(time_s - self._pictured_s.get(result.camera_id, math.inf)) >= PICTURE_EVERY_S:
            self._pictured_s[result.camera_id] = time_s
            picture = messages.annotated_picture(result, self._origin, PICTURE_WIDTH_PX)
            published.append((Output.ANNOTATED_JPEG, messages.jpeg_message(picture, frame_header)))
        for output, message in published:
            folder = "" if output is Output.ALERT else result.camera_id
            self._bag.write(posixpath.join(folder, output.topic), time_s, message, output.latched)
        if situation:
            self._write_situation(situation)
        if self._with_video:
            self._video_of(result.camera_id).write(
                messages.annotated_picture(result, self._origin, VIDEO_WIDTH_PX), time_s
            )

    def _video_of(self, camera_id: str) -> VideoWriter:
        if camera_id not in self._videos:
            path = self._folder / (f"{camera_id}-{VIDEO}" if camera_id else VIDEO)
            self._videos[camera_id] = self._video_files.enter_context(VideoWriter(path))
        return self._videos[camera_id]

    def _write_situation(self, situation: Situation) -> None:
        for output, message in self._situations.messages(situation):
            self._bag.write(output.topic, situation.time_s, message, output.latched)
