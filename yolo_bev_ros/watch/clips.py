"""Keeps the video round each alert, on a thread of its own. Frames never wait for it: when it is behind, it skips."""

import math
import threading
import uuid
from collections import defaultdict, deque
from collections.abc import Callable
from functools import partial
from queue import SimpleQueue

import cv2

from yolo_bev_ros.alerts.clip_folder import AFTER_S, BEFORE_S, ClipFolder, FrameLabels, Moment
from yolo_bev_ros.records import Check, FrameResult, Level
from yolo_bev_ros.records.alerts import Box

FRAME_EVERY_S = 0.195
"""Five a second, whatever the jitter."""
LONGEST_SIDE_PX, JPEG_QUALITY = 1920, 80
MOST_WAITING_FRAMES, MOST_RECENT_BYTES = 2, 32 << 20
"""For each camera."""
HUNG_AFTER_S, FAULT_SHOWN_S, FLUSH_WAIT_S = 10.0, 60.0, 2.0


class ClipRecorder:
    """Holds each camera's last ten seconds in memory, as JPEG, and stores them and the next twenty at an alert."""

    def __init__(self, folder: ClipFolder) -> None:
        self._folder, self._run_id = folder, uuid.uuid4().hex[:8]
        self._jobs: SimpleQueue[Callable[[], None] | None] = SimpleQueue()
        self._taken_s: dict[str, float] = {}
        self._waiting_s: dict[str, deque[float]] = defaultdict(deque)
        """When each frame was taken that is still to be encoded."""
        # These belong to the thread.
        self._recent: dict[str, deque[tuple[float, bytes, FrameLabels | None]]] = defaultdict(deque)
        self._now_s = self._until_s = self._fault_s = -math.inf
        self._fault = ""
        threading.Thread(target=self._run, name="alert video", daemon=True).start()

    def see(self, result: FrameResult, time_s: float) -> None:
        """Offers a searched frame, with its time on the steady clock."""
        waiting_s, last_s = self._waiting_s[result.camera_id], self._taken_s.get(result.camera_id, -math.inf)
        if abs(time_s - last_s) >= FRAME_EVERY_S and len(waiting_s) < MOST_WAITING_FRAMES:
            self._taken_s[result.camera_id] = time_s
            waiting_s.append(time_s)
            self._jobs.put(partial(self._encode, result, time_s))

    def keep(self, alert_id: str, time_s: float) -> None:
        """An alert has been raised."""
        self._jobs.put(partial(self._begin, alert_id, time_s))

    def checks(self, now_s: float) -> list[Check]:
        """A warning while video is being lost."""
        oldest_s = min((each for times in list(self._waiting_s.values()) for each in times.copy()), default=now_s)
        is_hung = now_s - oldest_s > HUNG_AFTER_S
        if not is_hung and now_s - self._fault_s > FAULT_SHOWN_S:
            return []
        cause = "the disk does not answer" if is_hung else self._fault
        return [Check("alert video", Level.WARN, f"not stored: {self._folder.path}: {cause}")]

    def flush(self) -> None:
        """Waits for what it has been given, but not for a hung disk."""
        done = threading.Event()
        self._jobs.put(done.set)
        done.wait(FLUSH_WAIT_S)

    def close(self) -> None:
        self.flush()
        self._jobs.put(None)

    def _run(self) -> None:
        while job := self._jobs.get():
            try:
                job()
            except Exception as error:  # Whatever it was, the next alert must have its video.
                self._fault, self._fault_s = str(error), self._now_s

    def _encode(self, result: FrameResult, time_s: float) -> None:
        self._waiting_s[result.camera_id].popleft()
        self._now_s, image = time_s, result.frame.image
        if (scale := min(LONGEST_SIDE_PX / max(image.shape), 1.0)) < 1:
            image = cv2.resize(image, None, fx=scale, fy=scale, interpolation=cv2.INTER_LINEAR)
        jpeg = cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))[1].tobytes()
        recent = self._recent[result.camera_id]
        recent.append((time_s, jpeg, _labels(result, scale, (image.shape[1], image.shape[0]))))
        while recent[0][0] < time_s - BEFORE_S or sum(len(each[1]) for each in recent) > MOST_RECENT_BYTES:
            recent.popleft()
        if time_s <= self._until_s:
            self._store(result.camera_id, time_s)

    def _begin(self, alert_id: str, time_s: float) -> None:
        self._now_s, self._until_s = time_s, time_s + AFTER_S
        self._folder.add_alert(alert_id, self._moment(time_s))
        for camera_id in self._recent:
            self._store(camera_id, time_s)

    def _store(self, camera_id: str, now_s: float) -> None:
        recent = self._recent[camera_id]
        while recent:
            time_s, jpeg, labels = recent[0]
            if time_s >= now_s - BEFORE_S:
                self._folder.add_frame(camera_id, self._moment(time_s), jpeg, labels)
            recent.popleft()

    def _moment(self, time_s: float) -> Moment:
        return Moment(run=self._run_id, time_ms=max(round(time_s * 1000), 0))


def _labels(result: FrameResult, scale: float, size_px: tuple[int, int]) -> FrameLabels | None:
    alert_of = {contact.id: contact.alert_id for contact in result.contacts if contact.alert_id}
    alerts: dict[str, Box] = {}
    others: list[Box] = []
    for contact_id, box in zip(result.contact_ids, (result.detections.boxes_xyxy * scale).tolist(), strict=True):
        if contact_id in alert_of:
            alerts[alert_of[contact_id]] = tuple(box)
        else:
            others.append(tuple(box))
    if not alerts:
        return None
    height_px, width_px = result.frame.image.shape[:2]
    return FrameLabels(
        size_px=size_px,
        source_size_px=(width_px, height_px),
        alerts=alerts,
        others=others,
        misses_someone=set(alert_of.values()) != set(alerts),
    )
