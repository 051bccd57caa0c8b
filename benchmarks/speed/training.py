"""A training step

A fine-tune with the default recipe, on the real training frames: cutting and augmenting a batch for each network,
and learning from it. The start includes loading a round's frames and mining their decoys.
"""

import time
from functools import partial

import numpy as np

from benchmarks.frames import prepared_split
from benchmarks.speed.cases import Options
from benchmarks.speed.processes import in_new_process, peak_mb
from benchmarks.speed.report import Report, Row, Timing


def _train(options: Options, launched_s: float) -> Row:
    # Torch is loaded only into the process that is measured.
    import torch

    from yolo_bev_ros.datasets.sets import read_sets
    from yolo_bev_ros.model.torch_runtime import torch_networks
    from yolo_bev_ros.model.weight_files import load_networks
    from yolo_bev_ros.records import PERSON
    from yolo_bev_ros.training.learner import Learner
    from yolo_bev_ros.training.mining import find_decoys
    from yolo_bev_ros.training.pool import FrameSampler
    from yolo_bev_ros.training.processes import Processes
    from yolo_bev_ros.training.recipe import Recipe
    from yolo_bev_ros.training.views import view_at

    recipe, device = Recipe(), torch.device("cuda" if options.on_gpu else "cpu")
    lookout, detector = (network.to(device, memory_format=torch.channels_last) for network in load_networks())
    names, networks = detector.class_names, torch_networks(lookout, detector)
    decoys = partial(find_decoys, networks=networks, person_id=names.index(PERSON), class_count=len(names))
    library = FrameSampler(read_sets([prepared_split("train")], names).frames, names)
    pool = library.pool(np.random.default_rng(0), recipe, decoys)
    named = {"lookout": lookout, "detector": detector}
    learners = {name: Learner(network, Processes(device), fine_tuning=True) for name, network in named.items()}
    clocks_s = []
    for step in range(1 + max(round(2 * options.seconds), 1)):  # by default one turn through the detector's views
        for name, learner in learners.items():
            learner.learn(
                *pool.batch(view_at(name, recipe.searches, step), recipe.pixels, device),
                step,
                recipe.rate_at(name, step),
            )
        clocks_s.append((time.time(), time.process_time()))
    timing = Timing.between(clocks_s, peak_mb(), launched_s)
    return {"Device": device.type, "Pixels for each network": f"{recipe.pixels:,}"} | timing.cells("step")


def measure(options: Options, report: Report) -> None:
    prepared_split("train")
    report.add(in_new_process(_train, options, time.time()))
