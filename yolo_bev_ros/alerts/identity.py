"""Who is who. A duplicate costs a tap and a wrong merge costs a life, so a contact is taken for a known person
only when it could hardly be anyone else."""

import math

import numpy as np

from yolo_bev_ros.alerts.record import IN_VIEW_S, AlertRecord
from yolo_bev_ros.geo.drift import BODY_M, MOST_VIEW_CHANGE_M, UNMEASURED_DIVE_S, reach_m
from yolo_bev_ros.geo.earth import covariance_m2, offset_m
from yolo_bev_ros.records import ContactReport, FloatArray, Observation, Position

MOMENT_S = 10.0
OUTAGE_S, FIRST_FRAMES_S = 45.0, 5.0
"""A restart or a loss of video may last this long, if the person was in view before and is there again at once."""
TELEMETRY_RETURNS_S = 3.0
OVERLAP_S = 0.15
"""Two things seen together for longer than this are two things."""
KNOWN_DRIFT_SIGMA_M, UNKNOWN_DRIFT_S = 2.0, 5.0
"""After this long, someone whose drift was not measured is known again only if they lay still and are still there."""
HOVER_M, STILL_MPS, SAME_SIZE_RATIO = 3.0, 2.0, 1.5
VIEW_CHANGE_RATIO = 0.15
"""Of how far the line of sight has moved over the sea: the error that no longer cancels."""
ONE_BODY_M, TOUCHING_RATIO = 1.3, 1.25
MAY_BE_GATE, MOST_MAY_BE = 18.4, 5
"""The squared Mahalanobis distance that holds 99.99% of true matches."""


def continuation_miss(record: AlertRecord, report: ContactReport, camera_start_s: float) -> float | None:
    """How far a new track is from being the record's person, from 0 to 1. None if it may well be someone else."""
    seen, latest = report.observation, record.views.get(report.camera_id)
    anchor = record.anchor if record.anchor and record.anchor.camera_id == report.camera_id else latest
    if seen is None or anchor is None or record.manual:
        return None
    if any(other is not latest and seen.time_s - other.time_s < IN_VIEW_S for other in record.views.values()):
        return None  # another camera has the person in view, and can tell better
    gap_s = report.first_seen_s - (latest.time_s if latest else record.last_seen_s)
    is_after_outage = record.was_cut_off and report.first_seen_s - camera_start_s < FIRST_FRAMES_S
    if gap_s > (OUTAGE_S if is_after_outage else MOMENT_S):
        return None
    if gap_s < -OVERLAP_S:
        # A second box on one body carries on when the first box is lost.
        return 0.0 if latest and not record.is_in_view(seen.time_s) and is_same_body(latest, seen) else None
    miss = min(_miss(earlier, seen) for earlier in (anchor, latest) if earlier)
    return miss if miss < 1 else None


def is_out_of_reach(record: AlertRecord, report: ContactReport) -> bool:
    """Whether the report's own camera saw the record's person moments ago, too far away for this to be them."""
    earlier, seen = record.views.get(report.camera_id), report.observation
    if earlier is None or seen is None or not 0 < report.first_seen_s - earlier.time_s < MOMENT_S:
        return False
    return 1 <= _miss(earlier, seen) < math.inf


def awaits_telemetry(record: AlertRecord, seen: Observation, camera_start_s: float) -> bool:
    """Whether pictures have come back before their telemetry, so that it is too early to say if this is its person."""
    return (
        record.was_cut_off
        and record.anchor is not None
        and (record.anchor.camera_id, record.anchor.is_measured, seen.is_measured) == (seen.camera_id, True, False)
        and seen.time_s - camera_start_s < TELEMETRY_RETURNS_S
        and seen.time_s - record.last_seen_s < OUTAGE_S
    )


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


def is_seen_apart(group: list[AlertRecord], new: AlertRecord) -> bool:
    """Whether the camera that sees the new person sees the group's person too, so that they are two people."""
    return any(
        (seen := record.views.get(new.camera_id or "")) is not None
        and new.camera_id is not None
        and new.last_seen_s - seen.time_s < IN_VIEW_S
        and seen.time_s > new.first_seen_s + OVERLAP_S
        and not (new.latest and is_same_body(seen, new.latest))
        for record in group
    )


def _miss(earlier: Observation, later: Observation) -> float:
    """Compares the sightings by their difference, in which the errors of the pose cancel. 1 is the limit."""
    gap_s = later.time_s - earlier.time_s
    is_comparable = earlier.basis == later.basis
    is_a_dive = gap_s <= UNMEASURED_DIVE_S
    if not (is_comparable and (later.is_measured or is_a_dive)) and not _is_still_view(earlier, later):
        return math.inf
    if not is_comparable:
        # A source of telemetry came or went, so only the place in the picture can be compared.
        (left, top, right, bottom), size_px = np.subtract(later.box_xyxy, earlier.box_xyxy), _size_px(earlier)
        return math.hypot(left + right, top + bottom) / 2 / size_px
    moved_m, slack_m = _movement_m(earlier, later)
    *drift_mps, sigma_mps = earlier.drift
    if sigma_mps is not None and sigma_mps * gap_s < KNOWN_DRIFT_SIGMA_M:
        moved_m -= np.multiply(drift_mps, gap_s)
    elif is_a_dive and not later.is_measured:
        if math.dist(earlier.apparent_mps, later.apparent_mps) * gap_s / 2 > BODY_M + later.noise_m:
            return math.inf  # the picture's motion changed meanwhile, at a moment that is not known
        moved_m -= np.add(earlier.apparent_mps, later.apparent_mps) * (gap_s / 2)
    elif gap_s > UNKNOWN_DRIFT_S:
        sure_drift_m = max(math.hypot(*drift_mps) - (sigma_mps or 0.0), 0.0) * gap_s
        return max(math.hypot(*moved_m), sure_drift_m) / reach_m(0.0, later.noise_m)
    return math.hypot(*moved_m) / (reach_m(gap_s, later.noise_m) + min(slack_m, MOST_VIEW_CHANGE_M))


def _is_still_view(earlier: Observation, later: Observation) -> bool:
    """Where the pose is partly assumed, the same place in the plane is the same water only in a hover."""
    start, end = earlier.camera_place, later.camera_place
    has_flown = start is not None and end is not None and math.hypot(*offset_m(start, end)) > HOVER_M
    # With no fix at either time, nothing says that the drone has stayed where it was for more than a moment.
    has_flown |= start is None and end is None and later.time_s - earlier.time_s > UNMEASURED_DIVE_S
    is_sliding = max(math.hypot(*each.apparent_mps) for each in (earlier, later)) > STILL_MPS
    is_alike = 1 / SAME_SIZE_RATIO < _size_px(later) / _size_px(earlier) < SAME_SIZE_RATIO
    return is_alike and not has_flown and not is_sliding


def _movement_m(earlier: Observation, later: Observation) -> tuple[FloatArray, float]:
    """East and north from one sighting to the other, and how much of that the pose's errors can explain."""
    turned_m = np.subtract(later.offset_m, earlier.offset_m)
    start, end = earlier.camera_place, later.camera_place
    flown_m = offset_m(start, end) if start and end and later.is_over_the_sea else (0, 0)
    return turned_m + flown_m, VIEW_CHANGE_RATIO * math.hypot(*turned_m)


def _size_px(seen: Observation) -> float:
    left, top, right, bottom = seen.box_xyxy
    return max(right - left, bottom - top, 1.0)
