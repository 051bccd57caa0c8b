"""Whole labelled pictures: some water, with rendered people and clutter on it."""

import math
from collections.abc import Sequence

import cv2
import numpy as np
from numpy.random import Generator

from yolo_bev_ros.datasets.labels import Labels, areas_px2
from yolo_bev_ros.records import PERSON, FloatArray, Image
from yolo_bev_ros.sources.simulator.textures import log_uniform
from yolo_bev_ros.training.scenes import Scene
from yolo_bev_ros.training.synthetic.afloat import LOW_VIEW_RAD, Sprite, afloat
from yolo_bev_ros.training.synthetic.flat import flat_clutter
from yolo_bev_ros.training.synthetic.people import swimmer
from yolo_bev_ros.training.synthetic.things import any_group, any_stranded
from yolo_bev_ros.training.synthetic.water import SIDE_PX, any_water, foam, glitter, piece_of, sand, shore

THINGS = 12
PERSON_PX = (11, 90)
FLAT_SHARE, SHORE_SHARE, GLITTER_SHARE, SPRAY_SHARE = 0.12, 0.22, 0.25, 0.08
BEACH_SHARE, STRANDED_PX = 0.05, (6, 30)
LEAST_CONTRAST = 13
"""In levels of 255, over what shows of a thing. Nobody could tell a fainter one from the water."""


def compose(rng: Generator, seas: Sequence[Scene], photographs: Sequence[Scene] = ()) -> tuple[Image, Labels]:
    """A BGR picture on water from the seas. The photographs, of anything but people, give shores and litter."""
    elevation_rad = math.radians(rng.uniform(3, 32) if rng.random() < 0.4 else rng.uniform(32, 90))
    squash = max(math.sin(elevation_rad), 0.22)
    if rng.random() < BEACH_SHARE:
        return _beach(rng, elevation_rad, squash)
    picture = any_water(rng, seas, squash)
    first_row = shore(rng, picture, photographs) if rng.random() < SHORE_SHARE else 0
    glitters, usual_px = rng.random() < GLITTER_SHARE, float(log_uniform(rng, PERSON_PX))
    if glitters:
        glitter(rng, picture, squash)
    placed: list[tuple[str, FloatArray, bool]] = []
    for _ in range(THINGS):
        length_px = usual_px * float(log_uniform(rng, (0.65, 1.5)))
        if rng.random() < FLAT_SHARE:
            sprite = flat_clutter(rng, photographs, length_px)
        else:
            group = any_group(rng, elevation_rad < LOW_VIEW_RAD)
            length_px *= {"boat": rng.uniform(1, 4), "surfboard": 2}.get(group[0][0], 1.4 if group[1:] else 1)
            sprite = afloat(rng, group, elevation_rad, min(length_px, SIDE_PX / 2.1))
        placed += _lay(rng, picture, sprite, first_row, [box for _, box, _ in placed])
    uncovered = picture.copy()
    if glitters and rng.random() < 0.4:
        glitter(rng, picture, squash)
    if rng.random() < SPRAY_SHARE:
        foam(rng, picture, squash, rng.uniform(1, 2))
    placed = [(name, box, is_faint or _is_covered(box, picture, uncovered)) for name, box, is_faint in placed]
    return _through_lens(rng, picture), _labels(placed)


def _beach(rng: Generator, elevation_rad: float, squash: float) -> tuple[Image, Labels]:
    """To a network that knows only the sea, each pebble on smooth sand is a head."""
    picture = sand(rng, squash)
    placed: list[tuple[str, FloatArray, bool]] = []
    for length_px in log_uniform(rng, STRANDED_PX, (THINGS,)):
        sprite = afloat(rng, any_stranded(rng), elevation_rad, float(length_px))
        placed += _lay(rng, picture, sprite, 0, [box for _, box, _ in placed])
    return _through_lens(rng, picture), _labels(placed)


def _labels(placed: list[tuple[str, FloatArray, bool]]) -> Labels:
    boxes_xyxy = np.reshape([box for _, box, _ in placed], (-1, 4)).astype(float)
    ignored = np.array([is_ignored for *_, is_ignored in placed], bool)
    return Labels(boxes_xyxy, [name for name, *_ in placed], ignored, areas_px2(boxes_xyxy))


def people_on(rng: Generator, sea: Scene) -> tuple[Image, FloatArray]:
    """A piece of an empty sea just as it is, with rendered people on it; and the boxes of those who show plainly."""
    picture = piece_of(rng, [sea])
    assert picture is not None, "only labels can be in the way"
    placed: list[tuple[str, FloatArray, bool]] = []
    for elevation_rad in np.radians(rng.uniform(15, 90, THINGS)):
        group = [(PERSON, swimmer(rng, elevation_rad < LOW_VIEW_RAD))]
        sprite = afloat(rng, group, elevation_rad, float(log_uniform(rng, (14, 50))))
        placed += _lay(rng, picture, sprite, 0, [box for _, box, _ in placed])
    boxes_xyxy = np.reshape([box for _, box, is_faint in placed if not is_faint], (-1, 4)).astype(float)
    return _through_lens(rng, picture), boxes_xyxy


def _lay(
    rng: Generator, picture: Image, sprite: Sprite, first_row: int, taken: list[FloatArray]
) -> list[tuple[str, FloatArray, bool]]:
    """Lays the sprite on a free place, if it finds one. For each thing: its class, its box, and whether it is faint."""
    side_px, taken_xyxy = len(sprite.rgba), np.reshape(taken, (-1, 4))
    lowest = (0, min(max(first_row - side_px // 4, 0), SIDE_PX - side_px))
    for corner in rng.integers(lowest, SIDE_PX - side_px + 1, (8, 2)):
        overlaps = (taken_xyxy[:, :2] < corner + 0.75 * side_px) & (taken_xyxy[:, 2:] > corner + 0.25 * side_px)
        if not overlaps.all(1).any():
            break
    else:
        return []
    patch = picture[corner[1] : corner[1] + side_px, corner[0] : corner[0] + side_px]
    change = sprite.rgba[..., :3] - patch * sprite.rgba[..., 3:]
    roughness = float(patch.std((0, 1)).mean())
    patch += change
    things = []
    for name, mask in sprite.masks:
        if (shows := mask > min(0.25, 0.5 * float(mask.max()))).any():
            left, top, width, height = cv2.boundingRect(shows.astype(np.uint8))
            is_faint = np.abs(change[shows]).max(1).mean() < max(LEAST_CONTRAST, roughness) or max(width, height) < 5
            box_xyxy = np.array((left, top, left + width, top + height)) + np.tile(corner, 2)
            things.append((name, box_xyxy, bool(is_faint) and name == PERSON))
    return things


def _is_covered(box_xyxy: FloatArray, picture: Image, uncovered: Image) -> bool:
    left, top, right, bottom = box_xyxy
    return bool(np.abs(picture[top:bottom, left:right] - uncovered[top:bottom, left:right]).mean() > 55)


def _through_lens(rng: Generator, picture: Image) -> Image:
    soft = cv2.GaussianBlur(picture, (0, 0), float(log_uniform(rng, (0.35, 1.1))))
    bgr = soft[..., ::-1].clip(0, 255).astype(np.uint8)
    _, jpeg = cv2.imencode(".jpg", bgr, (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(45, 96))))
    return np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
