"""Pixels to places on the sea, with the error of each."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from yolo_bev_ros.geo.earth import WGS84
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


def project(pose: Pose, pixels_xy: FloatArray) -> SeaPoints:
    """Pixel centres are whole numbers, as in OpenCV. With no heading, offsets are as if the camera faced north."""
    rotation = rotation_from_euler(pose.yaw_deg or 0.0, pose.pitch_deg, pose.roll_deg)
    plane_xy, lens_miss = undistort(pose.lens, pixels_xy)
    to_east_north_down = rotation[[1, 0, 2]]
    off_axis = plane_xy @ to_east_north_down[:, 1:].T
    rays = off_axis + to_east_north_down[:, 0]

    level = np.hypot(rays[:, 0], rays[:, 1])
    lowest_slope = math.tan(_min_depression_rad(pose))
    on_sea = rays[:, 2] > level * lowest_slope
    rays[:, 2] = np.maximum(rays[:, 2], np.maximum(level, 1e-6) * lowest_slope)
    reach_m = pose.height_m / rays[:, 2]
    offsets_m = _on_curved_sea(pose, rays, level)

    def moved_m(ray_change: FloatArray) -> FloatArray:
        return reach_m[:, None] * (ray_change[:, :2] - rays[:, :2] * (ray_change[:, 2] / rays[:, 2])[:, None])

    heading_rad = math.radians(picture_heading_deg(rotation))
    east, north = math.sin(heading_rad), math.cos(heading_rad)
    about_right = np.array(((0, 0, east), (0, 0, north), (-east, -north, 0)))
    about_ahead = np.array(((0, 0, north), (0, 0, -east), (-north, east, 0)))
    sideways, inwards = _turn_sigmas(math.radians(pose.yaw_sigma_deg))
    # A wrong height also scales the effect of a wrong tilt.
    tilt_rad = math.radians(pose.tilt_sigma_deg) * math.hypot(1, pose.height_sigma_m / pose.height_m)

    bias_m = np.zeros((len(rays), 2, len(BIAS_MEMORY_S)))
    bias_m[:, 0, 0] = bias_m[:, 1, 1] = pose.horizontal_sigma_m
    bias_m[..., 2] = offsets_m * (pose.height_sigma_m / pose.height_m)
    bias_m[..., 3] = offsets_m[:, ::-1] * (sideways, -sideways)
    bias_m[..., 4] = offsets_m * inwards
    bias_m[..., 5] = moved_m(rays @ about_right.T) * tilt_rad
    bias_m[..., 6] = moved_m(rays @ about_ahead.T) * tilt_rad
    bias_m[..., 7] = moved_m(off_axis) * pose.focal_sigma_ratio
    bias_m[..., 8] = pose.timing_sigma_m

    metres_per_px = reach_m / pose.lens.fx_px
    foreshortening = np.linalg.norm(rays, axis=1) / rays[:, 2]
    noise_m = (PIXEL_SIGMA_PX * metres_per_px + lens_miss * reach_m) * foreshortening
    return SeaPoints(offsets_m, bias_m, metres_per_px, noise_m, on_sea)


def positions_of(pose: Pose, points: SeaPoints) -> list[Position | None]:
    """None for a point near or above the horizon."""
    ranges_m = np.hypot(*points.offsets_m.T)
    covariances_m2 = points.bias_m @ points.bias_m.transpose(0, 2, 1) + np.eye(2) * points.noise_m[:, None, None] ** 2
    longitudes_deg, latitudes_deg = ([deg] * len(ranges_m) for deg in (pose.longitude_deg, pose.latitude_deg))
    if pose.yaw_deg is None:  # each lies anywhere on a circle round the drone
        sigmas_m = ranges_m / math.sqrt(CHI_SQUARE_95) + np.sqrt(np.trace(covariances_m2, axis1=1, axis2=2) / 2)
        covariances_m2 = np.eye(2) * sigmas_m[:, None, None] ** 2
    else:
        # Lists, as pyproj takes an array of one for a number, which NumPy warns of.
        longitudes_deg, latitudes_deg, _ = WGS84.fwd(longitudes_deg, latitudes_deg, points.bearings_deg, ranges_m)
    rows = np.column_stack((latitudes_deg, longitudes_deg, covariances_m2.reshape(-1, 4)[:, (0, 3, 1)])).tolist()
    return [Position(*row) if on_sea else None for row, on_sea in zip(rows, points.on_sea, strict=True)]


def locate(pose: Pose, pixels_xy: ArrayLike) -> list[Position | None]:
    """A position for each pixel, or None where it is near or above the horizon."""
    return positions_of(pose, project(pose, np.asarray(pixels_xy, float).reshape(-1, 2)))


def _min_depression_rad(pose: Pose) -> float:
    """Any closer to the horizon, and the tilt's error could put the point at any range."""
    horizon_dip_rad = math.sqrt(2 * pose.height_m / WGS84.b)
    tilt_margin_deg = 0.0 if "tilt" in pose.assumed else min(2 * pose.tilt_sigma_deg, 20.0)
    return math.radians(max(MIN_DEPRESSION_DEG, tilt_margin_deg)) + horizon_dip_rad


def _on_curved_sea(pose: Pose, rays: FloatArray, level: FloatArray) -> FloatArray:
    """Meets each ray with the sphere that fits the ellipsoid under the camera."""
    radius_m = WGS84.b / (1 - WGS84.es * math.sin(math.radians(pose.latitude_deg)) ** 2)
    downwards = (radius_m + pose.height_m) * rays[:, 2]
    clearance_m2 = pose.height_m * (2 * radius_m + pose.height_m)
    reach_m = clearance_m2 / (downwards + np.sqrt(downwards**2 - (level**2 + rays[:, 2] ** 2) * clearance_m2))
    return rays[:, :2] * (reach_m / np.sinc(reach_m * level / radius_m / np.pi))[:, None]


def _turn_sigmas(yaw_sigma_rad: float) -> tuple[float, float]:
    """The root mean square of sin(error) and 1 - cos(error): a large yaw error also moves a point inwards."""
    mean_cos, mean_cos_squared = math.exp(-(yaw_sigma_rad**2) / 2), (1 + math.exp(-2 * yaw_sigma_rad**2)) / 2
    return math.sqrt(1 - mean_cos_squared), math.sqrt(max(1 - 2 * mean_cos + mean_cos_squared, 0))
