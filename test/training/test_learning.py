import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from labelled_sets import scene, write_drawn_set

from yolo_bev_ros.datasets.frames import LabelledFrame
from yolo_bev_ros.datasets.sets import read_sets
from yolo_bev_ros.detection.class_names import CLASS_NAMES
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.model.architecture import Architecture
from yolo_bev_ros.model.torch_runtime import as_planes, torch_detector
from yolo_bev_ros.model.weight_files import load_networks
from yolo_bev_ros.training import pool
from yolo_bev_ros.training.learner import Learner
from yolo_bev_ros.training.losses import complete_iou, detector_loss, lookout_loss
from yolo_bev_ros.training.processes import Processes
from yolo_bev_ros.training.recipe import Recipe
from yolo_bev_ros.training.scenes import ABSENT, IGNORED, Scene
from yolo_bev_ros.training.start import starting_networks
from yolo_bev_ros.training.views import ZOOMED

CPU = torch.device("cpu")


def no_decoys(_):
    return np.empty((0, 4))


@given(st.integers(0, 10_000), st.floats(0.2, 2))
def test_a_box_stays_on_its_thing_however_the_window_is_cut(seed, zoom):
    rows, columns = np.indices((301, 403)) + 0.5
    image = np.dstack([255 * (((columns - 200) / 14) ** 2 + ((rows - 150) / 9) ** 2 < 1)] * 3).astype(np.uint8)
    oval = Scene(image, np.array([[186.0, 141, 214, 159]]), np.array([0]))
    window = oval.cut(np.random.default_rng(seed), np.array([200.0, 150]), zoom, 128, 0.1)
    brightness = window.pixels[..., 0] / window.pixels[..., 0].sum()
    middle = [(brightness * axis).sum() + 0.5 for axis in np.indices((128, 128))[::-1]]
    assert window.boxes[0, :2] == pytest.approx(middle, abs=0.3)
    assert window.boxes[0, 2:] == pytest.approx(np.ptp(np.argwhere(window.pixels[..., 0] > 127), 0)[::-1] + 1, abs=3)


def test_complete_iou_by_hand():
    box, shifted = torch.tensor([5.0, 5, 10, 10]), torch.tensor([10.0, 5, 10, 10])
    assert complete_iou(box, box) == pytest.approx(1, abs=1e-4)
    assert complete_iou(box, shifted) == pytest.approx(50 / 150 - 25 / (15**2 + 10**2), abs=1e-4)


@pytest.mark.parametrize("name", ["lookout", "detector"])
def test_the_losses_agree_with_the_shipped_networks_and_ignore_what_they_should(name):
    lookout, detector = load_networks()
    image, labels = scene(0)
    drawn, rng = Scene.of(image, labels, CLASS_NAMES), np.random.default_rng(0)
    aims = [box for box, class_id in zip(drawn.boxes_xyxy, drawn.class_ids, strict=True) if class_id == 0]
    windows = [drawn.cut(rng, (box[:2] + box[2:]) / 2, 30 / (box[2:] - box[:2]).max(), 96, 0.1) for box in aims]
    images, (boxes, class_ids) = as_planes([window.pixels for window in windows]), pool._padded(windows)

    @torch.no_grad()
    def loss(boxes, class_ids):
        if name == "lookout":
            return lookout_loss(lookout(images), boxes, class_ids)
        return detector_loss(detector(images), detector.strides_px, detector.anchors, boxes, class_ids)

    assert 2 * loss(boxes, class_ids) < loss(boxes + torch.tensor([16, 0, 0, 0]), class_ids)
    assert 5 * loss(boxes, torch.where(class_ids == ABSENT, ABSENT, IGNORED)) < loss(
        boxes, torch.full_like(class_ids, ABSENT)
    )


def test_a_window_takes_any_number_of_boxes():
    corners = np.random.default_rng(0).uniform(85, 105, (700, 2))
    crowd = Scene(np.zeros((200, 200, 3), np.uint8), np.hstack((corners, corners + 20)), np.zeros(700, np.int64))
    window = crowd.cut(np.random.default_rng(0), np.array([100.0, 100]), 1, 96, 0)
    assert (pool._padded([window])[1] == 0).sum() == 700


