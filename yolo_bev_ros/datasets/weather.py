"""Bad weather and bad video, drawn onto real pictures at three strengths."""

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import lru_cache

import av
import cv2
import numpy as np
from numpy.random import Generator

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Image

STRENGTHS = ("light", "moderate", "heavy")
AIRLIGHT, RAIN_LEVEL = 205, 215
NOISE_TILE_PX = 509


def _haze(image: Image, transmission: float, _: Generator) -> Image:
    """Atmospheric scattering: I = J t + A (1 - t)."""
    return cv2.convertScaleAbs(image, alpha=transmission, beta=AIRLIGHT * (1 - transmission))


def _dim(image: Image, level: tuple[float, float, float], rng: Generator) -> Image:
    gamma, gain, noise_sigma = level
    dimmed = cv2.LUT(image, np.rint(255 * gain * np.linspace(0, 1, 256) ** gamma).astype(np.uint8))
    (height_px, width_px), (top, left) = image.shape[:2], rng.integers(NOISE_TILE_PX, size=2)
    noise = cv2.copyMakeBorder(_noise(noise_sigma), top, height_px, left, width_px, cv2.BORDER_WRAP)
    return cv2.add(dimmed, noise[:height_px, :width_px], dtype=cv2.CV_8U)


@lru_cache
def _noise(sigma: float) -> Image:
    return np.rint(np.random.default_rng(0).normal(0, sigma, (NOISE_TILE_PX, NOISE_TILE_PX, 3))).astype(np.int16)


def _glare(image: Image, strength: float, rng: Generator) -> Image:
    """The sun's reflection: a veil of light, in which the wave crests burn out."""
    height_px, width_px = image.shape[:2]
    across, down = (np.linspace(0, 1, 48) - middle for middle in rng.uniform(0.25, 0.75, 2))
    patch = np.exp(-(across**2 + down[:, None] ** 2) / (2 * 0.3**2))
    veil = cv2.resize(np.rint(255 * strength * patch).astype(np.uint8), (width_px, height_px))
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY)
    crests = cv2.subtract(cv2.blur(grey, (2, 2)), cv2.blur(grey, (15, 15)))
    return _covered(image, 255, cv2.add(veil, cv2.multiply(crests, veil, scale=1 / 16)))


def _rain(image: Image, level: tuple[int, float], rng: Generator) -> Image:
    """Streaks close to the lens, over the haze of those farther off."""
    (streaks_per_megapixel, transmission), (height_px, width_px) = level, image.shape[:2]
    angle_rad, count = rng.uniform(-0.4, 0.4), math.ceil(streaks_per_megapixel * height_px * width_px / 1e6)
    starts = rng.random((count, 2)) * (width_px, height_px)
    ends = starts + rng.uniform(15, 60, (count, 1)) * np.array((math.sin(angle_rad), math.cos(angle_rad)))
    streaks = np.zeros((height_px, width_px), np.uint8)
    cv2.polylines(streaks, list(np.stack((starts, ends), 1).astype(np.int32)), False, (170,))
    return _covered(_haze(image, transmission, rng), RAIN_LEVEL, cv2.GaussianBlur(streaks, (3, 3), 0))


def _covered(image: Image, level: int, opacity: Image) -> Image:
    shown = cv2.multiply(image, cv2.cvtColor(~opacity, cv2.COLOR_GRAY2BGR), scale=1 / 255)
    return cv2.addWeighted(shown, 1, cv2.cvtColor(opacity, cv2.COLOR_GRAY2BGR), level / 255, 0)


def _motion_blur(image: Image, length_px: float, rng: Generator) -> Image:
    reach_px, angle_rad = length_px / 2, rng.uniform(0, math.pi)
    path = np.linspace(-reach_px, reach_px, 256)
    edges = np.arange(-math.ceil(reach_px) - 0.5, math.ceil(reach_px) + 1)
    kernel, *_ = np.histogram2d(path * math.sin(angle_rad), path * math.cos(angle_rad), edges)
    return cv2.filter2D(image, -1, kernel / kernel.sum())


def _compression(image: Image, quantiser: int, _: Generator) -> Image:
    """One H.264 key frame at a fixed quantiser."""
    height_px, width_px = image.shape[:2]
    even = cv2.copyMakeBorder(image, 0, height_px % 2, 0, width_px % 2, cv2.BORDER_REPLICATE)
    encoder, decoder = av.CodecContext.create("h264", "w"), av.CodecContext.create("h264", "r")
    (encoder.height, encoder.width), encoder.pix_fmt = even.shape[:2], "yuv420p"
    encoder.options, encoder.thread_count = {"preset": "superfast", "qp": str(quantiser), "x264-params": "ipratio=1"}, 1
    planes: Image = cv2.cvtColor(even, cv2.COLOR_BGR2YUV_I420)
    packets = encoder.encode(av.VideoFrame.from_ndarray(planes, "yuv420p")) + encoder.encode(None)
    (frame,) = (frame for packet in (*packets, None) for frame in decoder.decode(packet))
    return cv2.cvtColor(frame.to_ndarray(), cv2.COLOR_YUV2BGR_I420)[:height_px, :width_px]


KINDS: dict[str, tuple[Callable[..., Image], tuple[object, object, object]]] = {
    "haze": (_haze, (0.6, 0.4, 0.2)),
    "dusk": (_dim, ((1.7, 1, 2), (2.5, 1, 4), (3.2, 1, 5))),
    "dark": (_dim, ((2.5, 0.5, 5), (3.0, 0.35, 6), (3.5, 0.2, 8))),
    "glare": (_glare, (0.25, 0.5, 0.8)),
    "rain": (_rain, ((300, 0.9), (1000, 0.8), (2500, 0.65))),
    "blur": (_motion_blur, (5, 11, 21)),
    "compression": (_compression, (30, 38, 46)),
}
"""The drawing of each, and what it is given at each of the STRENGTHS."""


@dataclass(frozen=True)
class DrawnWeather:
    kind: str
    strength: str = ""

    def over(self, image: Image, seed: int) -> Image:
        if self == CLEAR:
            return image
        draw, levels = KINDS[self.kind]
        return draw(image, levels[STRENGTHS.index(self.strength)], np.random.default_rng(seed))

    def __str__(self) -> str:
        return f"{self.kind}:{self.strength}".rstrip(":")


CLEAR = DrawnWeather("clear")


def parse_weathers(texts: Iterable[str]) -> list[DrawnWeather]:
    """From KIND, which is moderate; KIND:STRENGTH; KIND:all; all; or clear. Commas may part several."""
    weathers = []
    for text in ",".join(texts).lower().split(","):
        kind, _, strength = (word.strip() for word in text.partition(":"))
        if kind in ("all", CLEAR.kind):
            weathers.append(CLEAR)
        if kind == CLEAR.kind and not strength:
            continue
        strength = strength or ("all" if kind == "all" else "moderate")
        if kind not in (*KINDS, "all") or strength not in (*STRENGTHS, "all"):
            raise InputError(
                f"--weather {text}: expected KIND or KIND:STRENGTH. The kinds are {', '.join(KINDS)} and all; "
                f"the strengths are {', '.join(STRENGTHS)} and all"
            )
        kinds, strengths = KINDS if kind == "all" else [kind], STRENGTHS if strength == "all" else [strength]
        weathers += [DrawnWeather(each_kind, each_strength) for each_kind in kinds for each_strength in strengths]
    return list(dict.fromkeys(weathers))
