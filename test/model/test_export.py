# ruff: noqa: E402
import numpy as np
import pytest

torch = pytest.importorskip("torch")

from scenes import found_at, swimmers, water
from typer.testing import CliRunner

from yolo_bev_ros.cli import build_app
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.detection.boxes import decode
from yolo_bev_ros.detection.model_file import SHIPPED_MODEL, read_model
from yolo_bev_ros.detection.runtimes.openvino_cpu import OpenVinoNetwork
from yolo_bev_ros.detection.windows import cut_window
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.model import distillation
from yolo_bev_ros.model.agreement import Agreement
from yolo_bev_ros.model.architecture import Architecture
from yolo_bev_ros.model.blocks import RGSPP
from yolo_bev_ros.model.export import checked_model
from yolo_bev_ros.model.lookout import Lookout
from yolo_bev_ros.model.rounding import round_weights
from yolo_bev_ros.model.torch_runtime import TorchNetwork
from yolo_bev_ros.model.weight_files import load_networks, save_networks
from yolo_bev_ros.model.yolo_bev import STRIDES_PX, YoloBev
from yolo_bev_ros.records import Detections
from yolo_bev_ros.settings.detection import DetectionSettings

GRID = [(50 + 100 * column, 50 + 90 * row) for row in range(3) for column in range(5)]


@pytest.fixture(scope="module", autouse=True)
def one_thread():
    threads = torch.get_num_threads()
    torch.set_num_threads(1)
    yield
    torch.set_num_threads(threads)


def millions_of_parameters(network):
    return sum(parameter.numel() for parameter in network.parameters()) / 1e6


def test_the_networks_have_their_stated_sizes():
    assert millions_of_parameters(YoloBev()) == pytest.approx(2.36, abs=0.005)
    assert millions_of_parameters(YoloBev(Architecture(width=32))) == pytest.approx(9.38, abs=0.005)
    assert millions_of_parameters(Lookout()) == pytest.approx(0.061, abs=0.0005)
    assert millions_of_parameters(RGSPP(512)) == 0.512


@torch.no_grad()
def test_the_shipped_model_gives_the_boxes_of_the_shipped_weights():
    model, (_, network), image = read_model(SHIPPED_MODEL), load_networks(), swimmers([(90, 40)], 160, 96)
    levels = network(torch.from_numpy(image[None, ..., ::-1] / 255).float().permute(0, 3, 1, 2))
    level = max(range(4), key=lambda index: levels[index][..., 4].max())
    fields = levels[level][0].sigmoid().numpy()
    anchor, row, column = np.unravel_index(fields[..., 4].argmax(), fields.shape[:3])
    best = fields[anchor, row, column]
    centre = (2 * best[:2] - 0.5 + (column, row)) * STRIDES_PX[level]
    size = (2 * best[2:4]) ** 2 * network.anchors[level, anchor].numpy()

    found, _ = decode(list(OpenVinoNetwork(model.graphs["detector"], 1)([image])), image.shape, model.manifest)
    same = np.abs(found.boxes_xyxy - (*(centre - size / 2), *(centre + size / 2))).max(1) < 0.01
    assert found.scores[same & found.is_person] == pytest.approx([best[4] * best[5]], abs=1e-4)
    assert centre == pytest.approx((90, 40), abs=6)


def test_other_weights_and_classes_export_to_a_file_that_runs(tmp_path):
    save_networks(tmp_path, Lookout(), YoloBev(Architecture(width=8), ("raft", "person")))
    arguments = ["export", "--weights", str(tmp_path), "--out", str(tmp_path / "own.yolobev")]
    assert "takes --calibrate" in str(CliRunner().invoke(build_app(), [*arguments, "--precision", "int8"]).exception)
    assert CliRunner().invoke(build_app(), arguments).exit_code == 0
    detector = Detector(DetectionSettings(model=tmp_path / "own.yolobev"))
    assert detector.class_names == ("raft", "person")
    assert len(detector.detect(water(), np.array([[10, 10, 40, 40]]))) == 0


def test_unusable_weights_are_named(tmp_path):
    with pytest.raises(InputError, match=r"lookout\.safetensors: no such file"):
        load_networks(tmp_path)
    (tmp_path / "lookout.safetensors").write_bytes(b"not weights")
    with pytest.raises(InputError, match=r"lookout\.safetensors: damaged"):
        load_networks(tmp_path)
    lookout, detector = load_networks()
    lookout.head.bias.data[0] = float("nan")
    with pytest.raises(InputError, match="Lookout differs from torch"):
        checked_model(lookout, detector, "fp32", ())


def test_int8_is_calibrated_and_finds_the_same_people():
    pytest.importorskip("nncf")
    pictures = [swimmers(np.roll(GRID, index, 0) + index).copy for index in range(4)]
    networks, shipped = load_networks(), read_model(SHIPPED_MODEL)
    model, check = checked_model(*networks, "int8", pictures)
    assert model.graphs["windows.int8"] != shipped.graphs["windows.int8"]
    assert str(Agreement(people=30, lost=0, added=0)) in check
    assert found_at(Detector(model=model).detect_still(swimmers(GRID)), GRID) == [1] * 15


def test_a_distilled_detector_is_smaller_and_learns_its_teachers_answers(monkeypatch):
    _, detector = load_networks()
    picture, rng = swimmers(GRID), np.random.default_rng(0)
    windows = [cut_window(picture, place + rng.normal(0, 6, 2), rng.uniform(1, 2)) for place in [*GRID] * 3]
    errors = []
    monkeypatch.setattr(distillation, "VARIANTS", 1)
    for epochs in (8, 80):
        monkeypatch.setattr(distillation, "EPOCHS", epochs)
        slim = distillation.distilled(detector, windows[:32])
        answers, expected = (np.array(list(TorchNetwork(network)(windows[32:]))) for network in (slim, detector))
        errors.append(np.abs(answers - expected[:, : answers.shape[1]]).mean())
    assert errors[1] < errors[0] / 2
    assert sum(map(torch.numel, slim.parameters())) < sum(map(torch.numel, detector.parameters())) / 3


def test_agreement_counts_people_lost_and_added():
    def people(*lefts):
        boxes_xyxy = np.array([(left, 0, left + 20, 20) for left in lefts], float)
        return Detections(boxes_xyxy, np.full(len(lefts), 0.9), np.zeros(len(lefts), np.int64), ("person",))

    agreement = Agreement()
    agreement.add(people(0, 100, 200), people(3, 300))
    assert agreement == Agreement(people=3, lost=2, added=1)


def test_rounding_keeps_a_bright_background_out_of_a_difference_filter():
    generator = torch.Generator().manual_seed(0)
    inputs = (150 + 3 * torch.randn(48, 2000, generator=generator)).double()
    weights = torch.randn(16, 48, generator=generator).double()
    errors = []
    for moments in (None, inputs @ inputs.T):
        whole, scales = round_weights(weights, moments)
        assert whole.abs().max() <= 63
        assert (whole == whole.round()).all()
        errors.append(((whole * scales[:, None] - weights) @ inputs).square().mean().sqrt())
    assert errors[1] < errors[0] / 3
