"""The lookout: a network small enough to read every pixel, which tells YOLO-BEV where to look."""

import math

from torch import Tensor, nn

from yolo_bev_ros.model.blocks import Conv

SHARE_OF_CELLS_AFLOAT = 0.005


class Lookout(nn.Module):
    """Takes RGB in 0..1, [batch, 3, row, column]."""

    def __init__(self) -> None:
        super().__init__()
        self.stem = nn.Sequential(nn.Conv2d(3, 16, 4, 4, bias=False), nn.BatchNorm2d(16), nn.ReLU(inplace=True))
        self.body = nn.Sequential(Conv(16, 32, 3, 2), Conv(32, 48, 3, 2), Conv(48, 48, 3), Conv(48, 48, 3))
        self.head = nn.Conv2d(48, 4, 1)
        assert self.head.bias is not None
        self.head.bias.data[0] = math.log(SHARE_OF_CELLS_AFLOAT / (1 - SHARE_OF_CELLS_AFLOAT))

    def forward(self, images: Tensor) -> Tensor:
        """For each 16-pixel cell, [batch, 4, row, column]: the logit that something is afloat there, its x and y
        from the cell's middle in cells, and the logarithm of its longer side in cells."""
        return self.head(self.body(self.stem(images)))
