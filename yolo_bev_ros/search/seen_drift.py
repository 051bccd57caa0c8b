"""Turns the drift of anyone or anything afloat into knowledge of the current."""

import heapq
from collections.abc import Iterable

from yolo_bev_ros.geo.earth import Place, range_bearing
from yolo_bev_ros.records.search import SeenDrift
from yolo_bev_ros.search.drift import CurrentSample

DRIFTING_CLASSES = frozenset({"wood", "lifebuoy", "surfboard"})
"""Boats have engines and buoys have moorings."""
WORST_SIGMA_MPS, FASTEST_MPS = 0.3, 3.5
OWN_MOTION_SIGMA_MPS = 0.2
"""Each thing has a leeway of its own, and a person may paddle."""
AGEING_MPS_PER_H, DISTANCE_MPS_PER_KM = 0.5, 0.05
"""A tidal stream turns within hours, and differs from place to place."""
USELESS_SIGMA_MPS, MOST_SAMPLES = 1.0, 8


def is_telling(east_mps: float, north_mps: float, sigma_mps: float | None) -> bool:
    """Whether a motion was measured well enough to use, and is slow enough to be drift."""
    return sigma_mps is not None and sigma_mps <= WORST_SIGMA_MPS and abs(complex(east_mps, north_mps)) <= FASTEST_MPS


def current_samples(drifts: Iterable[SeenDrift], time_s: float, place: Place) -> tuple[CurrentSample, ...]:
    """The few that say most about the current at that time and place."""
    samples = []
    for seen in heapq.nlargest(4 * MOST_SAMPLES, drifts, key=lambda each: each.time_s):
        aged_mps = AGEING_MPS_PER_H * (time_s - seen.time_s) / 3600
        far_mps = DISTANCE_MPS_PER_KM * range_bearing(place, seen.place)[0] / 1000
        variance = seen.sigma_mps**2 + OWN_MOTION_SIGMA_MPS**2 + aged_mps**2 + far_mps**2
        if variance < USELESS_SIGMA_MPS**2:
            samples.append(CurrentSample(seen.source, complex(seen.east_mps, seen.north_mps), variance))
    return tuple(sorted(samples, key=lambda sample: sample.variance)[:MOST_SAMPLES])
