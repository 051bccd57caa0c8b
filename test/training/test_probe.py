"""The verifier's probe, from its fit to the graph that is served."""

import numpy as np
import pytest
from torch import nn

from yolo_bev_ros.detection.runtimes.openvino_cpu import OpenVinoNetwork
from yolo_bev_ros.model.serving import exported
from yolo_bev_ros.model.verifier_export import with_probe
from yolo_bev_ros.training.probe import Standardised, cross_entropy


class MeanColour(nn.Module):
    def forward(self, images):
        return images.float().mean((1, 2))[:, None]


def test_the_served_graph_gives_the_fitted_logit_and_then_the_features():
    rng = np.random.default_rng(0)
    crops, is_person = rng.integers(60, 120, (200, 8, 8, 3), np.uint8), rng.random(200) < 0.2
    crops[is_person, ..., 2] += 40
    features = crops.mean((1, 2), np.float32)
    scale = Standardised(features)
    probe = scale.fit(lambda weights: cross_entropy(scale.rows(features), weights, is_person), decay=0.01)
    graph = with_probe(exported(MeanColour(), 8, {0: "batch"}), probe)
    served = np.concatenate(list(OpenVinoNetwork(graph, 1)(crops)))
    assert ((served[:, 0] > 0) == is_person).all()
    assert served[:, 1:] == pytest.approx(features, abs=1e-3)
