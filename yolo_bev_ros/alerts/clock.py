"""The steady clock on which ages and drift run, and how its times are shown."""

from pathlib import Path
from typing import NamedTuple

LEAST_STEP_S = 1.0
"""A clock that is off by less than this has not been set; it is only being read late."""
BOOT_ID_FILE = Path("/proc/sys/kernel/random/boot_id")
BOOT_ID = BOOT_ID_FILE.read_text().strip() if BOOT_ID_FILE.exists() else ""


class ClockReading(NamedTuple):
    """All the clocks at one moment. It is stored, so that a restarted watch can tell how long it was away."""

    shown_s: float
    host_s: float | None = None
    host_steady_s: float | None = None
    boot_id: str = ""


class SteadyClock:
    """Never jumps and never runs backwards, whatever the host's clock and the pictures' stamps do.

    It starts at the first time that it is given, so that it equals the stamps until one of those clocks is set.
    """

    def __init__(self) -> None:
        self.now_s = 0.0
        self.has_started = False
        self._host_s: float | None = None
        self._host_steady_s: float | None = None
        self._lead_s = 0.0
        """Of this clock over the one that `tick` measures time with."""
        self._host_offset_s = 0.0
        self._picture_offset_s: float | None = None
        self.played_offset_s: float | None = None
        """Of a bag that is played to a live watch. Only the bag's own alerts are shown on its clock."""

    @property
    def shown_offset_s(self) -> float:
        """What to add to show a time. Times are shown on the pictures' clock, or else on the host's."""
        return self._host_offset_s if self._picture_offset_s is None else self._picture_offset_s

    @property
    def reading(self) -> ClockReading:
        return ClockReading(self.now_s + self.shown_offset_s, self._host_s, self._host_steady_s, BOOT_ID)

    def tick(self, host_s: float, host_steady_s: float | None) -> None:
        """Lets time pass. With no steady time from the host, a jump forwards counts as time that has passed."""
        counter_s = host_s if host_steady_s is None else host_steady_s
        last_counter_s = self._host_s if self._host_steady_s is None else self._host_steady_s
        if not self.has_started:
            self.now_s, self.has_started = host_s, True
        is_same_counter = (host_steady_s is None) == (self._host_steady_s is None)
        if last_counter_s is None or not is_same_counter or counter_s < last_counter_s:
            self._lead_s, passed_s = self.now_s - counter_s, 0.0
        else:
            passed_s = counter_s - last_counter_s
        if self._host_s is None:
            self._host_offset_s = host_s - self.now_s
        elif abs(step_s := host_s - self._host_s - passed_s) > LEAST_STEP_S:
            self._host_offset_s += step_s
            self._picture_offset_s = None if self._picture_offset_s is None else self._picture_offset_s + step_s
        self._host_s, self._host_steady_s = host_s, host_steady_s
        self.now_s = max(self.now_s, counter_s + self._lead_s)

    def time_of_picture(self, stamp_s: float, offset_s: float | None) -> float:
        """The steady time of a new picture. `offset_s` is its camera's stamp less steady time, at the last one."""
        if not self.has_started:
            self.now_s, self.has_started = stamp_s, True
        offset_s = self.shown_offset_s if offset_s is None else offset_s
        time_s = stamp_s - offset_s
        if self._host_steady_s is not None:
            # The host alone measures time, so stamps that stray from it belong to a clock that is wrong or was set.
            host_now_s = self._host_steady_s + self._lead_s
            time_s = time_s if abs(time_s - host_now_s) <= LEAST_STEP_S else host_now_s
        elif time_s < self.now_s - LEAST_STEP_S:
            time_s = self.now_s
        elif self._host_s is not None:
            self._lead_s = max(self._lead_s, time_s - self._host_s)
        self.now_s = max(self.now_s, time_s)
        return time_s

    def show_times_like(self, picture_offset_s: float | None) -> None:
        """Shows times on a camera's clock, or with None on the host's again."""
        self._picture_offset_s = picture_offset_s

    def seconds_since(self, then: ClockReading) -> float:
        """By the best clock that both readings have. It is negative if that clock has been set back."""
        now = self.reading
        if now.host_steady_s is not None and then.host_steady_s is not None and now.boot_id == then.boot_id != "":
            return now.host_steady_s - then.host_steady_s
        if now.host_s is not None and then.host_s is not None:
            return now.host_s - then.host_s
        return now.shown_s - then.shown_s
