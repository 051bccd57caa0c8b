"""The verifier's graph: DETR as it is, in int8, and a linear probe on what its backbone sees at a crop's middle."""

import copy
from collections.abc import Sequence

import numpy as np
import onnx
import torch
from onnx import compose, helper, numpy_helper
from torch import Tensor, nn

from yolo_bev_ros.detection.runtimes.openvino_cpu import OpenVinoNetwork
from yolo_bev_ros.detection.verifier.crops import BOX_PX, CROP_PX
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.model.detr import Backbone
from yolo_bev_ros.model.detr_transformer import BACKBONE_CHANNELS, Transformer
from yolo_bev_ros.model.quantisation import quantised
from yolo_bev_ros.model.serving import blank_squares, exported
from yolo_bev_ros.records import FloatArray, Image

MIDDLES = (slice(5, 11), slice(3, 6), slice(1, 4))
"""The cells that lie on the box, in each of the last three stages."""
FEATURES, SIDE_CELLS = 512 + 1024 + 2048, CROP_PX // 32
CHECKED_CROPS, MOST_RELATIVE_ERROR = 16, 0.3
DAMPING = 0.01
"""Of the rounding. The last stage has more inputs than the calibration has patches, which could mislead it."""
LEAST_CHANCE = 0.1
"""DETR gives no chance at all to a real person who is only a dark blur, so its silence counts for little."""
CHANCE_WEIGHT, BIAS = 0.43, 0.4
LARGEST_BOX_RATIO = 2.2
QUERIES_KEPT = 32


class _Features(nn.Module):
    """Takes uint8 BGR, [batch, row, column, 3]. Gives [batch, 1, field]: the features, then the last stage whole."""

    def __init__(self, backbone: Backbone) -> None:
        super().__init__()
        self.backbone = copy.deepcopy(backbone)
        self.backbone.conv1.weight.data = backbone.conv1.weight.data.flip(1) / 255

    def forward(self, images: Tensor) -> Tensor:
        stages = self.backbone(images.float().permute(0, 3, 1, 2))[1:]
        middles = [maps[:, :, middle, middle].mean((2, 3)) for maps, middle in zip(stages, MIDDLES, strict=True)]
        return torch.cat([*middles, stages[-1].permute(0, 2, 3, 1).flatten(1)], 1)[:, None]


class Judge(nn.Module):
    """Takes what the backbone's graph gives. Gives [batch, 1, field]: the logit of a person, and then the features."""

    def __init__(self, transformer: Transformer, probe: FloatArray) -> None:
        """The probe is a bias, and then a weight for each feature."""
        super().__init__()
        self.transformer, self.probe = copy.deepcopy(transformer), torch.tensor(probe, dtype=torch.float32)

    def forward(self, readings: Tensor) -> Tensor:
        features, chance = readings[..., :FEATURES], self._chances(readings).amax(1).clamp(LEAST_CHANCE, 0.998)
        recognition = CHANCE_WEIGHT * (chance / (1 - chance)).log()[:, None, None] + BIAS
        return torch.cat((features @ self.probe[1:, None] + self.probe[0] + recognition, features), 2)

    @torch.no_grad()
    def drop_idle_queries(self, readings: Tensor) -> None:
        """Keeps those that most often recognise whoever is at the middle. The others look elsewhere."""
        chances, best = self._chances(readings).max(1)
        kept = best.bincount(chances, len(self.transformer.queries)).topk(QUERIES_KEPT).indices
        self.transformer.queries.data = self.transformer.queries[kept]

    def _chances(self, readings: Tensor) -> Tensor:
        """[batch, query]: of a person who fits the box at the crop's middle."""
        chances, boxes = self.transformer(readings[..., FEATURES:].reshape(-1, SIDE_CELLS**2, BACKBONE_CHANNELS))
        share = BOX_PX / CROP_PX
        is_centred = (boxes[..., :2] - 0.5).abs().amax(-1) < share / 2
        return chances * (is_centred & (boxes[..., 2:].amax(-1) < LARGEST_BOX_RATIO * share))


@torch.no_grad()
def backbone_graph(backbone: Backbone, crops: Sequence[Image]) -> onnx.ModelProto:
    """Checked on the first few crops, and calibrated on the rest. An InputError if it strays from torch."""
    served, checks = _Features(backbone), crops[:CHECKED_CROPS]
    graph = quantised(exported(served, blank_squares(CROP_PX), {0: "batch"}), crops[CHECKED_CROPS:], DAMPING)
    exact = served(torch.from_numpy(np.stack(checks))).numpy()[..., :FEATURES]
    rounded = np.array(list(OpenVinoNetwork(graph.SerializeToString(), 1)(checks)))[..., :FEATURES]
    if not (error := np.linalg.norm(exact - rounded) / np.linalg.norm(exact)) <= MOST_RELATIVE_ERROR:
        raise InputError(f"the int8 verifier differs from torch by {error:.0%}: are the weights sound?")
    return graph


def with_judge(backbone: onnx.ModelProto, judge: Judge) -> bytes:
    """The whole graph."""
    second = exported(judge, torch.zeros(2, 1, FEATURES + SIDE_CELLS**2 * BACKBONE_CHANNELS), {0: "batch"})
    _store_matrices_as_bytes(second.graph)
    joins = [("cells", "images")]
    return compose.merge_models(backbone, second, joins, prefix2="judge/").SerializeToString()


def _store_matrices_as_bytes(graph: onnx.GraphProto) -> None:
    """The arithmetic stays in floating point, as a transformer's activations have wide outliers."""
    names = {node.input[1] for node in graph.node if node.op_type == "MatMul"}
    for constant in [each for each in graph.initializer if each.name in names and each.dims[-1] > 4]:
        name, weights = constant.name, numpy_helper.to_array(constant)
        scales = np.abs(weights).max(0).clip(1e-12) / 127
        constant.CopyFrom(numpy_helper.from_array((weights / scales).round().astype(np.int8), f"{name}.int8"))
        graph.initializer.append(numpy_helper.from_array(scales.astype(np.float32), f"{name}.scales"))
        graph.node.insert(0, helper.make_node("DequantizeLinear", [constant.name, f"{name}.scales"], [name], axis=1))
