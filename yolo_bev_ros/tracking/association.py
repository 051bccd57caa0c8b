"""Which sighting belongs to which track."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.spatial import cKDTree

from yolo_bev_ros.records import FloatArray

GATE = 13.8
"""The squared Mahalanobis distance that holds 99.9% of true matches."""
NEIGHBOURS = 6
SUDDEN_GROWTH = 1.6
FIRM_BONUS, HELD_BONUS = 4.0, GATE
"""An established track and a clear sighting each win a close contest."""
SHIFT_AGREEMENT = 0.85
"""Less agreement may be some people going under as others come up."""
SHIFT_SEEDS, SHIFT_CANDIDATES = 4, 24


class Side(NamedTuple):
    """The tracks, or the sightings: a row for each."""

    planes_m: FloatArray
    covariances_m2: FloatArray
    is_person: NDArray[np.bool_]
    is_firm: NDArray[np.bool_]
    lengths_m: FloatArray


class Limits(NamedTuple):
    """What may continue each track."""

    longest_doubtful_m: FloatArray
    reaches_m: FloatArray
    """The furthest from the expected place."""
    is_held: NDArray[np.bool_]
    """Whether it is confirmed and was seen in the last frame, so that a track which has been lost cannot outbid it."""


def match(tracks: Side, sightings: Side, limits: Limits) -> list[tuple[int, int]]:
    """Pairs of (track, sighting) rows."""
    if not len(tracks.planes_m) or not len(sightings.planes_m):
        return []
    _, near = cKDTree(sightings.planes_m).query(tracks.planes_m, min(NEIGHBOURS, len(sightings.planes_m)))
    near = near.reshape(len(tracks.planes_m), -1)
    # Written out, as numpy.linalg spends longer on each 2 x 2 matrix than this does on a row of them.
    (east_m2, cross_m2), (_, north_m2) = (tracks.covariances_m2[:, None] + sightings.covariances_m2[near]).T
    east_m, north_m = (sightings.planes_m[near] - tracks.planes_m[:, None]).T
    determinants = east_m2 * north_m2 - cross_m2**2
    distances = (north_m2 * east_m**2 - 2 * cross_m2 * east_m * north_m + east_m2 * north_m**2) / determinants
    is_firm = sightings.is_firm[near.T]
    lengths_m, misses_m2 = sightings.lengths_m[near.T], east_m**2 + north_m**2
    is_alike = (is_firm | (lengths_m < limits.longest_doubtful_m)) & (misses_m2 < limits.reaches_m**2)
    # A large box is vague and so has a wide gate, which must not let a boat alongside take a swimmer's track.
    is_alike &= (lengths_m < SUDDEN_GROWTH * tracks.lengths_m) | (4 * misses_m2 < lengths_m**2)
    allowed = (distances < GATE) & (tracks.is_person == sightings.is_person[near.T]) & is_alike
    ranks, rows = allowed.nonzero()
    columns = near[rows, ranks]
    pairs = list(zip(rows.tolist(), columns.tolist(), strict=True))
    if len(pairs) == len(set(rows.tolist())) == len(set(columns.tolist())):  # nothing is contested
        return pairs
    firmness = tracks.is_firm[rows].astype(float) + is_firm[allowed]
    pair_costs = (
        distances[allowed] + np.log(determinants[allowed]) - FIRM_BONUS * firmness - HELD_BONUS * limits.is_held[rows]
    )
    # Leaving a track unmatched costs 0, so two poor matches do not displace one good one.
    costs = np.zeros((len(tracks.planes_m), len(sightings.planes_m)))
    costs[rows, columns] = pair_costs - pair_costs.max() - 1
    rows, columns = linear_sum_assignment(costs)
    matched = costs[rows, columns] < 0
    return list(zip(rows[matched].tolist(), columns[matched].tolist(), strict=True))


def unreported_shift_m(
    tracks: Side, sightings: Side, fresh: NDArray[np.bool_], pairs: list[tuple[int, int]]
) -> FloatArray | None:
    """The common offset that puts lost tracks back on their sightings, as after a pan that the telemetry missed."""
    voters = tracks.is_firm & fresh
    is_voter, is_firm = voters.tolist(), sightings.is_firm.tolist()
    kept, possible = sum(is_voter[row] and is_firm[column] for row, column in pairs), min(sum(is_voter), sum(is_firm))
    if possible < 2 or kept > 0.75 * possible:
        return None
    expected_m, seen_m = tracks.planes_m[voters], sightings.planes_m[sightings.is_firm]
    noise_m2 = np.median(sightings.covariances_m2[sightings.is_firm, 0, 0])
    tree = cKDTree(seen_m)
    seeds_m = expected_m[:: max(len(expected_m) // SHIFT_SEEDS, 1)]
    _, near = tree.query(seeds_m, range(1, min(SHIFT_CANDIDATES, len(seen_m)) + 1))
    shifts_m = (seen_m[near] - seeds_m[:, None]).reshape(-1, 2)
    shifts_m = shifts_m[np.argsort(np.hypot(*shifts_m.T))]
    misses_m, hit = tree.query(expected_m + shifts_m[:, None])
    votes = [len(set(row[close])) for row, close in zip(hit, misses_m**2 < GATE * noise_m2 / 2, strict=True)]
    best = int(np.argmax(votes))
    return shifts_m[best] if votes[best] >= max(kept + 1, 2, voters.sum() / 2, SHIFT_AGREEMENT * possible) else None
