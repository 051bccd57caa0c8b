"""Finds the person whom two cameras see at once.

Two positions a few metres apart prove nothing, as each camera is wrong by that much. So two tracks are one person only
if each camera is searching all the water where the other's person could be, and the people that it sees there stand
in the same pattern.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from yolo_bev_ros.geo.earth import covariance_m2, offset_m
from yolo_bev_ros.geo.zones import sigmas_inside
from yolo_bev_ros.records import FloatArray, LatLon, Observation, Position, SeaInView
from yolo_bev_ros.records.places import CHI_SQUARE_95

AT_ONCE_S = 1.5
"""A wave hides someone from one camera for up to this long."""
LATEST_S = 8.0
"""What a camera saw is still compared with what the others saw at that moment if it arrives this much later."""
GATE = 9.2
"""The squared Mahalanobis distance that holds 99% of true pairs."""
FURTHEST_ALONE_M = 10.0
"""With no neighbours to make a pattern, sightings further apart than this are two people, however wide the ellipses."""
PARTING_RATIO = 1.5
"""A pair is parted only well beyond the limits within which it is made, or noise would part it."""
PATTERN_M, PATTERN_RATIO = 2.0, 0.2
"""How well a neighbour must fit: metres, and a share of their distance for a wrong yaw or height."""
MOST_NEIGHBOURS, MOST_CANDIDATES, NEIGHBOURHOOD_M = 12, 8, 40.0
SEARCHED_SIGMAS = (2.0, 1.5, 1.0)
"""How deep in each other's view a pair must lie: with no neighbour that fits, with one, and with more."""


@dataclass(frozen=True)
class CameraSight:
    """The people whom one camera sees at a moment, by track, and the water that it searches."""

    time_s: float
    people: Mapping[int, Observation]
    """Each has a position."""
    sea: SeaInView | None

    @cached_property
    def _origin(self) -> Position:
        return _position(next(iter(self.people.values())))

    @cached_property
    def _places_m(self) -> FloatArray:
        return np.array([offset_m(self._origin, _position(seen)) for seen in self.people.values()])

    def around(self, position: Position) -> tuple[list[int], FloatArray]:
        """The tracks near a position, nearest first, and their metres east and north of it."""
        if not self.people:
            return [], np.empty((0, 2))
        offsets_m, track_ids = self._places_m - offset_m(self._origin, position), list(self.people)
        ranges_m = np.hypot(*offsets_m.T)
        rows = [row for row in ranges_m.argsort()[:MOST_NEIGHBOURS].tolist() if ranges_m[row] < NEIGHBOURHOOD_M]
        return [track_ids[row] for row in rows], offsets_m[rows]

    def sigmas_in_view(self, position: Position, spread_m2: FloatArray) -> float:
        """How deep a position with that doubt lies in the water that this camera searches."""
        if self.sea is None or len(self.sea.outline) < 3:
            return -math.inf
        inside, *hidden = (
            sigmas_inside(_corners_m(position, outline), spread_m2) for outline in (self.sea.outline, *self.sea.hidden)
        )
        return min((inside, *(-depth for depth in hidden)))


class Twin(NamedTuple):
    """Another camera's track that best fits one of ours."""

    track_id: int
    neighbours: int
    """How many other people both cameras see in the same places beside them."""
    fits: bool
    """Whether the two are close enough, and so are the people round them."""
    sigmas_in_view: float
    """How deep each lies in the other camera's view; the lesser."""

    @property
    def is_sure(self) -> bool:
        """Whether they could hardly be two people."""
        return self.fits and self.sigmas_in_view >= SEARCHED_SIGMAS[min(self.neighbours, 2)]


def could_be_one(one: Observation, other: Observation, ratio: float = 1.0) -> bool:
    """Whether two sightings agree within their errors, times the ratio."""
    return _distance_squared(one, other) < GATE * ratio**2


def find_twin(track_id: int, ours: CameraSight, theirs: CameraSight) -> Twin | None:
    """A camera's error moves all its people alike, so the best fit is the one that lines up most of the neighbours."""
    seen = ours.people[track_id]
    our_ids, ours_m = ours.around(_position(seen))
    their_ids, theirs_m = theirs.around(_position(seen))
    neighbours_m = ours_m[[each != track_id for each in our_ids]]
    options = [
        (*_fit(neighbours_m, np.delete(theirs_m, row, 0) - theirs_m[row]), distance, their_id)
        for row, their_id in enumerate(their_ids[:MOST_CANDIDATES])
        if (distance := _distance_squared(seen, theirs.people[their_id])) < GATE
    ]
    if not options:
        return None
    neighbours, _, _, their_id = min(options, key=lambda option: (-option[0], option[1] + option[2]))
    other = theirs.people[their_id]
    spread_m2 = _spread_m2(seen, other)
    is_close = neighbours > 0 or apart_m(seen, other) < FURTHEST_ALONE_M
    fits = is_close and not _each_sees_someone_else(track_id, ours, their_id, theirs, neighbours)
    depths = theirs.sigmas_in_view(_position(seen), spread_m2), ours.sigmas_in_view(_position(other), spread_m2)
    return Twin(their_id, neighbours, fits, min(depths))


def apart_m(one: Observation, other: Observation) -> float:
    return math.hypot(*offset_m(_position(one), _position(other)))


def _fit(ours_m: FloatArray, theirs_m: FloatArray) -> tuple[int, float]:
    """How many neighbours pair off, one to one, and the sum of their squared misses."""
    allowed_m = PATTERN_M + PATTERN_RATIO * np.hypot(*ours_m.T)
    misses = np.linalg.norm(ours_m[:, None] - theirs_m, axis=2) / allowed_m[:, None]
    paired, cost = 0, 0.0
    while misses.size and (miss := float(misses.min())) < 1:
        row, column = np.unravel_index(misses.argmin(), misses.shape)
        misses[row] = misses[:, column] = np.inf
        paired, cost = paired + 1, cost + CHI_SQUARE_95 * miss**2
    return paired, cost


def _each_sees_someone_else(our_id: int, ours: CameraSight, their_id: int, theirs: CameraSight, paired: int) -> bool:
    """If both see people there whom the other misses, then they do miss people, and the pair may be two of those."""
    seen, other = ours.people[our_id], theirs.people[their_id]
    near_ours = sum(apart_m(seen, ours.people[each]) < FURTHEST_ALONE_M for each in ours.around(_position(seen))[0])
    near_theirs = sum(
        apart_m(other, theirs.people[each]) < FURTHEST_ALONE_M for each in theirs.around(_position(other))[0]
    )
    return min(near_ours, near_theirs) - 1 > paired


def _position(seen: Observation) -> Position:
    assert seen.position
    return seen.position


def _spread_m2(one: Observation, other: Observation) -> FloatArray:
    return covariance_m2(_position(one)) + covariance_m2(_position(other)) + np.eye(2)


def _distance_squared(one: Observation, other: Observation) -> float:
    miss_m = np.array(offset_m(_position(one), _position(other)))
    return float(miss_m @ np.linalg.solve(_spread_m2(one, other), miss_m))


def _corners_m(origin: Position, outline: tuple[LatLon, ...]) -> FloatArray:
    return np.array([offset_m(origin, corner) for corner in outline])
