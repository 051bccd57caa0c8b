"""Backgrounds: real water in other colours, with foam, glitter, a seabed or a shore drawn in. RGB floats to 255."""

from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from yolo_bev_ros.records import FloatArray, Image
from yolo_bev_ros.sources.simulator.sea import WATERS_RGB
from yolo_bev_ros.sources.simulator.textures import log_uniform, noise, pick
from yolo_bev_ros.training.scenes import Scene
from yolo_bev_ros.training.synthetic.people import any_colour
from yolo_bev_ros.training.synthetic.things import EARTH, WHITE

SIDE_PX = 448
WATERS = (*WATERS_RGB, (125, 115, 90), (100, 105, 95), (40, 150, 150), (30, 130, 100), (130, 140, 150), (50, 100, 150))
SANDS = ((215, 200, 180), (225, 220, 210), (195, 170, 130), (180, 170, 160), (220, 195, 150))
TRIES = 20


def field(rng: Generator, longest_px: float, slope: float, squash: float = 1, side_px: int = SIDE_PX) -> Image:
    """Noise of unit variance, flattened by `squash` as a slanting view flattens the sea."""
    square = noise(rng, side_px, longest_px, slope, rng.uniform(0, np.pi))
    flat = cv2.resize(square, (side_px, max(round(side_px * squash), 1)), interpolation=cv2.INTER_AREA)
    return np.pad(flat, ((0, side_px - len(flat)), (0, 0)), "wrap")


def blend(picture: Image, rgb: FloatArray | Image | float, opacity: Image) -> None:
    """Covers the picture in place."""
    picture += (np.float32(rgb) - picture) * opacity[..., None]


def piece_of(rng: Generator, scenes: Sequence[Scene], squash: float = 1) -> Image | None:
    """A square of one of the scenes that holds no label, if one is soon found."""
    for _ in range(TRIES):
        scene = scenes[int(rng.integers(len(scenes)))]
        size_px = np.minimum(SIDE_PX * log_uniform(rng, (0.4, 1.8)) / np.array((1, squash)), scene.extent_px)
        low = rng.random(2) * (scene.extent_px - size_px)
        if not ((scene.boxes_xyxy[:, :2] < low + size_px + 8) & (scene.boxes_xyxy[:, 2:] > low - 8)).all(1).any():
            (left, top), (right, bottom) = low.astype(int), np.ceil(low + size_px).astype(int)
            rows = int(np.clip(SIDE_PX * squash * size_px[1] / size_px[0], 1, SIDE_PX))
            piece = cv2.resize(scene.image[top:bottom, left:right], (SIDE_PX, rows))[..., ::-1]
            return np.pad(piece, ((0, SIDE_PX - rows), (0, 0), (0, 0)), "symmetric").astype(np.float32)
    return None


def any_water(rng: Generator, seas: Sequence[Scene], squash: float) -> Image:
    """Real water for the most part, often recoloured."""
    water = piece_of(rng, seas, squash) if rng.random() < 0.8 else None
    if water is None:
        waves = field(rng, rng.uniform(20, 200), rng.uniform(1.2, 2), squash) * rng.uniform(0.03, 0.2)
        water = np.float32(pick(rng, WATERS)) * (1 + waves[..., None])
        blend(water, pick(rng, ((170, 190, 210),)), (waves * rng.uniform(0, 2)).clip(0, 0.7))
    elif rng.random() < 0.55:
        colour = np.float32(pick(rng, WATERS) * rng.uniform(0.7, 1.3))
        water = colour + (water - np.array(cv2.mean(water)[:3], np.float32)) * float(log_uniform(rng, (0.6, 1.8)))
    if squash > 0.6 and rng.random() < 0.3:
        _seabed(rng, water)
    if rng.random() < 0.3:
        foam(rng, water, squash, rng.uniform(-1.2, 1.3))
    return water


def _seabed(rng: Generator, water: Image) -> None:
    """Patches of weed or reef, under the net of light that ripples cast."""
    patches = field(rng, rng.uniform(20, 150), rng.uniform(1.3, 2.1)) - rng.uniform(0, 2)
    blend(water, pick(rng, EARTH), (patches * rng.uniform(1, 6)).clip(0, rng.uniform(0.3, 0.95)))
    net = np.exp(-np.abs(field(rng, rng.uniform(12, 50), 2.6)) * rng.uniform(3, 9))
    water *= (1 + rng.uniform(0, 0.5) * net)[..., None]


