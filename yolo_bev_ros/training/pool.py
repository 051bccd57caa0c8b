"""The few frames that one round trains on, and the batches of windows drawn from them.

Decoding a frame costs as much as training on a window, so a round reads each of its frames once and cuts many
windows from it. Memory is that of one pool, however large the data set.
"""

import logging
from collections import Counter
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple

import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from yolo_bev_ros.datasets.frames import LabelledFrame
from yolo_bev_ros.datasets.weather import parse_weathers
from yolo_bev_ros.detection.windows import TARGET_PX
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.model.torch_runtime import as_planes
from yolo_bev_ros.records import PERSON, FloatArray
from yolo_bev_ros.records.boxes import centres_of, sizes_of
from yolo_bev_ros.sources.simulator.textures import log_uniform
from yolo_bev_ros.training.augmentation import in_any_conditions, onto_other_water
from yolo_bev_ros.training.drawn import draw_scene
from yolo_bev_ros.training.recipe import Recipe
from yolo_bev_ros.training.scenes import ABSENT, Scene, Window
from yolo_bev_ros.training.views import View

PIXELS_PER_FRAME_DRAWN = 200_000
"""A round draws one frame for this many pixels that the detector trains on."""
MOST_FRAMES, MOST_POOL_PIXELS = 512, 250_000_000
FRAMES_PER_DRAWN_SCENE = 10
DECODED_AT_ONCE = 8
TARGET_SHARE, DECOY_SHARE = 0.58, 0.32
PERSON_WEIGHT = 3.0
SWAP_SHARE = 0.45
WEATHER_SHARE = 0.6
ZOOMS = (0.06, 4.0)
ANYWHERE_PER_SCENE, ANYWHERE_SIDES_PX = 64, (10, 90)

logger = logging.getLogger(__name__)


def chances_of(frames: Sequence[LabelledFrame]) -> FloatArray:
    """How often to draw each frame. A flight counts by the square root of its length, so that no long one drowns the
    rest; and frames with people make up a third of the draws at least."""
    lengths = Counter(frame.flight for frame in frames)
    weights = np.array([lengths[frame.flight] ** -0.5 for frame in frames])
    peopled = np.array([frame.count(PERSON) > 0 for frame in frames])
    weights[peopled] *= max(1, weights[~peopled].sum() / weights[peopled].sum() / 2)
    return weights / weights.sum()


