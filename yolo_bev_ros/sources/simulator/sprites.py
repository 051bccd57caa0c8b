"""Things afloat, drawn from above with the bow or the head to the right."""

from collections.abc import Callable

import cv2
import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike

from yolo_bev_ros.records import PERSON, Image
from yolo_bev_ros.sources.simulator.textures import noise, pick

SPRITE_PX = 192
SPAN_M = {PERSON: 2.8, "boat": 10.0, "surfboard": 3.2, "lifebuoy": 1.2, "wood": 3.0, "buoy": 1.4}
SPAN_M |= {"bird": 2.2, "weed": 3.0, "litter": 2.2}
MOVING, SPLASHING = (PERSON, "bird"), (PERSON, "bird", "weed")
SKINS = ((235, 190, 160), (205, 150, 115), (150, 100, 70), (90, 60, 45))
HAIR = ((25, 20, 18), (70, 45, 30), (170, 140, 90))
CLOTHES = ((20, 20, 25), (30, 40, 80), (200, 40, 35), (225, 225, 225), (240, 110, 25), (70, 75, 70), (225, 205, 40))
SIGNALS = ((250, 100, 25), (225, 45, 35), (245, 210, 40))
HULL_SIDE = np.array(((-1, 0.85), (-0.2, 1), (0.4, 0.85), (0.8, 0.45), (1, 0)))
HULL = np.concatenate((HULL_SIDE, HULL_SIDE[-2::-1] * (1, -1)))
"""In half lengths ahead and half beams to the right."""


class _Canvas:
    """Takes metres from the centre and RGB; holds premultiplied RGB and opacity."""

    def __init__(self, span_m: float, stroke_rad: float) -> None:
        self.pixels = np.zeros((SPRITE_PX, SPRITE_PX, 4), np.float32)
        self.stroke_rad = stroke_rad
        self._px_per_m = SPRITE_PX / span_m

    def oval(
        self, x: float, y: float, rx: float, ry: float, colour: ArrayLike, opacity: float = 1, arc_deg: tuple = (0, 360)
    ) -> None:
        radii = (round(rx * self._px_per_m), round(ry * self._px_per_m))
        cv2.ellipse(
            self.pixels, self._at((x, y)).tolist(), radii, 0, arc_deg[0], arc_deg[1], _paint(colour, opacity), -1
        )

    def polygon(self, points: ArrayLike, colour: ArrayLike) -> None:
        cv2.fillPoly(self.pixels, [self._at(points)], _paint(colour, 1))

    def limb(
        self, rng: Generator, start: ArrayLike, angle_rad: float, size_m: tuple, colour: ArrayLike, opacity: float
    ) -> None:
        """Two segments with a bend; size_m is its length and width."""
        for _ in range(2):
            end = np.add(start, size_m[0] / 2 * np.array((np.cos(angle_rad), np.sin(angle_rad))))
            thickness = round(size_m[1] * self._px_per_m)
            cv2.line(self.pixels, self._at(start).tolist(), self._at(end).tolist(), _paint(colour, opacity), thickness)
            start, angle_rad, opacity = end, angle_rad + rng.normal(0, 0.45), opacity * 0.85

    def _at(self, points_m: ArrayLike) -> Image:
        return np.round(SPRITE_PX / 2 + np.asarray(points_m) * self._px_per_m).astype(np.int32)


def _paint(colour: ArrayLike, opacity: float) -> tuple[float, ...]:
    return (*(np.asarray(colour, float) * opacity).tolist(), opacity)


def _person(canvas: _Canvas, rng: Generator) -> None:
    skin, shirt, lying = pick(rng, SKINS), pick(rng, CLOTHES + SKINS), min(1, rng.uniform(0.1, 1.15))
    legs, arms = pick(rng, CLOTHES[:2] + SKINS), shirt if rng.random() < 0.5 else skin
    for side in (-1, 1):
        leg_rad, arm_rad = np.pi - side * rng.uniform(0, 0.45), side * (rng.uniform(0.3, 2.6) + canvas.stroke_rad)
        canvas.limb(rng, (-0.1 * lying, 0.09 * side), leg_rad, (0.85 * lying, 0.14), legs, rng.uniform(0.35, 0.85))
        canvas.limb(rng, (0.42 * lying, 0.2 * side), arm_rad, (0.62, 0.1), arms, rng.uniform(0.6, 1))
    canvas.oval(0.2 * lying, 0, 0.14 + 0.22 * lying, 0.21, shirt, rng.uniform(0.65, 1))
    if rng.random() < 0.5:
        jacket = pick(rng, SIGNALS)
        canvas.oval(0.45 * lying, 0, rng.uniform(0.18, 0.3), rng.uniform(0.2, 0.3), jacket * rng.uniform(0.6, 1))
        for side in (-1, 1):
            canvas.oval(0.45 * lying - 0.1, 0.13 * side, rng.uniform(0.15, 0.3), 0.11, jacket)
    canvas.oval(0.66 * lying, 0, 0.115, 0.1, pick(rng, HAIR))
    canvas.oval(0.66 * lying - 0.04, 0, 0.08, 0.075, skin if rng.random() < 0.6 else pick(rng, CLOTHES[:1]))


def _boat(canvas: _Canvas, rng: Generator) -> None:
    half_size = rng.uniform(2, 4.4) * np.array((1, rng.uniform(0.28, 0.38)))
    canvas.polygon(HULL * half_size, pick(rng, ((235, 235, 235), (60, 60, 65), *SIGNALS[:2])))
    canvas.polygon(HULL * half_size * 0.8, pick(rng, ((200, 200, 195), (140, 105, 70), (110, 115, 120))))
    for _ in range(rng.integers(2, 7)):
        x, y, w, h = rng.uniform((-0.8, -0.4, 0.08, 0.2), (0.2, 0, 0.4, 0.6)) * np.tile(half_size, 2)
        canvas.polygon(((x, y), (x + w, y), (x + w, y + h), (x, y + h)), pick(rng, CLOTHES))


