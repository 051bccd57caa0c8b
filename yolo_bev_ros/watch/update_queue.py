"""Holds a camera's updates until the ship has taken them."""

import math
import threading
from dataclasses import dataclass

from yolo_bev_ros.records import Chip
from yolo_bev_ros.watch.remote import CameraUpdate

EVERY_S, WHILE_CUT_EVERY_S = 0.2, 1.0
CHIP_AGAIN_S = 10.0
"""A ship's node that has restarted needs the pictures again."""
RESEND_AFTER_S, MOST_UNDER_WAY = 1.0, 16
MOST_KEPT = 3600


@dataclass
class _Entry:
    sequence: int
    update: CameraUpdate
    is_news: bool


class UpdateQueue:
    """Any thread may call it. An update in which someone first shows, or becomes convincing, is news."""

    def __init__(self) -> None:
        self.lost_news = 0
        """How many updates with news were pushed out of a full queue."""
        self._lock = threading.Lock()
        self._entries: list[_Entry] = []
        self._sequence = self._sent = 0
        self._window = MOST_UNDER_WAY
        self._added_s = self._progress_s = self._chips_s = -math.inf
        self._standings: set[tuple[object, ...]] = set()
        self._track_ids: set[int] = set()
        self._chips: dict[int, Chip | None] = {}

    def __len__(self) -> int:
        return len(self._entries)

    def add(self, update: CameraUpdate) -> None:
        """Call it after each frame. It keeps all news, and of the rest enough to follow each track."""
        reports = update.reports
        standings = {
            (each.track_id, each.state, each.is_convincing, each.suppressed_because)
            for each in reports
            if each.observation
        }
        track_ids = {each.track_id for each in reports}
        with self._lock:
            is_cut = len(self._entries) > MOST_UNDER_WAY
            is_news = not standings <= self._standings
            has_changed = track_ids != self._track_ids or any(
                each.chip is not self._chips.get(each.track_id) for each in reports
            )
            is_due = update.time_s - self._added_s >= (WHILE_CUT_EVERY_S if is_cut else EVERY_S) * 0.9
            if not (is_news or has_changed or (is_due and (standings or not is_cut))):
                return
            self._standings = {each for each in self._standings if each[0] in track_ids} | standings
            self._sequence, self._added_s, self._track_ids = self._sequence + 1, update.time_s, track_ids
            self._entries.append(_Entry(self._sequence, self._with_new_chips(update, is_news), is_news))
            if len(self._entries) > MOST_KEPT:
                oldest = next((each for each in self._entries if not each.is_news), self._entries[0])
                self.lost_news += oldest.is_news
                self._entries = [each for each in self._entries if each is not oldest]

    def take_due(self, now_s: float) -> list[tuple[int, int, CameraUpdate]]:
        """What to send now: each update with its sequence, and that of the one before it, or else 0."""
        with self._lock:
            if not self._entries or self._entries[0].sequence > self._sent:
                self._progress_s = now_s
            elif now_s - self._progress_s > RESEND_AFTER_S:
                # The first alone, until it is answered: copies of them all would choke a link that is only slow.
                self._sent, self._progress_s, self._window = 0, now_s, 1
            window = self._entries[: self._window]
            follows = [0, *(each.sequence for each in window)]
            due = [
                (each.sequence, before, each.update)
                for each, before in zip(window, follows, strict=False)
                if each.sequence > self._sent
            ]
            self._sent = due[-1][0] if due else self._sent
            return due

    def confirm(self, sequence: int, now_s: float) -> None:
        """The ship has taken all up to that one."""
        with self._lock:
            if self._entries and self._entries[0].sequence <= sequence:
                self._entries, self._progress_s = [each for each in self._entries if each.sequence > sequence], now_s
                self._window = min(2 * self._window, MOST_UNDER_WAY)

    def _with_new_chips(self, update: CameraUpdate, is_news: bool) -> CameraUpdate:
        known, self._chips = self._chips, {each.track_id: each.chip for each in update.reports}
        if is_news or update.time_s - self._chips_s >= CHIP_AGAIN_S:
            self._chips_s = update.time_s
            return update
        reports = [
            each._replace(chip=None) if each.chip is known.get(each.track_id) else each for each in update.reports
        ]
        return update.model_copy(update={"reports": reports})
