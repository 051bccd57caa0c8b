"""The pyramid poolings that the paper compares with its own RGSPP."""

import torch
from torch import Tensor, nn

from yolo_bev_ros.model.blocks import RGSPP, Conv, pyramid


class SPPF(nn.Module):
    """YOLOv5's."""

    def __init__(self, channels: int):
        super().__init__()
        self.before, self.merge = Conv(channels, channels // 2), Conv(2 * channels, channels)

    def forward(self, features: Tensor) -> Tensor:
        return self.merge(pyramid(self.before(features)))


class SimSPPF(SPPF):
    """YOLOv6's: the same, but with ReLU whatever the rest of the network has."""


class SPPFCSPC(nn.Module):
    """YOLOv7's SPPCSPC, with its pools in series as in SPPF."""

    def __init__(self, channels: int):
        super().__init__()
        self.edge = Conv(channels, channels)
        self.before = nn.Sequential(Conv(channels, channels), Conv(channels, channels, 3), Conv(channels, channels))
        self.after = nn.Sequential(Conv(4 * channels, channels), Conv(channels, channels, 3))
        self.merge = Conv(2 * channels, channels)

    def forward(self, features: Tensor) -> Tensor:
        return self.merge(torch.cat((self.edge(features), self.after(pyramid(self.before(features)))), 1))


POOLINGS = {"rgspp": RGSPP, "sppf": SPPF, "simsppf": SimSPPF, "sppfcspc": SPPFCSPC}