def _surfboard(canvas: _Canvas, rng: Generator) -> None:
    length = rng.uniform(0.9, 1.5)
    board = pick(rng, ((240, 240, 235), (60, 150, 215), (240, 240, 235), *SIGNALS))
    canvas.oval(0, 0, length, rng.uniform(0.25, 0.38), board)
    canvas.oval(-0.15 * length, 0, 0.6 * length, rng.uniform(0.03, 0.25), pick(rng, (*CLOTHES, (60, 190, 200))))


def _lifebuoy(canvas: _Canvas, rng: Generator) -> None:
    canvas.oval(0, 0, 0.37, 0.37, pick(rng, SIGNALS[:2]))
    for start_deg in range(0, 360, 90):
        canvas.oval(0, 0, 0.37, 0.37, (235, 235, 235), arc_deg=(start_deg, start_deg + rng.uniform(5, 30)))
    hole = rng.uniform(0.16, 0.24)
    canvas.oval(0, 0, hole, hole, (0, 0, 0), opacity=0)


def _wood(canvas: _Canvas, rng: Generator) -> None:
    x, y = rng.uniform(0.4, 1.25), rng.uniform(0.08, 0.35)
    canvas.polygon(((-x, -y), (x, -y), (x, y), (-x, y)), pick(rng, ((175, 140, 95), (115, 85, 55), (200, 180, 140))))


def _buoy(canvas: _Canvas, rng: Generator) -> None:
    radius, colour = rng.uniform(0.2, 0.55), pick(rng, (*SIGNALS, (240, 240, 240), (40, 150, 80)))
    canvas.oval(0, 0, radius, radius, colour * 0.75)
    canvas.oval(0.12 * radius, 0.12 * radius, 0.75 * radius, 0.75 * radius, colour)


def _bird(canvas: _Canvas, rng: Generator) -> None:
    """A large seabird on the water, with its wings folded or beating like a swimmer's arms."""
    plumage, wings = (pick(rng, ((235, 235, 230), (150, 155, 160), (35, 32, 30), (110, 85, 60))) for _ in range(2))
    spread_rad, length_m = rng.choice((1.4, 2.9)), rng.uniform(0.5, 0.95)
    canvas.oval(0, 0, 0.38, 0.15, plumage)
    for side in (-1, 1):
        canvas.limb(rng, (0.1, 0.08 * side), side * (spread_rad + canvas.stroke_rad), (length_m, 0.15), wings, 1)
    canvas.oval(0.43, 0, 0.09, 0.07, pick(rng, ((235, 235, 230), (30, 28, 28))))


def _weed(canvas: _Canvas, rng: Generator) -> None:
    """A raft of kelp, whose fronds trail like limbs."""
    colour = pick(rng, ((70, 55, 25), (120, 90, 35), (40, 45, 25)))
    for _ in range(rng.integers(5, 12)):
        size_m = rng.uniform((0.3, 0.05), (1, 0.2))
        canvas.limb(rng, rng.normal(0, 0.2, 2), rng.uniform(0, 6.3), tuple(size_m), colour, rng.uniform(0.5, 1))


def _litter(canvas: _Canvas, rng: Generator) -> None:
    """A sack or a tangle of net and floats, in the colours of clothes."""
    canvas.polygon(rng.normal(0, (0.35, 0.22), (7, 2)), pick(rng, CLOTHES))
    for x, y in rng.normal(0, 0.25, (rng.integers(1, 4), 2)):
        length_m, width_m = rng.uniform(0.08, 0.25, 2)
        canvas.oval(x, y, length_m, width_m, pick(rng, CLOTHES), rng.uniform(0.6, 1))


PAINTERS: dict[str, Callable[[_Canvas, Generator], None]] = {
    PERSON: _person,
    "boat": _boat,
    "surfboard": _surfboard,
    "lifebuoy": _lifebuoy,
    "wood": _wood,
    "buoy": _buoy,
    "bird": _bird,
    "weed": _weed,
    "litter": _litter,
}


def sprite(class_name: str, look: int, stroke_rad: float = 0.0) -> Image:
    """Premultiplied float32 BGR and opacity, SPAN_M across. One look is one individual, whose arms a stroke moves."""
    rng, canvas = np.random.default_rng(look), _Canvas(SPAN_M[class_name], stroke_rad)
    PAINTERS[class_name](canvas, rng)
    mottling = rng.uniform(0.05, 0.25 if class_name == PERSON else 0.12) * noise(rng, SPRITE_PX, 40, 1.5)
    shade = rng.uniform(0.55, 1.05) * (1 + mottling)
    red, green, blue, opacity = cv2.split(canvas.pixels)
    return cv2.merge((blue * shade, green * shade, red * shade, opacity))


def shrunk(full_size: Image, side_px: int, look: int, splashing: bool) -> Image:
    """The sprite as the camera resolves it, over the foam that a person stirs up."""
    rng = np.random.default_rng(look)
    softness_px, foaminess = rng.uniform(0.3, 0.8), rng.uniform(-1.5, 1)
    small = cv2.resize(full_size, (side_px, side_px), interpolation=cv2.INTER_AREA)
    if splashing:
        near = cv2.GaussianBlur(small[..., 3], (0, 0), side_px / 14)
        foam = np.clip(near * (rng.normal(size=near.shape) + foaminess), 0, 0.8) * (1 - small[..., 3])
        small += foam[..., None] * np.array((240, 240, 240, 1))
    return cv2.GaussianBlur(small, (0, 0), softness_px)
