"""The trims and the delay with which every sighting lands on the same drifting thing, and how sure they are."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.linalg import cholesky, solve_triangular
from scipy.ndimage import median_filter
from scipy.optimize import least_squares

from yolo_bev_ros.calibration.flight import DELAY_RANGE_S, LEAST_SIGHTINGS, Flight
from yolo_bev_ros.datasets.gps_tracks import GpsTrack
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.earth import offset_m
from yolo_bev_ros.geo.projection import PIXEL_SIGMA_PX
from yolo_bev_ros.geo.rotations import trimmed_rotations
from yolo_bev_ros.records import FloatArray

NAMES = ("camera.mount_yaw_deg", "camera.pitch_trim_deg", "camera.mount_roll_deg", "camera.delay_s")
WORST_ERRORS_95 = (2.0, 2.0, 2.0, 0.15)
"""A value that is less sure than this is no better than its setting."""
YAW, PITCH, ROLL, DELAY, HEIGHT, FOCAL = range(6)
PLACE, DRIFT = slice(6, 8), slice(8, 10)
ANY_TRIM_DEG, HELD_ROLL_DEG, ANY_PLACE_M, ANY_DRIFT_MPS = 15.0, 0.5, 1000.0, 1.0
LOGGER_SIGMA_M, LOGGER_DRIFT_MPS = 2.5, 0.005
# Errors that wander, as a standard deviation and how long each stays the same. More sightings do not average them out.
FIX_WANDER, HEIGHT_WANDER, AIM_WANDER, WAVES = (1.5, 40.0), (0.7, 20.0), (0.5, 8.0), (0.3, 1.0)
BOX_SIGMA_M = 0.2
STRAY_M, STRAY_RATIO, LEAST_AGREEING = 3.0, 0.08, 0.6
"""A sighting that misses by this much, plus this share of its range, is of something else."""
GUESSES, SIGHTINGS_ALIKE = 3, 5
"""Each guess chooses better boxes for the next. That many sightings in a row err alike, and so count as one."""
NEIGHBOURS, LEAST_JUMP_M, JUMP_RATIO = 7, 1.0, 6.0
WORST_MISFIT = 2.5
LEAST_MOTION_MPS = 2.0
"""With less, the fit would take the instruments' own wander for the camera's movement."""
LEAST_DOWN = 0.05
ADVICE = (
    "Fly towards the thing and away from it on all sides, with the camera about 45 degrees down, "
    "and swing the camera from side to side while it is in view."
)


class Estimate(NamedTuple):
    """The value of one setting."""

    name: str
    value: float
    error_95: float
    is_told: bool
    """Whether the flight tells it well enough to be used."""


@dataclass(frozen=True)
class Trims:
    """What a flight says of the yaw, pitch, roll and delay."""

    estimates: tuple[Estimate, ...]
    sightings: int
    strays: int
    scatter_before_m: float
    scatter_after_m: float
    """The root mean square distance of the sightings from the thing's path."""


def find_trims(flight: Flight, track: GpsTrack | None = None) -> Trims:
    """Without the thing's own track, it is taken to drift steadily. Sightings that fit nothing are an InputError."""
    model = _Model(flight, track)
    start, agrees = model.first_guess()
    if agrees.sum() < max(LEAST_AGREEING * len(agrees), LEAST_SIGHTINGS):
        raise InputError(
            f"this flight cannot tell: only {agrees.sum()} of {len(agrees)} sightings fit one floating thing. "
            f"Keep other things out of view, and set camera.delay_s to within {DELAY_RANGE_S:.0f} s"
        )
    model.used[model.used] = agrees
    if model.motion_mps(start) < LEAST_MOTION_MPS:
        raise InputError(f"this flight cannot tell: it is a hover, or one steady pass. {ADVICE}")
    values, errors_95 = model.refine(start, model.prior_sigmas)
    if errors_95[ROLL] > WORST_ERRORS_95[ROLL]:
        # Looking steeply down, yaw and roll are nearly one turn, and the yaw can stand for both.
        sigmas, roll_error_95 = model.prior_sigmas.copy(), errors_95[ROLL]
        sigmas[ROLL] = HELD_ROLL_DEG
        values, errors_95 = model.refine(values, sigmas)
        errors_95[ROLL] = roll_error_95
    if values[DELAY] < -max(errors_95[DELAY], WORST_ERRORS_95[DELAY]):
        raise InputError(
            f"the pictures are stamped {-values[DELAY]:.2f} s before the telemetry that they match, "
            "which no delay corrects: put the camera and the autopilot on one clock"
        )
    values[DELAY] = max(values[DELAY], 0.0)
    rows = zip(NAMES, values.tolist(), errors_95.tolist(), WORST_ERRORS_95, strict=False)
    estimates = tuple(Estimate(name, value, error, error <= worst) for name, value, error, worst in rows)
    return Trims(estimates, int(agrees.sum()), int((~agrees).sum()), *map(model.scatter_m, (model.prior, values)))


