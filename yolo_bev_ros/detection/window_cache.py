"""What YOLO-BEV found a moment ago. At 30 frames a second, a thing that the lookout still sees has hardly changed."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.detection.boxes import cut_to_frame, is_in_frame, joined
from yolo_bev_ros.detection.merging import merged_with_sources
from yolo_bev_ros.detection.windows import Windows
from yolo_bev_ros.records import Detections, FloatArray
from yolo_bev_ros.records.boxes import points_in_boxes

FRESH_S = 0.09
MAX_MOTION_PX = 24.0
MAX_OWN_MOTION_PX = 4.0
"""Apart from the camera's. A window that jumps further is centred on something else."""
ZOOM_TOLERANCE = 1.25


@dataclass(frozen=True, eq=False)
class WindowCache:
    """Holds what YOLO-BEV found in some windows, for use in the next few frames."""

    windows: Windows
    ages_s: FloatArray
    found: Detections
    """In the frame's pixels, but counted from the middle of each box's window, so that they move with it."""
    window_ids: NDArray[np.intp]

    @classmethod
    def none(cls, class_names: tuple[str, ...]) -> "WindowCache":
        return cls(Windows.none(), np.empty(0), Detections.empty(class_names), np.empty(0, np.intp))

    def __getitem__(self, chosen: NDArray[np.intp]) -> "WindowCache":
        new_ids = np.full(len(self.windows), -1)
        new_ids[chosen] = np.arange(len(chosen))
        kept = (window_ids := new_ids[self.window_ids]) >= 0
        return WindowCache(self.windows[chosen], self.ages_s[chosen], self.found[kept], window_ids[kept])

    def __add__(self, other: "WindowCache") -> "WindowCache":
        if not self.windows or not other.windows:
            return self if self.windows else other
        return WindowCache(
            self.windows + other.windows,
            np.concatenate((self.ages_s, other.ages_s)),
            joined((self.found, other.found)),
            np.concatenate((self.window_ids, other.window_ids + len(self.windows))),
        )

    def in_frame(self) -> Detections:
        return replace(self.found, boxes_xyxy=self.found.boxes_xyxy + self._middles_xyxy(self.window_ids))

    def merged(self, shape: tuple[int, ...]) -> "WindowCache":
        """One box for each thing in a frame of this shape. Until a window is read again, they only have to move."""
        found = self.in_frame()
        inside = is_in_frame(found.boxes_xyxy, shape).nonzero()[0]
        found, sources = merged_with_sources(cut_to_frame(found[inside], shape))
        window_ids = self.window_ids[inside[sources]]
        found = replace(found, boxes_xyxy=found.boxes_xyxy - self._middles_xyxy(window_ids))
        return WindowCache(self.windows, self.ages_s, found, window_ids)

    def _middles_xyxy(self, window_ids: NDArray[np.intp]) -> FloatArray:
        return np.concatenate((self.windows.centres_xy,) * 2, axis=1)[window_ids]

    def carried_to(self, windows: Windows, step_s: float) -> tuple["WindowCache", NDArray[np.intp]]:
        """Those that are still fresh, oldest first, moved on to this frame's windows; and which window each has."""
        fresh = (self.ages_s + step_s < FRESH_S).nonzero()[0]
        old, new = _same_things(self.windows[fresh], windows)
        oldest_first = (-self.ages_s[fresh[old]]).argsort(kind="stable")
        carried, new = self[fresh[old[oldest_first]]], new[oldest_first]
        moved = Windows(windows.centres_xy[new], carried.windows.zooms)
        return WindowCache(moved, carried.ages_s + step_s, carried.found, carried.window_ids), new


def _same_things(before: Windows, now: Windows) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    if not before or not now:
        return np.empty(0, np.intp), np.empty(0, np.intp)
    old, new = points_in_boxes(now.centres_xy, before.centres_xy, np.full_like(before.centres_xy, MAX_MOTION_PX))
    if not len(old):
        return old, new
    motions_px = now.centres_xy[new] - before.centres_xy[old]
    same = np.abs(motions_px - np.sort(motions_px, axis=0)[len(old) // 2]).max(1) < MAX_OWN_MOTION_PX
    same &= np.abs(np.log(now.zooms[new] / before.zooms[old])) < np.log(ZOOM_TOLERANCE)
    new_of = dict(zip(old[same].tolist(), new[same].tolist(), strict=True))
    old_of = {new_id: old_id for old_id, new_id in new_of.items()}
    return np.array(list(old_of.values()), np.intp), np.array(list(old_of), np.intp)
