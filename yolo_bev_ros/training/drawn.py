"""Drawn scenes from the simulator. They hold the classes and the whitecaps that a user's frames may lack."""

from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from yolo_bev_ros.datasets.labels import Labels, areas_px2
from yolo_bev_ros.records import PERSON, Image
from yolo_bev_ros.sources.simulator import Scenario, Simulator, Story
from yolo_bev_ros.sources.simulator.textures import log_uniform
from yolo_bev_ros.training.scenes import CLUTTER_NAME

WIDTH_PX, HEIGHT_PX = 960, 540
PERSON_PX = (14, 70)
HOLDING_SHARE, WHITE_WATER_SHARE = 0.2, 0.2


def draw_scene(seed: int) -> tuple[Image, Labels]:
    rng = np.random.default_rng(seed)
    simulator = _populated(rng, seed)
    start_s, stage = simulator.scenario.start_s, simulator.stage
    view, floaters = stage.view(0), stage.floaters + stage.clutter
    names = [floater.class_name for floater in stage.floaters] + [CLUTTER_NAME] * len(stage.clutter)
    boxes_xyxy = np.array([floater.box_xyxy(view, 0) for floater in floaters])
    in_frame = boxes_xyxy.clip(0, (WIDTH_PX, HEIGHT_PX) * 2)
    under_water = np.array([floater.opacity(0) < 0.9 for floater in floaters])
    ignored = under_water | (areas_px2(in_frame) < 0.5 * areas_px2(boxes_xyxy))
    _, jpeg = cv2.imencode(".jpg", simulator.picture(start_s), (cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(70, 96))))
    image = np.asarray(cv2.imdecode(jpeg, cv2.IMREAD_COLOR))
    return image, Labels(in_frame, names, ignored, areas_px2(in_frame))


def _populated(rng: Generator, seed: int) -> Simulator:
    person_px = float(log_uniform(rng, PERSON_PX))
    scenario = Scenario(
        seed, Story.CROWD, 0.1, people=6, debris=7, width_px=WIDTH_PX, height_px=HEIGHT_PX, person_px=person_px
    )
    simulator = Simulator(replace(scenario, clutter=6, white_water=rng.random() < WHITE_WATER_SHARE))
    stage = simulator.stage
    for thing in [floater for floater in stage.floaters if floater.class_name != PERSON]:
        if rng.random() < HOLDING_SHARE:
            stage.add(PERSON, thing.place_m + rng.normal(0, 0.7, 2))
    boat = stage.add_in_view("boat", stage.view(0), 0)
    # Drawn first, it would have swimmers on its deck; drawn last, it would hide them.
    stage.floaters[:-1] = [each for each in stage.floaters[:-1] if np.linalg.norm(each.place_m - boat.place_m) > 5]
    return simulator
