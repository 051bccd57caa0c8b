"""Sets rendered bodies in the water: dimmed and bent below the surface, mirrored in it, and ringed with foam."""

import math
from dataclasses import dataclass

import cv2
import numpy as np
from numpy.random import Generator

from yolo_bev_ros.records import Image
from yolo_bev_ros.sources.simulator.textures import log_uniform
from yolo_bev_ros.training.synthetic.solids import Rendering, render
from yolo_bev_ros.training.synthetic.things import Group
from yolo_bev_ros.training.synthetic.water import field

ABSORPTION_PER_M = np.array((1.6, 0.4, 0.4), np.float32)
LOW_VIEW_RAD = math.radians(32)


@dataclass(frozen=True, eq=False)
class Sprite:
    """A square picture to lay on the water."""

    rgba: Image
    """Premultiplied, with an opacity from 0 to 1."""
    masks: list[tuple[str, Image]]
    """For each thing in it, its class and how plainly each pixel shows it."""


def afloat(rng: Generator, group: Group, elevation_rad: float, length_px: float) -> Sprite:
    """The group as a camera sees it, with what shows of it about `length_px` long."""
    side_px, squash = 16 * int(np.clip(length_px / 5, 4, 12)), max(math.sin(elevation_rad), 0.25)
    clearness = float(np.interp(math.degrees(elevation_rad), (8, 50), (0, 1))) * rng.uniform(0.65, 1)
    visibility_m = float(log_uniform(rng, (0.15, 3.5)))
    seen_depth_m = max(visibility_m * math.log(max(clearness, 0.01) / 0.25), 0)
    seen = render(rng, [body for _, body in group], elevation_rad, side_px, seen_depth_m)
    coarse, fine, other = (field(rng, side_px / cells, 1.9, squash, side_px) for cells in (3, 9, 6))
    rgb = seen.rgb * (1 + rng.uniform(0.02, 0.16) * fine)[..., None]
    depths_m = (rng.uniform(0.005, 0.04) * coarse - seen.heights_m).clip(0, 20)
    above = ((seen.body_ids >= 0) & (depths_m == 0)).astype(np.float32)
    below = ((seen.body_ids >= 0) - above) * clearness * np.exp(-depths_m / visibility_m)
    tinted = rgb * np.exp(-depths_m[..., None] * ABSORPTION_PER_M * rng.uniform(0.2, 1.3))
    bend_px = min(rng.uniform(0.004, 0.03) / seen.metres_per_px, side_px / 70)
    layers = [_ripples(rng, seen, other), _bent(_premultiplied(tinted, below), bend_px * other, bend_px * fine)]
    dry = _premultiplied(rgb, above)
    if elevation_rad < LOW_VIEW_RAD and above.any():
        layers.append(_bent(_mirrored(dry) * rng.uniform(0, 0.6), side_px / 40 * fine, side_px / 40 * other))
    splash = _splash(rng, seen, above, depths_m, field(rng, side_px / 8, 1.2, squash, side_px))
    layers += [dry, splash * np.float32(np.interp(length_px, (10, 35), (0.25, 1)))]  # or a far one is only a whitecap
    rgba = layers[0]
    for layer in layers[1:]:
        rgba = rgba * (1 - layer[..., 3:]) + layer
    size = (max(round(2 * length_px), 4),) * 2
    masks = [(name, (above + below) * (seen.body_ids == index)) for index, (name, _) in enumerate(group)]
    return Sprite(_resized(rgba, size), [(name, _resized(mask, size)) for name, mask in masks])


def _resized(picture: Image, size: tuple[int, int]) -> Image:
    return cv2.resize(picture, size, interpolation=cv2.INTER_AREA if size[0] < len(picture) else cv2.INTER_LINEAR)


def _premultiplied(rgb: Image | float, opacity: Image) -> Image:
    return np.dstack((np.broadcast_to(rgb * opacity[..., None], (*opacity.shape, 3)), opacity)).astype(np.float32)


def _bent(layer: Image, across_px: Image, down_px: Image) -> Image:
    rows, columns = np.indices(layer.shape[:2], np.float32)
    return cv2.remap(
        layer, (columns + across_px).astype(np.float32), (rows + down_px).astype(np.float32), cv2.INTER_LINEAR
    )


def _mirrored(dry: Image) -> Image:
    waterline_px = float(dry[..., 3].any(1).nonzero()[0][-1])
    flip = np.array(((1, 0, 0), (0, -1, 2 * waterline_px - 2)))
    return cv2.warpAffine(dry * np.array((0.6, 0.6, 0.6, 1), np.float32), flip, dry.shape[1::-1])


def _near(mask: Image, reach_px: float) -> Image:
    spread = cv2.GaussianBlur(mask.astype(np.float32), (0, 0), reach_px)
    return spread / max(float(spread.max()), 1e-6)


def _ripples(rng: Generator, seen: Rendering, waves: Image) -> Image:
    near = _near((seen.body_ids >= 0) & (np.abs(seen.heights_m) < 0.2), len(waves) / 14)
    return _premultiplied(200.0 * (waves > 0)[..., None], (near * np.abs(waves) * rng.uniform(-0.1, 0.2)).clip(0, 0.5))


def _splash(rng: Generator, seen: Rendering, above: Image, depths_m: Image, froth: Image) -> Image:
    waterline = (seen.body_ids >= 0) & (seen.heights_m < 0.05) & (depths_m < 0.04)
    near = _near(waterline, len(froth) * rng.uniform(0.015, 0.07))
    cover = (near * (froth + rng.uniform(-2.8, 0.9)) * 1.2).clip(0, 0.9)
    return _premultiplied(rng.uniform(200, 250), cover * (1 - rng.uniform(0.6, 1) * above))
