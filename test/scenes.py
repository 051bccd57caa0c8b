"""Drawn pictures with things at chosen pixels."""

import numpy as np

from yolo_bev_ros.records.boxes import centres_of
from yolo_bev_ros.sources.simulator.sprites import SPAN_M, shrunk, sprite

PLAIN_LOOKS = (1, 2, 3, 4)


def water(width_px=640, height_px=360):
    ripple = np.random.default_rng(0).integers(0, 5, (height_px, width_px, 1), np.uint8)
    return np.array((95, 85, 30), np.uint8) + ripple


def set_afloat(image, name, x, y, look=1, metres_per_px=0.06):
    side_px = round(SPAN_M[name] / metres_per_px)
    thing = shrunk(sprite(name, look), side_px, look, splashing=False)
    patch = image[y - side_px // 2 :, x - side_px // 2 :][:side_px, :side_px]
    patch[:] = (patch * (1 - thing[..., 3:]) + thing[..., :3]).clip(0, 255)
    return image


def swimmers(places_xy, width_px=640, height_px=360):
    image = water(width_px, height_px)
    for index, (x, y) in enumerate(places_xy):
        set_afloat(image, "person", x, y, PLAIN_LOOKS[index % len(PLAIN_LOOKS)])
    return image


def found_at(detections, places_xy, min_score=0.5, within_px=10):
    """For each place, how many people were found there."""
    people_xy = centres_of(detections[detections.is_person & (detections.scores >= min_score)].boxes_xyxy)
    return (np.abs(np.array(places_xy)[:, None] - people_xy).max(2, initial=0) < within_px).sum(1).tolist()
