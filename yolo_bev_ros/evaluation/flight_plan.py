"""From recall by size to what a pilot needs: the highest altitude, the strip that it sweeps, and the speed."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from yolo_bev_ros.evaluation.recall_by_size import SizeClass
from yolo_bev_ros.evaluation.tables import Table
from yolo_bev_ros.records import Calibration
from yolo_bev_ros.search.patterns import SPACING_RATIO

LEAST_PEOPLE = 30
"""A class of size with fewer says nothing either way."""
HEAD_M = 0.3
"""However flat the view, this much of a swimmer shows."""
IN_VIEW_S = 3.0
"""Long enough for a wave to hide someone, and for the evidence to build afterwards."""


@dataclass(frozen=True)
class Flight:
    height_m: float
    sweep_width_m: float
    speed_mps: float


def needed_length_px(sizes: Sequence[SizeClass], recall: float) -> float | None:
    """The middle of the smallest class from which on the recall is reached; None if it is not reached at all.

    The largest class may fall short without spoiling the rest: a pilot can always climb.
    """
    ordered = sorted(sizes, key=lambda size: size.from_px)
    ends_px = [size.from_px for size in ordered[1:]] + [1.5 * size.from_px for size in ordered[-1:]]
    needed_px = None
    for size, end_px in reversed(list(zip(ordered, ends_px, strict=True))):
        if size.people >= LEAST_PEOPLE and end_px:
            if size.found >= recall * size.people:
                needed_px = (size.from_px + end_px) / 2
            elif needed_px:
                break
    return needed_px


def highest_flight(lens: Calibration, pitch_deg: float, person_m: float, needed_px: float) -> Flight:
    """The height at which a person in the middle of the picture, lying along the line of sight, is just long enough.

    Tilted, only the nearer half of the picture counts as searched.
    """
    depression_rad = math.radians(-pitch_deg)
    range_m = lens.fx_px * max(person_m * math.sin(depression_rad), min(HEAD_M, person_m)) / needed_px
    height_m = range_m * math.sin(depression_rad)
    half_view_rad = math.atan(lens.height_px / 2 / lens.fy_px)
    far_rad = depression_rad - half_view_rad if pitch_deg == -90 else depression_rad
    in_view_m = height_m * (1 / math.tan(far_rad) - 1 / math.tan(depression_rad + half_view_rad))
    return Flight(height_m, range_m * lens.width_px / lens.fx_px, in_view_m / IN_VIEW_S)


def plan_table(
    lens: Calibration, pitch_deg: float, person_m: float, recall: float, sizes: Mapping[str, Sequence[SizeClass]]
) -> Table:
    header = ("weather", "person (px)", "highest (m)", "sweep width (m)", "track spacing (m)", "fastest (m/s)")
    rows = []
    for weather, own in sizes.items():
        if needed_px := needed_length_px(own, recall):
            flight = highest_flight(lens, pitch_deg, person_m, needed_px)
            limits = (flight.height_m, flight.sweep_width_m, SPACING_RATIO * flight.sweep_width_m, flight.speed_mps)
            rows.append((weather, f"{needed_px:g}", *(str(math.floor(limit + 1e-9)) for limit in limits)))
        else:
            rows.append((weather, "not reached", *"----"))
    return Table(f"To find {recall:.0%} of people in a single frame", header, rows, range(1, len(header)))
