"""The served graphs, rewritten for a GPU."""

import numpy as np
import onnx
from onnx import TensorProto, compose, helper, numpy_helper

from yolo_bev_ros.detection.pyramid import SHRINK


def in_half_precision(graph: bytes) -> bytes:
    """Inputs and outputs keep their types."""
    from onnxruntime.transformers.float16 import convert_float_to_float16
    from onnxruntime.transformers.onnx_model import OnnxModel

    half = OnnxModel(convert_float_to_float16(onnx.load_from_string(graph), keep_io_types=True))
    half.topological_sort()
    return bytes(half.model.SerializeToString())


def over_the_pyramid(lookout_graph: bytes, sizes_px: list[tuple[int, int]]) -> bytes:
    """One graph that shrinks the frame itself and gives the lookout's cells for each of these sizes."""
    lookout = onnx.load_from_string(lookout_graph)
    nodes = [
        helper.make_node("Cast", ["images"], ["frame"], to=TensorProto.FLOAT),
        helper.make_node("Transpose", ["frame"], ["0/planes"], perm=(0, 3, 1, 2)),
    ]
    constants = [_whole_numbers("corner", (0, 0)), _whole_numbers("sides", (2, 3))]
    outputs = []
    for level, size_px in enumerate(sizes_px):
        copy = compose.add_prefix(lookout, f"{level}/").graph
        if level:
            constants.append(_whole_numbers(f"{level}/size", size_px))
            block = {"kernel_shape": (SHRINK, SHRINK), "strides": (SHRINK, SHRINK)}
            nodes += [
                helper.make_node("AveragePool", [f"{level - 1}/planes"], [f"{level}/shrunk"], **block),  # type: ignore[arg-type]
                helper.make_node("Slice", [f"{level}/shrunk", "corner", f"{level}/size", "sides"], [f"{level}/planes"]),
            ]
        nodes += [helper.make_node("Transpose", [f"{level}/planes"], [copy.input[0].name], perm=(0, 2, 3, 1))]
        nodes += copy.node
        constants += copy.initializer
        outputs.append(helper.make_tensor_value_info(copy.output[0].name, TensorProto.FLOAT, None))
    frame = helper.make_tensor_value_info("images", TensorProto.UINT8, (1, *sizes_px[0], 3))
    graph = helper.make_graph(nodes, "pyramid", [frame], outputs, constants)
    model = helper.make_model(graph, ir_version=lookout.ir_version, opset_imports=lookout.opset_import)
    return model.SerializeToString()


def _whole_numbers(name: str, values: tuple[int, ...]) -> TensorProto:
    return numpy_helper.from_array(np.array(values, np.int64), name)
