"""Pixels to places on the sea, with the error of each."""

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from yolo_bev_ros.geo.earth import WGS84, east_north
from yolo_bev_ros.geo.lens import undistort
from yolo_bev_ros.geo.rotations import picture_heading_deg, rotation_from_euler
from yolo_bev_ros.records import FloatArray, Pose, Position
from yolo_bev_ros.records.places import CHI_SQUARE_95

BIAS_MEMORY_S = {
    "fix east": 60.0,
    "fix north": 60.0,
    "height": 120.0,
    "yaw": 600.0,
    "yaw, second order": 600.0,
    "pitch": 600.0,
    "roll": 600.0,
    "focal length": 3600.0,
    "timing": 60.0,
}
"""The errors that all sightings in a frame share, and about how long each stays the same."""

PIXEL_SIGMA_PX = 2.0
MIN_DEPRESSION_DEG = 3.0


@dataclass(frozen=True, eq=False)
class SeaPoints:
    """Where pixels meet the sea. Each field has a row for each pixel."""

    offsets_m: FloatArray
    """[N, 2] east and north of the camera."""
    bias_m: FloatArray
    """[N, 2, len(BIAS_MEMORY_S)] how far one standard deviation of each shared error moves the point."""
    metres_per_px: FloatArray
    """Across the line of sight."""
    noise_m: FloatArray
    """The standard deviation that is the point's own."""
    on_sea: NDArray[np.bool_]
    """False near or above the horizon, where only the offset's direction means anything."""

    @property
    def bearings_deg(self) -> FloatArray:
        return np.degrees(np.arctan2(*self.offsets_m.T)) % 360


class _Rays(NamedTuple):
    """Each pixel's ray. Level vectors are complex numbers, east + i north, which halves the array operations."""

    rotation: FloatArray
    off_axis: NDArray[Any]
    off_axis_down: FloatArray
    lens_miss: FloatArray
    on_sea: NDArray[np.bool_]
    down: FloatArray
    spread: NDArray[np.complex128]
    secant_squared: FloatArray
    offsets_m: NDArray[np.complex128]


def _cast(pose: Pose, pixels_xy: FloatArray) -> _Rays:
    rotation = rotation_from_euler(pose.yaw_deg or 0.0, pose.pitch_deg, pose.roll_deg)
    plane_xy, lens_miss = undistort(pose.lens, pixels_xy)
    (ahead_north, *across_north), (ahead_east, *across_east), (ahead_down, *across_down) = rotation.tolist()
    off_axis, off_axis_down = plane_xy @ list(map(complex, across_east, across_north)), plane_xy @ across_down
    rays, down = off_axis + complex(ahead_east, ahead_north), off_axis_down + ahead_down

    least_down = np.maximum(np.abs(rays), 1e-6) * math.tan(_min_depression_rad(pose))
    on_sea, down = down > least_down, np.maximum(down, least_down)
    spread = rays / down
    secant_squared = np.abs(spread) ** 2 + 1
    offsets_m = spread * _drop_m(pose, secant_squared)
    return _Rays(rotation, off_axis, off_axis_down, lens_miss, on_sea, down, spread, secant_squared, offsets_m)


def offsets_of(pose: Pose, pixels_xy: FloatArray) -> FloatArray:
    """As `project`, but only the offsets, which is much quicker."""
    return _cast(pose, pixels_xy).offsets_m[:, None].view(float)


def project(pose: Pose, pixels_xy: FloatArray) -> SeaPoints:
    """Pixel centres are whole numbers, as in OpenCV. With no heading, offsets are as if the camera faced north."""
    rotation, off_axis, off_axis_down, lens_miss, on_sea, down, spread, secant_squared, offsets_m = _cast(
        pose, pixels_xy
    )
    reach_m = pose.height_m / down
    ahead = complex(*east_north(1.0, picture_heading_deg(rotation)))
    along = spread * ahead.conjugate()
    sideways, inwards = _turn_sigmas(math.radians(pose.yaw_sigma_deg))
    # A wrong height also scales the effect of a wrong tilt.
    tilt_m = math.radians(pose.tilt_sigma_deg) * math.hypot(pose.height_m, pose.height_sigma_m)

    bias_m = np.empty((len(down), len(BIAS_MEMORY_S)), complex)
    bias_m[:, :2] = pose.horizontal_sigma_m, 1j * pose.horizontal_sigma_m
    bias_m[:, 2:5] = offsets_m[:, None] * (pose.height_sigma_m / pose.height_m, -1j * sideways, inwards)
    bias_m[:, 5] = (ahead + spread * along.real) * tilt_m
    bias_m[:, 6] = (1j * ahead + spread * along.imag) * -tilt_m
    bias_m[:, 7] = (off_axis - spread * off_axis_down) * (reach_m * pose.focal_sigma_ratio)
    bias_m[:, 8] = complex(*pose.timing_sigma_m)

    metres_per_px = reach_m / pose.lens.fx_px
    noise_m = (PIXEL_SIGMA_PX * metres_per_px + lens_miss * reach_m) * np.sqrt(secant_squared)
    bias_rows_m = bias_m[..., None].view(float).transpose(0, 2, 1).copy()
    return SeaPoints(offsets_m[:, None].view(float), bias_rows_m, metres_per_px, noise_m, on_sea)


