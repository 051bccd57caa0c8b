"""Which sighting belongs to which track."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import linear_sum_assignment
from scipy.spatial import KDTree

from yolo_bev_ros.records import FloatArray

GATE = 13.8
"""The squared Mahalanobis distance that holds 99.9% of true matches."""
NEIGHBOURS = 6
FIRM_BONUS = 4.0
"""An established track and a clear sighting each win a close contest."""
SHIFT_SEEDS, SHIFT_CANDIDATES = 4, 24


class Side(NamedTuple):
    """The tracks, or the sightings: a row for each."""

    planes_m: FloatArray
    covariances_m2: FloatArray
    is_person: NDArray[np.bool_]
    is_firm: NDArray[np.bool_]


def match(tracks: Side, sightings: Side, fresh: NDArray[np.bool_]) -> list[tuple[int, int]]:
    """Pairs of (track, sighting) rows. A doubtful sighting may only continue a track that is `fresh`."""
    if not len(tracks.planes_m) or not len(sightings.planes_m):
        return []
    _, near = KDTree(sightings.planes_m).query(tracks.planes_m, range(1, min(NEIGHBOURS, len(sightings.planes_m)) + 1))
    covariances_m2 = tracks.covariances_m2[:, None] + sightings.covariances_m2[near]
    misses_m = (sightings.planes_m[near] - tracks.planes_m[:, None])[..., None]
    distances = (misses_m * np.linalg.solve(covariances_m2, misses_m)).sum((2, 3))
    allowed = (distances < GATE) & (tracks.is_person[:, None] == sightings.is_person[near])
    allowed &= fresh[:, None] | sightings.is_firm[near]
    firmness = tracks.is_firm[:, None].astype(float) + sightings.is_firm[near]
    near_costs = distances + np.log(np.linalg.det(covariances_m2)) - FIRM_BONUS * firmness
    # Leaving a track unmatched costs 0, so two poor matches do not displace one good one.
    costs = np.zeros((len(tracks.planes_m), len(sightings.planes_m)))
    if allowed.any():
        worst = near_costs[allowed].max()
        np.put_along_axis(costs, near, np.where(allowed, near_costs - worst - 1, 0.0), axis=1)
    rows, columns = linear_sum_assignment(costs)
    return [(row, column) for row, column in zip(rows.tolist(), columns.tolist(), strict=True) if costs[row, column]]


def unreported_shift_m(
    tracks: Side, sightings: Side, fresh: NDArray[np.bool_], pairs: list[tuple[int, int]]
) -> FloatArray | None:
    """The common offset that puts lost tracks back on their sightings, as after a pan that the telemetry missed."""
    voters = tracks.is_firm & fresh
    kept = sum(voters[row] and sightings.is_firm[column] for row, column in pairs)
    if voters.sum() < 2 or sightings.is_firm.sum() < 2 or kept > 0.75 * min(voters.sum(), sightings.is_firm.sum()):
        return None
    expected_m, seen_m = tracks.planes_m[voters], sightings.planes_m[sightings.is_firm]
    noise_m2 = np.median(sightings.covariances_m2[sightings.is_firm, 0, 0])
    tree = KDTree(seen_m)
    seeds_m = expected_m[:: max(len(expected_m) // SHIFT_SEEDS, 1)]
    _, near = tree.query(seeds_m, range(1, min(SHIFT_CANDIDATES, len(seen_m)) + 1))
    shifts_m = (seen_m[near] - seeds_m[:, None]).reshape(-1, 2)
    shifts_m = shifts_m[np.argsort(np.hypot(*shifts_m.T))]
    misses_m, hit = tree.query(expected_m + shifts_m[:, None])
    votes = [len(set(row[close])) for row, close in zip(hit, misses_m**2 < GATE * noise_m2 / 2, strict=True)]
    best = int(np.argmax(votes))
    return shifts_m[best] if votes[best] >= max(kept + 2, voters.sum() / 2) else None
