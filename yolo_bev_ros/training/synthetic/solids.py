"""A small renderer for bodies made of tapered capsules, seen from any height above the horizon.

Metres throughout: x to the right, y away from the camera, z up from the sea's surface.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike
from scipy.spatial.transform import Rotation

from yolo_bev_ros.records import FloatArray, Image

Capsules = FloatArray
"""One row each: both ends, the radius at each end, and the colour as RGB."""


def capsule(start: ArrayLike, end: ArrayLike, radii_m: ArrayLike, rgb: ArrayLike) -> Capsules:
    """One capsule. A single radius serves both ends."""
    return np.hstack((start, end, np.broadcast_to(radii_m, 2), rgb))[None].astype(float)


def moved(capsules: Capsules, offset_m: ArrayLike = (0, 0, 0), angles_rad: ArrayLike = (0, 0, 0)) -> Capsules:
    """Turned about z, then x, then y, and then shifted."""
    ends = Rotation.from_euler("zxy", angles_rad).apply(capsules[:, :6].reshape(-1, 3)) + offset_m
    return np.hstack((ends.reshape(-1, 6), capsules[:, 6:]))


@dataclass(frozen=True, eq=False)
class Rendering:
    """A square picture of some bodies, with what is needed to set them in water."""

    rgb: Image
    heights_m: Image
    """Of what each pixel shows."""
    body_ids: Image
    """-1 where there is none."""
    metres_per_px: float


def render(
    rng: Generator, bodies: Sequence[Capsules], elevation_rad: float, side_px: int, seen_depth_m: float
) -> Rendering:
    """Draws the bodies in random sunlight. What lies above the given depth fills the middle half of the picture."""
    sin, cos = math.sin(elevation_rad), math.cos(elevation_rad)
    to_view = np.array(((1, 0, 0), (0, -sin, -cos), (0, -cos, sin)))  # right, down, towards the camera
    capsules = np.vstack(bodies)
    middle_m, span_m = _framing(capsules, to_view, seen_depth_m)
    metres_per_px = span_m / side_px
    across_m, down_m = (middle_m[:, None] + (np.arange(side_px) + 0.5 - side_px / 2) * metres_per_px).astype(np.float32)
    nearest_m = np.full((side_px, side_px), -1e3, np.float32)
    normals, capsule_ids = np.zeros((side_px, side_px, 3), np.float32), np.full((side_px, side_px), -1)
    ends_m = (capsules[:, :6].reshape(-1, 2, 3) @ to_view.T).astype(np.float32)
    for index, ((start, end), (radius0, radius1)) in enumerate(zip(ends_m, capsules[:, 6:8].tolist(), strict=True)):
        low, high = np.minimum(start, end) - max(radius0, radius1), np.maximum(start, end) + max(radius0, radius1)
        columns = slice(*across_m.searchsorted((low[0], high[0])))
        rows = slice(*down_m.searchsorted((low[1], high[1])))
        x, y, axis = across_m[columns] - start[0], down_m[rows, None] - start[1], end - start
        along = ((x * axis[0] + y * axis[1]) / (axis[0] ** 2 + axis[1] ** 2 + 1e-9)).clip(0, 1)
        x, y, radius = x - along * axis[0], y - along * axis[1], radius0 + along * (radius1 - radius0)
        bulge = np.sqrt((radius**2 - x**2 - y**2).clip(0))
        towards_m = start[2] + along * axis[2] + bulge
        shown = (bulge > 0) & (towards_m > nearest_m[rows, columns])
        nearest_m[rows, columns][shown], capsule_ids[rows, columns][shown] = towards_m[shown], index
        normals[rows, columns][shown] = np.stack((x, y, bulge), -1)[shown] / radius[shown, None]
    body_of = np.append(np.arange(len(bodies)).repeat([len(body) for body in bodies]), -1)
    rgb = _lit(rng, capsules[:, 8:].astype(np.float32)[capsule_ids], normals, to_view)
    return Rendering(rgb, nearest_m * sin - down_m[:, None] * cos, body_of[capsule_ids], metres_per_px)


def _framing(capsules: Capsules, to_view: FloatArray, seen_depth_m: float) -> tuple[FloatArray, float]:
    along = np.linspace(0, 1, 6)[:, None, None]
    points_m = (capsules[:, :3] * (1 - along) + capsules[:, 3:6] * along).reshape(-1, 3)
    radii_m = (capsules[:, 6:7] * (1 - along) + capsules[:, 7:8] * along).reshape(-1, 1)
    tops_m = points_m[:, 2] + radii_m[:, 0]
    seen = tops_m >= min(-seen_depth_m, tops_m.max())
    places_m = points_m[seen] @ to_view[:2].T
    low, high = (places_m - radii_m[seen]).min(0), (places_m + radii_m[seen]).max(0)
    return (low + high) / 2, 2 * float((high - low).max())


def _lit(rng: Generator, rgb: Image, normals: Image, to_view: FloatArray) -> Image:
    sun = to_view @ (*rng.normal(0, 0.8, 2), 1)
    sun /= np.linalg.norm(sun)
    glint = (sun + np.array((0, 0, 1))) / np.linalg.norm(sun + np.array((0, 0, 1)))
    direct, sky, wet = np.moveaxis((normals @ np.array((sun, to_view[:, 2], glint), np.float32).T).clip(0), -1, 0)
    sunshine = rng.uniform(0, 0.8)
    exposure = rng.choice((0.35, 1, 1.35), p=(0.15, 0.7, 0.15))  # against the light, or burnt out
    light = exposure * (rng.uniform(0.2, 0.65) + 0.25 * sky + sunshine * direct)
    return (rgb * light[..., None]).clip(0, 255) + (rng.uniform(0, 170) * sunshine * wet**32)[..., None]
