"""Sharing out a video frame's budget of windows, so that no lead starves."""

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.detection.neighbours import points_in_boxes
from yolo_bev_ros.detection.windows import Windows

MAX_MOTION_PX = 128.0
LEADS_SHARE = 1 / 3  # of the budget, that leads keep however many contacts are followed


class Turns:
    def __init__(self, budget: int):
        self._budget = budget
        self._waiting_xy = np.empty((0, 2))
        self._frames_waited = np.empty(0, np.intp)

    def choose(self, windows: Windows, is_followed: NDArray[np.bool_]) -> Windows:
        """Every followed window; then, while the budget lasts, those that have waited longest; then the earliest."""
        spare = max(self._budget - int(is_followed.sum()), round(self._budget * LEADS_SHARE), 1)
        others = np.flatnonzero(~is_followed)
        frames_waited = self._inherited_waits(windows[others])
        losers = np.argsort(-frames_waited, kind="stable")[spare:]
        self._waiting_xy, self._frames_waited = windows.centres_xy[others[losers]], frames_waited[losers] + 1
        return windows[np.delete(np.arange(len(windows)), others[losers])]

    def _inherited_waits(self, windows: Windows) -> NDArray[np.intp]:
        """The camera moves, so each lead that lost out passes its wait to the nearest lead of this frame."""
        frames_waited = np.zeros(len(windows), np.intp)
        if len(self._waiting_xy):
            reaches = np.full_like(self._waiting_xy, MAX_MOTION_PX)
            old, new = points_in_boxes(windows.centres_xy, self._waiting_xy, reaches)
            closest_first = np.argsort(np.hypot(*(windows.centres_xy[new] - self._waiting_xy[old]).T))
            nearest = closest_first[np.unique(old[closest_first], return_index=True)[1]]
            np.maximum.at(frames_waited, new[nearest], self._frames_waited[old[nearest]])
        return frames_waited
