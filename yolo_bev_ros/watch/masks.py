"""The parts of a camera's picture in which nothing is looked for."""

import cv2
import numpy as np

from yolo_bev_ros.geo.earth import displaced
from yolo_bev_ros.geo.projection import project
from yolo_bev_ros.records import Detections, FloatArray, LatLon, Mask, Pose
from yolo_bev_ros.records.masks import check_mask

RASTER_PX = 512
POINTS_PER_SIDE = 4


class PictureMask:
    """A mask, drawn once so that testing a box is cheap."""

    def __init__(self, polygons: Mask = ()) -> None:
        check_mask(polygons)
        self.polygons = polygons
        self._raster = np.zeros((RASTER_PX, RASTER_PX), np.uint8)
        for polygon in polygons:
            cv2.fillPoly(self._raster, [np.round(np.array(polygon) * (RASTER_PX - 1)).astype(np.int32)], 1)
        self.hidden_ratio = float(self._raster.mean())

    def apply(self, detections: Detections, size_px: tuple[int, int]) -> Detections:
        """Drops the boxes whose every corner is masked. Someone who is partly outside the mask is still seen."""
        if not self.polygons or not len(detections):
            return detections
        cells = np.round(detections.boxes_xyxy / np.tile(size_px, 2) * (RASTER_PX - 1)).clip(0, RASTER_PX - 1)
        left, top, right, bottom = cells.astype(int).T
        return detections[~self._raster[[top, top, bottom, bottom], [left, right, left, right]].all(0)]

    def on_sea(self, pose: Pose) -> tuple[tuple[LatLon, ...], ...]:
        """The outlines of the water behind it."""
        size_px = (pose.lens.width_px, pose.lens.height_px)
        return tuple(
            tuple(displaced(pose, *corner_m) for corner_m in project(pose, _along(polygon) * size_px).offsets_m)
            for polygon in self.polygons
        )


def _along(polygon: tuple[tuple[float, float], ...]) -> FloatArray:
    """Points along its sides, as a side that crosses the horizon is not straight on the chart."""
    corners = np.array(polygon)
    return np.linspace(corners, np.roll(corners, -1, 0), POINTS_PER_SIDE, endpoint=False, axis=1).reshape(-1, 2)
