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
from yolo_bev_ros.records import Frame, FrameResult, Origin
from yolo_bev_ros.ros.newest import NewestWorker
from yolo_bev_ros.ros.publishers import Publishers
from yolo_bev_ros.ros.troubles import Troubles
from yolo_bev_ros.settings.node import NodeSettings
from yolo_bev_ros.watch import Watch

VIDEO_FRAME_ID = "camera"
ANNOTATED_FORMS = {Output.ANNOTATED: image_message, Output.ANNOTATED_JPEG: jpeg_message}


class FramePipeline:
    """Decoding and detection have one thread and drawing another, so that a viewer never holds detection up."""

    def __init__(
        self, watch: Watch, origin: Origin, settings: NodeSettings, publishers: Publishers, troubles: Troubles
    ) -> None:
        self._watch, self._origin, self._settings = watch, origin, settings
        self._publishers, self._troubles = publishers, troubles
        self._drawing = NewestWorker("drawing", self._draw)
        self._detection = NewestWorker("detection", self._detect)

    def offer(self, decode: Callable[[], Frame], image_header: Message) -> None:
        self._detection.offer((decode, image_header))

    def offer_from_link(self, frame: Frame) -> None:
        """Waiting here spares the link from converting pictures that would be dropped."""
        self.offer(lambda: frame, header(frame.time_s, VIDEO_FRAME_ID))
        self._detection.wait_until_taken()

    def stop(self) -> None:
        self._detection.stop()
        self._drawing.stop()

    def _detect(self, job: tuple[Callable[[], Frame], Message]) -> None:
        decode, image_header = job
        with self._troubles.guard("a frame was skipped"):
            result = self._watch.process(decode())
            self._publishers.publish(Output.DETECTIONS, detections_message(result, image_header))
            if self._publishers.is_heard(Output.CONTACTS):
                self._publishers.publish(Output.CONTACTS, contacts_message(result, image_header, self._origin))
            if any(map(self._publishers.is_heard, ANNOTATED_FORMS)):
                self._drawing.offer((result, image_header))

    def _draw(self, job: tuple[FrameResult, Message]) -> None:
        (result, image_header), next_s = job, time.monotonic() + 1 / self._settings.annotated_fps
        with self._troubles.guard("the annotated image"):
            picture = annotated_picture(result, self._origin, self._settings.annotated_width_px)
            for output, as_message in ANNOTATED_FORMS.items():
                if self._publishers.is_heard(output):
                    self._publishers.publish(output, as_message(picture, image_header))
        self._drawing.stopped.wait(next_s - time.monotonic())
