"""Laps round a cloud that drift and spread with it, so that neighbouring strips neither overlap nor part."""

import cmath
import math
from collections.abc import Iterator
from typing import NamedTuple

from yolo_bev_ros.search.route import MOST_LEGS, Route, Targets

LEAST_TURN_RAD, MOST_TURN_RAD = math.radians(10), math.radians(60)


class Shape:
    """A cloud's centre and width as time goes on, and the line along which it is stretched."""

    def __init__(self, targets: Targets) -> None:
        weights = targets.weights * targets.visibilities
        weights = weights / weights.sum()
        self._centre_m, self._drift_mps = complex(weights @ targets.places_m), complex(weights @ targets.velocities_mps)
        offsets_m, spreads_mps = targets.places_m - self._centre_m, targets.velocities_mps - self._drift_mps
        stretch_m2 = complex(weights @ offsets_m**2)
        self.axis = cmath.exp(0.5j * cmath.phase(stretch_m2))
        self.half_length_m = math.sqrt(3 * abs(stretch_m2))
        """Of the line that would stretch a round cloud as much, if people were spread evenly along it."""
        across_m, across_mps = (offsets_m / self.axis).imag, (spreads_mps / self.axis).imag
        self._moments = [float(weights @ each) for each in (across_m**2, across_m * across_mps, across_mps**2)]

    def centre_m(self, time_s: float) -> complex:
        """That long from now."""
        return self._centre_m + self._drift_mps * time_s

    def sigma_m(self, time_s: float) -> float:
        """Across the axis."""
        place_m2, cross_m2ps, speed_m2ps2 = self._moments
        return math.sqrt(place_m2 + 2 * cross_m2ps * time_s + speed_m2ps2 * time_s**2 + 1)


class Spiral(NamedTuple):
    """One of a family of racetrack spirals."""

    straight_ratio: float = 0.0
    """Of the cloud's length, which is flown straight."""
    spacing_ratio: float = 1.0
    """Of the sweep width."""
    outer_sigmas: float = 3.0
    """How far out it goes before it winds in again."""
    first_sigmas: float = 0.0
    hand: int = 1
    """1 is anticlockwise, and -1 clockwise."""
    end: int = 1
    """Which end of the cloud is flown to first."""

    def corners(self, shape: Shape, route: Route) -> Iterator[complex]:
        """For `route.follow`. It never ends."""
        flight, straight_m = route.flight, self.straight_ratio * shape.half_length_m
        shortest_m = max(flight.sweep_width_m / 2, flight.endurance_s * flight.speed_mps / MOST_LEGS)
        axis, sigmas, outwards = shape.axis * self.end, self.first_sigmas, 1
        from_centre = (route.corners_m[-1] - shape.centre_m(route.time_s)) / axis
        angle_rad = -math.pi / 2 if straight_m else self.hand * cmath.phase(from_centre)

        def corner_m(side: int) -> complex:
            time_s, place_m = route.time_s, 0j
            for _ in range(2):  # where the cloud will be on arrival
                round_m = cmath.rect(sigmas * shape.sigma_m(time_s), self.hand * angle_rad)
                place_m = shape.centre_m(time_s) + axis * (side * straight_m + round_m)
                time_s = route.time_s + abs(place_m - route.corners_m[-1]) / flight.speed_mps
            return place_m

        while True:
            # Each half lap is a straight, and then a bend round the end of the cloud.
            for side in (1, -1):
                if straight_m or side == 1:
                    yield corner_m(side)
                radius_m = sigmas * shape.sigma_m(route.time_s) + flight.sweep_width_m / 4
                turns = math.ceil(math.pi / min(max(shortest_m / radius_m, LEAST_TURN_RAD), MOST_TURN_RAD))
                outwards = -1 if sigmas > self.outer_sigmas else 1 if sigmas <= 0 else outwards
                # Straights lie on either side of the axis by turns, so the second must clear the first.
                step_m = self.spacing_ratio * flight.sweep_width_m * (1 if straight_m and sigmas == 0 else 0.5)
                for _ in range(turns):
                    angle_rad += math.pi / turns
                    sigmas = max(sigmas + outwards * step_m / turns / shape.sigma_m(route.time_s), 0.0)
                    yield corner_m(side)
