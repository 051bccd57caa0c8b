"""Crops for the verifier to learn from, each with a person in the water, or something else, at its middle."""

from typing import NamedTuple

import cv2
import numpy as np
import torch
from numpy.random import Generator
from torch import Tensor

from yolo_bev_ros.detection.verifier.crops import BOX_PX, CROP_PX, blank_outside, zoom_for
from yolo_bev_ros.records import PERSON, FloatArray, Image
from yolo_bev_ros.records.boxes import centres_of, sizes_of
from yolo_bev_ros.sources.simulator.textures import log_uniform
from yolo_bev_ros.training.pool import Aims, anywhere
from yolo_bev_ros.training.scene_bank import SceneBank
from yolo_bev_ros.training.scenes import IGNORED, Scene, Window

SHARES = (0.45, 0.1, 0.04, 0.06, 0.33, 0.02)
"""Of crops aimed at people, floats, boats, places on board, decoys, and anywhere."""
SIZE_JITTER, WANDER = (0.65, 1.6), 0.06
COARSE_SHARE, AT_EDGE_SHARE = 0.3, 0.1
PLACES_PER_BOAT = 8


class Examples(NamedTuple):
    """A batch of crops, as BGR bytes."""

    crops: Tensor
    is_person: Tensor
    is_certain: Tensor
    """False where a person or an ignored region is near the middle, but not at it."""


class ExampleCutter:
    """Cuts labelled crops from a bank's scenes."""

    def __init__(self, bank: SceneBank) -> None:
        rng, self._scenes, self._person_id = np.random.default_rng(0), bank.scenes, bank.class_names.index(PERSON)
        boat_id = bank.class_names.index("boat")
        float_ids = sorted(set(range(len(bank.class_names))) - {self._person_id, boat_id})
        tables = (
            [_places(scene, scene.class_ids == self._person_id) for scene in bank.scenes],
            [_places(scene, np.isin(scene.class_ids, float_ids)) for scene in bank.scenes],
            [_places(scene, scene.class_ids == boat_id) for scene in bank.scenes],
            [_on_board(rng, _places(scene, scene.class_ids == boat_id)) for scene in bank.scenes],
            [bank.decoys[scene] for scene in bank.scenes],
            [anywhere(rng, scene) for scene in bank.scenes],
        )
        aims = [Aims(table, bank.weights) for table in tables]
        self._aims = [each or aims[-1] for each in aims]

    def cut(self, rng: Generator, count: int) -> Examples:
        """So many crops, with boxes as loose as the cascade's."""
        rows = []
        for kind in rng.choice(len(SHARES), count, p=SHARES):
            scene_id, aim_xy, side_px = self._aims[kind].draw(rng)
            zoom = zoom_for(side_px * float(log_uniform(rng, SIZE_JITTER)))
            window = self._scenes[scene_id].cut(rng, aim_xy, zoom, CROP_PX, WANDER, margin=0)
            rows.append((_degraded(rng, window.pixels, side_px), *self._label(window)))
        return Examples(*(torch.from_numpy(np.array(column)) for column in zip(*rows, strict=True)))

    def _label(self, window: Window) -> tuple[bool, bool]:
        outside_px = (np.abs(window.boxes[:, :2] - CROP_PX / 2) - window.boxes[:, 2:] / 2).max(1)
        sizes, are_people = window.boxes[:, 2:].max(1) / BOX_PX, window.class_ids == self._person_id
        is_person = bool((are_people & (outside_px < 4) & (sizes > 0.4) & (sizes < 2.4)).any())
        is_near = ((are_people | (window.class_ids == IGNORED)) & (outside_px < 0.25 * BOX_PX)).any()
        return is_person, is_person or not is_near


def _places(scene: Scene, chosen: np.ndarray) -> FloatArray:
    boxes_xyxy = scene.boxes_xyxy[chosen]
    weights = np.full(len(boxes_xyxy), 1 / max(len(boxes_xyxy), 2))
    return np.column_stack((centres_of(boxes_xyxy), sizes_of(boxes_xyxy).max(1), weights))


def _on_board(rng: Generator, boats: FloatArray) -> FloatArray:
    places = boats.repeat(PLACES_PER_BOAT, 0)
    places[:, :2] += rng.normal(0, 0.13, (len(places), 2)) * places[:, 2:3]
    places[:, 2] *= log_uniform(rng, (0.15, 0.6), (len(places),))
    return places


def _degraded(rng: Generator, crop: Image, side_px: float) -> Image:
    """Most real people are large and sharp in training, and small at sea. Some are at the edge of the frame."""
    if rng.random() < COARSE_SHARE and side_px > 14:
        coarse_px = round(float(log_uniform(rng, (9, min(side_px, 24)))) * CROP_PX / BOX_PX)
        crop = cv2.resize(cv2.resize(crop, (coarse_px, coarse_px), interpolation=cv2.INTER_AREA), (CROP_PX, CROP_PX))
    if rng.random() < AT_EDGE_SHARE:
        at_edge = blank_outside(crop, 0, int(rng.integers(int(0.4 * CROP_PX))), CROP_PX, CROP_PX)
        crop = np.rot90(at_edge, rng.integers(4))
    return crop
