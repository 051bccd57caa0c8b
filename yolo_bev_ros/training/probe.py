"""Fits linear functions of the verifier's features: its own probe, and the correction for a user's sea."""

from collections.abc import Callable

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize

from yolo_bev_ros.detection.boxes import sigmoid
from yolo_bev_ros.records import FloatArray

Features = NDArray[np.float32]
Loss = tuple[float, FloatArray]
"""A value, and its gradient."""


class Standardised:
    """Brings features to one scale, so that one decay suits them all."""

    def __init__(self, features: Features) -> None:
        self._mean, spread = features.mean(0), features.std(0)
        self._spread = spread + 0.1 * spread.mean()

    def rows(self, features: Features) -> FloatArray:
        """For each crop, a 1 for the bias and then its features."""
        return np.insert((features - self._mean) / self._spread, 0, 1, 1).astype(float)

    def fit(self, loss: Callable[[FloatArray], Loss], decay: float) -> FloatArray:
        """A bias, then a weight for each feature as it is read. The loss takes weights for `rows`."""

        def decayed(weights: FloatArray) -> Loss:
            (value, gradient), slopes = loss(weights), np.append(0, weights[1:])
            return value + decay * slopes @ slopes, gradient + 2 * decay * slopes

        start = np.zeros(len(self._mean) + 1)
        weights = minimize(decayed, start, jac=True, method="L-BFGS-B", options={"maxiter": 200}).x
        return np.append(weights[0] - weights[1:] @ (self._mean / self._spread), weights[1:] / self._spread)


def cross_entropy(
    rows: FloatArray, weights: FloatArray, is_person: NDArray[np.bool_] | bool, offsets: Features | float = 0.0
) -> Loss:
    """Its mean, for the logits that the weights add to the offsets."""
    logits = offsets + rows @ weights
    return (np.logaddexp(0, logits) - is_person * logits).mean(), (sigmoid(logits) - is_person) @ rows / len(rows)
