"""From trained weights to a model file's contents, each graph checked before it goes in."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Literal, cast, get_args

import numpy as np
import torch

from yolo_bev_ros.detection import Detector
from yolo_bev_ros.detection.boxes import sigmoid
from yolo_bev_ros.detection.model_file import DETECTOR, LOOKOUT, LOOKOUT_INT8, WINDOWS_INT8, Model
from yolo_bev_ros.detection.runtimes.openvino_cpu import OpenVinoNetwork
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.model.agreement import Agreement, count_sure
from yolo_bev_ros.model.calibration import collect_samples
from yolo_bev_ros.model.distillation import distilled
from yolo_bev_ros.model.half_precision import with_half_weights
from yolo_bev_ros.model.lookout import Lookout
from yolo_bev_ros.model.quantisation import quantised, with_even_channels
from yolo_bev_ros.model.serving import to_onnx
from yolo_bev_ros.model.torch_runtime import TorchNetwork, manifest_of, torch_detector
from yolo_bev_ros.model.yolo_bev import YoloBev
from yolo_bev_ros.records import Image
from yolo_bev_ros.settings.detection import DetectionSettings

Precision = Literal["fp32", "fp16", "int8"]
Pictures = Sequence[Callable[[], Image]]

MAX_SCORE_ERRORS = {"fp32": 0.001, "fp16": 0.02}
MAX_PICTURES = 320
MIN_PEOPLE_CHECKED = 20
MAX_SHARE_CHANGED = 0.01


def check_precision(name: str) -> Precision:
    if name not in get_args(Precision):
        raise InputError(f"--precision {name}: choose {', '.join(get_args(Precision))}")
    return cast(Precision, name)


def checked_model(
    lookout: Lookout, detector: YoloBev, precision: Precision, pictures: Pictures, distil: bool = False
) -> tuple[Model, str]:
    """Also what the check against torch found. An InputError if it failed. Only int8 needs the pictures."""
    stored: Precision = "fp16" if precision == "fp16" else "fp32"
    (lookout_graph, lookout_error), (graph, error) = _checked_graph(lookout, stored), _checked_graph(detector, stored)
    model = Model(manifest_of(detector), {LOOKOUT: lookout_graph, DETECTOR: graph})
    check = f"{stored} differs from torch by at most {max(lookout_error, error):.1g} in any score"
    if precision != "int8":
        return model, check
    threads = torch.get_num_threads()
    torch.set_num_threads(1)  # the work is thousands of tiny steps, for which threads only wait on each other
    try:
        some = pictures[:: -(-len(pictures) // MAX_PICTURES) or 1]
        model, agreement = _with_int8(model, lookout, detector, some, distil)
    finally:
        torch.set_num_threads(threads)
    return model, f"{check}; on pictures kept out of the calibration, {agreement}"


def _checked_graph(network: Lookout | YoloBev, precision: Precision) -> tuple[bytes, float]:
    exact = to_onnx(network)
    graph = (with_half_weights(exact) if precision == "fp16" else exact).SerializeToString()
    image = np.random.default_rng(0).integers(60, 90, (128, 160, 3), np.uint8)
    image[56:68, 64:90] += np.array((0, 40, 160), np.uint8)  # something afloat, so that some scores are high
    served, trained = (sigmoid(next(run([image]))) for run in (OpenVinoNetwork(graph, 1), TorchNetwork(network)))
    if not (error := float(np.abs(served - trained).max())) <= MAX_SCORE_ERRORS[precision]:
        raise InputError(f"the exported {type(network).__name__} differs from torch by {error}: are the weights sound?")
    return graph, error


def _with_int8(
    model: Model, lookout: Lookout, detector: YoloBev, pictures: Pictures, distil: bool
) -> tuple[Model, Agreement]:
    """Calibrated on every other picture and checked on the rest."""
    exact_detector, agreement = torch_detector(lookout, detector), Agreement()
    exact = [exact_detector.detect_still(load()) for load in pictures[1::2]]
    if sum(map(count_sure, exact)) < MIN_PEOPLE_CHECKED:
        raise InputError(f"too few people to check int8 on: give pictures in which it finds {2 * MIN_PEOPLE_CHECKED}")
    samples = collect_samples((load() for load in pictures[::2]), OpenVinoNetwork(model.graphs[LOOKOUT], 1))
    if not samples.windows:
        raise InputError("the calibration pictures show nothing afloat")
    window_levels = len(detector.strides_px) - 1  # the coarsest head's boxes are larger than a window
    for_windows = to_onnx(distilled(detector, samples.windows) if distil else detector, window_levels)
    int8_graphs = {
        LOOKOUT_INT8: quantised(to_onnx(with_even_channels(lookout, samples.crops)), samples.crops).SerializeToString(),
        WINDOWS_INT8: quantised(for_windows, samples.best_windows).SerializeToString(),
    }
    # Passed off as the exact graphs, they run on any machine, whether or not it would choose int8.
    stand_in = replace(model, graphs={LOOKOUT: int8_graphs[LOOKOUT_INT8], DETECTOR: int8_graphs[WINDOWS_INT8]})
    fast_detector = Detector(DetectionSettings(runtime="openvino", verifier=False), stand_in)
    for found, load in zip(exact, pictures[1::2], strict=True):
        agreement.add(found, fast_detector.detect_still(load()))
    if max(agreement.lost, agreement.added) > MAX_SHARE_CHANGED * agreement.people:
        raise InputError(f"int8 is not safe: {agreement}. Calibrate on more pictures, or export in fp32")
    return replace(model, graphs={**model.graphs, **int8_graphs}), agreement
