"""The long run for recall, cut to a few steps."""

import numpy as np
import pytest
import torch
from scenes import swimmers

from yolo_bev_ros.model.weight_files import load_networks
from yolo_bev_ros.training import cascade_training
from yolo_bev_ros.training.processes import join_processes
from yolo_bev_ros.training.recipe import Recipe
from yolo_bev_ros.training.scene_bank import SceneBank
from yolo_bev_ros.training.scenes import Scene


def trained_lookout():
    lookout, detector = load_networks()
    scene = Scene(swimmers([(300, 200)]), np.array([(280.0, 180, 320, 220)]), np.zeros(1, np.int64))
    bank = SceneBank([scene], np.ones(1), {scene: np.array([(100.0, 100, 20, 1)])}, detector.class_names)
    torch.manual_seed(0)
    with join_processes("cpu") as processes:
        cascade_training.train_for_recall(lookout, bank, Recipe(steps=3, pixels=80_000, rate=1e-3), processes, 0, float)
    return lookout


def test_small_batches_leave_the_normalisation_and_the_result_lies_halfway_to_the_start(monkeypatch):
    start, halfway = load_networks()[0], trained_lookout()
    monkeypatch.setattr(cascade_training, "KEPT_OF_START", 0.0)
    whole_way = trained_lookout()

    before, middle, after = (each.head.weight.detach().numpy() for each in (start, halfway, whole_way))
    assert np.abs(after - before).max() > 1e-4
    assert middle == pytest.approx((before + after) / 2, abs=1e-6)
    assert torch.equal(halfway.stem[1].running_mean, start.stem[1].running_mean)
