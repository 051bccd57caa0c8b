"""The moving sea: waves, sky reflection and sun glitter.

One byte per pixel holds the surface's slope towards the sun, and a table turns it into colour. The slope is the sum of
layers of different sizes that slide at different speeds, so the picture never repeats.
"""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from yolo_bev_ros.records import FloatArray, Image
from yolo_bev_ros.sources.simulator.camera import View, towards
from yolo_bev_ros.sources.simulator.conditions import SeaConditions
from yolo_bev_ros.sources.simulator.textures import noise, pick
from yolo_bev_ros.sources.simulator.whitecaps import Whitecaps

WATERS_RGB = ((25, 60, 75), (30, 85, 95), (45, 75, 70), (20, 45, 85), (70, 85, 95), (60, 110, 110), (75, 85, 65))
SKY_RGB = np.array((170, 190, 210))
WAVE_LEVELS = (44, 14.0)
RIPPLE_LEVELS = (22, 7.5)
"""The mean and standard deviation of one layer, in byte values. Two of each kind are summed."""
LEVEL_SLOPE = 2 * (WAVE_LEVELS[0] + RIPPLE_LEVELS[0])
LEVELS_PER_SIGMA = 19
STRIP_PX = 40
"""Colouring a strip at a time stays in the cache."""
RIPPLE_TILE_PX = 500
RIPPLE_SPEEDS_PX_PER_S = ((17, 9), (-11, -14))


@dataclass(frozen=True)
class _Waves:
    """A layer that lies on the sea, drawn at 1/shrink of the picture's size."""

    tiles: Image
    period_px: int
    metres_per_px: float
    velocity_mps: FloatArray
    shrink: int

    def seen(self, view: View, time_s: float) -> Image:
        travelled_m = self.velocity_mps * time_s
        period_m = self.period_px * self.metres_per_px
        east_m, north_m = travelled_m + (view.footprint_m.min(axis=0) - travelled_m) // period_m * period_m
        to_tiles = np.array(((1, 0, -east_m), (0, 1, -north_m), (0, 0, self.metres_per_px)))
        size = (4 * np.ceil(view.lens.size / 4) / self.shrink).astype(int).tolist()
        warp = to_tiles @ view.pixels_to_sea @ np.diag((self.shrink, self.shrink, 1))
        return cv2.warpPerspective(self.tiles, warp / warp[2, 2], size, flags=cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP)


class Sea:
    def __init__(self, rng: Generator, weather: SeaConditions, view: View) -> None:
        """The view sets the scale: any later one must be at much the same height and tilt."""
        self._colours = _colour_table(rng, weather.sea_state)
        self._swell = _waves(rng, weather, view, 4, 640, rng.uniform(5, 14), rng.uniform(1.3, 1.8))
        self._chop = _waves(rng, weather, view, 2, 960, rng.uniform(1.5, 4), rng.uniform(0.9, 1.3))
        longest_px = max(rng.uniform(0.3, 1) / view.metres_per_px, 5)
        ripples = _as_bytes(noise(rng, RIPPLE_TILE_PX, longest_px, 1.35), RIPPLE_LEVELS)
        self._ripples = np.pad(ripples, ((0, view.lens.height_px), (0, view.lens.width_px)), "wrap")
        self.whitecaps = Whitecaps(rng, weather, view.metres_per_px)

    def draw(self, view: View, time_s: float, foam_patches: FloatArray) -> Image:
        width, height = view.lens.width_px, view.lens.height_px
        waves = cv2.add(self._chop.seen(view, time_s), cv2.pyrUp(self._swell.seen(view, time_s)))
        slope = np.ascontiguousarray(cv2.pyrUp(waves)[:height, :width])
        # Ripples are too fine and too brief to show perspective, so they slide over the picture and cost no warp.
        for index, speeds in enumerate(RIPPLE_SPEEDS_PX_PER_S):
            left, top = (int(speed * time_s + 211 * index) % RIPPLE_TILE_PX for speed in speeds)
            cv2.add(slope, self._ripples[top : top + height, left : left + width], slope)
        frame = np.empty((height, width, 3), np.uint8)
        for top in range(0, height, STRIP_PX):
            packed = cv2.LUT(slope[top : top + STRIP_PX], self._colours).view(np.uint8).reshape(-1, width, 4)
            cv2.cvtColor(packed, cv2.COLOR_RGBA2BGR, frame[top : top + STRIP_PX])
        self.whitecaps.draw(frame, slope, LEVEL_SLOPE, view, time_s, foam_patches)
        return frame


def _waves(
    rng: Generator, weather: SeaConditions, view: View, shrink: int, period_px: int, longest_m: float, slope: float
) -> _Waves:
    metres_per_px = view.metres_per_px * shrink
    heading = towards(weather.wind_from_deg + 180 + rng.normal(0, 25))
    field = noise(rng, period_px, max(longest_m / metres_per_px, 6), slope, math.atan2(heading[1], heading[0]))
    widest_m = np.linalg.norm(view.footprint_m[:, None] - view.footprint_m, axis=-1).max()
    # Repeating the tile beforehand is five times as fast as letting the warp wrap round.
    tiles = np.pad(_as_bytes(field, WAVE_LEVELS), (0, round(1.3 * widest_m / metres_per_px)), "wrap")
    group_speed_mps = 0.62 * math.sqrt(longest_m)
    return _Waves(tiles, period_px, metres_per_px, weather.current_mps + heading * group_speed_mps, shrink)


def _as_bytes(field: Image, levels: tuple[int, float]) -> Image:
    return np.clip(levels[0] + 0.5 + levels[1] * field, 0, 255).astype(np.uint8)


def _colour_table(rng: Generator, sea_state: float) -> Image:
    """RGBA packed into one int32 per slope, so that a single look-up colours a pixel."""
    sigmas = (np.arange(256)[:, None] - LEVEL_SLOPE) / LEVELS_PER_SIGMA
    roughness = 0.6 * sea_state + 0.4 * rng.random()
    water = pick(rng, WATERS_RGB) * (1 + (0.03 + 0.11 * roughness) * sigmas)
    water += (SKY_RGB - water) * np.clip((0.02 + 0.1 * roughness) * sigmas, 0, 0.6)
    water += (250 - water) * np.clip((sigmas - rng.uniform(2.3, 3.4)) * 2, 0, 1)
    return np.pad(water.clip(0, 255).astype(np.uint8), ((0, 0), (0, 1))).view(np.int32)