def _is_steady(misses_m: FloatArray) -> NDArray[np.bool_]:
    """The instruments' errors change slowly, so a sighting that jumps from those round it is a whitecap nearby."""
    jumps_m = np.linalg.norm(misses_m - median_filter(misses_m, (NEIGHBOURS, 1), mode="mirror"), axis=1)
    return np.asarray(jumps_m < max(LEAST_JUMP_M, JUMP_RATIO * np.median(jumps_m)))


class _Model:
    """The unknowns are the four settings, the errors of the height and the focal length, and the thing's path."""

    def __init__(self, flight: Flight, track: GpsTrack | None) -> None:
        self._flight, camera = flight, flight.camera
        self._times_s = flight.stamps_s - flight.stamps_s.mean()
        self._track_m, self.used = np.zeros((len(self._times_s), 2)), np.ones(len(self._times_s), bool)
        self._has_track, self._plane_xy = track is not None, flight.plane_xy[:, 0].copy()
        if track:
            places = [track.place_at(stamp_s - camera.delay_s) for stamp_s in flight.stamps_s.tolist()]
            self.used = np.array([place is not None for place in places])
            if self.used.sum() < LEAST_SIGHTINGS:
                raise InputError(f"the track ({track}) does not cover the time of the sightings; check --utc-offset")
            self._track_m[self.used] = [offset_m(flight.origin, place) for place in places if place]
        self.prior = np.zeros(10)
        self.prior[:4] = camera.mount_yaw_deg, camera.pitch_trim_deg, camera.mount_roll_deg, camera.delay_s
        place_m, drift_mps = (LOGGER_SIGMA_M, LOGGER_DRIFT_MPS) if track else (ANY_PLACE_M, ANY_DRIFT_MPS)
        instruments = flight.pose.height_sigma_m, flight.pose.focal_sigma_ratio
        self.prior_sigmas = np.array(
            (*[ANY_TRIM_DEG] * 3, DELAY_RANGE_S, *instruments, place_m, place_m, drift_mps, drift_mps)
        )
        if not track:
            self.prior[PLACE] = np.median(self._misses_m(self.prior), axis=0)

    def first_guess(self) -> tuple[FloatArray, NDArray[np.bool_]]:
        """A fit that false boxes cannot pull away, and which sightings agree with it."""
        values = self.prior
        for _ in range(GUESSES):
            values = self._fit_most(values)
            self._choose_boxes(values)
        is_in_range = abs(values[DELAY] - self.prior[DELAY]) < DELAY_RANGE_S
        misses_m = self._misses_m(values)
        agrees = (np.linalg.norm(misses_m, axis=1) < self._gates_m(values)) & is_in_range
        if agrees.any():
            agrees[agrees] = _is_steady(misses_m[agrees])
        return values, agrees

    def refine(self, start: FloatArray, sigmas: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Generalised least squares. Returns the values and their 95% errors."""
        root = cholesky(self._covariance_m2(start), lower=True)
        whitening = solve_triangular(root, np.eye(len(root)), lower=True)

        def residuals(values: FloatArray) -> FloatArray:
            return np.concatenate((whitening @ self._misses_m(values).ravel(), (values - self.prior) / sigmas))

        fit = least_squares(residuals, start, x_scale="jac", ftol=1e-5, max_nfev=40)
        if (misfit := np.sqrt(np.mean(fit.fun**2))) > WORST_MISFIT:
            raise InputError(
                f"this flight cannot tell: the sightings scatter {misfit:.0f} times as much as the instruments should. "
                "Check the lens, and that the delay is steady"
            )
        return fit.x, 1.96 * max(misfit, 1.0) * np.sqrt(np.diag(np.linalg.inv(fit.jac.T @ fit.jac)))

    def motion_mps(self, values: FloatArray) -> float:
        """How differently a wrong delay would move the sightings."""
        later, earlier = (values + step_s * np.eye(len(values))[DELAY] for step_s in (0.25, -0.25))
        return float(np.linalg.norm(np.std(self._misses_m(later) - self._misses_m(earlier), axis=0)) / 0.5)

    def scatter_m(self, values: FloatArray) -> float:
        """With those four settings alone, about the track or else about the steady drift that fits best."""
        misses_m = self._misses_m(np.concatenate((values[:4], np.zeros(6))))
        if not self._has_track:
            line = np.vander(self._times_s[self.used], 2)
            misses_m = misses_m - line @ np.linalg.lstsq(line, misses_m, rcond=None)[0]
        return float(np.sqrt(np.mean(np.sum(misses_m**2, axis=1))))

    def _fit_most(self, start: FloatArray) -> FloatArray:
        """Cauchy's loss, but not on the prior, or an absurd height and lens would draw all the boxes together."""
        gates_m = self._gates_m(start)

        def residuals(values: FloatArray) -> FloatArray:
            misses = 3 * self._misses_m(values) / gates_m[:, None]
            squares = np.sum(misses**2, axis=1, keepdims=True) + 1e-12
            softened = misses * np.sqrt(np.log1p(squares) / squares / SIGHTINGS_ALIKE)
            return np.concatenate((softened.ravel(), (values - self.prior) / self.prior_sigmas))

        return np.asarray(least_squares(residuals, start, x_scale="jac", ftol=1e-4, max_nfev=40).x)

    def _choose_boxes(self, values: FloatArray) -> None:
        """In each picture, the one nearest to the thing's path."""
        options_xy, misses_m = self._flight.plane_xy, []
        for column in range(options_xy.shape[1]):
            self._plane_xy = options_xy[:, column].copy()
            misses_m.append(np.linalg.norm(self._misses_m(values), axis=1))
        self._plane_xy[self.used] = options_xy[self.used, np.argmin(misses_m, axis=0)]

    def _gates_m(self, values: FloatArray) -> FloatArray:
        return np.asarray(STRAY_M + STRAY_RATIO * np.linalg.norm(self._sea_m(values)[1], axis=1))

    def _misses_m(self, values: FloatArray) -> FloatArray:
        path_m = self._track_m + values[PLACE] + self._times_s[:, None] * values[DRIFT]
        return self._sea_m(values)[0] - path_m[self.used]

    def _sea_m(self, values: FloatArray) -> tuple[FloatArray, FloatArray]:
        """Where each sighting meets the sea, east and north; and the line to there from the camera."""
        flight, camera = self._flight, self._flight.camera
        yaw_deg, pitch_deg, roll_deg, delay_s = values[:4].tolist()
        places_m, reported = flight.at(delay_s)
        rotations = trimmed_rotations(reported, camera, yaw_deg, pitch_deg, roll_deg)
        rays = np.column_stack((np.full(len(places_m), 1 + values[FOCAL]), self._plane_xy))
        north, east, down = np.einsum("nij,nj->in", rotations, rays)
        reach_m = (places_m[:, 2] + values[HEIGHT]) / np.maximum(down, LEAST_DOWN)
        lines_m = np.column_stack((east, north, down)) * reach_m[:, None]
        return (places_m[:, :2] + lines_m[:, :2])[self.used], lines_m[self.used]

    def _covariance_m2(self, values: FloatArray) -> FloatArray:
        """Of the misses, east and north by turns."""
        sea_m, lines_m = self._sea_m(values)
        times_s = np.repeat(self._times_s[self.used], 2)
        apart_s = np.abs(times_s[:, None] - times_s)

        def wander(effect: FloatArray, sigma: float, memory_s: float) -> FloatArray:
            return np.outer(effect, effect) * sigma**2 * (1 + apart_s / memory_s) * np.exp(-apart_s / memory_s)

        ranges_m = np.linalg.norm(lines_m, axis=1)
        pixel_m = PIXEL_SIGMA_PX / self._flight.pose.lens.fx_px * ranges_m**2 / lines_m[:, 2]
        covariance_m2 = np.diag(np.repeat(pixel_m**2 + BOX_SIGMA_M**2, 2))
        for axis in np.eye(2):
            along = np.tile(axis, len(sea_m))
            # Twice: for the drone's fix, and for the logger's or else for a drift that is not quite steady.
            covariance_m2 += 2 * wander(along, *FIX_WANDER) + wander(along, *WAVES)
        for index, error in ((YAW, AIM_WANDER), (PITCH, AIM_WANDER), (ROLL, AIM_WANDER), (HEIGHT, HEIGHT_WANDER)):
            nudged = values + 0.01 * np.eye(len(values))[index]
            covariance_m2 += wander((self._sea_m(nudged)[0] - sea_m).ravel() / 0.01, *error)
        return covariance_m2
