"""The first step of the cascade: the lookout reads every pixel and says where something is afloat."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.detection.boxes import logit, sigmoid
from yolo_bev_ros.detection.runtimes.network import Network
from yolo_bev_ros.records import FloatArray, Image

CELL_PX = 16
SHRINKS = (1, 4, 16)
FAINTEST_SCORE = 0.03


@dataclass(frozen=True, eq=False)
class Leads:
    centres_xy: FloatArray
    sides_px: FloatArray
    scores: FloatArray
    is_peak: NDArray[np.bool_]

    def __getitem__(self, chosen: NDArray[np.bool_] | NDArray[np.intp]) -> "Leads":
        return Leads(self.centres_xy[chosen], self.sides_px[chosen], self.scores[chosen], self.is_peak[chosen])


def find_leads(image: Image, lookout: Network) -> Leads:
    copies = [image]
    while len(copies) < len(SHRINKS) and min(copies[-1].shape[:2]) >= 16:
        half = cv2.resize(copies[-1], None, fx=0.5, fy=0.5)
        copies.append(cv2.resize(half, None, fx=0.5, fy=0.5))
    rows = []
    for copy, shrink, cells in zip(copies, SHRINKS, lookout(copies), strict=False):
        grid = cells.reshape(-(-(copy.shape[0] // 4) // 4), -1, 4)
        logits = np.ascontiguousarray(grid[..., 0])
        y, x = np.nonzero(logits > logit(FAINTEST_SCORE))
        at = grid[y, x]
        place = np.column_stack((x + 0.5 + at[:, 1], y + 0.5 + at[:, 2], np.exp(at[:, 3]))) * CELL_PX * shrink
        rows.append(np.column_stack((place, sigmoid(at[:, 0]), at[:, 0] == cv2.dilate(logits, None)[y, x])))
    table = np.vstack(rows)
    table = table[np.argsort(-table[:, 3])]
    return Leads(table[:, :2], table[:, 2], table[:, 3], table[:, 4] > 0)
