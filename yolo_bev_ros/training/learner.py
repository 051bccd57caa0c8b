"""One network in training: its weights, their running average, and its optimiser."""

import copy
from typing import Any

import torch
from torch import Tensor, nn

from yolo_bev_ros.model.lookout import Lookout
from yolo_bev_ros.model.yolo_bev import YoloBev
from yolo_bev_ros.training.losses import detector_loss, lookout_loss
from yolo_bev_ros.training.processes import Processes

WEIGHT_DECAY = 0.05
MAX_GRADIENT_NORM = 5.0
LONGEST_MEMORY_STEPS = 250


class Learner:
    def __init__(self, network: Lookout | YoloBev, processes: Processes, fine_tuning: bool) -> None:
        """The given network becomes the running average, which is what is scored and saved."""
        self.average = network
        # A fine-tune keeps the normalisation as it is: small batches of one sea would only unsettle it.
        self._live = copy.deepcopy(network).train(not fine_tuning)
        self._processes = processes
        self._parameters = list(self._live.parameters())
        self._live_state, self._average_state = _floats(self._live), _floats(network)
        groups = [
            {"params": [each for each in self._parameters if each.ndim > 1], "weight_decay": WEIGHT_DECAY},
            {"params": [each for each in self._parameters if each.ndim <= 1], "weight_decay": 0.0},
        ]
        self._optimiser = torch.optim.AdamW(groups, betas=(0.9, 0.99), foreach=True)

    def learn(self, images: Tensor, boxes: Tensor, class_ids: Tensor, step: int, rate: float) -> float:
        """One step. Returns the loss, averaged over the processes."""
        loss = self._loss(images, boxes, class_ids)
        self._optimiser.zero_grad()
        loss.backward()
        loss = loss.detach()
        self._processes.average([loss, *(each.grad for each in self._parameters if each.grad is not None)])
        nn.utils.clip_grad_norm_(self._parameters, MAX_GRADIENT_NORM, foreach=True)
        for group in self._optimiser.param_groups:
            group["lr"] = rate
        self._optimiser.step()
        # The average remembers an eighth of the steps so far, so that it keeps up in a short run too.
        torch._foreach_lerp_(self._average_state, self._live_state, 1 / min(1 + step / 8, LONGEST_MEMORY_STEPS))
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

    def _loss(self, images: Tensor, boxes: Tensor, class_ids: Tensor) -> Tensor:
        network = self._live
        in_bf16 = images.is_cuda and torch.cuda.is_bf16_supported(including_emulation=False)
        with torch.autocast(images.device.type, torch.bfloat16, in_bf16):
            answer = network(images)
        if isinstance(network, Lookout):
            return lookout_loss(answer, boxes, class_ids)
        return detector_loss(answer, network.strides_px, network.anchors, boxes, class_ids)


def _floats(network: nn.Module) -> list[Tensor]:
    return [each for each in network.state_dict().values() if each.is_floating_point()]
