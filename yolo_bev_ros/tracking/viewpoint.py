"""One frame's pose, set in the flat plane that tracking works in."""

from dataclasses import dataclass

import numpy as np

from yolo_bev_ros.geo.earth import offset_m
from yolo_bev_ros.geo.pose import PoseEstimate
from yolo_bev_ros.geo.projection import SeaPoints, project
from yolo_bev_ros.records import FloatArray, LatLon, Pose

MAX_FROM_ORIGIN_M = 20_000.0


@dataclass(frozen=True, eq=False)
class Viewpoint:
    """With no fix the camera rests at the origin, so that the plane is the image at some scale."""

    estimate: PoseEstimate
    origin: LatLon | None
    camera_m: FloatArray

    @classmethod
    def of(cls, estimate: PoseEstimate, previous: "Viewpoint | None") -> "Viewpoint":
        if not estimate.located:
            return cls(estimate, None, np.zeros(2))
        if previous and previous.origin:
            camera_m = np.array(offset_m(previous.origin, estimate.pose))
            if np.hypot(*camera_m) < MAX_FROM_ORIGIN_M:
                return cls(estimate, previous.origin, camera_m)
        return cls(estimate, LatLon(estimate.pose.latitude_deg, estimate.pose.longitude_deg), np.zeros(2))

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

    def shares_basis_with(self, other: "Viewpoint") -> bool:
        """False when a source came or went, so that places in the plane jump."""
        mine, theirs = (
            (view.origin, view.pose.assumed, view.pose.yaw_deg is None, view.estimate.height.source, view.size_px)
            for view in (self, other)
        )
        return mine == theirs

    def look(self, centres_xy: FloatArray) -> tuple[FloatArray, SeaPoints]:
        """Where box centres lie in the plane. Boxes count from a pixel's corner, lenses from its middle."""
        points = project(self.pose, centres_xy - 0.5)
        return self.camera_m + points.offsets_m, points
