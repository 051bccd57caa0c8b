"""Every scene of a long run, held in memory, and the processes that cut batches from them while a GPU learns."""

import multiprocessing
import os
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial
from typing import Any, TypeVar

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch.utils.data import DataLoader, Dataset

from yolo_bev_ros.datasets.frames import LabelledFrame
from yolo_bev_ros.model.lookout import Lookout
from yolo_bev_ros.model.torch_runtime import torch_networks
from yolo_bev_ros.model.yolo_bev import YoloBev
from yolo_bev_ros.records import PERSON, FloatArray
from yolo_bev_ros.records.boxes import centres_of, sizes_of
from yolo_bev_ros.training.drawn import draw_scene
from yolo_bev_ros.training.mining import find_decoys
from yolo_bev_ros.training.pool import chances_of
from yolo_bev_ros.training.scenes import CLUTTER, Scene
from yolo_bev_ros.training.synthetic.compose import compose

Result = TypeVar("Result")

REAL_SHARE, COMPOSED_SHARE, SIMULATED_SHARE = 0.45, 0.43, 0.12
COMPOSED_PER_SIMULATED = 12


@dataclass(frozen=True)
class SceneBank:
    """Real frames, rendered people on their water, and scenes from the simulator."""

    scenes: list[Scene]
    weights: FloatArray
    decoys: dict[Scene, FloatArray]
    """Rows of x, y, longer side and weight: the drawn clutter, and the water that fools the starting networks."""
    class_names: tuple[str, ...]


def fill_bank(
    frames: Sequence[LabelledFrame], photographs: Sequence[Scene], networks: tuple[Lookout, YoloBev], count: int
) -> SceneBank:
    """The frames, and `count` composed scenes. The same arguments give the same bank."""
    names, simulated = networks[1].class_names, 1 + count // COMPOSED_PER_SIMULATED
    with ThreadPoolExecutor() as threads:
        real = [Scene.of(image, labels, names) for image, labels in threads.map(lambda frame: frame.load(), frames)]

    def drawn(seed: int) -> Scene:
        made = compose(np.random.default_rng(seed), real, photographs) if seed < count else draw_scene(2**40 + seed)
        return Scene.of(*made, names, is_drawn=True)

    scenes = real + _on_every_core(drawn, count + simulated)
    mine = partial(
        find_decoys, networks=torch_networks(*networks), person_id=names.index(PERSON), class_count=len(names)
    )
    decoys = _on_every_core(lambda index: np.vstack((mine(scenes[index]), _clutter(scenes[index]))), len(scenes))
    shares = np.repeat((COMPOSED_SHARE / count, SIMULATED_SHARE / simulated), (count, simulated))
    weights = np.concatenate((REAL_SHARE * chances_of(frames), shares))
    return SceneBank(scenes, weights, dict(zip(scenes, decoys, strict=True)), names)


def _clutter(scene: Scene) -> FloatArray:
    boxes_xyxy = scene.boxes_xyxy[scene.class_ids == CLUTTER]
    return np.column_stack((centres_of(boxes_xyxy), sizes_of(boxes_xyxy).max(1), np.ones(len(boxes_xyxy))))


def batches_ahead(cut: Callable[[Generator, int], Result], steps: int, workers: int) -> Iterator[Result]:
    """What `cut` gives for each step, made ahead of time by other processes."""
    context = "fork" if workers else None
    options: dict[str, Any] = {
        "num_workers": workers,
        "multiprocessing_context": context,
        "worker_init_fn": _use_one_core,
    }
    return iter(DataLoader(_Steps(cut, steps), batch_size=None, **options))


class _Steps(Dataset):
    def __init__(self, cut: Callable[[Generator, int], Any], steps: int) -> None:
        self._cut, self._steps = cut, steps

    def __len__(self) -> int:
        return self._steps

    def __getitem__(self, step: int) -> Any:
        return self._cut(np.random.default_rng((1, step)), step)


_jobs: list[Callable[[int], Any]] = []
"""Forked workers inherit the job, and the gigabytes that it reads, without copying either."""


def _on_every_core(job: Callable[[int], Result], count: int) -> list[Result]:
    _jobs[:] = [job]
    with multiprocessing.get_context("fork").Pool(len(os.sched_getaffinity(0)), _use_one_core) as workers:
        return workers.map(_run_job, range(count), chunksize=4)


def _run_job(index: int) -> Any:
    return _jobs[0](index)


def _use_one_core(*_: object) -> None:
    cv2.setNumThreads(0)
    torch.set_num_threads(1)
