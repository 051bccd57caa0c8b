"""How far from where they were expected a person may come up, and still hardly be anyone else."""

import numpy as np

from yolo_bev_ros.geo.drift import reach_m
from yolo_bev_ros.records import FloatArray
from yolo_bev_ros.tracking.track import Track

PICTURE_MOTION_RATIO = 0.2
"""Of how far the thing has moved across the picture while unseen: the most that the pose's errors make of that."""


def reach_after_gap_m(track: Track, bias_m: FloatArray, metres_per_px: float) -> float:
    """`bias_m` and the scale are those of the place where it is expected now.

    The pose's errors count only as far as they have changed since the last sighting. In a hover they cancel.
    """
    seen = track.latest
    moved_px = float(np.hypot(*(track.box_xyxy - seen.box_xyxy)[:2]))
    changed_m = float(np.linalg.norm(bias_m - seen.bias_m))
    return reach_m(track.unseen_s, seen.noise_m) + min(changed_m, PICTURE_MOTION_RATIO * moved_px * metres_per_px)