class FrameSampler:
    """Draws each round's pool from all the training frames."""

    def __init__(self, frames: Sequence[LabelledFrame], class_names: Sequence[str]) -> None:
        self._frames, self._class_names = frames, class_names
        self._chances = chances_of(frames)

    def pool(self, rng: Generator, recipe: Recipe, find_decoys: Callable[[Scene], FloatArray]) -> "Pool":
        round_pixels = min(recipe.round_steps, recipe.steps) * recipe.pixels
        count = min(max(round_pixels // PIXELS_PER_FRAME_DRAWN, 4), MOST_FRAMES)
        draws = Counter(rng.choice(len(self._frames), count, p=self._chances).tolist())
        frames = {index: self._frames[index] for index in draws}
        if recipe.weathers:
            frames = {index: _perhaps_in_weather(rng, frame, recipe.weathers) for index, frame in frames.items()}
        loaded = self._load(frames)
        scenes, weights = list(loaded.values()), np.array([draws[index] for index in loaded], float)
        weights *= (1 - recipe.drawn_share) / weights.sum()
        if recipe.drawn_share:
            seeds = rng.integers(2**40, 2**60, 1 + count // FRAMES_PER_DRAWN_SCENE).tolist()
            scenes += [Scene.of(*draw_scene(seed), self._class_names, is_drawn=True) for seed in seeds]
            weights = np.append(weights, np.full(len(seeds), recipe.drawn_share / len(seeds)))
        return Pool(rng, scenes, weights, self._class_names.index(PERSON), find_decoys)

    def _load(self, frames: dict[int, LabelledFrame]) -> dict[int, Scene]:
        """One damaged picture must not end a day's run, but many mean that something else is wrong."""
        scenes: dict[int, Scene] = {}
        indices, faults, pixels = list(frames), [], 0
        with ThreadPoolExecutor(DECODED_AT_ONCE) as threads:
            for first in range(0, len(indices), DECODED_AT_ONCE):
                some = indices[first : first + DECODED_AT_ONCE]
                for index, loading in [(index, threads.submit(frames[index].load)) for index in some]:
                    try:
                        scenes[index] = Scene.of(*loading.result(), self._class_names)
                    except InputError as fault:
                        faults.append(fault)
                        logger.warning("left out %s", fault)
                    else:
                        pixels += int(scenes[index].extent_px.prod())
                if pixels > MOST_POOL_PIXELS:
                    break
        if len(faults) > len(scenes):
            raise faults[0]
        return scenes


def _perhaps_in_weather(rng: Generator, frame: LabelledFrame, names: Sequence[str]) -> LabelledFrame:
    if rng.random() >= WEATHER_SHARE:
        return frame
    weathers = parse_weathers(names)
    return frame.in_weather(weathers[rng.integers(len(weathers))], int(rng.integers(2**32)))


class Aims:
    """Places to point a window at. Each scene gives rows of x, y, longer side and weight."""

    def __init__(self, tables: Sequence[FloatArray], scene_weights: FloatArray) -> None:
        self._scene_ids = np.repeat(np.arange(len(tables)), [len(table) for table in tables])
        self._rows = np.vstack(tables)
        self._cumulative = np.cumsum(self._rows[:, 3] * scene_weights[self._scene_ids])

    def __len__(self) -> int:
        return len(self._rows)

    def draw(self, rng: Generator) -> tuple[int, FloatArray, float]:
        row = np.searchsorted(self._cumulative, rng.random() * self._cumulative[-1])
        return int(self._scene_ids[row]), self._rows[row, :2], float(self._rows[row, 2])


class CutWindows(NamedTuple):
    """A batch before its augmentation."""

    pixels: Tensor
    """BGR bytes: the windows, and then some empty water for each of those that are to be moved."""
    moved: list[int]
    boxes: Tensor
    class_ids: Tensor
    is_drawn: Tensor


def augmented(cut: CutWindows, device: torch.device) -> tuple[Tensor, Tensor, Tensor, Tensor]:
    """Images; boxes, [image, box, (middle x, y, width, height)]; their class ids, IGNORED, CLUTTER or ABSENT; and which
    images are of drawn scenes."""
    boxes, class_ids, is_drawn = (each.to(device) for each in (cut.boxes, cut.class_ids, cut.is_drawn))
    planes = as_planes(cut.pixels, device)
    images, seas = planes[: len(boxes)], planes[len(boxes) :]
    if moved := cut.moved:
        images[moved] = onto_other_water(images[moved], seas, boxes[moved], class_ids[moved] != ABSENT)
    return in_any_conditions(images), boxes, class_ids, is_drawn


class Pool:
    """Some scenes, and the places in them at which windows are aimed."""

    def __init__(
        self,
        rng: Generator,
        scenes: Sequence[Scene],
        weights: FloatArray,
        person_id: int,
        find_decoys: Callable[[Scene], FloatArray],
    ) -> None:
        self._rng, self._scenes = rng, scenes
        self._anywhere = Aims([anywhere(rng, scene) for scene in scenes], weights)
        self._targets = Aims([_targets(scene, person_id) for scene in scenes], weights) or self._anywhere
        self._decoys = Aims([find_decoys(scene) for scene in scenes], weights) or self._anywhere

    def batch(self, view: View, pixels: int, device: torch.device) -> tuple[Tensor, Tensor, Tensor, Tensor]:
        """Cuts some windows and augments them, as `augmented` describes."""
        return augmented(self.cut(self._rng, view, pixels), device)

    def cut(self, rng: Generator, view: View, pixels: int) -> "CutWindows":
        """The half of a batch's work that only a CPU can do."""
        count = max(2, pixels // view.side_px**2)
        windows, waters = zip(*(self._window(rng, view) for _ in range(count)), strict=True)
        moved = [index for index, water in enumerate(waters) if water]
        images = np.stack([window.pixels for window in (*windows, *filter(None, waters))])
        is_drawn = torch.tensor([window.is_drawn for window in windows])
        return CutWindows(torch.from_numpy(images), moved, *_padded(windows), is_drawn)

    def _window(self, rng: Generator, view: View) -> tuple[Window, Window | None]:
        """Perhaps with some empty water to move its contents onto."""
        kind = rng.random()
        aims = self._targets if kind < TARGET_SHARE else self._decoys
        scene_id, aim_xy, side_px = (aims if kind < TARGET_SHARE + DECOY_SHARE else self._anywhere).draw(rng)
        zoom = float(np.clip(log_uniform(rng, view.jitter) * (TARGET_PX / side_px) ** view.zoom_power, *ZOOMS))
        window = self._scenes[scene_id].cut(rng, aim_xy, zoom, view.side_px, view.wander)
        if rng.random() >= SWAP_SHARE:
            return window, None
        scene_id, aim_xy, _ = (self._decoys if rng.random() < 0.5 else self._anywhere).draw(rng)
        zoom = max(zoom, 0.5) * float(log_uniform(rng, (0.6, 1.6)))
        water = self._scenes[scene_id].cut(rng, aim_xy, zoom, view.side_px, view.wander)
        return window, None if len(water.boxes) else water


def _targets(scene: Scene, person_id: int) -> FloatArray:
    boxes_xyxy, class_ids = scene.boxes_xyxy[scene.class_ids >= 0], scene.class_ids[scene.class_ids >= 0]
    weights = np.where(class_ids == person_id, PERSON_WEIGHT, 1) / max(len(class_ids), 3)
    return np.column_stack((centres_of(boxes_xyxy), sizes_of(boxes_xyxy).max(1), weights))


def anywhere(rng: Generator, scene: Scene) -> FloatArray:
    places_xy = rng.random((ANYWHERE_PER_SCENE, 2)) * scene.extent_px
    sides_px = log_uniform(rng, ANYWHERE_SIDES_PX, (ANYWHERE_PER_SCENE,))
    return np.column_stack((places_xy, sides_px, np.ones(ANYWHERE_PER_SCENE)))


def _padded(windows: Sequence[Window]) -> tuple[Tensor, Tensor]:
    most = max(1, *(len(window.boxes) for window in windows))
    boxes, class_ids = np.ones((len(windows), most, 4), np.float32), np.full((len(windows), most), ABSENT)
    for index, window in enumerate(windows):
        boxes[index, : len(window.boxes)], class_ids[index, : len(window.boxes)] = window.boxes, window.class_ids
    return torch.from_numpy(boxes), torch.from_numpy(class_ids)
