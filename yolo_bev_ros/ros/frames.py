"""Takes the newest frame through the watch, and publishes what was found in it."""

import time
from collections.abc import Callable

from yolo_bev_ros.message_types import Message, header
from yolo_bev_ros.outputs.messages import (
    Output,
    annotated_picture,
    contacts_message,
    detections_message,
    image_message,
    jpeg_message,
)
from yolo_bev_ros.records import Frame, FrameResult
from yolo_bev_ros.ros.fair_share import FairShare
from yolo_bev_ros.ros.faults import FaultLog
from yolo_bev_ros.ros.newest import NewestWorker
from yolo_bev_ros.ros.publishers import Publishers
from yolo_bev_ros.settings.node import NodeSettings
from yolo_bev_ros.watch import Watch
from yolo_bev_ros.watch.camera import FindsBoxes

VIDEO_FRAME_ID = "camera"
SKIPPED = "a frame was skipped"
LONGEST_WAIT_S = 0.07
"""A decoded frame gives way to a newer one when it has waited this long for each camera that takes turns."""
ANNOTATED_FORMS = {Output.ANNOTATED: image_message, Output.ANNOTATED_JPEG: jpeg_message}
FRAME_OUTPUTS = (Output.DETECTIONS, Output.CONTACTS, *ANNOTATED_FORMS)


class FramePipeline:
    """Decoding, detection and drawing have a thread each, so that neither of the others holds detection up."""

    def __init__(
        self,
        watch: Watch,
        camera_id: str,
        detector: FindsBoxes,
        settings: NodeSettings,
        publishers: Publishers,
        faults: FaultLog,
        share: FairShare,
    ) -> None:
        self._watch, self._detector, self._settings = watch, detector, settings
        self._publishers, self._faults = publishers, faults
        self._id, self._share, self._skipped = camera_id, share, f"{camera_id}: {SKIPPED}" if camera_id else SKIPPED
        self.on_result: Callable[[FrameResult, Message], None] = lambda *_: None
        self._drawing = NewestWorker("drawing", self._draw)
        self._detection = NewestWorker("detection", self._detect)
        self._decoding = NewestWorker("decoding", self._decode)

    def offer(self, decode: Callable[[], Frame], image_header: Message) -> None:
        self._decoding.offer((decode, image_header))

    def offer_from_link(self, frame: Frame) -> None:
        self._hand_over(frame, header(frame.time_s, VIDEO_FRAME_ID))

    def stop(self) -> None:
        for worker in (self._decoding, self._detection, self._drawing):
            worker.stop()

    def _decode(self, job: tuple[Callable[[], Frame], Message]) -> None:
        decode, image_header = job
        with self._faults.guard(self._skipped):
            self._hand_over(decode(), image_header)

    def _hand_over(self, frame: Frame, image_header: Message) -> None:
        """Waiting spares the decoding of frames that would only be dropped.

        It waits with a decoded frame in hand, as a fast video's search lasts longer than two of its frames.
        """
        self._detector.look_ahead(frame.image)
        self._detection.wait_until_taken(LONGEST_WAIT_S * len(self._watch.camera_ids))
        self._detection.offer((frame, image_header))

    def _detect(self, job: tuple[Frame, Message]) -> None:
        frame, image_header = job
        with self._faults.guard(self._skipped):
            with self._share.turn(self._id):
                result = self._watch.process(frame, self._id)
            self.on_result(result, image_header)
            if not result.model_fault:  # an empty list would say that nobody is there
                self._publishers.publish(Output.DETECTIONS, detections_message(result, image_header))
            if self._publishers.is_heard(Output.CONTACTS):
                self._publishers.publish(
                    Output.CONTACTS, contacts_message(result, image_header, self._watch.origin_of(self._id))
                )
            if any(map(self._publishers.is_heard, ANNOTATED_FORMS)):
                self._drawing.offer((result, image_header))

    def _draw(self, job: tuple[FrameResult, Message]) -> None:
        (result, image_header), next_s = job, time.monotonic() + 1 / self._settings.annotated_fps
        with self._faults.guard("the annotated image"):
            picture = annotated_picture(result, self._watch.origin_of(self._id), self._settings.annotated_width_px)
            for output, as_message in ANNOTATED_FORMS.items():
                if self._publishers.is_heard(output):
                    self._publishers.publish(output, as_message(picture, image_header))
        self._drawing.stopped.wait(next_s - time.monotonic())
