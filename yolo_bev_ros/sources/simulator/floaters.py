"""People and debris: where they drift, when they go under, and how they appear."""

import math
from collections.abc import Callable
from functools import lru_cache

import cv2
import numpy as np
from numpy.random import Generator

from yolo_bev_ros.records import PERSON, FloatArray, Image
from yolo_bev_ros.sources.simulator.camera import View, ahead_and_right, towards
from yolo_bev_ros.sources.simulator.conditions import SeaConditions
from yolo_bev_ros.sources.simulator.sprites import MOVING, SPAN_M, SPLASHING, SPRITE_PX, shrunk, sprite
from yolo_bev_ros.sources.simulator.textures import SQUARE, lay

UNDER_S = (0.3, 1.0)
DIVE_EVERY_S = (4.0, 9.0)
FADE_S = 0.12
STROKES_RAD = (0.0, 0.3, 0.0, -0.3)
STROKE_S = 0.35

Course = Callable[[float], tuple[FloatArray, float]]
"""From the time to a place and a heading."""


class Floater:
    """One thing adrift. It is at place_m at at_s, and in the water from enters_s until leaves_s."""

    def __init__(
        self, rng: Generator, weather: SeaConditions, name: str, class_name: str, place_m: FloatArray, at_s: float = 0.0
    ) -> None:
        self.name, self.class_name, self.look = name, class_name, int(rng.integers(2**32))
        self.place_m, self.at_s = place_m, at_s
        self.enters_s, self.leaves_s = -math.inf, math.inf
        self.drift_mps = weather.drift_mps(rng)
        self.course: Course = self._adrift
        self._surge_m = (0.1 + 0.4 * weather.sea_state) * towards(weather.wind_from_deg)
        self._wave_period_s = rng.uniform(4, 7)
        self._heading_deg, self._spin_deg_per_s = rng.uniform(0, 360), rng.normal(0, 5)
        self._dive_every_s, self._dive_phase_s = rng.uniform(*DIVE_EVERY_S), rng.uniform(0, DIVE_EVERY_S[1])
        self._under_s = rng.uniform(*UNDER_S, 16).tolist()

    def opacity(self, time_s: float) -> float:
        """Above one half it counts as being in sight."""
        if not self.enters_s <= time_s < self.leaves_s:
            return 0.0
        if self.class_name != PERSON:
            return 1.0
        dive, into_s = divmod(time_s + self._dive_phase_s, self._dive_every_s)
        half_under_s = self._under_s[int(dive) % len(self._under_s)] / 2
        return min(max(0.5 + (abs(into_s - UNDER_S[1]) - half_under_s) / FADE_S, 0.0), 1.0)

    def box_xyxy(self, view: View, time_s: float) -> FloatArray:
        """Not clipped to the picture."""
        outline_px = self._pixels(_outline(self.class_name, self.look, self._stroke_rad(time_s)), view, time_s)
        return np.concatenate((outline_px.min(axis=0), outline_px.max(axis=0)))

    def draw(self, frame: Image, view: View, time_s: float) -> None:
        opacity = self.opacity(time_s)
        corners_px = self._pixels(SQUARE, view, time_s)
        longest_px = np.linalg.norm(corners_px[1:3] - corners_px[0], axis=1).max()
        side_px = min(max(round(2 ** (round(4 * math.log2(longest_px + 1e-9)) / 4)), 4), SPRITE_PX)
        picture = _picture(self.class_name, self.look, self._stroke_rad(time_s), side_px)
        if opacity > 0 and (laid := lay(picture, corners_px, frame)):
            where, warped = laid
            frame[where] = np.clip(frame[where] * (1 - opacity * warped[..., 3:]) + opacity * warped[..., :3], 0, 255)

    def _adrift(self, time_s: float) -> tuple[FloatArray, float]:
        elapsed_s = time_s - self.at_s
        swing = math.sin(2 * math.pi * elapsed_s / self._wave_period_s)
        place_m = self.place_m + self.drift_mps * elapsed_s + self._surge_m * swing
        return place_m, self._heading_deg + self._spin_deg_per_s * elapsed_s + 10 * swing

    def _stroke_rad(self, time_s: float) -> float:
        beat = int((time_s + self._dive_phase_s) / STROKE_S)
        return STROKES_RAD[beat % len(STROKES_RAD)] if self.class_name in MOVING else 0.0

    def _pixels(self, spans: FloatArray, view: View, time_s: float) -> FloatArray:
        place_m, heading_deg = self.course(time_s)
        return view.pixels(place_m + SPAN_M[self.class_name] * spans @ ahead_and_right(heading_deg))


@lru_cache(4096)
def _picture(class_name: str, look: int, stroke_rad: float, side_px: int) -> Image:
    return shrunk(sprite(class_name, look, stroke_rad), side_px, look, splashing=class_name in SPLASHING)


@lru_cache(4096)
def _outline(class_name: str, look: int, stroke_rad: float) -> FloatArray:
    """The convex hull of what shows, in spans from the centre."""
    solid = (sprite(class_name, look, stroke_rad)[..., 3] > 0.25).astype(np.uint8)
    return (cv2.convexHull(cv2.findNonZero(solid)).reshape(-1, 2) + 0.5) / SPRITE_PX - 0.5
