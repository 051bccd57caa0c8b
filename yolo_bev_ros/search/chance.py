"""The chance that someone in view would have alerted."""

import json
from functools import cache
from pathlib import Path

import cv2
import numpy as np

from yolo_bev_ros.records import FloatArray, Image
from yolo_bev_ros.records.search import Look, Outline
from yolo_bev_ros.search.route import Array

RECALL_FILE = Path(__file__).parents[1] / "evaluation" / "shipped_recall.json"
LEAST_PEOPLE = 30
"""A class of size with fewer says nothing either way."""
SWIMMER_M = 0.9
"""How much of someone shows above the water."""
HARD_SHARE, HARD_VISIBILITY = 0.2, 0.25
"""On unfamiliar seas the model misses some people on every pass. This share has this much of the others' chance."""
SURFACING_S = 0.7
"""Each such time in view, beyond the least, leaves 1/e of those whom a wave or a bad frame has hidden so far."""
NEEDED_STEPS = 2.5
"""Three frames alert."""
LIGHTS = ((40, "clear"), (28, "dusk:moderate"), (18, "dark:light"), (8, "dark:moderate"), (0, "dark:heavy"))
HAZES = ((170, "haze:heavy"), (140, "haze:moderate"))
"""The least mean level of a picture, and of its darkest channel, at which each of the model card's weathers begins."""


def light_of(image: Image) -> str:
    """The weather of the model card that a picture is most like."""
    colour = cv2.mean(cv2.resize(image, (32, 18), interpolation=cv2.INTER_NEAREST))[:3]
    hazes = (name for least, name in HAZES if min(colour) >= least)
    return next(hazes, None) or next(name for least, name in LIGHTS if sum(colour) / 3 >= least)


@cache
def recall_curve(light: str) -> tuple[FloatArray, FloatArray]:
    """Lengths in pixels, and the recall at each. A smaller person is never credited with more than a larger one."""
    weathers = json.loads(RECALL_FILE.read_text(encoding="utf-8"))["recall_by_size"]
    sizes = [size for size in weathers.get(light, weathers["clear"]) if size["people"] >= LEAST_PEOPLE]
    starts_px = np.array([size["from_px"] for size in sizes], float)
    middles_px = (starts_px + np.append(starts_px[1:], 1.5 * starts_px[-1])) / 2
    recalls = np.minimum.accumulate([size["found"] / size["people"] for size in reversed(sizes)])[::-1]
    return np.append(starts_px[0] * 0.8, middles_px), np.append(0.0, recalls)


def is_in_view(look: Look, offsets_m: Array) -> Array:
    """For each level vector from the camera."""
    inside = _is_inside(look.outline_m, offsets_m)
    for hidden_m in look.hidden_m:
        inside &= ~_is_inside(hidden_m, offsets_m)
    return inside


def pass_chances(look: Look, offsets_m: Array, in_view_s: Array) -> Array:
    """For people in plain sight at those level vectors from the camera, who have been in view for that long."""
    ranges_m = np.hypot(np.abs(offsets_m), look.height_m)
    # Seen at a slant, someone is shortened if they lie along the line of sight, and not if they lie across it.
    lengths_px = SWIMMER_M * look.focal_px / ranges_m * np.sqrt(look.height_m / ranges_m)
    surfaced = -np.expm1(np.minimum(look.needed_s - in_view_s, 0) / SURFACING_S)
    return np.asarray(np.interp(lengths_px, *recall_curve(look.light)) * surfaced)


def _is_inside(outline_m: Outline, offsets_m: Array) -> Array:
    """By the number of its sides that lie due east of each point."""
    corners_m = np.array([complex(*corner_m) for corner_m in (*outline_m, *outline_m[:1])])[:, None]
    is_north, sides_m = offsets_m.imag > corners_m.imag, corners_m[1:] - corners_m[:-1]
    is_to_the_left = ((offsets_m - corners_m[:-1]) * sides_m.conj()).imag > 0
    return np.asarray(np.logical_xor.reduce((is_north[1:] != is_north[:-1]) & (is_to_the_left == is_north[:-1])))
