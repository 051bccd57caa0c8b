"""One network in training: its weights, their running average, and its optimiser."""

import copy
from typing import Any

import torch
from torch import Tensor, nn

from yolo_bev_ros.detection.boxes import OBJECT_FIELD
from yolo_bev_ros.model.lookout import Lookout
from yolo_bev_ros.model.yolo_bev import YoloBev
from yolo_bev_ros.training.losses import detector_loss, drift_loss, lookout_loss
from yolo_bev_ros.training.processes import Processes

WEIGHT_DECAY = 0.05
MAX_GRADIENT_NORM = 5.0
LONGEST_MEMORY_STEPS = 250
FINE_TUNING_WATER_WEIGHT = 3.0
"""Normalised by statistics of all its views together, a trained detector is warier of smudges in a window than its
loss asks. A fine-tune at a weight of 1 unlearns that, and adds false people."""
SMALL_BATCH_WATER_WEIGHT = 2.0
DRIFT_WEIGHT = 3.0


class Learner:
    def __init__(
        self, network: Lookout | YoloBev, processes: Processes, fine_tuning: bool, small_batches: bool = False
    ) -> None:
        """The given network becomes the running average, which is what is scored and saved."""
        self.average = network
        # Small batches, or a fine-tune's batches of one sea, would only unsettle the normalisation.
        self._live = copy.deepcopy(network).train(not (fine_tuning or small_batches))
        self._water_weight = SMALL_BATCH_WATER_WEIGHT if small_batches else 1.0
        self._start = copy.deepcopy(network).eval().requires_grad_(False) if fine_tuning else None
        self._processes = processes
        self._parameters = list(self._live.parameters())
        self._live_state, self._average_state = floats_of(self._live), floats_of(network)
        groups = [
            {"params": [each for each in self._parameters if each.ndim > 1], "weight_decay": WEIGHT_DECAY},
            {"params": [each for each in self._parameters if each.ndim <= 1], "weight_decay": 0.0},
        ]
        self._optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), foreach=True)

    def learn(
        self, images: Tensor, boxes: Tensor, class_ids: Tensor, is_drawn: Tensor, step: int, rate: float
    ) -> float:
        """One step. Returns the loss, averaged over the processes."""
        loss = self._loss(images, boxes, class_ids, is_drawn)
        self._optimiser.zero_grad()
        loss.backward()
        loss = loss.detach()
        self._processes.average([loss, *(each.grad for each in self._parameters if each.grad is not None)])
        nn.utils.clip_grad_norm_(self._parameters, MAX_GRADIENT_NORM, foreach=True)
        for group in self._optimiser.param_groups:
            group["lr"] = rate
        self._optimiser.step()
        follow(self._average_state, self._live_state, step)
        return loss.item()

    def agree(self) -> None:
        """Each process has normalised its own batches. After this, one checkpoint holds the state of them all."""
        buffers = [*self._live.buffers(), *self.average.buffers()]
        self._processes.average([each for each in buffers if each.is_floating_point()])

    def state_dict(self) -> dict[str, Any]:
        return {name: part.state_dict() for name, part in self._parts.items()}

    def load_state_dict(self, state: dict[str, Any]) -> None:
        for name, part in self._parts.items():
            part.load_state_dict(state[name])

    @property
    def _parts(self) -> dict[str, Any]:
        return {"live": self._live, "average": self.average, "optimiser": self._optimiser}

    def _loss(self, images: Tensor, boxes: Tensor, class_ids: Tensor, is_drawn: Tensor) -> Tensor:
        """A fine-tune answers drawn scenes as it did at its start. That keeps it from forgetting, where their labels
        would teach it the simulator's look at the cost of real people."""
        levels = _answer(self._live, images)
        if self._start is None:
            return self._label_loss(levels, boxes, class_ids, self._water_weight)
        loss, is_real = images.new_zeros(()), ~is_drawn
        if is_real.any():
            real = [level[is_real] for level in levels], boxes[is_real], class_ids[is_real]
            loss = loss + is_real.float().mean() * self._label_loss(*real, FINE_TUNING_WATER_WEIGHT)
        if is_drawn.any():
            now, earlier = [level[is_drawn] for level in levels], _answer(self._start, images[is_drawn])
            loss = loss + is_drawn.float().mean() * DRIFT_WEIGHT * self._drift_loss(now, earlier)
        return loss

    def _label_loss(self, levels: list[Tensor], boxes: Tensor, class_ids: Tensor, water_weight: float) -> Tensor:
        if isinstance(self._live, Lookout):
            return lookout_loss(levels[0], boxes, class_ids)
        return detector_loss(levels, self._live.strides_px, self._live.anchors, boxes, class_ids, water_weight)

    def _drift_loss(self, now: list[Tensor], earlier: list[Tensor]) -> Tensor:
        if isinstance(self._live, Lookout):
            return drift_loss(now[0].flatten(2).mT, earlier[0].flatten(2).mT, object_field=0)
        cells, earlier_cells = (torch.cat([level.flatten(1, 3) for level in each], 1) for each in (now, earlier))
        return drift_loss(cells, earlier_cells, OBJECT_FIELD)


def _answer(network: Lookout | YoloBev, images: Tensor) -> list[Tensor]:
    in_bf16 = images.is_cuda and torch.cuda.is_bf16_supported(including_emulation=False)
    with torch.autocast(images.device.type, torch.bfloat16, in_bf16):
        return [network(images)] if isinstance(network, Lookout) else network(images)


def follow(average: list[Tensor], live: list[Tensor], step: int) -> None:
    """Updates a running average. It remembers an eighth of the steps so far, and so keeps up in a short run too."""
    torch._foreach_lerp_(average, live, 1 / min(1 + step / 8, LONGEST_MEMORY_STEPS))


def floats_of(network: nn.Module) -> list[Tensor]:
    """Its weights and statistics."""
    return [each for each in network.state_dict().values() if each.is_floating_point()]
