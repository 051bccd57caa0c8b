"""The verifier's network: the first three stages of DETR's backbone, and a small head in place of all the rest."""

import copy

import torch
from torch import Tensor, nn

from yolo_bev_ros.detection.verifier.crops import CROP_PX
from yolo_bev_ros.model.blocks import Conv
from yolo_bev_ros.model.detr import STAGES, Backbone

STAGE_COUNT, HEAD_CHANNELS = 3, 192
LOGIT_WEIGHTS = (0.5, 0.5)
MIDDLE = slice(2, 6)


class VerifierNetwork(nn.Module):
    """Takes crops as RGB in 0..1, [batch, 3, row, column]."""

    def __init__(self) -> None:
        super().__init__()
        self.backbone = Backbone(STAGE_COUNT)
        self.head = nn.Sequential(
            Conv(4 * STAGES[STAGE_COUNT - 1][1], HEAD_CHANNELS),
            Conv(HEAD_CHANNELS, HEAD_CHANNELS, 3),
            Conv(HEAD_CHANNELS, HEAD_CHANNELS, 3, 2),
            nn.Conv2d(HEAD_CHANNELS, 256, CROP_PX // 32),
            nn.ReLU(inplace=True),
            nn.Conv2d(256, 2, 1),
        )

    def forward(self, crops: Tensor) -> Tensor:
        """Two logits for each: that a person is in the water at the middle, and that DETR would see a person there."""
        return self.head(self.backbone(crops)).flatten(1)


class ServedVerifier(nn.Module):
    """Takes uint8 BGR, [batch, row, column, 3], and gives [batch, 1, field]: one logit, then the middle's features."""

    def __init__(self, network: VerifierNetwork) -> None:
        super().__init__()
        self.network = copy.deepcopy(network).eval()
        first = self.network.backbone.conv1
        first.weight.data = first.weight.data.flip(1) / 255
        last = self.network.head[-1]
        assert isinstance(last, nn.Conv2d) and last.bias is not None
        self.network.head[-1] = nn.Flatten()
        self.mix = nn.Linear(last.in_channels, 1)
        self.mix.weight.data = torch.tensor([LOGIT_WEIGHTS]) @ last.weight.data.flatten(1)
        self.mix.bias.data = torch.tensor([LOGIT_WEIGHTS]) @ last.bias.data

    def forward(self, images: Tensor) -> Tensor:
        features = self.network.backbone(images.float().permute(0, 3, 1, 2))
        logits = self.mix(self.network.head(features))
        return torch.cat((logits, features[:, :, MIDDLE, MIDDLE].mean((2, 3))), 1)[:, None]
