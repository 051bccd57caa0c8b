"""The building blocks of the networks. Attribute names are the keys of saved weights, so they must not change."""

import torch
from torch import Tensor, nn
from torch.nn import functional


class Conv(nn.Sequential):
    def __init__(self, channels_in: int, channels_out: int, kernel: int = 1, stride: int = 1, groups: int = 1):
        super().__init__(
            nn.Conv2d(channels_in, channels_out, kernel, stride, (kernel - 1) // 2, groups=groups, bias=False),
            nn.BatchNorm2d(channels_out, momentum=0.03),
            nn.ReLU(inplace=True),
        )


class SESA(nn.Module):
    """Squeeze-and-excitation, then spatial attention applied to the original input.

    It pools over its whole input, so a network that holds it must be trained on the sizes that it is served.
    """

    def __init__(self, channels: int):
        super().__init__()
        squeezed = max(channels // 16, 4)
        self.squeeze = nn.Conv2d(channels, squeezed, 1)
        self.excite = nn.Conv2d(squeezed, channels, 1)
        self.spatial = nn.Conv2d(2, 1, 7, padding=3, bias=False)

    def forward(self, features: Tensor) -> Tensor:
        channel_gate = self.excite(self.squeeze(features.mean((2, 3), keepdim=True)).relu()).sigmoid()
        by_channel = features * channel_gate
        pooled = torch.cat((by_channel.mean(1, keepdim=True), by_channel.amax(1, keepdim=True)), 1)
        return (by_channel + features * self.spatial(pooled).sigmoid()).sigmoid()


class Bottleneck(nn.Module):
    def __init__(self, channels: int, shortcut: bool):
        super().__init__()
        self.body = nn.Sequential(Conv(channels, channels, 3), Conv(channels, channels, 3), SESA(channels))
        self.shortcut = shortcut

    def forward(self, features: Tensor) -> Tensor:
        return features + self.body(features) if self.shortcut else self.body(features)


class C2fSESA(nn.Module):
    """YOLOv8's C2f block, with SESA at the end of each bottleneck."""

    def __init__(self, channels_in: int, channels_out: int, depth: int = 1, shortcut: bool = False):
        super().__init__()
        self.split = Conv(channels_in, channels_out)
        self.blocks = nn.ModuleList(Bottleneck(channels_out // 2, shortcut) for _ in range(depth))
        self.merge = Conv((2 + depth) * channels_out // 2, channels_out)

    def forward(self, features: Tensor) -> Tensor:
        parts = list(self.split(features).chunk(2, 1))
        for block in self.blocks:
            parts.append(block(parts[-1]))
        return self.merge(torch.cat(parts, 1))


class C3(nn.Module):
    """YOLOv5's block, which the paper replaces with C2fSESA."""

    def __init__(self, channels_in: int, channels_out: int, depth: int = 1, shortcut: bool = False):
        super().__init__()
        half = channels_out // 2
        self.main, self.edge = Conv(channels_in, half), Conv(channels_in, half)
        self.blocks = nn.ModuleList(nn.Sequential(Conv(half, half), Conv(half, half, 3)) for _ in range(depth))
        self.merge = Conv(channels_out, channels_out)
        self.shortcut = shortcut

    def forward(self, features: Tensor) -> Tensor:
        main = self.main(features)
        for block in self.blocks:
            main = main + block(main) if self.shortcut else block(main)
        return self.merge(torch.cat((main, self.edge(features)), 1))


def pyramid(features: Tensor) -> Tensor:
    """The features beside their maxima over 5, 9 and 13 cells."""
    levels = [features]
    for _ in range(3):
        levels.append(functional.max_pool2d(levels[-1], 5, 1, 2))
    return torch.cat(levels, 1)


class RGSPP(nn.Module):
    """Grouped pyramid pooling. With 512 channels it has the paper's 512,000 parameters.

    The rearrangement of channels is drawn once, within each group, and saved with the weights,
    so that inference is deterministic.
    """

    order: Tensor

    def __init__(self, channels: int, groups: int = 4):
        super().__init__()
        half, per_group = channels // 2, channels // groups
        self.edge = Conv(channels, half, groups=groups)
        self.before = nn.Sequential(
            Conv(channels, half, groups=groups), Conv(half, half, 3, groups=groups), Conv(half, half, groups=groups)
        )
        self.after = nn.Sequential(Conv(4 * half, half, groups=groups), Conv(half, half, 3, groups=groups))
        self.merge = Conv(2 * half, channels, groups=groups)
        self.register_buffer("order", torch.cat([torch.randperm(per_group) + i * per_group for i in range(groups)]))

    def forward(self, features: Tensor) -> Tensor:
        rearranged = features.index_select(1, self.order)
        return self.merge(torch.cat((self.edge(rearranged), self.after(pyramid(self.before(rearranged)))), 1))
