"""Real model files that misbehave."""

from dataclasses import replace

import numpy as np
import onnx
from onnx import compose, parser

from yolo_bev_ros.detection.model_file import SHIPPED_MODEL, read_model, write_model

# On a white picture its matrices do not fit, and on a black one it takes the root of a negative number.
SPOILER = """
<ir_version: 8, opset_import: ["": 17]>
spoiler (uint8[b, h, w, 3] images, float[b, n, f] sound) => (float[b, n, f] cells) {
    levels = Cast <to = 1> (images)
    mean = ReduceMean <keepdims = 0> (levels)
    brightest = ReduceMax <keepdims = 0> (levels)
    white = Constant <value = float[1] {200.0}> ()
    is_white = Greater (mean, white)
    extra = Cast <to = 7> (is_white)
    one = Constant <value = int64[1] {1}> ()
    length = Add (one, extra)
    ones = ConstantOfShape <value = float[1] {1.0}> (length)
    tiny = Constant <value = float[1, 2] {0.000000001, 0.000000002}> ()
    products = MatMul (ones, tiny)
    scale = ReduceSum <keepdims = 0> (products)
    five = Constant <value = float {5.0}> ()
    above = Sub (brightest, five)
    root = Sqrt (above)
    nudge = Mul (root, scale)
    cells = Add (sound, nudge)
}
"""

CONSTANT_YOLO = """
<ir_version: 8, opset_import: ["": 17], metadata_props: ["names": "{0: 'person'}"]>
crowd (float[1, 3, 640, 640] images) => (float[1, 5, COUNT] output0) {
    mean = ReduceMean <keepdims = 0> (images)
    tiny = Constant <value = float {0.000000001}> ()
    nudge = Mul (mean, tiny)
    output0 = Add (rows, nudge)
}
"""


def write_fragile_model(path):
    """The shipped model, with a lookout that fails on some pictures."""
    model = read_model(SHIPPED_MODEL)
    graphs = {name: _spoiled(graph) if name.startswith("lookout") else graph for name, graph in model.graphs.items()}
    write_model(replace(model, graphs=graphs), path)


def _spoiled(graph):
    lookout = onnx.load_from_string(graph)
    last = next(node for node in lookout.graph.node if "cells" in node.output)
    last.output[0] = "spoiler_sound"
    for node in compose.add_prefix(parser.parse_model(SPOILER), "spoiler_").graph.node:
        for names in (node.input, node.output):
            names[:] = [{"spoiler_images": "images", "spoiler_cells": "cells"}.get(name, name) for name in names]
        lookout.graph.node.append(node)
    return lookout.SerializeToString()


def write_crowd_model(path, side):
    """In Ultralytics' layout. It sees a square of people in every picture."""
    x, y = (np.mgrid[:side, :side].reshape(2, -1) + 0.5) * 640 / side
    model = parser.parse_model(CONSTANT_YOLO.replace("COUNT", str(side**2)))
    rows = np.array([(x, y, *np.full((2, side**2), 8), np.full(side**2, 0.9))], np.float32)
    model.graph.initializer.append(onnx.numpy_helper.from_array(rows, "rows"))
    onnx.save(model, path)
