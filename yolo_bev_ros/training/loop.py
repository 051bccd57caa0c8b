"""The training loop: rounds of steps, each seeded by its number and ending in a checkpoint.

A resumed run therefore ends with the same weights as one that was never stopped.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Sequence
from functools import partial
from statistics import fmean

import numpy as np
import torch
from rich.progress import Progress

from yolo_bev_ros.datasets.frames import LabelledFrame
from yolo_bev_ros.datasets.split import Split
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.model.lookout import Lookout
from yolo_bev_ros.model.torch_runtime import torch_detector, torch_networks
from yolo_bev_ros.model.yolo_bev import YoloBev
from yolo_bev_ros.records import PERSON
from yolo_bev_ros.training.curves import Row
from yolo_bev_ros.training.learner import Learner
from yolo_bev_ros.training.mining import find_decoys
from yolo_bev_ros.training.pool import FrameSampler
from yolo_bev_ros.training.processes import Processes
from yolo_bev_ros.training.recipe import Recipe
from yolo_bev_ros.training.run_folder import RunFolder
from yolo_bev_ros.training.scoring import ALL_FLIGHTS, COMPARED, Scores, figure, score_frames, spread
from yolo_bev_ros.training.views import view_at

CURVE_FRAMES = 150
LEAST_STEPS_BETWEEN_SCORES, MOST_SCORES = 200, 20


class Loop:
    def __init__(
        self, recipe: Recipe, split: Split, networks: tuple[Lookout, YoloBev], folder: RunFolder, processes: Processes
    ) -> None:
        """The networks are trained in place."""
        self._recipe, self._folder, self._processes = recipe, folder, processes
        self._lookout, self._detector = networks
        for network in networks:
            network.to(processes.device, memory_format=torch.channels_last)  # type: ignore[call-overload]
        self._sampler = FrameSampler(split.train, self._detector.class_names)
        self._curve_frames = spread(split.val, CURVE_FRAMES)
        named: dict[str, Lookout | YoloBev] = {"lookout": self._lookout, "detector": self._detector}
        self._learners = {
            name: Learner(network, processes, fine_tuning=not recipe.scratch)
            for name, network in named.items()
            if recipe.trains(name)
        }
        self._step = 0
        self._rows: list[Row] = []
        self._scored: tuple[int, Sequence[LabelledFrame], Scores] | None = None

    def score(self, frames: Sequence[LabelledFrame], progress: Callable[[], object] = lambda: None) -> Scores:
        """With the weights as they are now. The first and the last are asked for twice, so the latest is kept."""
        if not self._scored or self._scored[:2] != (self._step, frames):
            detector = torch_detector(self._lookout, self._detector, self._recipe.scored_search)
            self._scored = (self._step, frames, score_frames(frames, detector, progress))
        return self._scored[2]

    def run(self, bar: Progress) -> None:
        self._resume(bar)
        task = bar.add_task("train", total=self._recipe.steps, completed=self._step)
        while self._step < self._recipe.steps:
            row = self._round(partial(bar.advance, task))
            if self._processes.is_first:
                self._record(row, bar)
        bar.remove_task(task)

    def _resume(self, bar: Progress) -> None:
        if state := self._folder.read_checkpoint():
            self._step, self._rows = state["step"], state["rows"]
            for name, learner in self._learners.items():
                learner.load_state_dict(state[name])
            bar.console.print(f"resuming from step {self._step}")
        elif self._processes.is_first:
            self._rows = [{"step": 0, **({} if self._recipe.scratch else self._validation())}]

    def _round(self, advance: Callable[[], object]) -> Row:
        recipe, class_names = self._recipe, self._detector.class_names
        rng = np.random.default_rng((recipe.seed, self._step, self._processes.rank))
        torch.manual_seed(int(rng.integers(2**62)))
        networks = torch_networks(self._lookout, self._detector)
        decoys = partial(
            find_decoys, networks=networks, person_id=class_names.index(PERSON), class_count=len(class_names)
        )
        pool, losses = self._sampler.pool(rng, recipe, decoys), defaultdict(list)
        steps = range(self._step, min(self._step + recipe.round_steps, recipe.steps))
        for step in steps:
            for name, learner in self._learners.items():
                batch = pool.batch(view_at(name, recipe.searches, step), recipe.pixels, self._processes.device)
                losses[name].append(learner.learn(*batch, step, recipe.rate_at(name, step)))
                if not math.isfinite(losses[name][-1]):
                    raise InputError(f"the {name} diverged at step {step + 1}: start again with a lower --rate")
            advance()
        for learner in self._learners.values():
            learner.agree()
        self._step = steps.stop
        return {"step": self._step, **{f"{name}_loss": fmean(values) for name, values in losses.items()}}

    def _record(self, row: Row, bar: Progress) -> None:
        gap = max(LEAST_STEPS_BETWEEN_SCORES, self._recipe.steps // MOST_SCORES)
        if self._step == self._recipe.steps or self._step // gap > (self._rows[-1]["step"] or 0) // gap:
            row |= self._validation()
        self._rows.append(row)
        learners = {name: learner.state_dict() for name, learner in self._learners.items()}
        self._folder.write_curves(self._rows)
        self._folder.write_checkpoint({"step": self._step, "rows": self._rows, **learners})
        measured = ", ".join(f"{name} {figure(value)}" for name, value in row.items() if name != "step")
        bar.console.print(f"step {self._step} of {self._recipe.steps}: {measured}", highlight=False, soft_wrap=True)

    def _validation(self) -> Row:
        if not self._curve_frames:
            return {}
        metrics = self.score(self._curve_frames)[ALL_FLIGHTS]
        return {name: metrics[name] for name in COMPARED}
