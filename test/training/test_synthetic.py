"""Rendered people and clutter, and the verifier's crops of them."""

import math

import numpy as np
import pytest
from scenes import water

from yolo_bev_ros.detection.class_names import CLASS_NAMES
from yolo_bev_ros.training.scene_bank import SceneBank
from yolo_bev_ros.training.scenes import CLUTTER_NAME, IGNORED, Scene
from yolo_bev_ros.training.synthetic.afloat import afloat
from yolo_bev_ros.training.synthetic.compose import compose
from yolo_bev_ros.training.synthetic.solids import capsule, render
from yolo_bev_ros.training.synthetic.things import MAKERS
from yolo_bev_ros.training.verifier_examples import ExampleCutter


def scene_of(image, *boxes):
    """Boxes end with their class id."""
    rows = np.reshape(boxes, (-1, 5))
    return Scene(image, rows[:, :4].astype(float), rows[:, 4].astype(np.int64))


@pytest.mark.parametrize("elevation_deg", [5, 45, 90])
def test_a_ball_is_round_and_its_top_is_a_radius_above_its_centre(elevation_deg):
    ball = capsule((3, 4, 2), (3, 4, 2), 0.5, (200, 0, 0))
    seen = render(np.random.default_rng(0), [ball], math.radians(elevation_deg), 128, 0)
    assert (seen.body_ids == 0).sum() * seen.metres_per_px**2 == pytest.approx(math.pi * 0.25, rel=0.02)
    assert seen.heights_m[seen.body_ids == 0].max() == pytest.approx(2.5, abs=0.02)


@pytest.mark.parametrize("make", sorted(set(MAKERS), key=lambda make: make.__name__))
def test_every_thing_shows_from_above(make):
    rng = np.random.default_rng(0)
    sprite = afloat(rng, make(rng), math.pi / 2, 30)
    assert np.isfinite(sprite.rgba).all() and sprite.masks[0][1].max() > 0.1


def test_labelled_people_in_the_source_never_become_water(monkeypatch):
    monkeypatch.setattr("yolo_bev_ros.training.synthetic.compose.BEACH_SHARE", 0)
    source = water(900, 900)
    source[400:440, 400:440] = (255, 0, 255)
    for seed in range(3):
        image, labels = compose(np.random.default_rng(seed), [scene_of(source, (400, 400, 440, 440, 0))])
        assert not (np.abs(image.astype(int) - (255, 0, 255)).max(2) < 30).any()
        assert "person" in labels.names and 0 <= labels.boxes_xyxy.min() <= labels.boxes_xyxy.max() <= len(image)


def test_a_beach_has_clutter_and_nobody(monkeypatch):
    monkeypatch.setattr("yolo_bev_ros.training.synthetic.compose.BEACH_SHARE", 1)
    for seed in range(3):
        _, labels = compose(np.random.default_rng(seed), [])
        assert set(labels.names) == {CLUTTER_NAME}


def test_a_crop_is_a_person_only_with_one_at_its_middle_and_ignored_regions_teach_nothing():
    image = water(600, 600)
    image[100:130, 100:130], image[400:460, 400:460] = (0, 0, 255), (255, 0, 0)
    scene = scene_of(image, (100, 100, 130, 130, 0), (400, 400, 460, 460, IGNORED))
    decoys = {scene: np.array([(430, 430, 30, 1), (300, 300, 30, 1)], float)}
    examples = ExampleCutter(SceneBank([scene], np.ones(1), decoys, CLASS_NAMES)).cut(np.random.default_rng(0), 80)
    blue, _, red = (examples.crops[:, 64, 64] > 200).T
    assert red.any() and (examples.is_person == red).all()
    assert blue.any() and not examples.is_certain[blue].any()
