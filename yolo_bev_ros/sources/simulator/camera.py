"""The true camera. It shares no code with geo/, so that the truth can judge that code."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from yolo_bev_ros.records import FloatArray


def towards(bearing_deg: float) -> FloatArray:
    """The unit vector, east and north, of a bearing."""
    return np.array((math.sin(math.radians(bearing_deg)), math.cos(math.radians(bearing_deg))))


def ahead_and_right(bearing_deg: float) -> FloatArray:
    """Right-multiply [..., (ahead, right)] by this to get [..., (east, north)]."""
    return np.array((towards(bearing_deg), towards(bearing_deg + 90)))


@dataclass(frozen=True)
class Lens:
    width_px: int
    height_px: int
    focal_px: float

    @property
    def size(self) -> FloatArray:
        return np.array((self.width_px, self.height_px), float)


@dataclass(frozen=True, eq=False)
class View:
    """A pinhole over a flat sea. Places are metres east and north; pixel (0, 0) spans 0..1 on both axes."""

    lens: Lens
    place_m: FloatArray
    height_m: float
    yaw_deg: float
    pitch_deg: float

    @cached_property
    def axes(self) -> FloatArray:
        """Rows: the picture's right, the picture's down and the optical axis, each in east, north and up."""
        pitch = math.radians(self.pitch_deg)
        level = towards(self.yaw_deg)
        right = (level[1], -level[0], 0)
        down = (*(level * math.sin(pitch)), -math.cos(pitch))
        return np.array((right, down, (*(level * math.cos(pitch)), math.sin(pitch))))

    @cached_property
    def sea_to_pixels(self) -> FloatArray:
        """A homography."""
        focal, (centre_x, centre_y) = self.lens.focal_px, self.lens.size / 2
        intrinsics = np.array(((focal, 0, centre_x), (0, focal, centre_y), (0, 0, 1)))
        from_camera = np.array(((1, 0, -self.place_m[0]), (0, 1, -self.place_m[1]), (0, 0, -self.height_m)))
        return intrinsics @ self.axes @ from_camera

    @cached_property
    def pixels_to_sea(self) -> FloatArray:
        return np.asarray(np.linalg.inv(self.sea_to_pixels), float)

    @cached_property
    def footprint_m(self) -> FloatArray:
        return self.places(np.array(((0, 0), (1, 0), (1, 1), (0, 1))) * self.lens.size)

    @property
    def metres_per_px(self) -> float:
        """Across the picture, at its centre."""
        return self.height_m / -math.sin(math.radians(self.pitch_deg)) / self.lens.focal_px

    def pixels(self, places_m: ArrayLike, above_sea_m: float = 0.0) -> FloatArray:
        """What lies behind the camera lands far outside the picture."""
        places = np.asarray(places_m, float)
        if above_sea_m:
            places = self.place_m + (places - self.place_m) * self.height_m / max(self.height_m - above_sea_m, 1)
        projected = places @ self.sea_to_pixels[:, :2].T + self.sea_to_pixels[:, 2]
        return projected[..., :2] / np.maximum(projected[..., 2:], 1e-3)

    def places(self, pixels: ArrayLike) -> FloatArray:
        projected = np.asarray(pixels, float) @ self.pixels_to_sea[:, :2].T + self.pixels_to_sea[:, 2]
        return projected[..., :2] / projected[..., 2:]

    def shows(self, places_m: ArrayLike, margin_px: float = 0.0) -> NDArray[np.bool_]:
        pixels = self.pixels(places_m)
        return np.asarray(((pixels >= -margin_px) & (pixels <= self.lens.size + margin_px)).all(axis=-1))
