"""A route of straight legs, and what flying it would find."""

import copy
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

ACCELERATION_MPS2 = 2.5
"""What ArduCopter allows itself on a mission by default. It makes each turn cost time."""
SAME_PASS_S = 10.0
"""Looks at someone that are less than this apart are one pass, in which they succeed or fail together."""
MOST_LEGS = 200
"""Keeps a mission within what autopilots hold."""

Array = NDArray[Any]


class Flight(NamedTuple):
    """How one drone searches."""

    height_m: float
    speed_mps: float
    endurance_s: float
    sweep_width_m: float
    pass_chance: float
    """That someone in plain sight alerts when the drone flies over them once."""


@dataclass
class Targets:
    """Weighted guesses of where people are now and how they drift. Sweeping them lowers the weights."""

    places_m: Array
    velocities_mps: Array
    weights: Array
    visibilities: Array
    """Multiplies the chance of each pass."""
    swept_s: Array = field(init=False)

    def __post_init__(self) -> None:
        self.places_m, self.velocities_mps = (
            self.places_m.astype(np.complex64),
            self.velocities_mps.astype(np.complex64),
        )
        self.weights, self.swept_s = self.weights.copy(), np.full(len(self.weights), -np.inf)

    def first(self, count: int) -> "Targets":
        """A copy of that many, for rough work."""
        twin = copy.copy(self)
        vars(twin).update({name: array[:count].copy() for name, array in vars(self).items()})
        return twin

    def copy(self) -> "Targets":
        """One that can be swept without changing this one."""
        twin = copy.copy(self)
        twin.weights, twin.swept_s = self.weights.copy(), self.swept_s.copy()
        return twin


@dataclass
class Route:
    """Where a drone has got to, as legs are added."""

    flight: Flight
    corners_m: list[complex]
    heading: complex = 0j
    """A unit vector, or 0 in a hover."""
    time_s: float = 0.0

    def copy(self) -> "Route":
        """One that can be extended without changing this one."""
        return replace(self, corners_m=list(self.corners_m))

    @property
    def length_m(self) -> float:
        """Along all its legs."""
        return float(np.abs(np.diff(self.corners_m)).sum())

    @property
    def is_spent(self) -> bool:
        """Whether the battery or the autopilot's memory has no room for another leg."""
        shortest_s = self.flight.sweep_width_m / self.flight.speed_mps / 2
        return self.left_s < shortest_s or len(self.corners_m) > MOST_LEGS

    @property
    def left_s(self) -> float:
        """Of the battery, after allowing for one more turn."""
        return self.flight.endurance_s - self.time_s - self.flight.speed_mps / ACCELERATION_MPS2

    def turn_s(self, headings: Any) -> Any:
        """The time that is lost in slowing down and speeding up again on each of those headings."""
        return abs(headings - self.heading) ** 2 * self.flight.speed_mps / (4 * ACCELERATION_MPS2)

    def fly_to(self, corner_m: complex, targets: Targets | None = None) -> float:
        """Adds a leg, and returns the weight that it finds among the targets, which lose it."""
        length_m, found = abs(corner_m - self.corners_m[-1]), 0.0
        if length_m > 0:
            heading, leg_s = (corner_m - self.corners_m[-1]) / length_m, length_m / self.flight.speed_mps
            self.time_s, self.heading = self.time_s + self.turn_s(heading), heading
            found = self._sweep(targets, leg_s) if targets else 0.0
            self.time_s += leg_s
        self.corners_m.append(corner_m)
        return found

    def follow(self, corners_m: Iterable[complex], targets: Targets | None = None) -> float:
        """Adds legs for as long as the battery lasts, and returns the weight that they find."""
        found = 0.0
        for corner_m in corners_m:
            if self.is_spent:
                break
            leg_m, most_m = corner_m - self.corners_m[-1], self.left_s * self.flight.speed_mps
            is_cut = abs(leg_m) > most_m
            found += self.fly_to(self.corners_m[-1] + leg_m * most_m / abs(leg_m) if is_cut else corner_m, targets)
        return found

    def meetings(self, targets: Targets, headings: Array) -> tuple[Array, Array]:
        """[headings, targets]: how long until each target is abeam, and whether it is then inside the swept strip."""
        speed_mps, turns = self.flight.speed_mps, headings.conj().astype(np.complex64)[:, None]
        offsets_m = (targets.places_m + targets.velocities_mps * self.time_s - self.corners_m[-1]) * turns
        velocities_mps = targets.velocities_mps * turns
        abeam_s = offsets_m.real / np.maximum(speed_mps - velocities_mps.real, speed_mps / 10)
        across_m = np.abs(offsets_m.imag + velocities_mps.imag * abeam_s)
        return abeam_s, (across_m < self.flight.sweep_width_m / 2) & (abeam_s >= 0)

    def _sweep(self, targets: Targets, leg_s: float) -> float:
        (abeam_s,), (inside,) = self.meetings(targets, np.array([self.heading]))
        passed = np.flatnonzero(inside & (abeam_s < leg_s))
        passed_s = self.time_s + abeam_s[passed]
        is_new_pass = np.abs(passed_s - targets.swept_s[passed]) > SAME_PASS_S
        found = targets.weights[passed] * targets.visibilities[passed] * self.flight.pass_chance * is_new_pass
        targets.weights[passed] -= found
        targets.swept_s[passed] = passed_s
        return float(found.sum())
