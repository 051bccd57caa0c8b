"""The ship: a small working vessel on a steady course."""

from dataclasses import dataclass

import cv2
import numpy as np

from yolo_bev_ros.records import FloatArray, Image
from yolo_bev_ros.sources.simulator.camera import View, ahead_and_right, towards
from yolo_bev_ros.sources.simulator.sprites import HULL
from yolo_bev_ros.sources.simulator.textures import SQUARE

HALF_SIZE_M = np.array((20.0, 4.5))
DECK_HEIGHT_M = 3.0
ANTENNA_HEIGHT_M = 11.0
"""The antenna stands amidships; the drone took off from the deck."""
SUBPIXEL_BITS = 3


def _block(ahead_m: float, length_m: float, width_m: float) -> FloatArray:
    return SQUARE[[0, 1, 3, 2]] * (length_m, width_m) + (ahead_m, 0)


PARTS = (
    (HULL * HALF_SIZE_M, 0.0, (70, 45, 30)),
    (HULL * HALF_SIZE_M, DECK_HEIGHT_M, (215, 215, 210)),
    (HULL * (HALF_SIZE_M - 0.4), DECK_HEIGHT_M, (85, 105, 70)),
    (_block(-13, 7, 5.5), DECK_HEIGHT_M, (95, 90, 85)),
    (_block(10, 4.5, 3), DECK_HEIGHT_M + 0.5, (60, 70, 130)),
    (_block(-1, 11, 6.4), DECK_HEIGHT_M, (165, 160, 155)),
    (_block(-1, 11, 6.4), 6.0, (230, 230, 228)),
    (_block(1.5, 4, 5), 8.0, (200, 198, 195)),
)
"""From the bottom up: an outline in metres ahead and to starboard, its height above the sea, and its BGR."""


@dataclass(frozen=True, eq=False)
class Vessel:
    start_m: FloatArray
    heading_deg: float
    speed_mps: float

    def place_m(self, time_s: float, ahead_m: float = 0.0, starboard_m: float = 0.0) -> FloatArray:
        along_m = self.speed_mps * time_s + ahead_m
        return self.start_m + along_m * towards(self.heading_deg) + starboard_m * towards(self.heading_deg + 90)

    def box_xyxy(self, view: View, time_s: float) -> FloatArray | None:
        """None where no part of the ship is in view."""
        if not view.shows(self._outline_m(PARTS[0][0], time_s)).any():
            return None
        hull_px = self._hull_px(view, time_s)
        return np.concatenate((hull_px.min(axis=0), hull_px.max(axis=0)))

    def hides(self, place_m: FloatArray, view: View, time_s: float) -> bool:
        if np.linalg.norm(place_m - self.place_m(time_s)) > 2 * HALF_SIZE_M[0]:
            return False
        silhouette_px = cv2.convexHull(self._hull_px(view, time_s).astype(np.float32))
        return cv2.pointPolygonTest(silhouette_px, view.pixels(place_m).tolist(), False) > 0

    def draw(self, frame: Image, view: View, time_s: float) -> None:
        if not view.shows(self._outline_m(PARTS[0][0], time_s), margin_px=view.lens.height_px / 3).any():
            return
        for outline, height_m, colour in PARTS:
            corners_px = np.clip(view.pixels(self._outline_m(outline, time_s), height_m) - 0.5, -3e4, 3e4)
            corners = np.round(corners_px * 2**SUBPIXEL_BITS).astype(np.int32)
            cv2.fillConvexPoly(frame, corners, colour, cv2.LINE_AA, SUBPIXEL_BITS)

    def _hull_px(self, view: View, time_s: float) -> FloatArray:
        return np.concatenate([view.pixels(self._outline_m(part, time_s), height) for part, height, _ in PARTS[:2]])

    def _outline_m(self, outline: FloatArray, time_s: float) -> FloatArray:
        return self.place_m(time_s) + outline @ ahead_and_right(self.heading_deg)
