"""The networks as they are served: ONNX graphs that take uint8 BGR, [batch, row, column, 3], as cameras deliver it."""

import copy
import io
import warnings

import torch
from torch import Tensor, nn

from yolo_bev_ros.model.lookout import Lookout
from yolo_bev_ros.model.yolo_bev import YoloBev


class Served(nn.Module):
    def __init__(self, network: Lookout | YoloBev):
        super().__init__()
        self.network = copy.deepcopy(network)
        first = next(module for module in self.network.modules() if isinstance(module, nn.Conv2d))
        first.weight.data = first.weight.data.flip(1) / 255

    def forward(self, images: Tensor) -> Tensor:
        planes = images.permute(0, 3, 1, 2).float()
        maps = self.network.head_maps(planes) if isinstance(self.network, YoloBev) else [self.network(planes)]
        return torch.cat([level.permute(0, 2, 3, 1).flatten(1, 2) for level in maps], 1)


def to_onnx(network: Lookout | YoloBev) -> bytes:
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        torch.onnx.export(
            Served(network).eval(),
            (torch.zeros(2, 96, 96, 3, dtype=torch.uint8),),
            file,  # type: ignore[arg-type]
            input_names=["images"],
            output_names=["cells"],
            dynamic_axes={"images": {0: "batch", 1: "height", 2: "width"}},
            opset_version=17,
            dynamo=False,
        )
    return file.getvalue()
