import numpy as np
import pytest
import torch
from labelled_sets import scene
from torch import nn

from yolo_bev_ros.detection import Detector
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.model import export
from yolo_bev_ros.model.architecture import Architecture
from yolo_bev_ros.model.lookout import Lookout
from yolo_bev_ros.model.torch_runtime import torch_detector
from yolo_bev_ros.model.weight_files import load_networks, save_networks
from yolo_bev_ros.model.yolo_bev import YoloBev
from yolo_bev_ros.settings.detection import DetectionSettings

FIVE = ("person", "boat", "surfboard", "wood", "lifebuoy")


@pytest.mark.parametrize(
    ("pooling", "parameters"),
    [("sppf", 7_033_114), ("simsppf", 7_033_114), ("sppfcspc", 13_461_274), ("rgspp", 6_888_218)],
)
def test_the_papers_parameter_counts(pooling, parameters):
    with torch.device("meta"):
        network = YoloBev(
            Architecture(width=32, pan_plus=False, c2f_sesa=False, pooling=pooling, activation="silu"), FIVE
        )
    assert sum(each.numel() for each in network.parameters()) == parameters


@pytest.mark.parametrize(("pooling", "relus"), [("sppf", 0), ("simsppf", 2)])
def test_only_simsppf_keeps_relu_in_a_silu_network(pooling, relus):
    network = YoloBev(Architecture(width=8, pooling=pooling, activation="silu"))
    assert sum(isinstance(module, nn.ReLU) for module in network.modules()) == relus


def test_the_switches_and_classes_travel_with_the_weights_into_a_model(tmp_path):
    architecture = Architecture(width=8, pan_plus=False, c2f_sesa=False, pooling="sppfcspc", activation="silu")
    save_networks(tmp_path, Lookout(), YoloBev(architecture, FIVE))
    lookout, detector = load_networks(tmp_path)
    assert detector.architecture == architecture
    model, _ = export.checked_model(lookout, detector, "fp32", ())
    assert [level.stride_px for level in model.manifest.levels] == [8, 16, 32]
    assert Detector(model=model).class_names == FIVE


def test_fp16_halves_the_file_and_finds_what_torch_finds():
    networks, (image, _) = load_networks(), scene(1)
    model, _ = export.checked_model(*networks, "fp16", ())
    assert sum(map(len, model.graphs.values())) < 2.2 * sum(p.numel() for each in networks for p in each.parameters())
    detectors = Detector(DetectionSettings(verifier=False), model), torch_detector(*networks)
    served, trained = (each.detect_still(image, 0.5) for each in detectors)
    assert len(trained) > 3
    assert np.sort(served.scores) == pytest.approx(np.sort(trained.scores), abs=0.01)


def test_weights_that_fp16_cannot_hold_are_refused():
    lookout, detector = load_networks()
    with torch.no_grad():
        lookout.head.weight[0, :2, 0, 0] = torch.tensor((1e6, -1e6))
    with pytest.raises(InputError, match="differs from torch"):
        export.checked_model(lookout, detector, "fp16", ())