@pytest.mark.parametrize("index", [0, 1], ids=["lookout", "detector"])
def test_a_network_learns_from_nothing(tmp_path, index):
    recipe = Recipe(scratch=Architecture(width=8, c2f_sesa=False), drawn_share=0, steps=1)
    network = starting_networks(recipe, *load_networks(), CLASS_NAMES)[index]
    library = pool.FrameSampler(read_sets([write_drawn_set(tmp_path, 1)], CLASS_NAMES).frames, CLASS_NAMES)
    batch = library.pool(np.random.default_rng(0), recipe, no_decoys).batch(ZOOMED, 4 * 96**2, CPU)
    learner = Learner(network, Processes(CPU), fine_tuning=False)
    losses = [learner.learn(*batch, step, 1e-2) for step in range(25)]
    assert losses[-1] < 0.7 * losses[0]


@pytest.mark.parametrize("index", [0, 1], ids=["lookout", "detector"])
def test_a_fine_tune_is_drawn_back_to_its_first_answers_on_drawn_scenes_whatever_their_labels(index):
    drawn = Scene.of(*scene(0), CLASS_NAMES, is_drawn=True)
    torch.manual_seed(0)
    scenes = pool.Pool(np.random.default_rng(0), [drawn], np.ones(1), 0, no_decoys)
    images, boxes, class_ids, is_drawn = scenes.batch(ZOOMED, 3 * 96**2, CPU)
    learner, all_water = Learner(load_networks()[index], Processes(CPU), True), torch.full_like(class_ids, ABSENT)
    assert learner.learn(images, boxes, all_water, is_drawn, 0, 0) == pytest.approx(0, abs=1e-4)
    assert learner.learn(images, boxes, all_water, ~is_drawn, 1, 3e-4) > 1
    drifts = [learner.learn(images, boxes, all_water, is_drawn, step, 1e-4) for step in range(2, 14)]
    assert 0 < drifts[-1] < 0.5 * max(drifts)


def test_the_water_weight_bears_on_false_boxes_only():
    detector = load_networks()[1]
    boxes, person = torch.tensor([[[20.0, 20, 16, 16]]]), torch.zeros(1, 1, dtype=torch.long)

    def extra_cost(sure_at_px):
        levels = [torch.full((1, 3, 96 // stride, 96 // stride, 11), -20.0) for stride in detector.strides_px]
        levels[0][0, 0, sure_at_px // 4, sure_at_px // 4, 4] = 20
        one, three = (detector_loss(levels, detector.strides_px, detector.anchors, boxes, person, w) for w in (1, 3))
        return float(three - one)

    assert extra_cost(24) == pytest.approx(0, abs=1e-4)
    assert extra_cost(80) > 1


def test_weather_is_drawn_onto_some_training_frames_and_not_all(tmp_path):
    library = pool.FrameSampler(read_sets([write_drawn_set(tmp_path)], CLASS_NAMES).frames, CLASS_NAMES)
    recipe, rng = Recipe(drawn_share=0, weathers=["dark:heavy"]), np.random.default_rng(0)
    levels = [each.image.mean() for _ in range(4) for each in library.pool(rng, recipe, no_decoys)._scenes]
    assert min(levels) < 10 < 30 < max(levels)


def test_a_round_loads_few_frames_of_many_and_empty_ones_too(monkeypatch):
    loaded = []
    monkeypatch.setattr(LabelledFrame, "load", lambda frame: loaded.append(frame) or scene(0))
    person = ((0, 0, 9, 9, "person", False),)
    frames = [LabelledFrame(str(index), str(index % 60), person * (index % 100 == 0)) for index in range(126_000)]
    pool.FrameSampler(frames, CLASS_NAMES).pool(np.random.default_rng(0), Recipe(drawn_share=0), no_decoys)
    assert len(loaded) < 100
    assert 0.15 < np.mean([bool(frame.boxes) for frame in loaded]) < 0.6


def test_a_damaged_picture_is_left_out_unless_most_are(tmp_path, caplog):
    library = pool.FrameSampler(read_sets([write_drawn_set(tmp_path)], CLASS_NAMES).frames, CLASS_NAMES)
    (tmp_path / "0.png").write_bytes(b"")
    library.pool(np.random.default_rng(0), Recipe(drawn_share=0), no_decoys)
    assert "0.png" in caplog.text
    (tmp_path / "1.png").write_bytes(b"")
    with pytest.raises(InputError, match="not a readable picture"):
        library.pool(np.random.default_rng(0), Recipe(drawn_share=0), no_decoys)


def test_a_new_class_changes_nothing_that_was_found():
    image, _ = scene(0)
    before = torch_detector(*load_networks()).detect_still(image)
    after = torch_detector(*starting_networks(Recipe(), *load_networks(), (*CLASS_NAMES, "kayak"))).detect_still(image)
    assert after.names == before.names != []
    assert after.scores == pytest.approx(before.scores, abs=1e-4)
