"""The verifier's graph: DETR's backbone as it is, in int8, and a linear probe on what it sees at a crop's middle."""

import copy
from collections.abc import Sequence

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn

from yolo_bev_ros.detection.runtimes.openvino_cpu import OpenVinoNetwork
from yolo_bev_ros.detection.verifier.crops import CROP_PX
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.model.detr import Backbone
from yolo_bev_ros.model.quantisation import quantised
from yolo_bev_ros.model.serving import exported
from yolo_bev_ros.records import FloatArray, Image

MIDDLES = (slice(5, 11), slice(3, 6), slice(1, 4))
"""The cells that lie on the box, in each of the last three stages."""
CHECKED_CROPS, MOST_RELATIVE_ERROR = 16, 0.3
DAMPING = 0.01
"""Of the rounding. The last stage has more inputs than the calibration has patches, which could mislead it."""


class _Features(nn.Module):
    """Takes uint8 BGR, [batch, row, column, 3], and gives [batch, 1, feature]."""

    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        self.backbone = copy.deepcopy(backbone)
        self.backbone.conv1.weight.data = backbone.conv1.weight.data.flip(1) / 255

    def forward(self, images: Tensor) -> Tensor:
        stages = zip(self.backbone(images.float().permute(0, 3, 1, 2))[1:], MIDDLES, strict=True)
        return torch.cat([maps[:, :, middle, middle].mean((2, 3)) for maps, middle in stages], 1)[:, None]


@torch.no_grad()
def features_graph(backbone: Backbone, crops: Sequence[Image]) -> onnx.ModelProto:
    """Checked on the first few crops, and calibrated on the rest. An InputError if it strays from torch."""
    served, checks = _Features(backbone), crops[:CHECKED_CROPS]
    graph = quantised(exported(served, CROP_PX, {0: "batch"}), crops[CHECKED_CROPS:], DAMPING)
    exact = served(torch.from_numpy(np.stack(checks))).numpy()
    error = np.linalg.norm(exact - list(OpenVinoNetwork(graph.SerializeToString(), 1)(checks))) / np.linalg.norm(exact)
    if not error <= MOST_RELATIVE_ERROR:
        raise InputError(f"the int8 verifier differs from torch by {error:.0%}: are the weights sound?")
    return graph


def with_probe(features: onnx.ModelProto, probe: FloatArray) -> bytes:
    """The graph with a logit before its features. The probe is a bias, and then a weight for each feature."""
    model = copy.deepcopy(features)
    graph, (output,) = model.graph, model.graph.output
    graph.node[-1].output[0] = "features"
    for name, value in (("probe_bias", probe[:1]), ("probe_weights", probe[1:, None])):
        graph.initializer.append(numpy_helper.from_array(value.astype(np.float32), name))
    graph.node.append(helper.make_node("MatMul", ["features", "probe_weights"], ["probe_sum"]))
    graph.node.append(helper.make_node("Add", ["probe_sum", "probe_bias"], ["logit"]))
    graph.node.append(helper.make_node("Concat", ["logit", "features"], [output.name], axis=2))
    output.CopyFrom(helper.make_tensor_value_info(output.name, onnx.TensorProto.FLOAT, ["batch", 1, len(probe)]))
    return model.SerializeToString()
