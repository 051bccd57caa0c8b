"""A drawn thermal sea, with warm heads in it. It proves nothing about real thermal cameras."""

from collections.abc import Iterable

import cv2
import numpy as np

from yolo_bev_ros.records import Image
from yolo_bev_ros.sources.simulator.textures import noise

COUNTS_PER_K, SEA_K = 100, 285.0
WAVES_K, SENSOR_NOISE_K, FIXED_PATTERN_K, HEAD_K = 0.25, 0.05, 0.03, 5.0
WHITECAP_K, WHITECAP_S = 1.0, 3.0
"""Foam looks a little warmer than the water round it, while it lasts."""
HOT_PIXELS = 5
TILE_PX = 256


class ThermalSea:
    """Waves, whitecaps, and a sensor with noise and hot pixels. Pictures are in hundredths of a kelvin."""

    def __init__(self, seed: int, width_px: int, height_px: int, whitecaps: int = 4) -> None:
        self._whitecaps = whitecaps
        self._seed, self._rng = seed, np.random.default_rng(seed)
        self._size_px, padding = np.array((width_px, height_px)), ((0, height_px), (0, width_px))
        self._layers = [
            np.pad(noise(self._rng, TILE_PX, longest_px, 1.3) * sigma_k, padding, "wrap").astype(np.float32)
            for longest_px, sigma_k in ((60, WAVES_K * 0.8), (15, WAVES_K * 0.6))
        ]
        self._noise = np.pad(self._rng.normal(0, SENSOR_NOISE_K, (TILE_PX,) * 2).astype(np.float32), padding, "wrap")
        self._sensor = self._rng.normal(SEA_K, FIXED_PATTERN_K, (height_px, width_px)).astype(np.float32)
        self._sensor.flat[self._rng.integers(self._sensor.size, size=HOT_PIXELS)] += 20

    def picture(self, time_s: float, heads: Iterable[tuple[float, float, float]] = ()) -> Image:
        """uint16. Each head is its centre's column and row, and its diameter in pixels."""
        kelvin = self._sensor + self._part(self._noise, *self._rng.integers(TILE_PX, size=2))
        for layer, (across, down) in zip(self._layers, ((14, 9), (-11, 17)), strict=True):
            kelvin += self._part(layer, int(across * time_s) % TILE_PX, int(down * time_s) % TILE_PX)
        for number in range(self._whitecaps):
            count, age = divmod(time_s / WHITECAP_S + number / self._whitecaps, 1)
            x, y, size = np.random.default_rng((self._seed, number, int(count))).random(3)
            _warm(kelvin, x * self._size_px[0], y * self._size_px[1], 5 + 15 * size, WHITECAP_K * (1 - age))
        for head in heads:
            _warm(kelvin, *head, HEAD_K)
        return (kelvin * COUNTS_PER_K).astype(np.uint16)

    def _part(self, tiles: Image, left: int, top: int) -> Image:
        return tiles[top : top + self._size_px[1], left : left + self._size_px[0]]


def _warm(kelvin: Image, x: float, y: float, diameter_px: float, by_k: float) -> None:
    reach_px = int(diameter_px) + 2
    left, top = max(int(x) - reach_px, 0), max(int(y) - reach_px, 0)
    patch = kelvin[top : max(int(y) + reach_px, 0), left : max(int(x) + reach_px, 0)]
    if patch.size:
        rows, columns = np.ogrid[: patch.shape[0], : patch.shape[1]]
        disc = (diameter_px / 2 + 0.5 - np.hypot(columns + left + 0.5 - x, rows + top + 0.5 - y)).clip(0, 1)
        patch += cv2.GaussianBlur(disc.astype(np.float32), (3, 3), 0.7) * by_k
