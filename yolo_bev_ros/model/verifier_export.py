"""From the verifier's trained network to the int8 graph that is served."""

from collections.abc import Sequence

import numpy as np
import torch

from yolo_bev_ros.detection.runtimes.openvino_cpu import OpenVinoNetwork
from yolo_bev_ros.detection.verifier.crops import CROP_PX
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.model.quantisation import quantised
from yolo_bev_ros.model.serving import exported
from yolo_bev_ros.model.verifier_network import ServedVerifier, VerifierNetwork
from yolo_bev_ros.records import Image

MOST_LOGIT_ERROR = 0.35
"""On average. The verifier's logits span about ten."""


@torch.no_grad()
def verifier_graph(network: VerifierNetwork, crops: Sequence[Image]) -> bytes:
    """Calibrated on half of the crops. An InputError if it strays from torch on the rest."""
    served, checks = ServedVerifier(network).eval(), crops[1::2]
    graph = quantised(exported(served, CROP_PX, {0: "batch"}), crops[::2]).SerializeToString()
    exact = [float(served(torch.from_numpy(crop[None]))[0, 0, 0]) for crop in checks]
    error = float(np.abs(np.subtract(exact, [cells[0, 0] for cells in OpenVinoNetwork(graph, 1)(checks)])).mean())
    if not error <= MOST_LOGIT_ERROR:
        raise InputError(f"the int8 verifier differs from torch by {error:.2f} in its logit: are the weights sound?")
    return graph
