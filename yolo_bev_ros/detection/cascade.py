"""The default search: the lookout looks everywhere cheaply, then YOLO-BEV looks closely at its leads."""

import math
import threading
import weakref
from collections import deque
from dataclasses import replace
from itertools import starmap

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.detection.boxes import LOWEST_SCORE, decode, within_frame
from yolo_bev_ros.detection.carrying import CarriedBoxes
from yolo_bev_ros.detection.halvings import Halvings
from yolo_bev_ros.detection.leads import Leads, find_leads
from yolo_bev_ros.detection.merging import merged
from yolo_bev_ros.detection.model_file import Manifest
from yolo_bev_ros.detection.network import Networks
from yolo_bev_ros.detection.pyramid import CELL_PX
from yolo_bev_ros.detection.window_scheduler import WindowScheduler
from yolo_bev_ros.detection.windows import WINDOW_PX, Windows, plan_windows
from yolo_bev_ros.records import Detections, FloatArray, Image
from yolo_bev_ros.records.boxes import centres_of, points_in_boxes, sizes_of
from yolo_bev_ros.settings.detection import DetectionSettings

STRONG_CELL_SCORE = 0.7
EDGE_PX = 2  # a box that comes this near a window's edge is cut off by it
SMALLEST_BOX_PX = 9  # in a window; anything smaller belongs to a window with more zoom
FRAMES_AHEAD = 4
SEARCH_EVERY_S = 0.09


class Cascade:
    """Searches stills, or the frames of one video."""

    def __init__(self, networks: Networks, manifest: Manifest, settings: DetectionSettings):
        self._networks = networks
        self._manifest = manifest
        self._min_lead_score, self._min_score = settings.min_lead_score, settings.min_score
        self._scheduler = WindowScheduler(settings.window_budget)
        # Between searches a find is carried, and so becomes a followed contact, even if its next turn comes late.
        self._fast_scheduler = WindowScheduler(math.ceil(settings.window_budget / 2))
        self._carried: CarriedBoxes | None = None
        self._shape: tuple[int, ...] = ()
        self._step_s = self._unsearched_s = math.inf
        self._lookout_lock = threading.Lock()
        self._ahead: deque[tuple[weakref.ref[Image], Leads]] = deque(maxlen=FRAMES_AHEAD)

    def look_ahead(self, image: Image) -> None:
        """Finds a coming frame's leads, unless the video is so fast that most frames need none."""
        if self._step_s >= SEARCH_EVERY_S:
            self._ahead.append((weakref.ref(image), self._find_leads(image)))

    def search(self, image: Image, follow_xyxy: FloatArray, step_s: float | None) -> Detections:
        """`step_s` is the time since the video's last frame. A still has none, and every lead gets its window."""
        if step_s is None:
            return self._search_whole(image, follow_xyxy, is_still=True).scored()
        self._step_s, self._unsearched_s = step_s, self._unsearched_s + step_s
        if (carried := self._carry_to(image)) is not None:
            self._carried = carried
            return within_frame(carried.scored(), image.shape)
        boxes = self._search_whole(image, follow_xyxy, is_still=False)
        found = boxes.scored()
        self._carried, self._shape, self._unsearched_s = boxes[found.scores >= self._min_score], image.shape, 0.0
        return found

    def _carry_to(self, image: Image) -> CarriedBoxes | None:
        is_due = self._unsearched_s >= SEARCH_EVERY_S or image.shape != self._shape
        if is_due or self._carried is None or self._networks.patch_lookout is None:
            return None
        return self._carried.moved_to(image, self._networks.patch_lookout)

    def _search_whole(self, image: Image, follow_xyxy: FloatArray, is_still: bool) -> CarriedBoxes:
        known = [leads for seen, leads in self._ahead.copy() if seen() is image]
        leads = known[-1] if known else self._find_leads(image)
        windows, is_followed = windows_for(leads, self._min_lead_score, follow_xyxy)
        if not is_still:
            is_carrying = self._step_s < SEARCH_EVERY_S and self._networks.patch_lookout is not None
            windows = (self._fast_scheduler if is_carrying else self._scheduler).choose(windows, is_followed)
        cells = self._networks.detector(starmap(Halvings(image).window, windows))
        found = _seen_well(windows, *decode(cells, (WINDOW_PX, WINDOW_PX), self._manifest))
        found = merged(within_frame(found, image.shape))
        return CarriedBoxes(found, _best_leads_on(found.boxes_xyxy, leads))

    def _find_leads(self, image: Image) -> Leads:
        with self._lookout_lock:
            return find_leads(image, self._networks.lookout)


def windows_for(leads: Leads, min_lead_score: float, follow_xyxy: FloatArray) -> tuple[Windows, NDArray[np.bool_]]:
    """The windows that a frame deserves, best first, and which of them show a followed box.

    A strong cell counts even beside a stronger one, or a buoy would hide the swimmer next to it. Followed boxes are
    planned last, as a fresh lead on the same thing is better centred than a prediction.
    """
    worthwhile = leads[leads.scores > np.where(leads.is_peak, min_lead_score, max(min_lead_score, STRONG_CELL_SCORE))]
    worthwhile = worthwhile[np.lexsort((-worthwhile.scores, ~worthwhile.is_peak))]
    windows, window_of = plan_windows(
        np.concatenate((worthwhile.centres_xy, centres_of(follow_xyxy))),
        np.concatenate((worthwhile.sides_px, sizes_of(follow_xyxy).max(1).clip(1))),
    )
    is_followed = np.zeros(len(windows), bool)
    is_followed[window_of[len(worthwhile.scores) :]] = True
    return windows, is_followed


def _seen_well(windows: Windows, found: Detections, window_ids: NDArray[np.intp]) -> Detections:
    """The boxes that their windows show whole and large enough, in the frame's pixels."""
    from_middle = found.boxes_xyxy - WINDOW_PX / 2
    left, top, right, bottom = from_middle.T
    is_whole = np.maximum(np.maximum(right, bottom), -np.minimum(left, top)) < WINDOW_PX / 2 - EDGE_PX
    kept = (is_whole & (np.maximum(right - left, bottom - top) > SMALLEST_BOX_PX)).nonzero()[0]
    middles_xyxy = np.concatenate((windows.centres_xy,) * 2, axis=1)[window_ids]
    return replace(found, boxes_xyxy=from_middle / windows.zooms[window_ids, None] + middles_xyxy)[kept]


def _best_leads_on(boxes_xyxy: FloatArray, leads: Leads) -> Leads:
    """One for each box. A box with none gets one of the lowest score, at its own centre."""
    centres_xy, sizes_px = centres_of(boxes_xyxy), sizes_of(boxes_xyxy)
    scores, cells_px = np.full(len(centres_xy), LOWEST_SCORE), np.full(len(centres_xy), float(CELL_PX))
    box_ids, lead_ids = points_in_boxes(leads.centres_xy, centres_xy, (sizes_px + CELL_PX) / 2)
    np.maximum.at(scores, box_ids, leads.scores[lead_ids])
    is_best = leads.scores[lead_ids] == scores[box_ids]
    box_ids, best = box_ids[is_best], leads[lead_ids[is_best]]
    centres_xy[box_ids], cells_px[box_ids] = best.centres_xy, best.cells_px
    return Leads(centres_xy, sizes_px.max(1), scores, np.ones(len(scores), bool), cells_px)
