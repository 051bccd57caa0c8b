"""How someone out of sight drifts: a mixture of normal distributions of their velocity, and the ellipse from it."""

import math
from collections.abc import Container, Iterator
from dataclasses import dataclass
from typing import NamedTuple

from yolo_bev_ros.geo.drift import WANDER_M2PS
from yolo_bev_ros.geo.earth import displaced, east_north
from yolo_bev_ros.records import Current, Datum, Position, Wind
from yolo_bev_ros.records.places import CHI_SQUARE_95

# Leeway of a person in an unknown state, as OpenDrift tabulates it (PIW-1).
DOWNWIND_RATIO, DOWNWIND_SIGMA_MPS = 0.0096, 0.12
CROSSWIND_RATIO, CROSSWIND_SIGMA_MPS = 0.0054, 0.094
UNKNOWN_LEEWAY_SIGMA_MPS = 0.16
GIVEN_CURRENT = ((0.95, 0.1), (0.05, 0.35))
UNKNOWN_CURRENT = ((0.75, 0.35), (0.25, 0.9))
"""Shares and sigmas in m/s. The wide part is a tideway, and puts three knots just inside the 95% ellipse."""
CHANGE_SIGMA_MPS = 0.08
"""However well the drift was measured, it does not stay the same."""
ADRIFT_SHARE, STOPS_SHARE, SWIMS_ON_SHARE, SWIMMING_SIGMA_MPS = 0.8, 0.16, 0.04, 0.5
"""Of people who were seen to move: those who were only drifting, and the swimmers who stop or go on."""
MISLEADING_SHARE, MISLEADING_SIGMA_MPS = 0.1, 0.6
"""What was seen to drift may have been moored, aground or swimming."""
LEAST_SEEN_SIGMA_MPS = 0.1


class CurrentSample(NamedTuple):
    """What one thing's drift says of the current here and now. It still includes the thing's leeway."""

    source: str
    velocity_mps: complex
    variance: float


@dataclass(frozen=True)
class Weather:
    """All that is known of what moves things afloat."""

    wind: Wind | None = None
    current: Current | None = None
    seen: tuple[CurrentSample, ...] = ()

    def apart_from(self, sources: Container[str]) -> "Weather":
        """Without the drift of those alerts, whose own datum holds it already."""
        if not any(sample.source in sources for sample in self.seen):
            return self
        return Weather(self.wind, self.current, tuple(each for each in self.seen if each.source not in sources))


class Drift(NamedTuple):
    """One part of the mixture. The variance is that of each of east and north."""

    share: float
    velocity_mps: complex
    variance: float
    has_stopped_swimming: bool = False

    def given(self, seen_mps: complex, noise: float, share: float = 1.0) -> "Drift":
        """After a measurement with that variance. Its share is in proportion to how well it expected that."""
        surprise_mps, total = seen_mps - self.velocity_mps, self.variance + noise
        gain, likely = self.variance / total, _density(surprise_mps, total)
        return Drift(self.share * share * likely, self.velocity_mps + gain * surprise_mps, gain * noise)


def drifts_of(datum: Datum | None, weather: Weather) -> list[Drift]:
    """What the weather and other things' drift suggest, corrected by how the person was seen to move."""
    leeway_mps, leeway_variance = _leeway(weather.wind)
    drifts = [
        Drift(share, current_mps + leeway_mps, variance + leeway_variance)
        for share, current_mps, variance, _ in _currents(weather, leeway_mps)
    ]
    if datum and datum.velocity_sigma_mps is not None:
        seen_mps, noise = complex(datum.east_mps, datum.north_mps), datum.velocity_sigma_mps**2
        drifts = [each for drift in drifts for each in _explanations(drift, seen_mps, noise)]
    total = sum(drift.share for drift in drifts)
    return [
        Drift(share / total, velocity_mps, variance + CHANGE_SIGMA_MPS**2, has_stopped)
        for share, velocity_mps, variance, has_stopped in drifts
    ]


def expected_velocity_mps(drifts: list[Drift]) -> complex:
    """Either with or without the swimming that was seen, whichever is likelier. Between the two, nobody is."""
    has_stopped = sum(drift.share for drift in drifts if drift.has_stopped_swimming) > 0.5
    likelier = [drift for drift in drifts if drift.has_stopped_swimming == has_stopped]
    return sum(drift.share * drift.velocity_mps for drift in likelier) / sum(drift.share for drift in likelier)


