"""Sharing out a search's budget of windows, so that no lead starves."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.detection.network import WINDOWS_PER_BATCH
from yolo_bev_ros.detection.windows import Windows
from yolo_bev_ros.records.boxes import points_in_boxes

MAX_MOTION_PX = 128.0
PX_PER_OCTAVE = 32.0  # how far apart two leads count when one has twice the other's zoom
LEADS_SHARE = 1 / 3  # of the budget, that leads keep however many contacts are followed


class WindowScheduler:
    """Chooses the windows that each search of a video gets.

    A part of a batch costs as much as a whole one, so leads save up their budget and spend it in whole batches.
    """

    def __init__(self, budget: int):
        self._budget, self._batch = budget, min(budget, WINDOWS_PER_BATCH)
        self._credit = float(budget)
        self._waiting, self._turns_missed = Windows.none(), np.empty(0, np.intp)

    def choose(self, windows: Windows, is_followed: NDArray[np.bool_]) -> Windows:
        """Every followed window; then, while the budget lasts, those that have waited longest; then the earliest."""
        others = (~is_followed).nonzero()[0]
        places = self._places_for_leads(len(others), len(windows) - len(others))
        if places >= len(others):
            self._waiting = Windows.none()
            return windows
        if not places:  # nobody is passed over for another
            return windows[is_followed]
        turns_missed = self._inherited_waits(windows[others])
        losers = (-turns_missed).argsort(kind="stable")[places:]
        self._waiting, self._turns_missed = windows[others[losers]], turns_missed[losers] + 1
        chosen = np.ones(len(windows), bool)
        chosen[others[losers]] = False
        return windows[chosen]

    def _places_for_leads(self, leads: int, followed: int) -> int:
        earned = max(self._budget - followed, self._budget * LEADS_SHARE)
        self._credit = min(self._credit + earned, max(earned, 1))
        affordable = max(round(self._credit), 0)
        if not followed and affordable < self._batch:
            return 0
        places = min(affordable + -(followed + affordable) % self._batch, leads)
        self._credit = max(self._credit - places - (0 if followed else -places % self._batch), 1 - self._batch)
        return places

    def _inherited_waits(self, windows: Windows) -> NDArray[np.intp]:
        """The camera moves, so each lead that lost out passes its wait to the nearest lead of this frame."""
        turns_missed = np.zeros(len(windows), np.intp)
        if self._waiting:
            old, new = _nearest(self._waiting, windows)
            if len(old):  # again, allowing for the motion that most of them share
                shift_xy = np.median(windows.centres_xy[new] - self._waiting.centres_xy[old], axis=0)
                old, new = _nearest(replace(self._waiting, centres_xy=self._waiting.centres_xy + shift_xy), windows)
            np.maximum.at(turns_missed, new, self._turns_missed[old])
        return turns_missed


def _nearest(before: Windows, now: Windows) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """Index pairs: each earlier window, and the likest one now. A wide window at the same place is another lead."""
    old, new = points_in_boxes(now.centres_xy, before.centres_xy, np.full_like(before.centres_xy, MAX_MOTION_PX))
    moved_px = np.hypot(*(now.centres_xy[new] - before.centres_xy[old]).T)
    closest_first = np.argsort(moved_px + PX_PER_OCTAVE * np.abs(np.log2(now.zooms[new] / before.zooms[old])))
    nearest = closest_first[np.unique(old[closest_first], return_index=True)[1]]
    return old[nearest], new[nearest]
