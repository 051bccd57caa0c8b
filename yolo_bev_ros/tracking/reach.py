"""How far from where it was expected a thing may be sighted, and still hardly be anything else.

A filter's gate grows without limit while its track is unseen or the pose is vague, and would take in the next swimmer.
"""

import math

import numpy as np

from yolo_bev_ros.geo.drift import MOST_VIEW_CHANGE_M, UNMEASURED_DIVE_S, reach_m
from yolo_bev_ros.records import FloatArray
from yolo_bev_ros.tracking.motion import Expectation
from yolo_bev_ros.tracking.track import Track

VIEW_CHANGE_RATIO = 0.2
"""Of how far the line of sight has moved while the thing was unseen: what the pose's errors may make of that."""
MOST_RECKONED_M = 8.0
UNTOLD_MOTION_MPS = 6.0
"""With an unmeasured pose, how much the picture's motion may change from one frame to the next."""


def reaches_m(tracks: list[Track], expected: Expectation, is_measured: bool, usual_step_s: float) -> FloatArray:
    """For each track. One that has yet to show how it moves is limited by its filter alone."""
    reaches = np.full(len(tracks), np.inf)
    for row, track in enumerate(tracks):
        if track.missed_frames or track.unseen_s > 2.5 * usual_step_s:
            reaches[row] = _after_a_gap_m(track, expected, row, is_measured)
        elif track.is_confirmed and not is_measured:
            reaches[row] = reach_m(0.0, track.latest.noise_m) + UNTOLD_MOTION_MPS * track.unseen_s
    return reaches


def _after_a_gap_m(track: Track, expected: Expectation, row: int, is_measured: bool) -> float:
    seen = track.latest
    reckoned_m = math.hypot(*expected.velocities_mps[row]) * track.unseen_s
    is_lost = reckoned_m > MOST_RECKONED_M and track.is_confirmed
    is_lost |= not is_measured and (track.unseen_s > UNMEASURED_DIVE_S or not expected.in_picture[row])
    turned_m = math.dist(expected.offsets_m[row], seen.offset_m)
    return (
        0.0
        if is_lost
        else reach_m(track.unseen_s, seen.noise_m) + min(VIEW_CHANGE_RATIO * turned_m, MOST_VIEW_CHANGE_M)
    )
