"""One position from those that several cameras give at once."""

from collections.abc import Sequence

import numpy as np

from yolo_bev_ros.geo.earth import covariance_m2, displaced, offset_m, position_at
from yolo_bev_ros.records import Position

SHARED_RATIO = 0.25
"""Of the best position's variance, which no other camera takes away: neighbouring GPS receivers err alike."""
DISAGREEMENT_RATIO = 0.25
"""Of the scatter of the positions, so that the ellipse still holds each of them."""


def fused(positions: Sequence[Position]) -> Position:
    """The mean, weighted by the covariances. If they disagree too much for it to be better, the best one alone."""
    covariances = np.array([covariance_m2(position) for position in positions]) + np.eye(2) * 1e-6
    row = int(np.trace(covariances, axis1=1, axis2=2).argmin())
    offsets_m, weights = np.array([offset_m(positions[row], each) for each in positions]), np.linalg.inv(covariances)
    covariance = np.linalg.inv(weights.sum(0))
    mean_m = covariance @ np.einsum("nij,nj->i", weights, offsets_m)
    shares = np.trace(weights, axis1=1, axis2=2) / np.trace(weights.sum(0))
    scatter_m2 = np.einsum("n,ni,nj->ij", shares, offsets_m - mean_m, offsets_m - mean_m)
    covariance = (1 - SHARED_RATIO) * covariance + SHARED_RATIO * covariances[row] + DISAGREEMENT_RATIO * scatter_m2
    is_better = np.trace(covariance) < np.trace(covariances[row])
    return position_at(displaced(positions[row], *mean_m), covariance) if is_better else positions[row]
