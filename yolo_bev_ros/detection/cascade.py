"""The default search: the lookout looks everywhere cheaply, then YOLO-BEV looks closely at its leads."""

import threading
import weakref
from collections import deque
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.detection.boxes import LOWEST_SCORE, decode, within_frame
from yolo_bev_ros.detection.leads import Leads, find_leads
from yolo_bev_ros.detection.model_file import Manifest
from yolo_bev_ros.detection.network import WINDOWS_PER_BATCH, Networks
from yolo_bev_ros.detection.pyramid import CELL_PX
from yolo_bev_ros.detection.window_cache import WindowCache
from yolo_bev_ros.detection.window_scheduler import FULL_BUDGET_S, WindowScheduler
from yolo_bev_ros.detection.windows import WINDOW_PX, Windows, cut_window, plan_windows
from yolo_bev_ros.records import Detections, FloatArray, Image
from yolo_bev_ros.records.boxes import centres_of, points_in_boxes, sizes_of
from yolo_bev_ros.settings.detection import DetectionSettings

STRONG_CELL_SCORE = 0.7
EDGE_PX = 2  # a box that comes this near a window's edge is cut off by it
SMALLEST_BOX_PX = 9  # in a window; anything smaller belongs to a window with more zoom
FRAMES_AHEAD = 4


class Cascade:
    def __init__(self, networks: Networks, manifest: Manifest, settings: DetectionSettings):
        self._networks = networks
        self._manifest = manifest
        self._min_lead_score = settings.min_lead_score
        self._scheduler, self._cache = WindowScheduler(settings.window_budget), WindowCache.none(manifest.class_names)
        self._lookout_lock = threading.Lock()
        self._ahead: deque[tuple[weakref.ref[Image], Leads]] = deque(maxlen=FRAMES_AHEAD)

    def look_ahead(self, image: Image) -> None:
        self._ahead.append((weakref.ref(image), self._find_leads(image)))

    def search(self, image: Image, follow_xyxy: FloatArray, step_s: float | None) -> Detections:
        """`step_s` is the time since the video's last frame. A still has none, and every lead gets its window."""
        known = [leads for seen, leads in self._ahead.copy() if seen() is image]
        leads = known[-1] if known else self._find_leads(image)
        windows, is_followed = windows_for(leads, self._min_lead_score, follow_xyxy)
        if step_s is None:
            answers = self._read(image, windows).merged(image.shape)
        else:
            answers = self._read_scheduled(image, windows, is_followed, step_s)
        if not len(answers.found):
            return answers.found
        return _with_both_opinions(within_frame(answers.in_frame(), image.shape), leads)

    def _find_leads(self, image: Image) -> Leads:
        with self._lookout_lock:
            return find_leads(image, self._networks.lookout)

    def _read_scheduled(
        self, image: Image, windows: Windows, is_followed: NDArray[np.bool_], step_s: float
    ) -> WindowCache:
        answers, answered = self._cache.carried_to(windows, step_s)
        unread = np.ones(len(windows), bool)
        unread[answered] = False
        due = self._scheduler.choose(windows[unread], is_followed[unread], step_s)
        early = _renewed_early(len(due), len(answered), step_s)
        if due or early:
            kept = answers[np.arange(early, len(answered))]
            answers = (self._read(image, due + windows[answered[:early]]) + kept).merged(image.shape)
        self._cache = answers
        return answers

    def _read(self, image: Image, windows: Windows) -> WindowCache:
        cells = self._networks.detector(cut_window(image, *place) for place in windows)
        return _seen_well(windows, *decode(cells, (WINDOW_PX, WINDOW_PX), self._manifest))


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


def _renewed_early(due: int, carried: int, step_s: float) -> int:
    """How many of the oldest answers: enough to fill the last batch, and to keep a crowd from falling due at once."""
    even_share = int((due + carried) * min(step_s / FULL_BUDGET_S, 1))
    return min(max(-due % WINDOWS_PER_BATCH, even_share - even_share % WINDOWS_PER_BATCH - due), carried)


def _seen_well(windows: Windows, found: Detections, window_ids: NDArray[np.intp]) -> WindowCache:
    from_middle = found.boxes_xyxy - WINDOW_PX / 2
    left, top, right, bottom = from_middle.T
    is_whole = np.maximum(np.maximum(right, bottom), -np.minimum(left, top)) < WINDOW_PX / 2 - EDGE_PX
    kept = (is_whole & (np.maximum(right - left, bottom - top) > SMALLEST_BOX_PX)).nonzero()[0]
    found = replace(found, boxes_xyxy=from_middle / windows.zooms[window_ids, None])
    return WindowCache(windows, np.zeros(len(windows)), found[kept], window_ids[kept])


def _with_both_opinions(found: Detections, leads: Leads) -> Detections:
    """Scores become the geometric mean of the detector's and that of the lookout's best lead on the box."""
    reaches = (sizes_of(found.boxes_xyxy) + CELL_PX) / 2
    box_ids, lead_ids = points_in_boxes(leads.centres_xy, centres_of(found.boxes_xyxy), reaches)
    lead_scores = np.full(len(found), LOWEST_SCORE)
    np.maximum.at(lead_scores, box_ids, leads.scores[lead_ids])
    return replace(found, scores=np.sqrt(found.scores * lead_scores))
