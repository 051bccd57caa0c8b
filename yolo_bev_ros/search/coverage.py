"""What one camera sees, as looks for the search."""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from yolo_bev_ros.geo.earth import offset_m
from yolo_bev_ros.geo.pose import PoseEstimate
from yolo_bev_ros.records import Image, LatLon, Pose
from yolo_bev_ros.records.search import Look
from yolo_bev_ros.search.chance import NEEDED_STEPS, light_of
from yolo_bev_ros.search.flight import LOWEST_SEARCH_M, Optics
from yolo_bev_ros.search.footprint import PERSON_LENGTH_M, footprint_offsets_m
from yolo_bev_ros.search.plane import places_at
from yolo_bev_ros.settings import Settings

OUTLINE_EVERY_S, LOOK_EVERY_S = 0.2, 0.39
LEAST_LOOKS = 4
"""The frames in which water must be seen for someone in it to alert."""


class Coverage:
    """Follows one camera's footprint, and collects its looks until the search takes them."""

    def __init__(self, settings: Settings, typical: Pose) -> None:
        """`typical` gives the lens until there are frames."""
        self.footprint: tuple[LatLon, ...] = ()
        self.blind_because: str | None = None
        self.too_few_looks = False
        self.settings, self.optics = settings, Optics(replace(typical.lens, time_s=0.0))
        self._looks: list[Look] = []
        self._outlined_s = self._looked_s = -math.inf

    def see(self, estimate: PoseEstimate, image: Image, time_s: float, can_see: bool, step_s: float) -> None:
        """`time_s` is on the steady clock, and `step_s` is the usual time between new pictures."""
        pose = estimate.pose
        if time_s - self._outlined_s < OUTLINE_EVERY_S - 1e-3:
            return
        self._outlined_s, self.footprint, self.blind_because = time_s, (), None
        self.optics = self.optics._replace(lens=replace(pose.lens, time_s=0.0))
        outline_m = footprint_offsets_m(pose, self.settings.search.min_person_px)
        if len(outline_m) < 3:
            self.blind_because = self._why_nothing_is_in_view(pose)
            return
        self.too_few_looks = estimate.speed_mps * step_s * LEAST_LOOKS > float(np.ptp(outline_m, axis=0).min())
        if can_see and step_s and pose.height_m >= LOWEST_SEARCH_M + (self.settings.position.deck_height_m or 0):
            self.optics = Optics(self.optics.lens, light_of(image), round(step_s, 2))
        if not estimate.located or pose.yaw_deg is None:
            return
        self.footprint = places_at(pose, outline_m @ (1, 1j))
        if time_s - self._looked_s >= LOOK_EVERY_S:
            # A stall is no time in view.
            duration_s, self._looked_s = min(time_s - self._looked_s, LOOK_EVERY_S + step_s), time_s
            if can_see and step_s and not self.too_few_looks:
                needed_s = max(self.settings.alerts.evidence_s, NEEDED_STEPS * step_s)
                corners_m = tuple((east_m, north_m) for east_m, north_m in outline_m.round(1).tolist())
                place, sigma_m = LatLon(pose.latitude_deg, pose.longitude_deg), _outline_sigma_m(pose, corners_m)
                lens = pose.lens.fx_px, light_of(image)
                self._looks.append(Look(time_s, duration_s, needed_s, place, pose.height_m, corners_m, sigma_m, *lens))

    def take_looks(self, hidden: Sequence[Sequence[LatLon]]) -> list[Look]:
        """The latest frame's look, if it gave one, less the water that was hidden in it."""
        looks, self._looks = self._looks, []
        return [
            look._replace(hidden_m=tuple(tuple(offset_m(look.place, corner) for corner in each) for each in hidden))
            for look in looks
        ]

    def _why_nothing_is_in_view(self, pose: Pose) -> str | None:
        if {"height", "lens"} & set(pose.assumed) and pose.pitch_deg < 0:
            return None  # the scale is a guess
        person_px = PERSON_LENGTH_M * pose.lens.fx_px / pose.height_m
        if person_px < self.settings.search.min_person_px:
            return f"too high: a person is at most {person_px:.0f} pixels long"
        return "the camera looks at the sky or the far distance"


def _outline_sigma_m(pose: Pose, corners_m: tuple[tuple[float, float], ...]) -> float:
    """Roughly how far the pose's errors move the outline."""
    out_m = abs(sum(complex(*corner_m) for corner_m in corners_m)) / len(corners_m)
    tilt_m = math.radians(pose.tilt_sigma_deg) * (pose.height_m + out_m**2 / pose.height_m)
    scale_m = out_m * math.hypot(math.radians(pose.yaw_sigma_deg), pose.height_sigma_m / pose.height_m)
    return math.hypot(pose.horizontal_sigma_m, tilt_m, scale_m)
