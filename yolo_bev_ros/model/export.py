"""From trained weights to a model file's contents, each graph checked before it goes in."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import torch

from yolo_bev_ros.detection import Detector
from yolo_bev_ros.detection.model_file import (
    DETECTOR,
    LOOKOUT,
    LOOKOUT_INT8,
    WINDOWS_INT8,
    HeadLevel,
    Manifest,
    Model,
    check_class_names,
)
from yolo_bev_ros.detection.runtimes.openvino_cpu import OpenVinoNetwork
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.evaluation.pictures import read_picture
from yolo_bev_ros.model.agreement import Agreement
from yolo_bev_ros.model.calibration import collect_samples
from yolo_bev_ros.model.lookout import Lookout
from yolo_bev_ros.model.quantisation import quantised, with_even_channels
from yolo_bev_ros.model.serving import as_cells, to_onnx
from yolo_bev_ros.model.yolo_bev import STRIDES_PX, YoloBev
from yolo_bev_ros.settings.detection import DetectionSettings

MAX_LOGIT_ERROR = 0.01
WINDOW_LEVELS = 3  # the coarsest head's boxes are larger than a window
MAX_PICTURES = 320
MIN_PEOPLE_CHECKED = 20
MAX_SHARE_CHANGED = 0.01


def fp32_model(lookout: Lookout, detector: YoloBev, class_names: Sequence[str]) -> Model:
    if len(class_names) != detector.class_count:
        raise InputError(f"the weights have {detector.class_count} classes, but {len(class_names)} are named")
    levels = tuple(
        HeadLevel(stride_px=stride_px, anchors_px=anchors_px)
        for stride_px, anchors_px in zip(STRIDES_PX, detector.anchors.tolist(), strict=True)
    )
    manifest = Manifest(class_names=check_class_names(tuple(class_names)), levels=levels)
    return Model(manifest, {LOOKOUT: _checked_graph(lookout), DETECTOR: _checked_graph(detector)})


def with_int8(model: Model, lookout: Lookout, detector: YoloBev, pictures: Sequence[Path]) -> tuple[Model, Agreement]:
    """Calibrated on every other picture and checked on the rest. An InputError if it finds other people than fp32."""
    pictures = pictures[:: -(-len(pictures) // MAX_PICTURES) or 1]
    samples = collect_samples(map(read_picture, pictures[::2]), OpenVinoNetwork(model.graphs[LOOKOUT], 1))
    if not samples.windows:
        raise InputError("the calibration pictures show nothing afloat")
    int8_graphs = {
        LOOKOUT_INT8: quantised(to_onnx(with_even_channels(lookout, samples.crops)), samples.crops).SerializeToString(),
        WINDOWS_INT8: quantised(to_onnx(detector, WINDOW_LEVELS), samples.windows).SerializeToString(),
    }
    faster = replace(model, graphs={**model.graphs, **int8_graphs})
    # Passed off as the exact graphs, they run on any machine, whether or not it would choose int8.
    stand_in = replace(model, graphs={LOOKOUT: int8_graphs[LOOKOUT_INT8], DETECTOR: int8_graphs[WINDOWS_INT8]})
    return faster, _checked_agreement(model, stand_in, pictures[1::2])


@torch.no_grad()
def _checked_graph(network: Lookout | YoloBev) -> bytes:
    graph = to_onnx(network).SerializeToString()
    image = np.random.default_rng(0).integers(40, 140, (128, 160, 3), np.uint8)
    rgb = torch.from_numpy(image[None, ..., ::-1] / 255).float().permute(0, 3, 1, 2)
    error = np.abs(next(OpenVinoNetwork(graph, 1)([image])) - as_cells(network, rgb)[0].numpy()).max()
    if not error <= MAX_LOGIT_ERROR:
        raise InputError(f"the exported {type(network).__name__} differs from torch by {error}: are the weights sound?")
    return graph


def _checked_agreement(exact: Model, fast: Model, pictures: Sequence[Path]) -> Agreement:
    exact_detector, fast_detector = (Detector(DetectionSettings(runtime="openvino"), model) for model in (exact, fast))
    agreement = Agreement()
    for image in map(read_picture, pictures):
        agreement.add(exact_detector.detect_still(image), fast_detector.detect_still(image))
    if agreement.people < MIN_PEOPLE_CHECKED:
        raise InputError(f"too few people to check int8 on: give pictures with {2 * MIN_PEOPLE_CHECKED} or more in all")
    if max(agreement.lost, agreement.added) > MAX_SHARE_CHANGED * agreement.people:
        raise InputError(f"int8 is not safe: {agreement}. Calibrate on more pictures, or export without --calibrate")
    return agreement
