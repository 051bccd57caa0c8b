"""The networks run by torch itself, behind the interface of the served ones: no export is needed to search a frame."""

from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import groupby, islice
from typing import Literal

import numpy as np
import torch
from torch import Tensor

from yolo_bev_ros.detection import Detector
from yolo_bev_ros.detection.model_file import HeadLevel, Manifest, Model, check_class_names
from yolo_bev_ros.detection.network import Cells, Networks
from yolo_bev_ros.detection.pyramid import scan_in_bands
from yolo_bev_ros.model.lookout import Lookout
from yolo_bev_ros.model.serving import as_cells
from yolo_bev_ros.model.yolo_bev import YoloBev
from yolo_bev_ros.records import Image
from yolo_bev_ros.settings.detection import DetectionSettings

BATCH_PIXELS = 300_000


def as_planes(images: Sequence[Image] | Tensor, device: torch.device | str = "cpu") -> Tensor:
    """From BGR bytes of one shape to what the networks take."""
    rgb = (images if isinstance(images, Tensor) else torch.from_numpy(np.stack(images))).to(device).flip(3)
    return rgb.permute(0, 3, 1, 2).float().div_(255)


def manifest_of(detector: YoloBev) -> Manifest:
    levels = tuple(
        HeadLevel(stride_px=stride_px, anchors_px=anchors_px)
        for stride_px, anchors_px in zip(detector.strides_px, detector.anchors.tolist(), strict=True)
    )
    return Manifest(class_names=check_class_names(detector.class_names), levels=levels)


class TorchNetwork:
    """For a network in evaluation mode."""

    streams = 1

    def __init__(self, network: Lookout | YoloBev) -> None:
        self._network = network

    @torch.no_grad()
    def __call__(self, images: Iterable[Image]) -> Iterator[Cells]:
        device = next(self._network.parameters()).device
        for shape, alike in groupby(images, key=np.shape):
            while some := list(islice(alike, max(1, BATCH_PIXELS // (shape[0] * shape[1])))):
                yield from as_cells(self._network, as_planes(some, device)).cpu().numpy()


def torch_networks(lookout: Lookout, detector: YoloBev) -> Networks:
    return Networks(partial(scan_in_bands, TorchNetwork(lookout)), TorchNetwork(detector), "torch")


def torch_detector(lookout: Lookout, detector: YoloBev, search: Literal["cascade", "whole"] = "cascade") -> Detector:
    model = Model(manifest_of(detector), graphs={})
    return Detector(DetectionSettings(search=search, verifier=False), model, torch_networks(lookout, detector))
