"""What depends on how a camera is carried: its pose, its mask, and the ship in its view."""

from dataclasses import replace

from yolo_bev_ros.geo.fixed_pose import FixedPoseEstimator
from yolo_bev_ros.geo.hull import Hull
from yolo_bev_ros.geo.pose import PoseEstimate, PoseEstimator
from yolo_bev_ros.records import Check, ContactReport, LatLon, Level, Ship, ShipMotion
from yolo_bev_ros.records.masks import parse_mask
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.watch.masks import PictureMask

ON_DECK = "on deck"
OTHER_CLOCK_S = 10.0
"""A picture may be this late. A reading from the ship that is further from the pictures' time is on another clock."""
MOSTLY_MASKED_RATIO, WHOLLY_MASKED_RATIO = 0.5, 0.95


class Rig:
    """One camera's mounting, on a drone or on the ship."""

    def __init__(self, settings: Settings) -> None:
        self.is_fixed = settings.fixed.is_set
        self.poses = (FixedPoseEstimator if self.is_fixed else PoseEstimator)(settings)
        self.mask = PictureMask(parse_mask(settings.camera.mask))
        self._hull = Hull(settings.hull, settings.fixed.angle_sigma_deg) if settings.hull.is_set else None

    @property
    def blind_because(self) -> str | None:
        return "the mask hides the whole picture" if self.mask.hidden_ratio > WHOLLY_MASKED_RATIO else None

    def hear_ship(self, reading: ShipMotion, stamp_now_s: float | None) -> None:
        """A fixed camera moves with her. `stamp_now_s` is the time on its pictures' clock, once that is known."""
        if self.is_fixed:
            is_same_clock = stamp_now_s is None or abs(reading.time_s - stamp_now_s) <= OTHER_CLOCK_S
            self.poses.feed(reading if is_same_clock or stamp_now_s is None else replace(reading, time_s=stamp_now_s))

    def mark_crew(self, reports: list[ContactReport], estimate: PoseEstimate, ship: Ship | None) -> list[ContactReport]:
        """The same reports, with those of people on her deck marked so."""
        if (hull := self._hull) is None:
            return reports
        return [
            report._replace(suppressed_because=ON_DECK)
            if report.observation and hull.bears(report.observation.box_xyxy, estimate, ship)
            else report
            for report in reports
        ]

    def hidden_water(self, estimate: PoseEstimate, ship: Ship | None) -> tuple[tuple[LatLon, ...], ...]:
        """The outlines of what lies behind the mask and behind the ship."""
        shadow = self._hull.shadow(estimate, ship) if self._hull else ()
        return self.mask.on_sea(estimate.pose) + ((shadow,) if shadow else ())

    def checks(self) -> list[Check]:
        """A mask is never in force unseen."""
        if not self.mask.polygons:
            return []
        level = Level.WARN if self.mask.hidden_ratio > MOSTLY_MASKED_RATIO else Level.OK
        return [Check("mask", level, f"{self.mask.hidden_ratio:.0%} of the picture is not searched")]
