"""Whitecaps that grow, fade and move on, from a person's size to a boat's.

The sea is cut into cells, and each cell's time into turns. A cell and a turn look up one row of a random table, so any
place and time can be drawn without simulating what came before.
"""

import cv2
import numpy as np
from numpy.random import Generator

from yolo_bev_ros.records import FloatArray, Image
from yolo_bev_ros.sources.simulator.camera import View, ahead_and_right, towards
from yolo_bev_ros.sources.simulator.conditions import SeaConditions
from yolo_bev_ros.sources.simulator.textures import SQUARE, lay, log_uniform, noise

CELL_PX = 210
LIFE_S = (1.0, 5.0)
LENGTH_M = (0.7, 4.0)
LARGEST_PATCH_M = 20.0
SHAPES = 48
SHAPE_PX = 32
TABLE_ROWS = 32_749
RAGGEDNESS = 2.0
"""How strongly the waves underneath eat into the foam's edge."""


class Whitecaps:
    def __init__(self, rng: Generator, weather: SeaConditions, metres_per_px: float) -> None:
        self._cell_m = CELL_PX * metres_per_px
        self._velocity_mps = weather.current_mps + 0.03 * weather.wind_speed_mps * towards(weather.wind_from_deg + 180)
        self._breaks = rng.random(TABLE_ROWS) < 0.15 + 0.8 * weather.sea_state
        self._phases = rng.random(TABLE_ROWS)
        self._lives_s = rng.uniform(*LIFE_S, TABLE_ROWS)
        self._within_cell = rng.random((TABLE_ROWS, 2))
        # Foam fills about half of its picture, and lies along the crest: across the wind.
        sides_m = 2 * log_uniform(rng, LENGTH_M, (TABLE_ROWS, 1)) * rng.uniform((0.45, 1), 1, (TABLE_ROWS, 2))
        self._corners_m = (SQUARE * sides_m[:, None]) @ ahead_and_right(weather.wind_from_deg)
        self._shapes = _shapes(rng)

    def alive(self, view: View, time_s: float) -> tuple[Image, FloatArray, FloatArray]:
        """The whitecaps in view: their rows in the table, their places, and their strengths from 0 to 1."""
        travelled_m = self._velocity_mps * time_s
        first, last = (
            (pick(view.footprint_m - travelled_m, 0) // self._cell_m).astype(int) for pick in (np.min, np.max)
        )
        cells = np.mgrid[first[0] - 1 : last[0] + 2, first[1] - 1 : last[1] + 2].reshape(2, -1).T
        keys = (cells @ (7919, 613)).astype(np.int64)
        turns, into_turn_s = np.divmod(time_s + LIFE_S[1] * self._phases[keys % TABLE_ROWS], LIFE_S[1])
        rows = (keys + 12_007 * turns.astype(int)) % TABLE_ROWS
        ages = into_turn_s / self._lives_s[rows]
        places_m = (cells + self._within_cell[rows]) * self._cell_m + travelled_m
        shown = self._breaks[rows] & (ages < 1) & view.shows(places_m, margin_px=CELL_PX / 2)
        return rows[shown], places_m[shown], np.sin(np.pi * ages[shown] ** 0.7) ** 0.5

    def draw(self, frame: Image, slope: Image, level_slope: int, view: View, time_s: float, more: FloatArray) -> None:
        """Draws the whitecaps, and more foam as `foam_patches` gives it."""
        rows, places_m, strengths = self.alive(view, time_s)
        corners_m = places_m[:, None] + self._corners_m[rows]
        more = more[view.shows(more[:, :2], margin_px=LARGEST_PATCH_M / 2 / view.metres_per_px)]
        corners_px = view.pixels(np.concatenate((corners_m, more[:, None, :2] + SQUARE * more[:, 2, None, None])))
        rows, strengths = np.append(rows, more[:, 4].astype(np.int64)), np.append(strengths, more[:, 3])
        for row, corners, strength in zip(rows, corners_px, strengths.tolist(), strict=True):
            if laid := lay(self._shapes[row % SHAPES], corners, frame):
                where, shape = laid
                foam = cv2.addWeighted(shape, 2.6 * strength, slope[where], RAGGEDNESS, -RAGGEDNESS * level_slope - 170)
                whiten(frame[where], foam)


def whiten(patch: Image, foam: Image) -> None:
    """Cover the patch in place, by foam / 255 but never quite."""
    gain = cv2.multiply(cv2.bitwise_not(patch), cv2.cvtColor(foam, cv2.COLOR_GRAY2BGR), scale=0.87 / 255)
    patch += gain


def _shapes(rng: Generator) -> list[Image]:
    """Lumpy mounds, zero at their borders."""
    across = np.linspace(-1, 1, SHAPE_PX)
    mound = np.clip(1 - np.hypot(across[:, None], across), 0, 1) ** 0.8
    lumps = noise(rng, 256, 16, 1.9)
    corners = rng.integers(0, len(lumps) - SHAPE_PX, (SHAPES, 2))
    lumpy = (mound * (1 + 0.33 * lumps[y : y + SHAPE_PX, x : x + SHAPE_PX]) for y, x in corners)
    return [np.clip(255 * shape, 0, 255).astype(np.uint8) for shape in lumpy]
