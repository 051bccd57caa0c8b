"""Catches a fix or an attitude that has frozen or jumped under fresh stamps, before it misplaces a person."""

import math
from collections import deque
from dataclasses import replace

import numpy as np

from yolo_bev_ros.geo.earth import offset_m
from yolo_bev_ros.geo.fixes import MAX_SPEED_MPS
from yolo_bev_ros.geo.rotations import rotation_from_euler
from yolo_bev_ros.records import Attitude, Fix
from yolo_bev_ros.sources.messages.sensors import NoReading

FROZEN_AFTER_S = 2.0
LONGEST_STEP_S = 5.0
"""Samples further apart than this say nothing about each other."""

JUMP_MARGIN_M, JUMP_REMEMBERED_S = 30.0, 60.0
LEAST_SPEED_MPS, FARTHEST_M = 1.0, 1000.0

FASTEST_TURN_DEGPS, TURN_MARGIN_DEG = 300.0, 15.0
NOISE_SAMPLES, NOISE_REVERSALS = 20, 5


class FixChecker:
    """A suspect fix may be right all the same, so it is kept, with a sigma that also covers the other case."""

    def __init__(self, usual_sigma_m: float) -> None:
        self._usual_sigma_m = usual_sigma_m
        self._changed: Fix | None = None
        self._latest_s = math.inf
        self._speed_mps = 0.0
        self._jumped_m, self._jumped_s = np.zeros(2), -math.inf

    def checked(self, fix: Fix) -> tuple[Fix, str | None]:
        """The fix to use, and what is wrong with it."""
        last, step_s, self._latest_s = self._changed, fix.time_s - self._latest_s, fix.time_s
        if last is None or not -FROZEN_AFTER_S < step_s < LONGEST_STEP_S:
            self._changed, self._speed_mps, self._jumped_s = fix, 0.0, -math.inf
            return fix, None
        if fix.time_s - self._jumped_s > JUMP_REMEMBERED_S:
            self._jumped_m = np.zeros(2)
        # The sample that ends a jump is suspect too, since poses are interpolated between the two.
        jump_m, held_s = math.hypot(*self._jumped_m), fix.time_s - last.time_s
        if _place(fix) != _place(last):
            self._take_step(last, fix)
            jump_m, held_s = max(jump_m, math.hypot(*self._jumped_m)), 0.0
        flown_m = min(self._speed_mps * held_s, FARTHEST_M)
        if jump_m > JUMP_MARGIN_M:
            return self._widened(fix, jump_m + flown_m), f"it jumped by {jump_m:.0f} m, so ellipses are wider"
        if flown_m > 0:
            is_frozen = held_s > FROZEN_AFTER_S
            return self._widened(fix, flown_m), "it is frozen, so ellipses are wider" if is_frozen else None
        return fix, None

    def _take_step(self, last: Fix, fix: Fix) -> None:
        step_m, step_s = offset_m(last, fix), abs(fix.time_s - last.time_s)
        if math.hypot(*step_m) > MAX_SPEED_MPS * step_s + JUMP_MARGIN_M + 3 * (fix.horizontal_sigma_m or 0):
            self._jumped_m, self._jumped_s = self._jumped_m + step_m, fix.time_s
        else:
            # Only a receiver that changes all the time is suspect when it stops changing.
            is_lively = 0 < step_s < FROZEN_AFTER_S
            self._speed_mps = min(max(math.hypot(*step_m) / step_s, LEAST_SPEED_MPS), MAX_SPEED_MPS) if is_lively else 0
        self._changed = fix

    def _widened(self, fix: Fix, error_m: float) -> Fix:
        return replace(fix, horizontal_sigma_m=math.hypot(fix.horizontal_sigma_m or self._usual_sigma_m, error_m / 2))


def _place(fix: Fix) -> tuple[float, float]:
    return fix.latitude_deg, fix.longitude_deg


class AttitudeChecker:
    """A gimbal that reports in coarse steps can hold still exactly, so only one that had noise counts as frozen."""

    def __init__(self) -> None:
        self._last: Attitude | None = None
        self._rotation = np.eye(3)
        self._changed_s = 0.0
        self._pitch_steps_deg: deque[float] = deque(maxlen=NOISE_SAMPLES)

    def require_plausible(self, attitude: Attitude) -> None:
        last, self._last = self._last, attitude
        before, self._rotation = self._rotation, rotation_from_euler(attitude.yaw_deg or 0, *_tilt(attitude))
        if last is None or not 0 < (step_s := attitude.time_s - last.time_s) < LONGEST_STEP_S:
            self._changed_s = attitude.time_s
            self._pitch_steps_deg.clear()
        elif _tilt(attitude) != _tilt(last):
            if step_s < attitude.time_s - self._changed_s:  # It can repeat itself.
                self._pitch_steps_deg.clear()
            self._changed_s = attitude.time_s
            self._pitch_steps_deg.append(attitude.pitch_deg - last.pitch_deg)
        elif attitude.time_s - self._changed_s > FROZEN_AFTER_S and self._had_noise():
            raise NoReading("it is frozen")
        if last and (last.yaw_deg is None) == (attitude.yaw_deg is None):
            turn_deg = math.degrees(math.acos(min(max((float(np.vdot(before, self._rotation)) - 1) / 2, -1), 1)))
            if turn_deg > FASTEST_TURN_DEGPS * abs(attitude.time_s - last.time_s) + TURN_MARGIN_DEG:
                raise NoReading(f"it jumped by {turn_deg:.0f} degrees")

    def _had_noise(self) -> bool:
        steps_deg = np.array(self._pitch_steps_deg)
        return len(steps_deg) == NOISE_SAMPLES and int((steps_deg[1:] * steps_deg[:-1] < 0).sum()) >= NOISE_REVERSALS


def _tilt(attitude: Attitude) -> tuple[float, float]:
    return attitude.pitch_deg, attitude.roll_deg