def positions_of(pose: Pose, points: SeaPoints) -> list[Position | None]:
    """None for a point near or above the horizon."""
    ranges_m, own_m2 = np.hypot(*points.offsets_m.T), points.noise_m**2
    bias_m = points.bias_m
    if any(pose.turn_deg):
        yaw_ratio, pitch_ratio = np.hypot(1, np.divide(pose.turn_deg, (pose.yaw_sigma_deg, pose.tilt_sigma_deg)))
        ratios = {"yaw": yaw_ratio, "yaw, second order": yaw_ratio, "pitch": pitch_ratio}
        bias_m = bias_m * [ratios.get(name, 1.0) for name in BIAS_MEMORY_S]
    shared_m2 = bias_m @ bias_m.transpose(0, 2, 1)
    east_m2, north_m2, cross_m2 = shared_m2[:, 0, 0] + own_m2, shared_m2[:, 1, 1] + own_m2, shared_m2[:, 0, 1]
    longitudes_deg, latitudes_deg = [pose.longitude_deg] * len(ranges_m), [pose.latitude_deg] * len(ranges_m)
    if pose.yaw_deg is None:  # each lies anywhere on a circle round the drone
        east_m2 = north_m2 = (ranges_m / math.sqrt(CHI_SQUARE_95) + np.sqrt((east_m2 + north_m2) / 2)) ** 2
        cross_m2 = np.zeros_like(cross_m2)
    else:
        # Lists, as pyproj takes an array of one for a number, which NumPy warns of.
        bearings_deg = points.bearings_deg.tolist()
        longitudes_deg, latitudes_deg, _ = WGS84.fwd(longitudes_deg, latitudes_deg, bearings_deg, ranges_m.tolist())
    positions = map(Position, latitudes_deg, longitudes_deg, east_m2.tolist(), north_m2.tolist(), cross_m2.tolist())
    return [position if on_sea else None for position, on_sea in zip(positions, points.on_sea.tolist(), strict=True)]


def locate(pose: Pose, pixels_xy: ArrayLike) -> list[Position | None]:
    """A position for each pixel, or None where it is near or above the horizon."""
    return positions_of(pose, project(pose, np.asarray(pixels_xy, float).reshape(-1, 2)))


def _min_depression_rad(pose: Pose) -> float:
    """Any closer to the horizon, and the tilt's error could put the point at any range."""
    horizon_dip_rad = math.sqrt(2 * pose.height_m / WGS84.b)
    tilt_margin_deg = 0.0 if "tilt" in pose.assumed else min(2 * pose.tilt_sigma_deg, 20.0)
    return math.radians(max(MIN_DEPRESSION_DEG, tilt_margin_deg)) + horizon_dip_rad


def _drop_m(pose: Pose, secant_squared: FloatArray) -> FloatArray:
    """The height from which a flat sea would give each ray's range, on the sphere that fits the ellipsoid here."""
    radius_m = WGS84.b / (1 - WGS84.es * math.sin(math.radians(pose.latitude_deg)) ** 2)
    centre_m, clearance_m2 = radius_m + pose.height_m, pose.height_m * (2 * radius_m + pose.height_m)
    drop_m = clearance_m2 / (centre_m + np.sqrt(centre_m**2 - secant_squared * clearance_m2))
    return drop_m * (1 + drop_m**2 * (secant_squared - 1) / (6 * radius_m**2))  # the arc is longer than its sine


def _turn_sigmas(yaw_sigma_rad: float) -> tuple[float, float]:
    """The root mean square of sin(error) and 1 - cos(error): a large yaw error also moves a point inwards."""
    mean_cos, mean_cos_squared = math.exp(-(yaw_sigma_rad**2) / 2), (1 + math.exp(-2 * yaw_sigma_rad**2)) / 2
    return math.sqrt(1 - mean_cos_squared), math.sqrt(max(1 - 2 * mean_cos + mean_cos_squared, 0))
