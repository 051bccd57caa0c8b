"""The verifier's probe, from its fit to the graph that is served."""

import numpy as np
import pytest
import torch
from torch import nn

from yolo_bev_ros.detection.runtimes.openvino_cpu import OpenVinoNetwork
from yolo_bev_ros.model.detr_transformer import BACKBONE_CHANNELS, Transformer
from yolo_bev_ros.model.serving import blank_squares, exported
from yolo_bev_ros.model.verifier_export import FEATURES, SIDE_CELLS, Judge, with_judge
from yolo_bev_ros.training.probe import Standardised, cross_entropy


class MeanColour(nn.Module):
    """Stands in for the backbone."""

    def forward(self, images):
        colour = images.float().mean((1, 2))[:, None] / 100
        return nn.functional.pad(colour, (0, FEATURES + SIDE_CELLS**2 * BACKBONE_CHANNELS - 3))


def test_the_served_graph_gives_the_fitted_logit_and_then_the_features():
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    crops, is_person = rng.integers(60, 120, (30, 8, 8, 3), np.uint8), np.arange(30) % 3 == 0
    crops[is_person, ..., 2] += 40
    readings = MeanColour()(torch.from_numpy(crops))
    features = readings[:, 0, :FEATURES].numpy()
    scale = Standardised(features)
    probe = scale.fit(lambda weights: cross_entropy(scale.rows(features), weights, is_person), decay=0.01)
    judge = Judge(Transformer(SIDE_CELLS), probe)
    graph = with_judge(exported(MeanColour(), blank_squares(8), {0: "batch"}), judge)
    served = np.concatenate(list(OpenVinoNetwork(graph, 1)(crops)))
    assert ((served[:, 0] > 0) == is_person).all()
    assert served == pytest.approx(judge(readings)[:, 0].detach().numpy(), abs=1e-3)
