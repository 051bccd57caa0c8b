"""The networks as they are served: ONNX graphs that take uint8 BGR, [batch, row, column, 3], as cameras deliver it,
and give logits, [batch, cell, field]."""

import copy
import io
import warnings

import onnx
import torch
from torch import Tensor, nn

from yolo_bev_ros.detection.windows import WINDOW_PX
from yolo_bev_ros.model.lookout import Lookout
from yolo_bev_ros.model.yolo_bev import YoloBev


class Served(nn.Module):
    """Gives the same logits as the network, with its first layer rewritten for speed."""

    def __init__(self, network: Lookout | YoloBev, level_count: int | None = None):
        super().__init__()
        self.network = copy.deepcopy(network)
        self.level_count = level_count
        stem = self.network.get_submodule("stem" if isinstance(network, Lookout) else "backbone.0.0")
        assert isinstance(stem, nn.Sequential) and isinstance(stem[0], nn.Conv2d)
        self.run_px = stem[0].stride[1]
        stem[0] = _for_runs_of_pixels(stem[0])

    def forward(self, images: Tensor) -> Tensor:
        batch, height, width, _ = images.shape
        runs = images.float().reshape(batch, height, width // self.run_px, 3 * self.run_px).permute(0, 3, 1, 2)
        return as_cells(self.network, runs, self.level_count)


def as_cells(network: Lookout | YoloBev, planes: Tensor, level_count: int | None = None) -> Tensor:
    maps = network.head_maps(planes) if isinstance(network, YoloBev) else [network(planes)]
    return torch.cat([level.permute(0, 2, 3, 1).flatten(1, 2) for level in maps[:level_count]], 1)


def _for_runs_of_pixels(first: nn.Conv2d) -> nn.Conv2d:
    """The same convolution, reading each stride's run of BGR bytes as the channels of one pixel.

    Three channels fill a CPU's vectors badly, and a run is how the bytes already lie in memory.
    """
    (rows, columns), run_px, padding = first.kernel_size, first.stride[1], int(first.padding[1])
    weight = first.weight.data.flip(1).unflatten(3, (columns // run_px, run_px)) / 255
    kernel, stride = (rows, columns // run_px), (first.stride[0], 1)
    merged = nn.Conv2d(3 * run_px, first.out_channels, kernel, stride, (padding, padding // run_px), bias=False)
    merged.weight.data = weight.permute(0, 4, 1, 2, 3).flatten(1, 2)
    return merged


def to_onnx(network: Lookout | YoloBev, level_count: int | None = None) -> onnx.ModelProto:
    """With a level_count, the coarser heads are left out, and so is all the work that only they need."""
    free_axes = {0: "batch", 1: "height", 2: "width"}
    return exported(Served(network, level_count), blank_squares(WINDOW_PX), free_axes)


def blank_squares(side_px: int) -> Tensor:
    """A batch of uint8 BGR pictures to trace a network on."""
    return torch.zeros(2, side_px, side_px, 3, dtype=torch.uint8)


def exported(served: nn.Module, example: Tensor, free_axes: dict[int, str]) -> onnx.ModelProto:
    """The graph of a network, traced on the example."""
    file = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")  # the newer exporter, which it recommends, needs another package
        torch.onnx.export(
            served.eval(),
            (example,),
            file,  # type: ignore[arg-type]
            input_names=["images"],
            output_names=["cells"],
            dynamic_axes={"images": free_axes},
            opset_version=17,
            dynamo=False,
        )
    return onnx.load_from_string(file.getvalue())
