"""The long run that makes the shipped lookout and YOLO-BEV, which are trained to miss nobody."""

from collections.abc import Callable

import numpy as np
import torch

from yolo_bev_ros.model.lookout import Lookout
from yolo_bev_ros.model.yolo_bev import YoloBev
from yolo_bev_ros.records import PERSON
from yolo_bev_ros.training.learner import Learner, floats_of
from yolo_bev_ros.training.pool import Pool, augmented
from yolo_bev_ros.training.processes import Processes
from yolo_bev_ros.training.recipe import Recipe
from yolo_bev_ros.training.scene_bank import SceneBank, batches_ahead
from yolo_bev_ros.training.views import view_at

SMALL_BATCH_PIXELS = 1_000_000
KEPT_OF_START = 0.5
"""Halfway back to its starting weights, a network keeps its gain on other seas and fits real boxes well again."""


def train_for_recall(
    network: Lookout | YoloBev,
    bank: SceneBank,
    recipe: Recipe,
    processes: Processes,
    workers: int,
    report: Callable[[float], object],
) -> None:
    """Trains the network in place, and reports each step's loss."""
    name = "lookout" if isinstance(network, Lookout) else "detector"
    person_id = bank.class_names.index(PERSON)
    pool = Pool(np.random.default_rng(0), bank.scenes, bank.weights, person_id, bank.decoys.__getitem__)
    batches = batches_ahead(
        lambda rng, step: pool.cut(rng, view_at(name, recipe.searches, step), recipe.pixels), recipe.steps, workers
    )
    network.to(processes.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    start = [each.clone() for each in floats_of(network)]
    learner = Learner(network, processes, fine_tuning=False, small_batches=recipe.pixels < SMALL_BATCH_PIXELS)
    for step, cut in enumerate(batches):
        report(learner.learn(*augmented(cut, processes.device), step, recipe.rate_at(name, step)))
    torch._foreach_lerp_(floats_of(network), start, KEPT_OF_START)
    network.cpu()
