"""The first step of the cascade: the lookout reads every pixel and says where something is afloat."""

from dataclasses import dataclass

import cv2
import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.detection.boxes import above, checked, sigmoid
from yolo_bev_ros.detection.network import Grid, Scanner
from yolo_bev_ros.detection.pyramid import CELL_PX, SHRINK
from yolo_bev_ros.records import FloatArray, Image

FAINTEST_SCORE = 0.03
NEIGHBOURS = np.ones((3, 3), np.uint8)


@dataclass(frozen=True, eq=False)
class Leads:
    """One for each cell that scores FAINTEST_SCORE or more, in frame pixels."""

    centres_xy: FloatArray
    sides_px: FloatArray
    scores: FloatArray
    is_peak: NDArray[np.bool_]
    """Whether no neighbouring cell scores more."""
    cells_px: FloatArray
    """The side of its cell, which tells the copy of the frame that it was found in."""

    def __getitem__(self, chosen: NDArray[np.bool_] | NDArray[np.intp]) -> "Leads":
        return Leads(*(column[chosen] for column in vars(self).values()))


def find_leads(image: Image, lookout: Scanner) -> Leads:
    tables = [_strong_cells(grid, CELL_PX * SHRINK**level) for level, grid in enumerate(lookout(image))]
    table = checked(np.concatenate((np.empty((0, 8)), *tables)))
    logits, highest_near, cells_px = table[:, 0], table[:, 6], table[:, 7].astype(float)
    centres_xy = (table[:, 4:6] + 0.5 + table[:, 1:3]) * cells_px[:, None]
    sides_px = np.exp(table[:, 3].clip(-4, 4)) * cells_px
    return Leads(centres_xy, sides_px, sigmoid(logits), logits == highest_near, cells_px)


def _strong_cells(grid: Grid, cell_px: int) -> FloatArray:
    """Rows of the lookout's four fields, the column, the row, the highest logit nearby, and the cell's size."""
    logits = np.ascontiguousarray(grid[..., 0])
    row, column = above(logits, FAINTEST_SCORE)
    table = np.empty((len(row), 8))
    table[:, :4], table[:, 4], table[:, 5] = grid[row, column], column, row
    table[:, 6], table[:, 7] = cv2.dilate(logits, NEIGHBOURS)[row, column], cell_px
    return table
