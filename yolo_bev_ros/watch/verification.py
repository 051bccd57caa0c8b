"""Runs the verifier beside the frames, within its share of the CPU."""

import math
import time
from collections import deque
from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from typing import NamedTuple

import numpy as np

from yolo_bev_ros.detection.verifier import Verifier
from yolo_bev_ros.detection.verifier.crops import CROP_PX, cut_crop
from yolo_bev_ros.detection.verifier.stills import combined
from yolo_bev_ros.records import Check, Image, Level
from yolo_bev_ros.tracking.sightings import Sighting

USUAL_CROP_S = 0.02
"""What a crop is taken to cost in a replay, so that the same crops are read on every machine."""
SAVED_UP_S = 4.0
"""The share of this long may be spent at once, as when a reef comes into view."""
MOST_CROPS_AT_ONCE = 8
STUCK_AFTER_S, RETRY_AFTER_S = 20.0, 5.0


class VerifierWorker:
    """The one thread, and the one budget, that all of a watch's cameras share. The thread ends with the watch."""

    def __init__(self, cpu_share: float, is_replay: bool) -> None:
        self.is_replay = is_replay
        self._cpu_share, self._credit_s, self._time_s = cpu_share, 0.0, -math.inf
        self._recent_crops_s: deque[float] = deque([USUAL_CROP_S] * 20, maxlen=20)
        self._thread = ThreadPoolExecutor(1, "verifier")

    def grant(self, wanted: int, time_s: float) -> int:
        """How many of the wanted crops may be read now. They are paid for at once."""
        # The fastest recent reading, since a slow one has mostly waited for the frames' work.
        crop_s = USUAL_CROP_S if self.is_replay else min(self._recent_crops_s.copy())
        earned_s = self._cpu_share * min(max(time_s - self._time_s, 0.0), SAVED_UP_S)
        self._credit_s = min(self._credit_s + earned_s, max(self._cpu_share * SAVED_UP_S, crop_s))
        self._time_s = max(time_s, self._time_s)
        granted = min(wanted, MOST_CROPS_AT_ONCE, int(self._credit_s / crop_s))
        self._credit_s -= granted * crop_s
        return granted

    def submit(self, verifier: Verifier, crops: list[Image], scores: list[float]) -> Future[list[float]]:
        """The verified score of each crop, given the search's score for it."""

        def read() -> list[float]:
            started_s = time.perf_counter()
            logits = verifier.logits(crops, threads=1)  # its share is of one core, and the frames need the others
            self._recent_crops_s.append((time.perf_counter() - started_s) / len(crops))
            return combined(np.array(scores), logits).tolist()

        return self._thread.submit(read)


class _Request(NamedTuple):
    track_ids: list[int]
    time_s: float
    scores: Future[list[float]]


class CameraVerifier:
    """One camera's questions to the verifier. Those of one frame are answered before a later one is tracked."""

    def __init__(self, verifier: Verifier, worker: VerifierWorker) -> None:
        self._verifier, self._worker = verifier, worker
        self._request: _Request | None = None
        self._fault, self._fault_s = "", -math.inf
        self._is_proven = False

    def wait_if_replaying(self) -> None:
        """Makes every answer arrive with the next frame, however slow the machine is."""
        if self._worker.is_replay and self._request and self._request.track_ids and not self._fault:
            wait([self._request.scores], STUCK_AFTER_S)

    def answers(self, time_s: float) -> dict[int, float]:
        """The verified scores that have come in, by track. It never waits."""
        if (request := self._request) is None:
            return {}
        if not request.scores.done():
            # A replay has waited for its crops. Its clock outruns the loading of the network, so it proves nothing.
            if request.track_ids if self._worker.is_replay else time_s - request.time_s > STUCK_AFTER_S:
                self._fault = "it gives no answer"
            return {}
        self._request = None
        try:
            scores = request.scores.result()
        except Exception as error:  # each runtime has its own kinds, and the watch must outlive them all
            self._fault, self._fault_s = " ".join(str(error).split())[-200:] or repr(error), time_s
            return {}
        self._fault, self._is_proven = "", True
        return dict(zip(request.track_ids, scores, strict=False))

    def ask(self, image: Image, wanted: Sequence[tuple[int, Sighting]], time_s: float) -> None:
        """Starts on as many of the sightings as the budget allows, in their order."""
        # A replay asks even while the first, blank crop is being read, or the speed of loading would change it.
        is_busy = self._request and (self._request.track_ids or not self._worker.is_replay)
        if is_busy or time_s - self._fault_s < RETRY_AFTER_S:
            return
        if wanted and (chosen := wanted[: self._worker.grant(len(wanted), time_s)]):
            crops, scores = [cut_crop(image, seen.box_xyxy) for _, seen in chosen], [seen.score for _, seen in chosen]
            track_ids = [track_id for track_id, _ in chosen]
            self._request = _Request(track_ids, time_s, self._worker.submit(self._verifier, crops, scores))
        elif not self._request and (self._fault or not self._is_proven):
            blank = np.zeros((CROP_PX, CROP_PX, 3), np.uint8)  # loads the network, and shows whether it works
            self._request = _Request([], time_s, self._worker.submit(self._verifier, [blank], [0.5]))

    def check(self) -> Check:
        """Its health."""
        if self._fault:
            return Check("verifier", Level.WARN, f"failed, so expect more false alerts: {self._fault}")
        return Check("verifier", Level.OK, "giving second opinions")
