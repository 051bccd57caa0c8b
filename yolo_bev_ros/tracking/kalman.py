"""One Kalman filter for each track, all stepped together.

A state is position, velocity, and the pose's biases in units of their own sigma. A sighting is the position plus
the biases' effect, so that an error which swings as the drone turns or flies past is not taken for drift.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.geo.drift import WANDER_M2PS
from yolo_bev_ros.geo.projection import BIAS_MEMORY_S
from yolo_bev_ros.records import FloatArray
from yolo_bev_ros.tracking.viewpoint import Viewpoint

PLACE, VELOCITY, BIAS = slice(0, 2), slice(2, 4), slice(4, None)
MEMORY_S = np.array(list(BIAS_MEMORY_S.values()))
SIZE = 4 + len(MEMORY_S)
IDENTITY = np.eye(2)

SWIMMER_SIGMA_MPS, SWIMMER_AGILITY_M2PS3 = 0.8, 0.001
# Where the pose is not measured, the camera's own motion shows as the target's.
CAMERA_SIGMA_MPS, CAMERA_AGILITY_M2PS3 = 6.0, 8.0
FLIGHT_SIGMA_RATIO = 1.2
UNTRUSTED_CARRY_RATIO = 0.35
"""Of the camera's doubtful motion in a step. A jump in telemetry thus stays inside the gate."""


class Filters:
    """The filters of all tracks, a row each."""

    def __init__(self) -> None:
        self.means, self.covariances = np.empty((0, SIZE)), np.empty((0, SIZE, SIZE))

    def start(self, planes_m: FloatArray, bias_m: FloatArray, noises_m: FloatArray, view: Viewpoint) -> None:
        """Appends a filter for each row."""
        flight_mps = max(CAMERA_SIGMA_MPS, FLIGHT_SIGMA_RATIO * view.estimate.speed_mps)
        means, roots = np.zeros((len(planes_m), SIZE)), np.tile(np.eye(SIZE), (len(planes_m), 1, 1))
        means[:, PLACE] = planes_m
        roots[:, PLACE, PLACE] *= noises_m[:, None, None]
        roots[:, PLACE, BIAS] = -bias_m
        roots[:, VELOCITY, VELOCITY] *= SWIMMER_SIGMA_MPS if view.is_measured else flight_mps
        self.means = np.concatenate((self.means, means))
        self.covariances = np.concatenate((self.covariances, roots @ _transposed(roots)))

    def keep(self, chosen: NDArray[Any]) -> None:
        self.means, self.covariances = self.means[chosen], self.covariances[chosen]

    def predict(self, step_s: float, carries_m: FloatArray, measured: bool) -> None:
        """`carries_m` is how far the telemetry moved each track's pixel over the sea, perhaps wrongly."""
        retained = np.exp(-step_s / MEMORY_S)
        transition, noise = np.diag([1, 1, 1, 1, *retained]), np.diag([0, 0, 0, 0, *(1 - retained**2)])
        transition[PLACE, VELOCITY] = IDENTITY * step_s
        agility = SWIMMER_AGILITY_M2PS3 if measured else CAMERA_AGILITY_M2PS3
        for place, velocity in ((0, 2), (1, 3)):
            noise[place, place] = agility * step_s**3 / 3 + WANDER_M2PS * step_s
            noise[place, velocity] = noise[velocity, place] = agility * step_s**2 / 2
            noise[velocity, velocity] = agility * step_s
        self.means = self.means @ transition.T
        self.covariances = transition @ self.covariances @ transition.T + noise
        self.covariances[:, PLACE, PLACE] += UNTRUSTED_CARRY_RATIO**2 * carries_m[:, :, None] * carries_m[:, None]

    def expect(self, bias_m: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Where each track should be sighted, and the covariance of that."""
        observation = _observation(bias_m)
        return (observation @ self.means[..., None])[..., 0], observation @ self.covariances @ _transposed(observation)

    def shift(self, shift_m: FloatArray) -> None:
        """The picture moved in a way that the pose did not tell."""
        self.means[:, PLACE] += shift_m
        self.covariances[:, PLACE, PLACE] += IDENTITY * 0.01 * (shift_m @ shift_m)

    def correct(self, rows: list[int], planes_m: FloatArray, bias_m: FloatArray, noises_m: FloatArray) -> None:
        chosen = np.array(rows)
        observation, means, covariances = _observation(bias_m), self.means[chosen], self.covariances[chosen]
        seen = observation @ covariances
        innovation = seen @ _transposed(observation) + IDENTITY * noises_m[:, None, None] ** 2
        gains = _transposed(np.linalg.inv(innovation) @ seen)
        self.means[chosen] = means + (gains @ (planes_m[..., None] - observation @ means[..., None]))[..., 0]
        covariances -= gains @ seen
        self.covariances[chosen] = (covariances + _transposed(covariances)) / 2

    def observed_velocities(self) -> list[tuple[float, float, float | None]]:
        """East, north and sigma from the sightings alone, with the starting guess taken out again."""
        variances = np.maximum(self.covariances[:, 2, 2], self.covariances[:, 3, 3])
        information = 1 / variances - 1 / SWIMMER_SIGMA_MPS**2
        rows = np.column_stack((self.means[:, VELOCITY] / variances[:, None], information)).tolist()
        return [
            (east / weight, north / weight, weight**-0.5) if weight > 1 else (0.0, 0.0, None)
            for east, north, weight in rows
        ]


def _observation(bias_m: FloatArray) -> FloatArray:
    observation = np.zeros((len(bias_m), 2, SIZE))
    observation[..., PLACE], observation[..., BIAS] = IDENTITY, bias_m
    return observation


def _transposed(matrices: NDArray[Any]) -> FloatArray:
    return matrices.transpose(0, 2, 1)
