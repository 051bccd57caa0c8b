"""Carries tracks from one frame's view into the next."""

from collections import deque
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.records import FloatArray
from yolo_bev_ros.records.boxes import centres_of, sizes_of
from yolo_bev_ros.tracking.kalman import IDENTITY, VELOCITY, Filters
from yolo_bev_ros.tracking.viewpoint import Viewpoint

RESTART_SIGMA_M = 1.5
NUDGES_PX = np.array(((0, 0), (1, 0), (0, 1)))
MOST_DOUBTFUL_TURN_RAD = 0.25
"""In one step. A larger turn is real, and what is then at the same pixel is something else."""
STEADY_FLIGHT_DOUBT = 0.2


class Expectation(NamedTuple):
    """Where each track should be sighted in the current frame."""

    boxes_xyxy: FloatArray
    planes_m: FloatArray
    covariances_m2: FloatArray
    offsets_m: FloatArray
    """From the camera."""
    velocities_mps: FloatArray
    in_picture: NDArray[np.bool_]


class MotionModel:
    """The tracks' filters, and what is believed of the camera's own motion."""

    def __init__(self) -> None:
        self.filters = Filters()
        self._velocities_mps: deque[FloatArray] = deque([np.zeros(2)], maxlen=2)

    def follow_camera(self, previous: Viewpoint, view: Viewpoint, step_s: float) -> None:
        """Call it for every frame, before `expect`."""
        if step_s > 0 and view.origin == previous.origin:
            self._velocities_mps.append((view.camera_m - previous.camera_m) / step_s)

    def expect(self, old_xyxy: FloatArray, previous: Viewpoint, view: Viewpoint, step_s: float) -> Expectation:
        """Steps the filters, and moves each track's box to where its filter expects it."""
        # The lens model holds only inside the picture.
        old_xy, sizes_px = centres_of(old_xyxy).clip(0, previous.size_px), sizes_of(old_xyxy)
        scale = np.divide(view.size_px, previous.size_px)
        planes_m, points = view.look((old_xy * scale + NUDGES_PX[:, None]).reshape(-1, 2))
        here_m, right_m, below_m = planes_m.reshape(3, -1, 2)
        bias_m, metres_per_px = points.bias_m[: len(here_m)], points.metres_per_px[: len(here_m)]
        if view.shares_basis_with(previous):
            carries_m = self._doubtful_m(here_m - previous.places_m(old_xy), metres_per_px, previous, view, step_s)
            self.filters.predict(step_s, carries_m, view.is_measured)
        else:
            self.filters = Filters()
            self.filters.start(here_m, bias_m, np.full(len(here_m), RESTART_SIGMA_M), view)
        expected_m, expected_m2 = self.filters.expect(bias_m)
        # Damped least squares, since at the horizon a pixel up or down is no distance at all.
        m_per_px = np.stack((right_m - here_m, below_m - here_m), axis=1)
        normal = m_per_px @ m_per_px.transpose(0, 2, 1)
        normal += IDENTITY * (1e-4 * normal.max((1, 2), keepdims=True) + 1e-12)
        new_xy = old_xy * scale + np.linalg.solve(normal, m_per_px @ (expected_m - here_m)[..., None])[..., 0]
        boxes_xyxy = np.hstack((new_xy - sizes_px * scale / 2, new_xy + sizes_px * scale / 2))
        in_picture = ((new_xy >= 0) & (new_xy < view.size_px)).all(1)
        offsets_m, velocities_mps = expected_m - view.plane_origin_m, self.filters.means[:, VELOCITY]
        return Expectation(boxes_xyxy, expected_m, expected_m2, offsets_m, velocities_mps, in_picture)

    def _doubtful_m(
        self, carries_m: FloatArray, metres_per_px: FloatArray, previous: Viewpoint, view: Viewpoint, step_s: float
    ) -> FloatArray:
        """Of how far the telemetry moved each pixel: any turn, as the picture may be late, and any jump in the fix."""
        if not view.is_measured:
            return carries_m
        flown_m = view.camera_m - previous.camera_m
        turned_m = carries_m - flown_m
        limits_m = MOST_DOUBTFUL_TURN_RAD * view.pose.lens.fx_px * metres_per_px
        turned_m *= (limits_m / np.maximum(np.hypot(*turned_m.T), limits_m))[:, None]
        return turned_m + (flown_m - self._velocities_mps[0] * step_s * (1 - STEADY_FLIGHT_DOUBT))
