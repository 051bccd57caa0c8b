"""YOLO-BEV: YOLOv5 with C2fSESA blocks, RGSPP and the four-level PAN+, each of which can be switched off."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn import functional

from yolo_bev_ros.detection.class_names import CLASS_NAMES
from yolo_bev_ros.model.architecture import Architecture
from yolo_bev_ros.model.blocks import C3, C2fSESA, Conv
from yolo_bev_ros.model.pooling import POOLINGS, SimSPPF

STRIDES_PX = (4, 8, 16, 32)
ANCHORS_PX = (
    ((5, 6), (9, 7), (9, 13)),
    ((17, 13), (15, 25), (29, 21)),
    ((28, 42), (52, 32), (56, 64)),
    ((120, 70), (80, 130), (220, 180)),
)
ANCHORS_PER_CELL = 3
BOX_FIELDS = 5  # x, y, width, height, object


class YoloBev(nn.Module):
    """Takes RGB in 0..1, [batch, 3, row, column], with sides a multiple of 32."""

    anchors: Tensor

    def __init__(self, architecture: Architecture | None = None, class_names: Sequence[str] = CLASS_NAMES):
        super().__init__()
        self.architecture = architecture = architecture or Architecture()
        self.class_names = tuple(class_names)
        finest = 0 if architecture.pan_plus else 1
        self.strides_px = STRIDES_PX[finest:]
        block = C2fSESA if architecture.c2f_sesa else C3
        c1, c2, c3, c4, c5 = (architecture.width << level for level in range(5))
        self.backbone = nn.ModuleList(
            (
                nn.Sequential(Conv(3, c1, 6, 2), Conv(c1, c2, 3, 2), block(c2, c2, 1, shortcut=True)),
                nn.Sequential(Conv(c2, c3, 3, 2), block(c3, c3, 2, shortcut=True)),
                nn.Sequential(Conv(c3, c4, 3, 2), block(c4, c4, 3, shortcut=True)),
                nn.Sequential(Conv(c4, c5, 3, 2), block(c5, c5, 1, shortcut=True), POOLINGS[architecture.pooling](c5)),
            )
        )
        neck = (c2, c3, c4)[finest:]
        self.lateral = nn.ModuleList(Conv(2 * c, c) for c in neck[::-1])
        self.top_down = nn.ModuleList(block(2 * c, c) for c in neck[::-1])
        self.shrink = nn.ModuleList(Conv(c, c, 3, 2) for c in neck)
        self.bottom_up = nn.ModuleList(block(2 * c, 2 * c) for c in neck)
        self.heads = nn.ModuleList(_head(c, len(class_names)) for c in (*neck, c5))
        self.register_buffer("anchors", torch.tensor(ANCHORS_PX[finest:], dtype=torch.float32))
        if architecture.activation == "silu":
            _use_silu(self)

    def forward(self, images: Tensor) -> list[Tensor]:
        """Logits for each level, finest first: [batch, anchor, row, column, (x, y, w, h, object, classes...)]."""
        return [logits.unflatten(1, (ANCHORS_PER_CELL, -1)).permute(0, 1, 3, 4, 2) for logits in self.head_maps(images)]

    def head_maps(self, images: Tensor) -> list[Tensor]:
        """The same logits as the heads give them: [batch, anchor * field, row, column]."""
        stages, features = [], images
        for stage in self.backbone:
            features = stage(features)
            stages.append(features)
        laterals = []
        for lateral, block, skip in zip(self.lateral, self.top_down, stages[-2::-1], strict=False):
            laterals.append(lateral(features))
            features = block(torch.cat((functional.interpolate(laterals[-1], scale_factor=2.0), skip), 1))
        levels = [features]
        for shrink, block, skip in zip(self.shrink, self.bottom_up, laterals[::-1], strict=True):
            levels.append(block(torch.cat((shrink(levels[-1]), skip), 1)))
        return [head(level) for head, level in zip(self.heads, levels, strict=True)]


def _use_silu(module: nn.Module) -> None:
    if isinstance(module, Conv):
        module[2] = nn.SiLU(inplace=True)
    elif not isinstance(module, SimSPPF):
        for child in module.children():
            _use_silu(child)


def _head(channels: int, class_count: int) -> nn.Conv2d:
    head = nn.Conv2d(channels, ANCHORS_PER_CELL * (BOX_FIELDS + class_count), 1)
    assert head.bias is not None
    head.bias.data.view(ANCHORS_PER_CELL, -1)[:, 4] = -6.0  # nearly every cell is water
    return head
