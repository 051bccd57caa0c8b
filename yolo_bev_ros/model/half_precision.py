"""fp16 versions of the served graphs: half the bytes, with the arithmetic left to the runtime."""

import copy

import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper


def with_half_weights(graph: onnx.ModelProto) -> onnx.ModelProto:
    """Each convolution's weights are stored as fp16, and widened once when the graph is loaded."""
    result = copy.deepcopy(graph)
    weight_names = {node.input[1] for node in result.graph.node if node.op_type == "Conv"}
    for constant in result.graph.initializer:
        if (name := constant.name) in weight_names:
            constant.CopyFrom(
                numpy_helper.from_array(numpy_helper.to_array(constant).astype(np.float16), f"{name}.fp16")
            )
            result.graph.node.insert(0, helper.make_node("Cast", [constant.name], [name], to=TensorProto.FLOAT))
    return result
