"""Where someone out of sight has drifted to."""

from dataclasses import dataclass

import numpy as np

from yolo_bev_ros.geo.earth import covariance_m2, displaced, east_north, position_at
from yolo_bev_ros.records import Current, Datum, FloatArray, Position, Wind

# Leeway of a person in an unknown state, as OpenDrift tabulates it (PIW-1).
DOWNWIND_RATIO, DOWNWIND_SIGMA_MPS = 0.0096, 0.12
CROSSWIND_RATIO, CROSSWIND_SIGMA_MPS = 0.0054, 0.094
UNKNOWN_LEEWAY_SIGMA_MPS = 0.16
GIVEN_CURRENT_SIGMA_MPS, UNKNOWN_CURRENT_SIGMA_MPS = 0.1, 0.45
CHANGE_SIGMA_MPS = 0.08
"""However well the drift was measured, it does not stay the same."""
WANDER_M2PS = 0.3
"""Waves and swimming, as a random walk."""
BODY_M, UNSEEN_SWIMMING_MPS, MOST_SWUM_M = 1.5, 0.3, 1.5


@dataclass(frozen=True)
class Weather:
    wind: Wind | None = None
    current: Current | None = None


def drift_velocity(datum: Datum, weather: Weather) -> tuple[FloatArray, FloatArray]:
    """East and north in m/s, and its covariance: what the weather suggests, corrected by what was seen."""
    velocity_mps, covariance = _expected_from(weather)
    if datum.velocity_sigma_mps is not None:
        surprise_mps = np.array((datum.east_mps, datum.north_mps)) - velocity_mps
        gain = covariance @ np.linalg.inv(covariance + np.eye(2) * datum.velocity_sigma_mps**2)
        velocity_mps, covariance = velocity_mps + gain @ surprise_mps, covariance - gain @ covariance
        # Where the two disagree, the person may be swimming, and may stop.
        covariance = covariance + np.outer(gain @ surprise_mps, gain @ surprise_mps) * 0.1
    return velocity_mps, covariance + np.eye(2) * CHANGE_SIGMA_MPS**2


def predict(datum: Datum, time_s: float, weather: Weather) -> Position:
    elapsed_s = time_s - datum.time_s
    if elapsed_s == 0:
        return datum.position
    velocity_mps, velocity_covariance = drift_velocity(datum, weather)
    growth_m2 = velocity_covariance * elapsed_s**2 + np.eye(2) * WANDER_M2PS * abs(elapsed_s)
    return position_at(displaced(datum.position, *velocity_mps * elapsed_s), covariance_m2(datum.position) + growth_m2)


def reach_m(unseen_s: float, noise_m: float) -> float:
    """How far from the expected place someone who was unseen for a moment comes up. Further off is someone else."""
    return BODY_M + min(UNSEEN_SWIMMING_MPS * unseen_s, MOST_SWUM_M) + 2 * noise_m


def _expected_from(weather: Weather) -> tuple[FloatArray, FloatArray]:
    wind, current = weather.wind, weather.current
    velocity_mps = np.array(east_north(current.speed_mps, current.towards_deg) if current else (0.0, 0.0))
    covariance = np.eye(2) * (GIVEN_CURRENT_SIGMA_MPS if current else UNKNOWN_CURRENT_SIGMA_MPS) ** 2
    if wind is None:
        return velocity_mps, covariance + np.eye(2) * UNKNOWN_LEEWAY_SIGMA_MPS**2
    downwind, crosswind = np.array((east_north(1, wind.from_deg + 180), east_north(1, wind.from_deg + 90)))
    # People sheer to the left or the right of downwind, and nothing says which.
    crosswind_variance = CROSSWIND_SIGMA_MPS**2 + (CROSSWIND_RATIO * wind.speed_mps) ** 2
    leeway = np.outer(downwind, downwind) * DOWNWIND_SIGMA_MPS**2 + np.outer(crosswind, crosswind) * crosswind_variance
    return velocity_mps + downwind * DOWNWIND_RATIO * wind.speed_mps, covariance + leeway
