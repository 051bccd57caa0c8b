"""One frame's pose, set in the flat plane that tracking works in."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from yolo_bev_ros.geo.earth import offset_m
from yolo_bev_ros.geo.pose import PoseEstimate
from yolo_bev_ros.geo.projection import SeaPoints, offsets_of, project
from yolo_bev_ros.records import FloatArray, LatLon, Pose
from yolo_bev_ros.tracking.marks import FASTEST_DRIFT_MPS

MAX_FROM_ORIGIN_M = 20_000.0


@dataclass(frozen=True, eq=False)
class Viewpoint:
    """With no fix the camera rests at the origin, so that the plane is the image at some scale.

    So it does where the camera's heading is a guess: a drone that circles someone seldom looks the way that it flies.
    """

    estimate: PoseEstimate
    time_s: float
    """On the watch's steady clock; the pose has the picture's stamp."""
    origin: LatLon | None
    camera_m: FloatArray

    @classmethod
    def of(cls, estimate: PoseEstimate, time_s: float, previous: "Viewpoint | None") -> "Viewpoint":
        if not estimate.located:
            return cls(estimate, time_s, None, np.zeros(2))
        if previous and previous.origin:
            camera_m = np.array(offset_m(previous.origin, estimate.pose))
            if np.hypot(*camera_m) < MAX_FROM_ORIGIN_M:
                return cls(estimate, time_s, previous.origin, camera_m)
        return cls(estimate, time_s, LatLon(estimate.pose.latitude_deg, estimate.pose.longitude_deg), np.zeros(2))

    @property
    def pose(self) -> Pose:
        return self.estimate.pose

    @property
    def size_px(self) -> tuple[int, int]:
        return self.pose.lens.width_px, self.pose.lens.height_px

    @property
    def is_measured(self) -> bool:
        """Whether motion in the plane is motion on the sea, and not the camera's."""
        return self.estimate.located and not self.pose.assumed

    @property
    def is_moving(self) -> bool:
        """Whether the telemetry says that the sea is passing through the picture."""
        return self.estimate.speed_mps > FASTEST_DRIFT_MPS or any(self.pose.turn_deg)

    @cached_property
    def basis(self) -> str:
        """It changes when a source of telemetry comes or goes, which makes places in the plane jump."""
        estimate, pose = self.estimate, self.pose
        return f"{estimate.located and self.is_over_the_sea} {pose.assumed} {estimate.height.source}"

    @property
    def is_over_the_sea(self) -> bool:
        """Whether the plane lies on the sea. If not, it moves and turns with the camera."""
        return "heading" not in self.pose.assumed

    @cached_property
    def plane_origin_m(self) -> FloatArray:
        """The place in the plane that is straight below the camera."""
        return self.camera_m * self.is_over_the_sea

    def shares_basis_with(self, other: "Viewpoint") -> bool:
        return self.basis == other.basis and (self.origin == other.origin or not self.is_over_the_sea)

    def look(self, centres_xy: FloatArray) -> tuple[FloatArray, SeaPoints]:
        """Where box centres lie in the plane. Boxes count from a pixel's corner, lenses from its middle."""
        points = project(self._plane_pose, centres_xy - 0.5)
        if not self.is_over_the_sea:
            points.bias_m[:] = 0  # the pose's errors are the same from one frame to the next
        return self.plane_origin_m + points.offsets_m, points

    def places_m(self, centres_xy: FloatArray) -> FloatArray:
        """As `look`, for a caller who needs no errors."""
        return self.plane_origin_m + offsets_of(self._plane_pose, centres_xy - 0.5)

    def on_the_sea(self, centres_xy: FloatArray, in_plane: SeaPoints) -> SeaPoints:
        """The same centres by the pose itself, for positions."""
        return in_plane if self.is_over_the_sea else project(self.pose, centres_xy - 0.5)

    @cached_property
    def _plane_pose(self) -> Pose:
        return self.pose if self.is_over_the_sea else replace(self.pose, yaw_deg=0.0)
