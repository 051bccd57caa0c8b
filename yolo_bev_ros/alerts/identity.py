"""Who is who. A duplicate costs a tap and a wrong merge costs a life, so a contact is taken for a known person
only when it could hardly be anyone else."""

import math

import numpy as np

from yolo_bev_ros.alerts.record import AlertRecord, Moment
from yolo_bev_ros.geo.drift import BODY_M, reach_m
from yolo_bev_ros.geo.earth import covariance_m2, offset_m
from yolo_bev_ros.records import ContactReport, FloatArray, Observation, Position

MOMENT_S = 10.0
OUTAGE_S, FIRST_FRAMES_S = 45.0, 5.0
"""A restart or a loss of video may last this long, if the person was in view before and is there again at once."""
OVERLAP_S = 0.15
"""Two things seen together for longer than this are two things."""
VIEW_CHANGE_RATIO = 0.15
"""Of how far the line of sight has moved over the sea: the error that no longer cancels."""
ONE_BODY_M, TOUCHING_RATIO = 1.3, 1.25
MAY_BE_GATE, MOST_MAY_BE = 18.4, 5
"""The squared Mahalanobis distance that holds 99.99% of true matches."""


def continuation_miss(record: AlertRecord, report: ContactReport, now_s: float, camera_start_s: float) -> float | None:
    """How far a new track is from being the record's person, from 0 to 1. None if it may well be someone else."""
    seen, anchor = report.observation, record.anchor
    if seen is None or anchor is None or record.manual or anchor.camera_id != seen.camera_id:
        return None
    gap_s = report.first_seen_s - record.last_seen_s
    is_after_outage = record.was_cut_off and report.first_seen_s - camera_start_s < FIRST_FRAMES_S
    if gap_s > (OUTAGE_S if is_after_outage else MOMENT_S):
        return None
    if gap_s < -OVERLAP_S:
        # A second box on one body carries on when the first box is lost.
        is_lost = record.latest is not None and not record.is_in_view(now_s)
        return 0.0 if is_lost and record.latest and is_same_body(record.latest, seen) else None
    miss = min(_miss(earlier, seen) for earlier in (anchor, record.latest) if earlier)
    return miss if miss < 1 else None


def has_moved_suddenly(earlier: Observation, later: Observation) -> bool:
    """Whether a thing has left its course between two sightings a second or so apart, as someone who falls does."""
    if earlier.basis != later.basis:
        return False
    moved_m, slack_m = _movement_m(earlier, later)
    off_course_m = math.hypot(*(moved_m - np.multiply(earlier.apparent_mps, later.time_s - earlier.time_s)))
    return off_course_m > BODY_M + later.noise_m + slack_m


def is_same_body(one: Observation, other: Observation) -> bool:
    """Whether two boxes touch and could be on one person: with the trunk under water, head and legs get one each."""
    (left, top, right, bottom), (other_left, other_top, other_right, other_bottom) = one.box_xyxy, other.box_xyxy
    across_px, down_px = (
        abs(left + right - other_left - other_right) / 2,
        abs(top + bottom - other_top - other_bottom) / 2,
    )
    return (
        one.camera_id == other.camera_id
        and math.hypot(across_px, down_px) * one.length_m < ONE_BODY_M * max(right - left, bottom - top)
        and across_px < TOUCHING_RATIO * (right - left + other_right - other_left) / 2
        and down_px < TOUCHING_RATIO * (bottom - top + other_bottom - other_top) / 2
    )


def likely_matches(position: Position | None, candidates: dict[str, Position | None]) -> tuple[str, ...]:
    """The ids of the candidates who could be at that position, the likeliest first."""
    costs = {}
    for alert_id, expected in candidates.items():
        if position is None or expected is None:
            costs[alert_id] = math.inf
            continue
        miss_m = np.array(offset_m(expected, position))
        spread_m2 = covariance_m2(expected) + covariance_m2(position) + np.eye(2)
        if (distance := float(miss_m @ np.linalg.solve(spread_m2, miss_m))) < MAY_BE_GATE:
            costs[alert_id] = distance + math.log(np.linalg.det(spread_m2))
    return tuple(sorted(costs, key=costs.__getitem__)[:MOST_MAY_BE])


def is_seen_apart(group: list[AlertRecord], new: AlertRecord, moment: Moment) -> bool:
    """Whether the camera that sees the new person sees the group's person too, so that they are two people."""
    return any(
        record.latest is not None
        and record.latest.camera_id == new.camera_id
        and record.is_in_view(moment.time_s)
        and record.last_seen_s > new.first_seen_s + OVERLAP_S
        and not (new.latest and is_same_body(record.latest, new.latest))
        for record in group
    )


def _miss(earlier: Observation, later: Observation) -> float:
    """Compares the sightings by their difference, in which the errors of the pose cancel. 1 is the limit."""
    gap_s = later.time_s - earlier.time_s
    if earlier.basis != later.basis:
        # A source of telemetry came or went, so only the place in the picture can be compared.
        (left, top, right, bottom), size_px = np.subtract(later.box_xyxy, earlier.box_xyxy), _size_px(earlier)
        return math.hypot(left + right, top + bottom) / 2 / size_px
    moved_m, slack_m = _movement_m(earlier, later)
    # The motion that was seen may be the person's drift, or only noise.
    missed_m = min(math.hypot(*moved_m), math.hypot(*(moved_m - np.multiply(earlier.apparent_mps, gap_s))))
    return missed_m / (reach_m(min(gap_s, MOMENT_S), later.noise_m) + slack_m)


def _movement_m(earlier: Observation, later: Observation) -> tuple[FloatArray, float]:
    """East and north from one sighting to the other, and how much of that the pose's errors can explain."""
    turned_m = np.subtract(later.offset_m, earlier.offset_m)
    start, end = earlier.camera_place, later.camera_place
    flown_m = offset_m(start, end) if start and end else (0, 0)
    return turned_m + flown_m, VIEW_CHANGE_RATIO * math.hypot(*turned_m)


def _size_px(seen: Observation) -> float:
    left, top, right, bottom = seen.box_xyxy
    return max(right - left, bottom - top, 1.0)
