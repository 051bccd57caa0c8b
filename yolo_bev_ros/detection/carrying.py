"""Carries boxes from one frame of a fast video into the next, by running the lookout on a small patch round each."""

from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.detection.boxes import checked, sigmoid
from yolo_bev_ros.detection.halvings import Halvings
from yolo_bev_ros.detection.leads import Leads
from yolo_bev_ros.detection.network import Network
from yolo_bev_ros.detection.pyramid import CELL_PX, FIELDS
from yolo_bev_ros.detection.windows import WINDOW_PX
from yolo_bev_ros.records import Detections, FloatArray, Image
from yolo_bev_ros.records.boxes import points_in_boxes

PATCH_CELLS = WINDOW_PX // CELL_PX
"""A patch is as large as a window, so that the runtimes batch it like one."""
CELL_MIDDLES = np.indices((PATCH_CELLS, PATCH_CELLS)).reshape(2, -1).T[:, ::-1] + 0.5
USUAL_MOTION_CELLS, MOST_MOTION_CELLS = 0.75, 1.0
"""In one frame. A lead that lies further off is as likely to be something else."""
SAME_LEAD_CELLS = 0.5
KEPT_RATIO, FADED_SCORE = 0.5, 0.1
"""A lead is found again if it keeps this share of its score, or has stayed in its place with at least this score."""
WORTH_A_SEARCH_SCORE = 0.5


@dataclass(frozen=True, eq=False)
class CarriedBoxes:
    """YOLO-BEV's boxes, each tied to the lookout's best lead on it."""

    found: Detections
    """With YOLO-BEV's own scores."""
    leads: Leads
    """One for each box."""

    def scored(self) -> Detections:
        """The boxes, with the geometric mean of the two networks' scores."""
        return replace(self.found, scores=np.sqrt(self.found.scores * self.leads.scores))

    def __getitem__(self, chosen: NDArray[np.bool_]) -> "CarriedBoxes":
        return CarriedBoxes(self.found[chosen], self.leads[chosen])

    def moved_to(self, image: Image, lookout: Network) -> "CarriedBoxes | None":
        """Each box moves with its lead, and takes the lead's new score. None if that would lose a likely person."""
        if not len(self.found):
            return self
        before = self.leads
        after = _found_again(before, image, lookout)
        shifts_xy = after.centres_xy - before.centres_xy
        moves_px = np.hypot(*shifts_xy.T)
        has_stayed = (moves_px < SAME_LEAD_CELLS * after.cells_px) & (after.scores >= FADED_SCORE)
        has_moved = (moves_px < MOST_MOTION_CELLS * after.cells_px) & (after.scores >= KEPT_RATIO * before.scores)
        is_lost = ~(has_stayed | has_moved) | _took_another(before, after, moves_px)
        if (is_lost & self.found.is_person & (self.scored().scores >= WORTH_A_SEARCH_SCORE)).any():
            return None
        boxes_xyxy = self.found.boxes_xyxy + np.concatenate((shifts_xy, shifts_xy), axis=1)
        return CarriedBoxes(replace(self.found, boxes_xyxy=boxes_xyxy), after)[~is_lost]


def _found_again(leads: Leads, image: Image, lookout: Network) -> Leads:
    """For each lead, the likeliest one in its patch of the new frame: strong, and near."""
    cells_px = leads.cells_px[:, None]
    # On the frame's own grid of cells, so that the lookout gives what it would for the whole frame.
    corners_xy = np.round(leads.centres_xy / cells_px - PATCH_CELLS / 2) * cells_px
    corners_xy = np.maximum(np.minimum(corners_xy, image.shape[1::-1] - PATCH_CELLS * cells_px), 0)
    places = zip(corners_xy.astype(int).tolist(), leads.cells_px.astype(int).tolist(), strict=True)
    copies = Halvings(image)
    patches = (copies.patch(left, top, cell_px // CELL_PX, WINDOW_PX) for (left, top), cell_px in places)
    cells = checked(np.array(list(lookout(patches)))).reshape(len(cells_px), -1, FIELDS)
    moves = CELL_MIDDLES + cells[..., 1:3] + ((corners_xy - leads.centres_xy) / cells_px)[:, None]
    scores = sigmoid(cells[..., 0])
    likelihoods = scores * np.exp(np.square(moves).sum(2) / (-2 * USUAL_MOTION_CELLS**2))
    best = np.arange(len(cells)), likelihoods.argmax(1)
    return replace(leads, centres_xy=leads.centres_xy + moves[best] * cells_px, scores=scores[best])


def _took_another(before: Leads, after: Leads, moves_px: FloatArray) -> NDArray[np.bool_]:
    """Whether each has jumped to the lead of a neighbour, which moved less to get there."""
    reaches_px = SAME_LEAD_CELLS * after.cells_px
    one, other = points_in_boxes(after.centres_xy, after.centres_xy, np.column_stack((reaches_px, reaches_px)))
    were_apart = np.abs(before.centres_xy[one] - before.centres_xy[other]).max(1) > 2 * reaches_px[one]
    jumped = np.zeros(len(moves_px), bool)
    jumped[one[were_apart & (moves_px[one] >= moves_px[other])]] = True
    return jumped