def foam(rng: Generator, picture: Image, squash: float, sparseness: float) -> None:
    """White water, in place: solid where it is thick, and lace at its edges."""
    thickness = field(rng, rng.uniform(60, 400), rng.uniform(1.6, 2.2), squash) - sparseness
    lace = np.abs(field(rng, rng.uniform(10, 60), rng.uniform(1.3, 2), squash))
    shade = 1 + rng.uniform(0.02, 0.1) * field(rng, 40, 1.5, squash)
    cover = ((thickness * rng.uniform(0.4, 1) - lace) * rng.uniform(0.8, 2.5) + 0.3).clip(0, rng.uniform(0.7, 1))
    blend(picture, np.float32(pick(rng, WHITE)) * shade[..., None], cover)


def glitter(rng: Generator, picture: Image, squash: float) -> None:
    """Sparks of sunlight with a glow round them, in place."""
    slopes = field(rng, rng.uniform(5, 25), rng.uniform(0.8, 2), squash) + 0.7 * field(rng, 250, 2, squash)
    sparks = ((slopes - rng.uniform(1.5, 3.2)) * 4).clip(0, 1)
    glow = cv2.GaussianBlur(sparks, (0, 0), rng.uniform(1, 4)) * rng.uniform(0, 1.5)
    blend(picture, np.array((255, rng.uniform(235, 255), 255)), (sparks + glow).clip(0, 1))


def land(rng: Generator, photographs: Sequence[Scene]) -> Image:
    """A piece of a photograph, or a jumble of shapes like a town's or a marina's."""
    piece = piece_of(rng, photographs) if photographs and rng.random() < 0.6 else None
    if piece is not None:
        return piece[..., rng.permutation(3)] if rng.random() < 0.3 else piece
    picture = np.float32(pick(rng, (*EARTH, (60, 90, 45), (200, 180, 150)))) * np.ones((SIDE_PX, SIDE_PX, 1), "f")
    for size_px in np.sort(log_uniform(rng, (3, 50), (int(rng.integers(30, 500)),)))[::-1]:
        shape = rng.uniform(0, SIDE_PX, 2).tolist(), (size_px, size_px * rng.uniform(0.05, 1)), rng.normal(0, 50)
        colour = any_colour(rng) if rng.random() < 0.3 else pick(rng, EARTH + WHITE)
        cv2.fillConvexPoly(picture, cv2.boxPoints(shape).astype(np.int32), colour.tolist())
    return picture * (1 + rng.uniform(0.05, 0.4) * field(rng, 30, 1.3))[..., None]


def sand(rng: Generator, squash: float) -> Image:
    """A dry beach, with shallow dents that the sun lights from one side."""
    relief = (field(rng, rng.uniform(6, 30), rng.uniform(1, 2), squash) - rng.uniform(0.5, 3)).clip(0)
    shading = np.roll(relief, rng.integers(1, 3), int(rng.integers(2))) - relief
    light = 1 + rng.uniform(0.005, 0.05) * field(rng, 300, 1.7, squash) + rng.uniform(0, 0.3) * shading
    return np.float32(pick(rng, SANDS) * rng.uniform(0.85, 1.08)) * light[..., None]


def shore(rng: Generator, picture: Image, photographs: Sequence[Scene]) -> int:
    """Fills the top of the picture with land and sky, in place. Returns the first row of open water."""
    edge_px, rows = int(rng.uniform(0.2, 0.6) * SIDE_PX), np.arange(SIDE_PX, dtype=np.float32)[:, None]
    coast, skyline = field(rng, 200, 1.6)[:2] * rng.uniform(0, (5, 20)).astype(np.float32)[:, None]
    blend(picture, land(rng, photographs), (edge_px + coast - rows).clip(0, 1))
    if rng.random() < 0.6:
        sky = pick(rng, (*WHITE, (140, 175, 220), (160, 165, 170)))
        blend(picture, sky, (edge_px * rng.random() + skyline - rows).clip(0, 1))
    return edge_px + 10
