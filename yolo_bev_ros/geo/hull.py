"""Whether someone in a picture stands on the ship's deck, and which water the ship hides."""

import math

import cv2
import numpy as np

from yolo_bev_ros.geo.earth import covariance_m2, displaced, east_north, offset_m
from yolo_bev_ros.geo.lens import undistort
from yolo_bev_ros.geo.pose import PoseEstimate
from yolo_bev_ros.geo.projection import locate
from yolo_bev_ros.geo.rotations import rotation_from_euler
from yolo_bev_ros.geo.zones import SIGMAS_95, sigmas_inside
from yolo_bev_ros.records import FloatArray, LatLon, Mount, Pose, Ship
from yolo_bev_ros.settings.fixed import HullSettings

BOW_RATIO, QUARTER_RATIO, TRANSOM_RATIO = 0.4, 0.15, 0.8
"""Of her length, the parts that narrow at each end; and of her beam, the stern. Few ships are finer than this."""
LEAST_MARGIN_M, ON_DECK_SIGMAS = 0.3, 1.5
NARROWEST_SHADOW_M = 3.0
SHIP_FIX_SIGMA_M = 3.5


class Hull:
    """The deck's outline, which moves with the ship. It errs on the small side, so that the water beside her counts."""

    def __init__(self, settings: HullSettings, angle_sigma_deg: float) -> None:
        bow_m, stern_m = settings.bow_m or 0.0, -(settings.stern_m or 0.0)
        port_m, starboard_m = -(settings.port_m or 0.0), settings.starboard_m or 0.0
        length_m, middle_m, half_beam_m = bow_m - stern_m, (port_m + starboard_m) / 2, (starboard_m - port_m) / 2
        side = np.array(
            (
                (bow_m - BOW_RATIO * length_m, half_beam_m),
                (stern_m + QUARTER_RATIO * length_m, half_beam_m),
                (stern_m, TRANSOM_RATIO * half_beam_m),
            )
        )
        self._outline_m = np.vstack(((bow_m, 0.0), side, side[::-1] * (1, -1))) + np.array((0.0, middle_m))
        """Ahead and to starboard of the antenna."""
        self._freeboard_m, self._angle_sigma_rad = settings.freeboard_m, math.radians(angle_sigma_deg)

    def bears(self, box_xyxy: tuple[float, ...], estimate: PoseEstimate, ship: Ship | None) -> bool:
        """Whether the line of sight to the box's foot surely ends on her deck, and so cannot reach the water."""
        left, top, right, bottom = box_xyxy
        if estimate.aboard:
            # Seen from nearly overhead, a box's lower edge is no nearer the feet than its middle.
            foot_xy = ((left + right) / 2, bottom if estimate.aboard.pitch_deg > -60 else (top + bottom) / 2)
            return self._ends_on_deck(foot_xy, estimate.pose, estimate.aboard)
        pose, to_chart = estimate.pose, _ship_to_chart(ship)
        if ship is None or to_chart is None or not estimate.located or pose.height_m <= self._freeboard_m:
            return False
        (position,) = locate(pose, ((left + right) / 2, (top + bottom) / 2))
        if position is None:
            return False
        camera_m, near_ratio = np.array(offset_m(ship, pose)), 1 - self._freeboard_m / pose.height_m
        place_m = camera_m + (offset_m(ship, position) - camera_m) * near_ratio
        spread_m2 = covariance_m2(position) + np.eye(2) * SHIP_FIX_SIGMA_M**2
        return sigmas_inside(self._outline_m @ to_chart - place_m, spread_m2) >= SIGMAS_95

    def shadow(self, estimate: PoseEstimate, ship: Ship | None) -> tuple[LatLon, ...]:
        """The water that she hides from the camera. Empty if that is only a strip, as from overhead."""
        pose, to_chart = estimate.pose, _ship_to_chart(ship)
        if ship is None or to_chart is None or not estimate.located:
            return ()
        hull_m, camera_m = self._outline_m @ to_chart, np.array(offset_m(ship, pose))
        stretch = pose.height_m / max(pose.height_m - self._freeboard_m, pose.height_m / 100)
        cast_m = camera_m + (hull_m - camera_m) * stretch
        if not estimate.aboard and np.hypot(*(cast_m - hull_m).T).min() < NARROWEST_SHADOW_M:
            return ()
        outline_m = cv2.convexHull(np.vstack((hull_m, cast_m)).astype(np.float32)).reshape(-1, 2)
        return tuple(displaced(ship, *corner_m) for corner_m in outline_m.tolist())

    def _ends_on_deck(self, pixel_xy: tuple[float, float], pose: Pose, mount: Mount) -> bool:
        """In the ship's own frame, so that neither her fix nor her rolling matters."""
        plane_xy, _ = undistort(pose.lens, np.array([pixel_xy]) - 0.5)
        ahead, right, down = rotation_from_euler(mount.yaw_deg, mount.pitch_deg, mount.roll_deg) @ (1, *plane_xy[0])
        drop_m = mount.up_m - self._freeboard_m
        if down <= 0 or drop_m <= 0:
            return False
        reach_m = np.array((ahead, right)) * drop_m / down
        slant_m = math.hypot(*reach_m, drop_m)
        # A wrong tilt moves the point along the line of sight, and the more so the flatter that is.
        error_rad = math.hypot(self._angle_sigma_rad, pose.focal_sigma_ratio * math.hypot(*plane_xy[0]))
        along_m = reach_m * (slant_m / drop_m) * error_rad
        spread_m2 = np.eye(2) * max(slant_m * error_rad, LEAST_MARGIN_M) ** 2 + np.outer(along_m, along_m)
        foot_m = np.add(reach_m, (mount.forward_m, mount.starboard_m))
        return sigmas_inside(self._outline_m - foot_m, spread_m2) >= ON_DECK_SIGMAS


def _ship_to_chart(ship: Ship | None) -> FloatArray | None:
    """Right-multiply (ahead, starboard) by it for (east, north). Her course is no stand-in for her heading."""
    if ship is None or ship.heading_deg is None:
        return None
    return np.array((east_north(1.0, ship.heading_deg), east_north(1.0, ship.heading_deg + 90)))
