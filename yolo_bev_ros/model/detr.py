"""The backbone of DETR (Carion et al. 2020), as published at facebook/detr-resnet-50 under Apache-2.0.

It is a ResNet-50 that has learnt to find the people and things of COCO.
"""

import re

import torch
from torch import Tensor, nn
from torch.nn import functional

HUB_NAME, HUB_PREFIX = "facebook/detr-resnet-50", "model.backbone.conv_encoder.model."
MEAN_RGB, STD_RGB = (0.485, 0.456, 0.406), (0.229, 0.224, 0.225)
STAGES = ((64, 64, 3, 1), (256, 128, 4, 2), (512, 256, 6, 2), (1024, 512, 3, 2))
"""Channels in, inner channels, blocks and stride."""


class Bottleneck(nn.Module):
    """ResNet-50's block, with its normalisation folded into the convolutions."""

    def __init__(self, channels_in: int, inner: int, stride: int) -> None:
        super().__init__()
        self.conv1, self.conv2 = nn.Conv2d(channels_in, inner, 1), nn.Conv2d(inner, inner, 3, stride, 1)
        self.conv3 = nn.Conv2d(inner, 4 * inner, 1)
        self.skip = nn.Conv2d(channels_in, 4 * inner, 1, stride) if channels_in != 4 * inner else nn.Identity()

    def forward(self, features: Tensor) -> Tensor:
        return (self.conv3(self.conv2(self.conv1(features).relu_()).relu_()) + self.skip(features)).relu_()


class Backbone(nn.Module):
    """Takes RGB in 0..1, [batch, 3, row, column], and gives the features of each stage."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.stages = nn.Conv2d(3, 64, 7, 2, 3), nn.ModuleList()
        for channels_in, inner, blocks, stride in STAGES:
            rest = (Bottleneck(4 * inner, inner, 1) for _ in range(blocks - 1))
            self.stages.append(nn.Sequential(Bottleneck(channels_in, inner, stride), *rest))

    def forward(self, images: Tensor) -> list[Tensor]:
        maps = [functional.max_pool2d(self.conv1(images).relu_(), 3, 2, 1)]
        for stage in self.stages:
            maps.append(stage(maps[-1]))
        return maps[1:]


def backbone_from_hub(weights: dict[str, Tensor]) -> Backbone:
    """The backbone with the weights of the hub's model.safetensors. A KeyError if they are another model's."""
    state = {}
    for key, value in weights.items():
        if key.startswith(HUB_PREFIX) and value.ndim == 4:
            norm = re.sub(r"conv(\d)\.weight$", r"bn\1.", key).replace("downsample.0.weight", "downsample.1.")
            gain = weights[f"{norm}weight"] / (weights[f"{norm}running_var"] + 1e-5).sqrt()
            name = key.removeprefix(HUB_PREFIX).removesuffix("weight").replace("downsample.0", "skip")
            name = re.sub(r"layer(\d)", lambda match: f"stages.{int(match[1]) - 1}", name)
            state[f"{name}weight"] = value * gain[:, None, None, None]
            state[f"{name}bias"] = weights[f"{norm}bias"] - weights[f"{norm}running_mean"] * gain
    mean, std = (torch.tensor(each)[:, None, None] for each in (MEAN_RGB, STD_RGB))
    state["conv1.weight"] /= std
    state["conv1.bias"] -= (state["conv1.weight"] * mean).sum((1, 2, 3))
    backbone = Backbone()
    backbone.load_state_dict(state)
    return backbone.eval().requires_grad_(False)
