"""Finds boxes that stay put in the picture while the view moves: burnt-in crosses and text, or the drone's own leg."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.records import FloatArray
from yolo_bev_ros.records.boxes import points_in_boxes

FASTEST_DRIFT_MPS = 2.0
"""A drone that follows someone in a tideway holds them still in the picture at up to this speed."""
LEAST_WOBBLE_PX, WOBBLE_RATIO, SAME_BOX_WOBBLES = 3.0, 0.12, 2.5
"""How far the box of a mark strays: in pixels, and as a share of its size."""
SAME_SIZE_RATIO = 1.5
SMOOTHING_S = 1.0
PROVEN_AFTER_S = 3.0
"""Longer than a jump in the fix, or a late picture, can make a real person seem to fly along."""
TRUSTED_FOR_S = 5.0
"""After it has slid across the picture, as someone far ahead slowly does."""
FORGOTTEN_AFTER_S, PROVEN_FORGOTTEN_AFTER_S = 1.5, 600.0


@dataclass(slots=True)
class _Spot:
    """A place in the picture at which there has been a box. The means are over the last second or so."""

    start_xy: complex
    size_px: float
    mean_xy: complex
    mean_plane_m: complex
    mean_time_s: float
    seen_s: float
    samples: int = 1
    flown_s: float = 0.0
    slid_s: float = -math.inf

    @property
    def wobble_px(self) -> float:
        return max(LEAST_WOBBLE_PX, WOBBLE_RATIO * self.size_px)

    @property
    def is_proven(self) -> bool:
        return self.flown_s >= PROVEN_AFTER_S

    def flies_along(self, xy: complex, plane_m: complex, metres_per_px: float, time_s: float, moving: bool) -> bool:
        """Takes the next box here, and says whether it keeps pace with the camera."""
        travel_m, span_s, step_s = abs(plane_m - self.mean_plane_m), time_s - self.mean_time_s, time_s - self.seen_s
        strayed_px = abs(xy - self.mean_xy)
        self.samples += 1
        share = max(1 / self.samples, min(step_s / SMOOTHING_S, 0.5))
        self.mean_xy += (xy - self.mean_xy) * share
        self.mean_plane_m += (plane_m - self.mean_plane_m) * share
        self.mean_time_s, self.seen_s = self.mean_time_s + span_s * share, time_s
        if abs(self.mean_xy - self.start_xy) > self.wobble_px:
            self.start_xy, self.slid_s, self.flown_s = self.mean_xy, time_s, 0.0
        if self.is_proven:
            return True
        flies = moving and travel_m > max(FASTEST_DRIFT_MPS * span_s, 2 * strayed_px * metres_per_px)
        flies &= time_s - self.slid_s > TRUSTED_FOR_S
        self.flown_s = self.flown_s + min(step_s, SMOOTHING_S) if flies else max(self.flown_s - step_s, 0.0)
        return flies


class FixedMarks:
    """Remembers where one camera's marks are, so that they raise no alert in a hover either."""

    def __init__(self) -> None:
        self._spots: list[_Spot] = []

    def judge(
        self, boxes_xyxy: FloatArray, planes_m: FloatArray, metres_per_px: FloatArray, time_s: float, moving: bool
    ) -> tuple[NDArray[np.bool_], NDArray[np.bool_]]:
        """For each box: whether it seems to be a mark, and whether that is proven. `moving` is said of the view."""
        suspected, proven = np.zeros((2, len(boxes_xyxy)), bool)
        self._spots = [
            spot
            for spot in self._spots
            if time_s - spot.seen_s < (PROVEN_FORGOTTEN_AFTER_S if spot.is_proven else FORGOTTEN_AFTER_S * moving)
        ]
        if not (moving or self._spots):
            return suspected, proven
        centres_xy = (boxes_xyxy[:, :2] + boxes_xyxy[:, 2:]) / 2
        sizes_px = (boxes_xyxy[:, 2:] - boxes_xyxy[:, :2]).max(1).tolist()
        spots = self._spots_at(centres_xy, sizes_px)
        for row, (xy, plane_m) in enumerate(
            zip((centres_xy @ (1, 1j)).tolist(), (planes_m @ (1, 1j)).tolist(), strict=True)
        ):
            if spot := spots.get(row):
                suspected[row] = spot.flies_along(xy, plane_m, metres_per_px[row], time_s, moving)
                proven[row] = spot.is_proven
            elif moving:
                self._spots.append(_Spot(xy, sizes_px[row], xy, plane_m, time_s, time_s))
        # A thing that crosses the picture leaves a trail of spots, which would each be compared with every box.
        if len(self._spots) > 4 * len(boxes_xyxy) + 32:
            self._spots = [spot for spot in self._spots if spot.flown_s or spot.seen_s == time_s]
        return suspected, proven

    def _spots_at(self, centres_xy: FloatArray, sizes_px: list[float]) -> dict[int, _Spot]:
        """By the row of the box; of several spots, the oldest."""
        if not self._spots:
            return {}
        places = np.array([(spot.mean_xy.real, spot.mean_xy.imag, spot.wobble_px) for spot in self._spots])
        numbers, rows = points_in_boxes(centres_xy, places[:, :2], places[:, [2, 2]] * SAME_BOX_WOBBLES)
        found: dict[int, _Spot] = {}
        taken = set()
        for number, row in zip(numbers.tolist(), rows.tolist(), strict=True):
            spot = self._spots[number]
            is_alike = spot.size_px / SAME_SIZE_RATIO <= sizes_px[row] <= spot.size_px * SAME_SIZE_RATIO
            if is_alike and row not in found and number not in taken:
                found[row] = spot
                taken.add(number)
        return found
