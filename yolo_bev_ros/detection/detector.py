"""The one object that turns pictures into boxes."""

from dataclasses import replace

import numpy as np

from yolo_bev_ros.detection.boxes import centres_of, decode, sizes_of, within_frame, without_duplicates
from yolo_bev_ros.detection.leads import CELL_PX, find_leads
from yolo_bev_ros.detection.model_file import SHIPPED_MODEL, read_model
from yolo_bev_ros.detection.runtimes.openvino_cpu import OpenVinoNetwork
from yolo_bev_ros.detection.windows import WINDOW_PX, cut_window, plan_windows
from yolo_bev_ros.records import Detections, FloatArray, Image
from yolo_bev_ros.settings.detection import DetectionSettings


class Detector:
    def __init__(self, settings: DetectionSettings | None = None):
        self._settings = settings or DetectionSettings()
        model = read_model(self._settings.model or SHIPPED_MODEL)
        self._manifest = model.manifest
        self._lookout = OpenVinoNetwork(model.graphs["lookout"], self._settings.threads or 2)
        self._network = OpenVinoNetwork(model.graphs["detector"], self._settings.threads or 2)
        self.class_names = model.manifest.class_names
        self.runtime = "OpenVINO CPU, fp32"

    def detect(self, image: Image, follow_xyxy: FloatArray | None = None, min_score: float | None = None) -> Detections:
        follow = np.asarray(follow_xyxy if follow_xyxy is not None else (), float).reshape(-1, 4)
        return self._search(image, follow, self._settings.window_budget + len(follow), min_score)

    def detect_still(self, image: Image, min_score: float | None = None) -> Detections:
        return self._search(image, np.empty((0, 4)), 4096, min_score)

    def _search(self, image: Image, follow: FloatArray, budget: int, min_score: float | None) -> Detections:
        image = np.ascontiguousarray(image)
        leads = find_leads(image, self._lookout)
        leads = leads[leads.is_peak]
        strong = leads[leads.scores > self._settings.min_lead_score]
        sides = np.concatenate((sizes_of(follow).max(1).clip(1), strong.sides_px))
        windows = plan_windows(np.vstack((centres_of(follow), strong.centres_xy)), sides, budget)
        if not windows:
            return Detections.empty(self.class_names)
        answers = list(self._network(cut_window(image, window) for window in windows))
        found, ids = decode(answers, (WINDOW_PX, WINDOW_PX), self._manifest, 0.01)
        boxes, table = found.boxes_xyxy - WINDOW_PX / 2, np.array(windows)[ids]
        whole = (np.abs(boxes).max(1) < WINDOW_PX / 2 - 2) & (sizes_of(boxes).max(1) > 9)
        found = replace(found, boxes_xyxy=boxes / table[:, 2:] + np.tile(table[:, :2], 2))[whole]
        found = without_duplicates(within_frame(found, image.shape))
        reach = sizes_of(found.boxes_xyxy)[:, None] / 2 + CELL_PX / 2
        near = (np.abs(centres_of(found.boxes_xyxy)[:, None] - leads.centres_xy) < reach).all(2)
        found = replace(found, scores=np.sqrt(found.scores * (near * leads.scores).max(1, initial=0.01)))
        found = found[np.argsort(-found.scores)]
        return found[found.scores >= (self._settings.min_score if min_score is None else min_score)]
