"""Answers from a moment ago. At 30 frames a second, a thing that the lookout still sees has hardly changed."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.detection.runtimes.network import Cells
from yolo_bev_ros.detection.windows import Windows
from yolo_bev_ros.records import FloatArray
from yolo_bev_ros.records.boxes import points_in_boxes

FRESH_S = 0.09
MAX_MOTION_PX = 24.0
MAX_OWN_MOTION_PX = 4.0
"""Apart from the camera's. A window that jumps further is centred on something else."""
ZOOM_TOLERANCE = 1.25


class RecentAnswers:
    def __init__(self) -> None:
        self._windows = Windows(np.empty((0, 2)), np.empty(0))
        self._answers: Sequence[Cells] = []
        self._ages_s: FloatArray = np.empty(0)

    def carry_to(self, windows: Windows, step_s: float) -> NDArray[np.bool_]:
        """Moves the answers that are still fresh on to this frame's windows, and says which of those got one."""
        fresh = np.flatnonzero(self._ages_s + step_s < FRESH_S)
        old, new = _same_things(self._windows[fresh], windows)
        old = fresh[old]
        self._windows = Windows(windows.centres_xy[new], self._windows.zooms[old])
        self._answers, self._ages_s = [self._answers[index] for index in old], self._ages_s[old] + step_s
        return np.isin(np.arange(len(windows)), new)

    def with_new(self, windows: Windows, answers: Sequence[Cells]) -> tuple[Windows, Sequence[Cells]]:
        """All that this frame has: those just read, and those carried over."""
        self._windows = Windows(
            np.vstack((windows.centres_xy, self._windows.centres_xy)), np.append(windows.zooms, self._windows.zooms)
        )
        self._answers, self._ages_s = [*answers, *self._answers], np.append(np.zeros(len(windows)), self._ages_s)
        return self._windows, self._answers


def _same_things(before: Windows, now: Windows) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    if not before or not now:
        return np.empty(0, np.intp), np.empty(0, np.intp)
    old, new = points_in_boxes(now.centres_xy, before.centres_xy, np.full_like(before.centres_xy, MAX_MOTION_PX))
    if not len(old):
        return old, new
    motions_px = now.centres_xy[new] - before.centres_xy[old]
    same = np.abs(motions_px - np.median(motions_px, axis=0)).max(1) < MAX_OWN_MOTION_PX
    same &= np.abs(np.log(now.zooms[new] / before.zooms[old])) < np.log(ZOOM_TOLERANCE)
    new, first = np.unique(new[same], return_index=True)
    return old[same][first], new
