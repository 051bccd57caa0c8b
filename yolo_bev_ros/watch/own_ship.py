"""What the ship's instruments say: where it is and was, and the weather."""

import math
from dataclasses import replace

import numpy as np

from yolo_bev_ros.alerts.clock import SteadyClock
from yolo_bev_ros.geo.earth import bearing_deg_of, displaced, east_north, position_at
from yolo_bev_ros.geo.fixes import Motion, motion_at
from yolo_bev_ros.geo.pose import is_usable
from yolo_bev_ros.geo.timeline import Timeline
from yolo_bev_ros.records import Current, LatLon, Position, Ship, ShipAttitude, ShipFix, ShipHeading, ShipMotion, Wind
from yolo_bev_ros.search.drift import Weather
from yolo_bev_ros.settings.search import SearchSettings

ShipTelemetry = ShipMotion | Wind | Current

STALE_AFTER_S, WEATHER_STALE_AFTER_S = 10.0, 1800.0
TRACK_KEPT_S, TRACK_SPACING_S = 12 * 3600.0, 4.5
OTHER_CLOCK_S, EARLY_S = 30.0, 2.0
LEAST_COURSE_SPEED_MPS = 0.25
RECKONING_ALONG_RATIO, RECKONING_ACROSS_RATIO, LEAST_RECKONING_MPS = 0.15, 0.25, 0.5
"""Sigmas of a reckoned position, as shares of the distance reckoned: she may have changed speed or course."""
WEATHER_SMOOTHING_S = 120.0
SHIP_SIGMA_M = 30.0
"""A person falls somewhere along the ship, not from its antenna."""
PROMPT_SIGMA_S, RECALLED_SIGMA_S = 10.0, 45.0
"""Between the fall and the button; and of a time given from memory."""


class OwnShip:
    """The ship's track and weather, on the steady clock."""

    def __init__(self, settings: SearchSettings) -> None:
        self._fixes: Timeline[ShipFix] = Timeline(TRACK_KEPT_S, spacing_s=TRACK_SPACING_S)
        self._last_motion: tuple[float, Motion | None] | None = None
        self._heading: ShipHeading | None = None
        self._wind: Wind | None = None
        self._current: Current | None = None
        self.set_weather(settings)

    def set_weather(self, settings: SearchSettings) -> None:
        """The wind and the current to use while her instruments give none."""
        self._given = Weather(
            None if settings.wind_speed_mps is None else Wind(0, settings.wind_from_deg or 0, settings.wind_speed_mps),
            None
            if settings.current_speed_mps is None
            else Current(0, settings.current_towards_deg or 0, settings.current_speed_mps),
        )

    @property
    def was_ever_fixed(self) -> bool:
        return bool(self._fixes.samples)

    def feed(self, sample: ShipTelemetry, clock: SteadyClock) -> None:
        """A sample whose stamp is far from the watch's time is from another clock, and counts from its arrival."""
        if isinstance(sample, ShipAttitude) or not is_usable(sample):
            return
        if clock.has_started:
            time_s = sample.time_s - clock.shown_offset_s
            lead_s = EARLY_S if clock.reading.host_steady_s is not None else OTHER_CLOCK_S
            sample = replace(sample, time_s=time_s if -OTHER_CLOCK_S <= time_s - clock.now_s <= lead_s else clock.now_s)
        if isinstance(sample, ShipFix):
            self._fixes.add(sample)
            self._last_motion = None
        elif isinstance(sample, ShipHeading):
            self._heading = sample
        elif isinstance(sample, Wind):
            old = self._wind or sample
            self._wind = Wind(sample.time_s, *_smoothed(old.from_deg, sample.from_deg, old, sample))
        else:
            last = self._current or sample
            self._current = Current(sample.time_s, *_smoothed(last.towards_deg, sample.towards_deg, last, sample))

    def motion(self, time_s: float) -> Motion | None:
        """Each frame asks several times for the same moment, so the last answer is kept."""
        if self._last_motion is None or self._last_motion[0] != time_s:
            self._last_motion = time_s, motion_at(self._fixes, time_s, STALE_AFTER_S)
        return self._last_motion[1]

    def at(self, time_s: float) -> Ship | None:
        if not (motion := self.motion(time_s)):
            return None
        heading = self._heading
        heading_deg = heading.heading_deg if heading and abs(time_s - heading.time_s) < STALE_AFTER_S else None
        is_under_way = motion.speed_mps >= LEAST_COURSE_SPEED_MPS
        course_deg = bearing_deg_of(motion.east_mps, motion.north_mps) if is_under_way else None
        return Ship(motion.fix.latitude_deg, motion.fix.longitude_deg, heading_deg, course_deg, motion.speed_mps)

    def silent_s(self, time_s: float) -> float:
        """How long ago her last fix was."""
        return time_s - self._fixes.samples[-1].time_s

    def track(self, time_s: float, span_s: float) -> list[LatLon]:
        """Where she has been in that long, oldest first."""
        return [
            LatLon(fix.latitude_deg, fix.longitude_deg) for fix in self._fixes.samples if fix.time_s > time_s - span_s
        ]

    def weather(self, time_s: float) -> Weather:
        wind, current = self._wind, self._current
        return Weather(
            wind if wind and abs(time_s - wind.time_s) < WEATHER_STALE_AFTER_S else self._given.wind,
            current if current and abs(time_s - current.time_s) < WEATHER_STALE_AFTER_S else self._given.current,
        )

    def fall_position(self, time_s: float, recalled: bool) -> tuple[Position, str] | None:
        """Where someone who fell at that time went in, and a note if the ship's place then was reckoned."""
        motion, gap_s, note = self.motion(time_s), 0.0, ""
        fixes = [fix for fix in (self._fixes.latest(time_s), self._fixes.earliest(time_s)) if fix]
        if motion is None and fixes:
            nearest = min(fixes, key=lambda fix: abs(fix.time_s - time_s))
            motion, gap_s = self.motion(nearest.time_s), time_s - nearest.time_s
            way = "back" if gap_s < 0 else "on"
            note = f"Reckoned {way} {abs(gap_s) / 60:.1f} minutes from the ship's course and speed"
        if motion is None:
            return None
        velocity_mps = np.array((motion.east_mps, motion.north_mps))
        along_m = velocity_mps * math.hypot(
            RECALLED_SIGMA_S if recalled else PROMPT_SIGMA_S, RECKONING_ALONG_RATIO * gap_s
        )
        across_m = velocity_mps[::-1] * (1, -1) * RECKONING_ACROSS_RATIO * gap_s
        round_m2 = np.eye(2) * (SHIP_SIGMA_M**2 + (LEAST_RECKONING_MPS * gap_s) ** 2)
        covariance_m2 = round_m2 + np.outer(along_m, along_m) + np.outer(across_m, across_m)
        return position_at(displaced(motion.fix, *velocity_mps * gap_s), covariance_m2), note


def _smoothed(old_deg: float, new_deg: float, old: Wind | Current, new: Wind | Current) -> tuple[float, float]:
    """Direction and speed, averaged over gusts, which would otherwise swing a long prediction about."""
    share = 1 - math.exp(-abs(new.time_s - old.time_s) / WEATHER_SMOOTHING_S)
    before, after = np.array((east_north(old.speed_mps, old_deg), east_north(new.speed_mps, new_deg)))
    east_mps, north_mps = before + (after - before) * share
    return bearing_deg_of(east_mps, north_mps), math.hypot(east_mps, north_mps)
