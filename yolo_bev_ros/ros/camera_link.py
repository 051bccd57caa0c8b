"""Both ends of the link between a camera's node on another machine and the ship's node."""

import math
import posixpath
import secrets
import threading
import time

from pydantic import ValidationError

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.message_types import Message, make, serialize
from yolo_bev_ros.outputs.messages import annotated_picture, jpeg_message
from yolo_bev_ros.outputs.messages.topics import CAMERA_REPORT
from yolo_bev_ros.records import Check, FrameResult, Level
from yolo_bev_ros.ros.host import Host
from yolo_bev_ros.ros.wire import advertise, decode, qos, subscribe, subscribe_in_batches
from yolo_bev_ros.watch.remote import CameraUpdate
from yolo_bev_ros.watch.update_queue import MOST_UNDER_WAY, UpdateQueue

REPORT, REPORT_TYPE = CAMERA_REPORT, "yolo_bev_ros/msg/CameraReport"
RECEIPT, RECEIPT_TYPE = "mob/camera_receipt", "yolo_bev_ros/msg/CameraReceipt"
PREVIEW, PREVIEW_TYPE = "mob/camera_preview", "sensor_msgs/msg/CompressedImage"
REPORTS_QOS, PREVIEW_QOS = qos(depth=2 * MOST_UNDER_WAY), qos(reliable=False, depth=1)
PREVIEW_EVERY_S, PREVIEW_WIDTH_PX = 1.0, 480
SEND_EVERY_S, HEALTH_EVERY_S, UNHEARD_AFTER_S = 0.1, 0.5, 3.0


class CameraSender:
    """On the camera's node. DDS forgets a lost peer's messages, so the ship's receipts decide what is resent."""

    def __init__(self, host: Host, camera_id: str) -> None:
        self._host, self._id, self._queue = host, camera_id, UpdateQueue()
        self._session, self._receipt_s, self._previewed_s = secrets.randbits(63) + 1, -math.inf, -math.inf
        self._reports = advertise(host.node, posixpath.join(camera_id, REPORT), REPORT_TYPE, REPORTS_QOS)
        self._previews = advertise(host.node, posixpath.join(camera_id, PREVIEW), PREVIEW_TYPE, PREVIEW_QOS)
        subscribe_in_batches(host.node, posixpath.join(camera_id, RECEIPT), RECEIPT_TYPE, qos(), self._on_receipt)
        self._wake, self._stopping = threading.Event(), False
        self._thread = threading.Thread(target=self._run, name="camera link", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        self._stopping = True
        self._wake.set()
        self._thread.join()

    def add(self, result: FrameResult, image_header: Message) -> None:
        """Call it after each frame, on that frame's thread."""
        self._queue.add(self._host.watch.update_of(self._id))
        self._wake.set()
        if time.monotonic() - self._previewed_s >= PREVIEW_EVERY_S and self._previews.get_subscription_count():
            self._previewed_s = time.monotonic()
            picture = annotated_picture(result, self._host.watch.origin_of(self._id), PREVIEW_WIDTH_PX)
            self._previews.publish(serialize(jpeg_message(picture, image_header)))

    def _on_receipt(self, cdr: bytes) -> None:
        with self._host.faults.guard(RECEIPT):
            if (receipt := decode(cdr, RECEIPT_TYPE)).session == self._session:
                self._receipt_s = time.monotonic()
                self._queue.confirm(receipt.sequence, self._receipt_s)
                self._wake.set()

    def _run(self) -> None:
        health_s = -math.inf
        while not self._stopping:
            self._wake.wait(SEND_EVERY_S)
            self._wake.clear()
            with self._host.faults.guard("sending to the ship"):
                if time.monotonic() - health_s >= HEALTH_EVERY_S:
                    health_s = time.monotonic()
                    self._host.watch.report(self._check())
                    self._send(0, 0, self._host.watch.update_of(self._id).model_copy(update={"reports": []}))
                for due in self._queue.take_due(time.monotonic()):
                    self._send(*due)

    def _send(self, sequence: int, follows: int, update: CameraUpdate) -> None:
        numbers = {"session": self._session, "sequence": sequence, "follows": follows}
        report = make(REPORT_TYPE, **numbers, sent_s=self._host.watch.steady_s, content=update.model_dump_json())
        self._reports.publish(serialize(report))

    def _check(self) -> Check:
        name = f"{self._id}: link to the ship" if self._id else "link to the ship"
        if lost := self._queue.lost_news:
            return Check(name, Level.ERROR, f"{lost} sightings were lost, as the link was cut for too long")
        if time.monotonic() - self._receipt_s > UNHEARD_AFTER_S:
            return Check(name, Level.ERROR, f"the ship does not answer; {len(self._queue)} reports are kept for it")
        return Check(name, Level.OK, "the ship answers")


class CameraReceiver:
    """On the ship's node. It takes each report once, and in order."""

    def __init__(self, host: Host, camera_id: str, wants_pictures: bool) -> None:
        self._host, self._id = host, camera_id
        self._session = self._taken = 0
        self._receipts = advertise(host.node, posixpath.join(camera_id, RECEIPT), RECEIPT_TYPE, qos())
        subscribe_in_batches(host.node, posixpath.join(camera_id, REPORT), REPORT_TYPE, REPORTS_QOS, self._on_report)
        if wants_pictures:
            subscribe(host.node, posixpath.join(camera_id, PREVIEW), PREVIEW_TYPE, PREVIEW_QOS, self._on_preview)

    def _on_report(self, cdr: bytes) -> None:
        with self._host.faults.guard(f"{self._id}: a report from its node"):
            report = decode(cdr, REPORT_TYPE)
            if report.session != self._session:
                self._session, self._taken = report.session, 0
            is_next = report.follows <= self._taken < report.sequence
            try:
                update = CameraUpdate.model_validate_json(report.content)
            except ValidationError as error:
                raise InputError("it cannot be read; are both nodes of the same release?") from error
            else:
                self._host.watch.take_update(self._id, update, report.session, report.sent_s, with_tracks=is_next)
            finally:  # One that cannot be used must not hold up those behind it.
                self._taken = report.sequence if is_next else self._taken
                self._receipts.publish(serialize(make(RECEIPT_TYPE, session=self._session, sequence=self._taken)))

    def _on_preview(self, cdr: bytes) -> None:
        with self._host.faults.guard(f"{self._id}: a picture from its node"):
            self._host.watch.remote_pictures[self._id] = bytes(decode(cdr, PREVIEW_TYPE).data)
