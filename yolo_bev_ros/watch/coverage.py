"""The water in view, the water already searched, and the plan for searching more."""

from collections import deque
from dataclasses import replace
from typing import Literal

import numpy as np

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.drift import Weather
from yolo_bev_ros.geo.earth import bearing_deg_of, displaced, offset_m
from yolo_bev_ros.geo.footprint import PERSON_LENGTH_M, footprint_offsets_m, sweep_width_m
from yolo_bev_ros.geo.pose import PoseEstimate
from yolo_bev_ros.geo.search_patterns import expanding_square, sector
from yolo_bev_ros.records import Alert, LatLon, Pose, SearchPlan
from yolo_bev_ros.settings.search import SearchSettings

Pattern = Literal["expanding_square", "sector"]

PATTERNS = {"expanding_square": expanding_square, "sector": sector}
MAX_OUTLINES = 2000
LOOK_EVERY_S = 0.2
LOWEST_SEARCH_M = 15.0
LEAST_LOOKS = 4
"""The frames in which water must be seen for someone in it to alert."""


class Coverage:
    """What one camera sees and has searched."""

    def __init__(self, settings: SearchSettings, typical: Pose) -> None:
        """`typical` gives the sweep width until the camera has flown."""
        self.footprint: tuple[LatLon, ...] = ()
        self.blind_because: str | None = None
        self.too_few_looks = False
        self.searched: deque[tuple[LatLon, ...]] = deque(maxlen=MAX_OUTLINES)
        self._settings, self._looked_s = settings, float("inf")
        self._searched_centre: LatLon | None = None
        looking_down = replace(typical, pitch_deg=-90.0, roll_deg=0.0)
        self._sweep_m = sweep_width_m(looking_down, footprint_offsets_m(looking_down, 0.0))
        self._height_m = typical.height_m

    def see(self, estimate: PoseEstimate, can_see: bool, step_s: float) -> None:
        """`step_s` is the usual time between new pictures."""
        pose = estimate.pose
        if abs(pose.time_s - self._looked_s) < LOOK_EVERY_S:
            return
        self._looked_s, self.footprint, self.blind_because = pose.time_s, (), None
        outline_m = footprint_offsets_m(pose, self._settings.min_person_px)
        if len(outline_m) < 3:
            self.blind_because = self._why_nothing_is_in_view(pose)
            return
        self.too_few_looks = estimate.speed_mps * step_s * LEAST_LOOKS > float(np.ptp(outline_m, axis=0).min())
        if pose.height_m >= LOWEST_SEARCH_M:
            self._sweep_m, self._height_m = sweep_width_m(pose, outline_m), pose.height_m
        if estimate.located and pose.yaw_deg is not None:
            self.footprint = tuple(displaced(pose, *corner_m) for corner_m in outline_m)
            centre, last = displaced(pose, *outline_m.mean(0)), self._searched_centre
            moved = last is None or np.hypot(*offset_m(last, centre)) > np.ptp(outline_m, axis=0).min() / 4
            if can_see and moved and not self.too_few_looks:
                self.searched.append(self.footprint)
                self._searched_centre = centre

    def plan(self, alert: Alert, weather: Weather, pattern: Pattern | None) -> SearchPlan | None:
        pattern = pattern or self._settings.pattern
        if pattern not in PATTERNS:
            raise InputError(f"the search pattern {pattern!r} is not one of {', '.join(PATTERNS)}")
        if alert.position is None:
            return None
        # A square starts into the wind; a sector search, the way that the person drifts.
        first_leg_deg = bearing_deg_of(alert.drift_east_mps, alert.drift_north_mps)
        if pattern == "expanding_square":
            first_leg_deg = weather.wind.from_deg if weather.wind else 0.0
        waypoints = PATTERNS[pattern](alert.position, self._sweep_m, first_leg_deg)
        return SearchPlan(alert.id, pattern, waypoints, self._sweep_m, self._height_m)

    def _why_nothing_is_in_view(self, pose: Pose) -> str | None:
        if {"height", "lens"} & set(pose.assumed) and pose.pitch_deg < 0:
            return None  # the scale is a guess
        person_px = PERSON_LENGTH_M * pose.lens.fx_px / pose.height_m
        if person_px < self._settings.min_person_px:
            return f"too high: a person is at most {person_px:.0f} pixels long"
        return "the camera looks at the sky or the far distance"
