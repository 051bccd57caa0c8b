"""The recent samples of one kind of telemetry, looked up by time."""

from bisect import bisect_left, bisect_right, insort
from operator import attrgetter
from typing import Generic, Protocol, TypeVar

REWIND_S = 2.0
"""A sample further back in time than this means a new start, as when a bag loops, not a late delivery."""

_time_s = attrgetter("time_s")


class Timed(Protocol):
    @property
    def time_s(self) -> float: ...


Sample = TypeVar("Sample", bound=Timed)


class Timeline(Generic[Sample]):
    def __init__(self, keep_s: float = 60.0, spacing_s: float = 0.0) -> None:
        """Of samples closer together than spacing_s, only the newest stays."""
        self.samples: list[Sample] = []
        self._keep_s, self._spacing_s = keep_s, spacing_s

    def add(self, sample: Sample) -> None:
        samples = self.samples
        if samples and sample.time_s < samples[-1].time_s - REWIND_S:
            del samples[bisect_left(samples, sample.time_s, key=_time_s) :]
        if samples and sample.time_s == samples[-1].time_s:
            samples.pop()
        if len(samples) > 1 and samples[-1].time_s - samples[-2].time_s < self._spacing_s:
            samples.pop()
        insort(samples, sample, key=_time_s)
        # The last sample before the window stays, as a calibration holds until the next.
        del samples[: max(bisect_left(samples, sample.time_s - self._keep_s, key=_time_s) - 1, 0)]

    def latest(self, time_s: float) -> Sample | None:
        """The last sample up to that time, or failing that the first after it, however far."""
        if not self.samples:
            return None
        return self.samples[max(bisect_right(self.samples, time_s, key=_time_s) - 1, 0)]

    def earliest(self, time_s: float) -> Sample | None:
        """The first sample from that time on, or failing that the last before it, however far."""
        if not self.samples:
            return None
        return self.samples[min(bisect_left(self.samples, time_s, key=_time_s), len(self.samples) - 1)]

    def around(self, time_s: float, stale_after_s: float) -> tuple[Sample, Sample, float, float] | None:
        """The samples before and after, the fraction of the way between them, and the age of the nearer.

        With a fresh sample on one side only, it is both. With none, the result is None.
        """
        index = bisect_left(self.samples, time_s, key=_time_s)
        near = [s for s in self.samples[max(index - 1, 0) : index + 1] if abs(s.time_s - time_s) <= stale_after_s]
        if not near:
            return None
        before, after = near[0], near[-1]
        span_s = after.time_s - before.time_s
        age_s = min(abs(sample.time_s - time_s) for sample in near)
        return before, after, (time_s - before.time_s) / span_s if span_s else 0.0, age_s
