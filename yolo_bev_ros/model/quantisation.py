"""int8 versions of the served graphs. NNCF places the quantisers; its defaults for their values lose people."""

import copy
import logging
from collections.abc import Sequence
from typing import Any

import numpy as np
import onnx
import torch
from onnx import helper, numpy_helper
from torch import Tensor, nn
from torch.nn import functional

from yolo_bev_ros.detection.usage_statistics import switch_off_usage_statistics
from yolo_bev_ros.model.lookout import Lookout
from yolo_bev_ros.model.rounding import DAMPING, round_weights
from yolo_bev_ros.records import Image

BYTE_SCALE = 2.0**-8  # any but 1, which OpenVINO optimises away before it sees that the input is quantised
SAMPLES_AT_ONCE = 16


@torch.no_grad()
def with_even_channels(lookout: Lookout, samples: Sequence[Image]) -> Lookout:
    """The same function, with the channels of each layer brought to one range, as they must share 256 steps."""
    lookout = copy.deepcopy(lookout).eval()
    blocks: list[Any] = [lookout.stem, *lookout.body]
    peaks = [torch.zeros(block[0].out_channels) for block in blocks]
    for sample in samples:
        features = torch.from_numpy(sample[None, ..., ::-1] / 255).float().permute(0, 3, 1, 2)
        for block, peak in zip(blocks, peaks, strict=True):
            features = block(features)
            peak.copy_(torch.maximum(peak, features.amax((0, 2, 3))))
    followers: list[nn.Conv2d] = [*(block[0] for block in blocks[1:]), lookout.head]
    for block, peak, follower in zip(blocks, peaks, followers, strict=True):
        share = (peak / peak.max().clamp(min=1e-6)).clamp(min=0.1)
        block[1].weight /= share
        block[1].bias /= share
        follower.weight *= share[:, None, None]
    return lookout


def quantised(graph: onnx.ModelProto, samples: Sequence[Image], damping: float = DAMPING) -> onnx.ModelProto:
    """A graph with QuantizeLinear and DequantizeLinear nodes, calibrated on images of one shape."""
    result = _with_quantisers(graph, samples)
    _replace_weights(result, graph, _input_moments(graph, samples), damping)
    _read_bytes_as_they_are(result)
    return result


def _with_quantisers(graph: onnx.ModelProto, samples: Sequence[Image]) -> onnx.ModelProto:
    switch_off_usage_statistics()
    import nncf
    from nncf.quantization.range_estimator import RangeEstimatorParametersSet

    nncf.set_log_level(logging.ERROR)
    # The strongest activations are the people. The default range, a mean of maxima over mostly empty water, clips them.
    advanced = nncf.AdvancedQuantizationParameters(
        activations_range_estimator_params=RangeEstimatorParametersSet.MINMAX, disable_bias_correction=True
    )
    batches = [{"images": batch} for batch in _batches(samples)]
    return nncf.quantize(
        copy.deepcopy(graph),
        nncf.Dataset(batches),
        preset=nncf.QuantizationPreset.MIXED,
        subset_size=len(batches),
        advanced_parameters=advanced,
    )


def _batches(samples: Sequence[Image]) -> list[Image]:
    return [np.stack(samples[i : i + SAMPLES_AT_ONCE]) for i in range(0, len(samples), SAMPLES_AT_ONCE)]


def _convolutions(graph: onnx.ModelProto) -> list[onnx.NodeProto]:
    return [node for node in graph.graph.node if node.op_type == "Conv"]


def _input_moments(graph: onnx.ModelProto, samples: Sequence[Image]) -> dict[str, Tensor]:
    """For each ungrouped convolution, by name: the sum of the outer products of the patches that it reads."""
    switch_off_usage_statistics()
    import openvino

    shapes = {
        node.name: {a.name: helper.get_attribute_value(a) for a in node.attribute} for node in _convolutions(graph)
    }
    nodes = [node for node in _convolutions(graph) if shapes[node.name]["group"] == 1]
    core = openvino.Core()
    tapped = core.read_model(graph.SerializeToString())
    tapped.add_outputs(sorted({node.input[0] for node in nodes}))
    run = core.compile_model(tapped, "CPU", {"INFERENCE_PRECISION_HINT": "f32"})
    moments: dict[str, Any] = {node.name: 0 for node in nodes}
    for batch in _batches(samples):
        tensors = run(batch)
        for node in nodes:
            shape, features = shapes[node.name], torch.from_numpy(tensors[node.input[0]])
            patches = functional.unfold(features, shape["kernel_shape"], 1, shape["pads"][:2], shape["strides"])
            columns = patches.transpose(0, 1).flatten(1)
            moments[node.name] += (columns @ columns.T).double()
    return moments


def _replace_weights(
    graph: onnx.ModelProto, original: onnx.ModelProto, moments: dict[str, Tensor], damping: float
) -> None:
    constants = {constant.name: constant for constant in original.graph.initializer}
    exact = {node.name: numpy_helper.to_array(constants[node.input[1]]) for node in _convolutions(original)}
    makers = {output: node for node in graph.graph.node for output in node.output}
    for node in _convolutions(graph):
        if node.input[1] not in makers:  # NNCF left it in floating point
            continue
        weights = exact[node.name]
        whole, scales = round_weights(torch.tensor(weights).flatten(1), moments.get(node.name), damping)
        whole_name, scales_name = makers[node.input[1]].input[:2]
        _set_constant(graph, whole_name, whole.numpy().reshape(weights.shape).astype(np.int8))
        _set_constant(graph, scales_name, scales.numpy().astype(np.float32))


def _read_bytes_as_they_are(graph: onnx.ModelProto) -> None:
    """Pixels are already bytes: turning them into floats and back would take a fifth of the lookout's time."""
    makers = {output: node for node in graph.graph.node for output in node.output}
    first = step = _convolutions(graph)[0]
    while step.op_type != "Cast":
        step = makers[step.input[0]]
        if step.op_type in ("QuantizeLinear", "DequantizeLinear"):
            step.CopyFrom(helper.make_node("Identity", step.input[:1], step.output, step.name))
    step.CopyFrom(helper.make_node("DequantizeLinear", [step.input[0], "byte_scale", "byte_zero"], step.output))
    _set_constant(graph, "byte_scale", np.array(BYTE_SCALE, np.float32))
    _set_constant(graph, "byte_zero", np.array(0, np.uint8))
    scales = next(constant for constant in graph.graph.initializer if constant.name == makers[first.input[1]].input[1])
    _set_constant(graph, scales.name, numpy_helper.to_array(scales) / np.float32(BYTE_SCALE))
    _drop_unused_constants(graph)


def _drop_unused_constants(graph: onnx.ModelProto) -> None:
    used = {name for node in graph.graph.node for name in node.input}
    for constant in [constant for constant in graph.graph.initializer if constant.name not in used]:
        graph.graph.initializer.remove(constant)


def _set_constant(graph: onnx.ModelProto, name: str, value: np.ndarray) -> None:
    constants = graph.graph.initializer
    slot = next((constant for constant in constants if constant.name == name), None) or constants.add()
    slot.CopyFrom(numpy_helper.from_array(value, name))