def predict(datum: Datum, time_s: float, weather: Weather) -> Position:
    """Where the person is expected then. The covariance is widened so that its 95% ellipse allows for the tails."""
    return predict_with(datum, time_s, drifts_of(datum, weather)) if time_s != datum.time_s else datum.position


def predict_with(datum: Datum, time_s: float, drifts: list[Drift]) -> Position:
    """As `predict`, for a caller who has the drifts already."""
    start, elapsed_s = datum.position, time_s - datum.time_s
    if elapsed_s == 0:
        return start
    velocity_mps = expected_velocity_mps(drifts)
    spreads = [(drift.share, drift.variance + abs(drift.velocity_mps - velocity_mps) ** 2 / 2) for drift in drifts]
    variance = sum(share * each for share, each in spreads)
    # Its real part is half of east's variance less north's, and its imaginary part their covariance.
    stretch = sum(drift.share * (drift.velocity_mps - velocity_mps) ** 2 for drift in drifts) / 2
    scale_s2 = _radius_squared_95(spreads, variance) / (CHI_SQUARE_95 * variance) * elapsed_s**2
    moved_m, wander_m2 = velocity_mps * elapsed_s, WANDER_M2PS * abs(elapsed_s)
    return Position(
        *displaced(start, moved_m.real, moved_m.imag),
        start.east_variance_m2 + (variance + stretch.real) * scale_s2 + wander_m2,
        start.north_variance_m2 + (variance - stretch.real) * scale_s2 + wander_m2,
        start.east_north_covariance_m2 + stretch.imag * scale_s2,
    )


def _currents(weather: Weather, leeway_mps: complex) -> list[Drift]:
    current = weather.current
    current_mps = complex(*east_north(current.speed_mps, current.towards_deg)) if current else 0j
    drifts = [Drift(share, current_mps, sigma**2) for share, sigma in (GIVEN_CURRENT if current else UNKNOWN_CURRENT)]
    if not weather.seen:
        return drifts
    precision = sum(1 / each.variance for each in weather.seen)
    seen_mps = sum(each.velocity_mps / each.variance for each in weather.seen) / precision
    scatter = sum(abs(each.velocity_mps - seen_mps) ** 2 / 2 / each.variance for each in weather.seen) / precision
    noise = max(1 / precision, scatter, LEAST_SEEN_SIGMA_MPS**2)
    misled = MISLEADING_SHARE * _density(seen_mps, MISLEADING_SIGMA_MPS**2)
    return [
        *(drift.given(seen_mps - leeway_mps, noise, 1 - MISLEADING_SHARE) for drift in drifts),
        *(drift._replace(share=drift.share * misled) for drift in drifts),
    ]


def _leeway(wind: Wind | None) -> tuple[complex, float]:
    if wind is None:
        return 0j, UNKNOWN_LEEWAY_SIGMA_MPS**2
    # People sheer to the left or the right of downwind, and nothing says which.
    crosswind_variance = CROSSWIND_SIGMA_MPS**2 + (CROSSWIND_RATIO * wind.speed_mps) ** 2
    downwind_mps = complex(*east_north(DOWNWIND_RATIO * wind.speed_mps, wind.from_deg + 180))
    return downwind_mps, max(DOWNWIND_SIGMA_MPS**2, crosswind_variance)


def _explanations(drift: Drift, seen_mps: complex, noise: float) -> Iterator[Drift]:
    yield drift.given(seen_mps, noise, ADRIFT_SHARE)
    yield Drift(*drift.given(seen_mps, noise + SWIMMING_SIGMA_MPS**2, STOPS_SHARE)[:3], has_stopped_swimming=True)
    swimming = Drift(drift.share, drift.velocity_mps, drift.variance + SWIMMING_SIGMA_MPS**2)
    yield swimming.given(seen_mps, noise, SWIMS_ON_SHARE)


def _density(miss_mps: complex, variance: float) -> float:
    """Up to a constant. It is never nil, so that an absurd measurement still leaves something to choose between."""
    return math.exp(max(-(abs(miss_mps) ** 2) / (2 * variance), -200.0)) / variance


def _radius_squared_95(spreads: list[tuple[float, float]], variance: float) -> float:
    """Of the circle that holds 95% of round normal distributions with those shares and variances, by Newton."""
    squared = CHI_SQUARE_95 * variance
    for _ in range(3):
        tails = [(share * math.exp(-squared / (2 * each)), each) for share, each in spreads]
        outside = sum(tail for tail, _ in tails)
        step = math.log(outside / 0.05) * outside / sum(tail / (2 * each) for tail, each in tails)
        squared = max(squared + step, squared / 2)
    return squared
