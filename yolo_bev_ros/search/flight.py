"""How high and how fast to search, from the officer's orders or else from the camera and the light."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from yolo_bev_ros.records import Calibration, LatLon, Pose
from yolo_bev_ros.records.search import Look, SearchOrders
from yolo_bev_ros.search.chance import NEEDED_STEPS, SWIMMER_M, is_in_view, pass_chances, recall_curve
from yolo_bev_ros.search.footprint import footprint_offsets_m
from yolo_bev_ros.search.route import Flight
from yolo_bev_ros.settings import Settings

LOWEST_SEARCH_M, HIGHEST_SEARCH_M = 15.0, 120.0
"""Above the deck, and above the sea."""
SEPARATION_M = 10.0
"""Each further drone flies this much higher."""
GOOD_RECALL_RATIO = 0.83
"""Of the recall of the largest people in that light. The drone flies as high as keeps this."""
FASTEST_MPS, SLOWEST_MPS = 12.0, 2.0
IN_VIEW_S, IN_VIEW_STEPS = 3.0, 6
"""Long enough for a wave to hide someone, and for the evidence to build afterwards."""
SHALLOWEST_PITCH_DEG = -15.0
LANES, ROWS = 15, 40


class Optics(NamedTuple):
    """A camera's lens, and the light and the time between pictures when it last flew."""

    lens: Calibration
    light: str = "clear"
    step_s: float = 0.1


def search_pitch_deg(settings: Settings) -> float:
    """A gimbal looks straight down."""
    fixed_deg = settings.camera.mount_pitch_deg
    return -90.0 if fixed_deg is None else min(max(fixed_deg, -90.0), SHALLOWEST_PITCH_DEG)


def flight_for(optics: Optics, settings: Settings, orders: SearchOrders, rank: int) -> Flight:
    """`rank` counts the drones before this one."""
    search, pitch_deg = settings.search, search_pitch_deg(settings)
    lowest_m = LOWEST_SEARCH_M + (settings.position.deck_height_m or 0.0)
    height_m = orders.height_m or search.height_m or min(_best_height_m(optics, pitch_deg), HIGHEST_SEARCH_M)
    height_m = float(round(max(height_m, lowest_m) + rank * SEPARATION_M))
    speed_mps, sweep_m, chance = _sweep(
        optics,
        pitch_deg,
        height_m,
        orders.speed_mps or search.speed_mps,
        search.min_person_px,
        settings.alerts.evidence_s,
    )
    return Flight(height_m, speed_mps, 60 * (orders.endurance_min or search.endurance_min), sweep_m, chance)


def _best_height_m(optics: Optics, pitch_deg: float) -> float:
    lengths_px, recalls = recall_curve(optics.light)
    needed_px = float(lengths_px[np.argmax(recalls >= GOOD_RECALL_RATIO * recalls[-1])])
    return float(SWIMMER_M * optics.lens.fx_px / needed_px * math.sin(math.radians(-pitch_deg)) ** 1.5)


@lru_cache(64)
def _sweep(
    optics: Optics, pitch_deg: float, height_m: float, speed_mps: float | None, min_person_px: float, evidence_s: float
) -> tuple[float, float, float]:
    """The speed, the strip's width and the mean chance across it, for a drone that flies the way its camera faces."""
    pose = Pose(0.0, 0.0, 0.0, height_m, 0.0, pitch_deg, 0.0, optics.lens, 0.0, 0.0, 0.0, 0.0, 0.0)
    outline_m = footprint_offsets_m(pose, min_person_px)
    if len(outline_m) < 3:
        return speed_mps or FASTEST_MPS, height_m, 0.0
    (west_m, south_m), (width_m, length_m) = outline_m.min(0).tolist(), np.ptp(outline_m, axis=0).tolist()
    in_view_s = max(IN_VIEW_S, IN_VIEW_STEPS * optics.step_s)
    speed_mps = speed_mps or float(round(min(max(length_m / in_view_s, SLOWEST_MPS), FASTEST_MPS)))
    needed_s, corners_m = max(evidence_s, NEEDED_STEPS * optics.step_s), tuple(map(tuple, outline_m.tolist()))
    look = Look(0.0, 0.0, needed_s, LatLon(0, 0), height_m, corners_m, 0.0, optics.lens.fx_px, optics.light)
    lanes_m = west_m + width_m * (np.arange(LANES)[:, None] + 0.5) / LANES
    points_m = lanes_m + 1j * (south_m + length_m * (np.arange(ROWS) + 0.5) / ROWS)
    inside = is_in_view(look, points_m.ravel()).reshape(points_m.shape)
    chances = pass_chances(look, points_m, inside.sum(1, keepdims=True) * length_m / ROWS / speed_mps) * inside
    return speed_mps, width_m, min(float(chances.max(1).mean()), 0.99)
