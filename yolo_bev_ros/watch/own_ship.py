"""What the ship's instruments say: where it is and was, and the weather."""

import math
from dataclasses import replace

import numpy as np

from yolo_bev_ros.geo.drift import Weather
from yolo_bev_ros.geo.earth import bearing_deg_of, east_north, position_at
from yolo_bev_ros.geo.fixes import Motion, motion_at
from yolo_bev_ros.geo.pose import is_usable
from yolo_bev_ros.geo.timeline import Timeline
from yolo_bev_ros.records import Current, Position, Ship, ShipFix, ShipHeading, Wind
from yolo_bev_ros.settings.search import SearchSettings

ShipTelemetry = ShipFix | ShipHeading | Wind | Current

STALE_AFTER_S, WEATHER_STALE_AFTER_S = 10.0, 1800.0
TRACK_KEPT_S, TRACK_SPACING_S = 12 * 3600.0, 4.5
OTHER_CLOCK_S = 30.0
WEATHER_SMOOTHING_S = 120.0
SHIP_SIGMA_M = 30.0
"""A person falls somewhere along the ship, not from its antenna."""
PROMPT_SIGMA_S, RECALLED_SIGMA_S = 10.0, 45.0
"""Between the fall and the button; and of a time given from memory."""


class OwnShip:
    def __init__(self, settings: SearchSettings) -> None:
        self._fixes: Timeline[ShipFix] = Timeline(TRACK_KEPT_S, spacing_s=TRACK_SPACING_S)
        self._heading: ShipHeading | None = None
        self._wind: Wind | None = None
        self._current: Current | None = None
        self._given = Weather(
            None if settings.wind_speed_mps is None else Wind(0, settings.wind_from_deg or 0, settings.wind_speed_mps),
            None
            if settings.current_speed_mps is None
            else Current(0, settings.current_towards_deg or 0, settings.current_speed_mps),
        )

    @property
    def was_ever_fixed(self) -> bool:
        return bool(self._fixes.samples)

    def feed(self, sample: ShipTelemetry, now_s: float | None) -> None:
        if not is_usable(sample):
            return
        if now_s is not None and abs(sample.time_s - now_s) > OTHER_CLOCK_S:  # the ship's clock is not the drone's
            sample = replace(sample, time_s=now_s)
        if isinstance(sample, ShipFix):
            self._fixes.add(sample)
        elif isinstance(sample, ShipHeading):
            self._heading = sample
        elif isinstance(sample, Wind):
            old = self._wind or sample
            self._wind = Wind(sample.time_s, *_smoothed(old.from_deg, sample.from_deg, old, sample))
        else:
            last = self._current or sample
            self._current = Current(sample.time_s, *_smoothed(last.towards_deg, sample.towards_deg, last, sample))

    def motion(self, time_s: float) -> Motion | None:
        return motion_at(self._fixes, time_s, STALE_AFTER_S)

    def at(self, time_s: float) -> Ship | None:
        if not (motion := self.motion(time_s)):
            return None
        heading = self._heading
        heading_deg = heading.heading_deg if heading and abs(time_s - heading.time_s) < STALE_AFTER_S else None
        return Ship(motion.fix.latitude_deg, motion.fix.longitude_deg, heading_deg)

    def weather(self, time_s: float) -> Weather:
        wind, current = self._wind, self._current
        return Weather(
            wind if wind and abs(time_s - wind.time_s) < WEATHER_STALE_AFTER_S else self._given.wind,
            current if current and abs(time_s - current.time_s) < WEATHER_STALE_AFTER_S else self._given.current,
        )

    def fall_position(self, time_s: float, recalled: bool) -> Position | None:
        """Where someone who fell at that time went in. The ellipse lies along the ship's track."""
        motion, gap_s = self.motion(time_s), 0.0
        if motion is None and (nearest := self._fixes.latest(time_s)):
            motion, gap_s = self.motion(nearest.time_s), time_s - nearest.time_s
        if motion is None:
            return None
        # Where the track has a gap, the alarm is still raised, at the nearest fix, with an ellipse to match.
        along_m = np.array((motion.east_mps, motion.north_mps)) * (RECALLED_SIGMA_S if recalled else PROMPT_SIGMA_S)
        sigma_m = math.hypot(SHIP_SIGMA_M, gap_s * max(motion.speed_mps, 2.0) / 2)
        return position_at(motion.fix, np.eye(2) * sigma_m**2 + np.outer(along_m, along_m))


def _smoothed(old_deg: float, new_deg: float, old: Wind | Current, new: Wind | Current) -> tuple[float, float]:
    """Direction and speed, averaged over gusts, which would otherwise swing a long prediction about."""
    share = 1 - math.exp(-abs(new.time_s - old.time_s) / WEATHER_SMOOTHING_S)
    before, after = np.array((east_north(old.speed_mps, old_deg), east_north(new.speed_mps, new_deg)))
    east_mps, north_mps = before + (after - before) * share
    return bearing_deg_of(east_mps, north_mps), math.hypot(east_mps, north_mps)
