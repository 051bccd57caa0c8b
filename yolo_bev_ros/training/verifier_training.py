"""Trains the verifier on labelled crops, while the whole of DETR teaches it what it knows of people."""

import copy
from collections.abc import Callable

import torch
from torch import Tensor, nn
from torch.nn.functional import binary_cross_entropy_with_logits

from yolo_bev_ros.detection.verifier.crops import CROP_PX
from yolo_bev_ros.model.detr import Detr
from yolo_bev_ros.model.torch_runtime import as_planes
from yolo_bev_ros.model.verifier_network import VerifierNetwork
from yolo_bev_ros.training.augmentation import in_any_conditions
from yolo_bev_ros.training.learner import floats_of, follow
from yolo_bev_ros.training.recipe import Recipe
from yolo_bev_ros.training.scene_bank import batches_ahead
from yolo_bev_ros.training.verifier_examples import ExampleCutter

HEAD_RATE_RATIO = 20.0
"""The head starts from nothing. The backbone must keep what it learnt from COCO."""
LABEL_SMOOTHING, WEIGHT_DECAY, MAX_GRADIENT_NORM = 0.01, 0.05, 2.0


def train_verifier(
    detr: Detr,
    cutter: ExampleCutter,
    recipe: Recipe,
    device: torch.device,
    workers: int,
    report: Callable[[float], object],
) -> VerifierNetwork:
    """Returns the running average of the weights, and reports each step's loss."""
    batches = batches_ahead(lambda rng, _: cutter.cut(rng, max(recipe.pixels // CROP_PX**2, 2)), recipe.steps, workers)
    live = VerifierNetwork()
    live.backbone.load_state_dict(detr.backbone.state_dict(), strict=False)  # it lacks the last stage
    for network in (live, detr):
        network.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    average = copy.deepcopy(live).eval()
    tuned = live.backbone.requires_grad_(False).stages[1:].requires_grad_(True)
    groups = [{"params": tuned.parameters(), "weight_decay": 0.0}, {"params": live.head.parameters()}]
    optimiser = torch.optim.AdamW(groups, weight_decay=WEIGHT_DECAY)  # type: ignore[arg-type]
    for step, examples in enumerate(batches):
        crops = in_any_conditions(as_planes(examples.crops, device))
        loss = _loss(live, detr, crops, examples.is_person.to(device), examples.is_certain.to(device))
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(live.parameters(), MAX_GRADIENT_NORM)
        for group, ratio in zip(optimiser.param_groups, (1, HEAD_RATE_RATIO), strict=True):
            group["lr"] = ratio * recipe.rate_at("verifier", step)
        optimiser.step()
        follow(floats_of(average), floats_of(live), step)
        report(loss.item())
    return average.cpu()


def _loss(network: VerifierNetwork, detr: Detr, crops: Tensor, is_person: Tensor, is_certain: Tensor) -> Tensor:
    with torch.autocast(crops.device.type, torch.bfloat16, crops.is_cuda):
        chances, (own, taught) = detr(crops), network(crops).float().unbind(1)
    wanted = is_person.float().clamp(LABEL_SMOOTHING, 1 - LABEL_SMOOTHING)
    label_loss = binary_cross_entropy_with_logits(own, wanted, is_certain.float())
    return label_loss + binary_cross_entropy_with_logits(taught, chances)
