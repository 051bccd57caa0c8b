"""What the verifier reads on a user's sea: the false people that the search finds there, and people to keep."""

import heapq
from itertools import count

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.datasets.labels import Labels
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.detection.verifier import Verifier
from yolo_bev_ros.detection.verifier.crops import cut_crop
from yolo_bev_ros.detection.verifier.stills import WORTH_READING_SCORE
from yolo_bev_ros.evaluation.boxes import overlaps
from yolo_bev_ros.records import PERSON, FloatArray, Image
from yolo_bev_ros.training.drawn import draw_scene
from yolo_bev_ros.training.scenes import Scene
from yolo_bev_ros.training.synthetic.compose import people_on

Readings = NDArray[np.float32]
"""A row for each crop, as `Verifier.read` gives it."""

MOST_PER_PICTURE, MOST_KEPT = 16, 8000
WATERS_KEPT = 24


class ExampleCollector:
    """Takes pictures one by one. However many there are, it keeps only the most misleading boxes."""

    def __init__(self, search: Detector, verifier: Verifier) -> None:
        self.pictures = 0
        self.people: list[Readings] = []
        """The labelled ones."""
        self._search, self._verifier = search, verifier
        self._false: list[tuple[float, int, Readings]] = []
        self._waters: list[Scene] = []
        self._order, self._rng = count(), np.random.default_rng(0)

    @property
    def false_people(self) -> Readings:
        """Boxes on nobody."""
        return np.array([reading for *_, reading in self._false], np.float32)

    def add(self, image: Image, labels: Labels | None = None) -> None:
        """Without labels, nobody is in the water."""
        self.pictures += 1
        found = self._search.detect_still(image, WORTH_READING_SCORE)
        boxes_xyxy = found.boxes_xyxy[found.is_person]
        if labels:
            self.people += list(self._people_in(image, labels))
            spared_xyxy = labels.boxes_xyxy[np.isin(labels.names, PERSON) | labels.ignored]
            boxes_xyxy = boxes_xyxy[~overlaps(boxes_xyxy, spared_xyxy, np.ones(len(spared_xyxy), bool)).any(1)]
        else:
            self._sample_water(image)
        for reading in self._read(image, boxes_xyxy[:MOST_PER_PICTURE]):
            keep = heapq.heappush if len(self._false) < MOST_KEPT else heapq.heappushpop
            keep(self._false, (float(reading[0]), next(self._order), reading))

    def pasted_people(self, scenes: int) -> Readings:
        """Rendered people on the user's water, so that the water itself does not come to mean nobody."""
        readings: list[Readings] = []
        for index in range(scenes):
            readings += list(self._read(*people_on(self._rng, self._waters[index % len(self._waters)])))
        return np.array(readings, np.float32)

    def simulated_people(self, scenes: int) -> Readings:
        """Swimmers of another look than any that the fit is shown."""
        drawn = (draw_scene(seed) for seed in range(scenes))
        return np.array([reading for image, labels in drawn for reading in self._people_in(image, labels)], np.float32)

    def _people_in(self, image: Image, labels: Labels) -> Readings:
        return self._read(image, labels.boxes_xyxy[np.isin(labels.names, PERSON) & ~labels.ignored])

    def _read(self, image: Image, boxes_xyxy: FloatArray) -> Readings:
        return self._verifier.read(cut_crop(image, box) for box in boxes_xyxy)

    def _sample_water(self, image: Image) -> None:
        slot = len(self._waters) if len(self._waters) < WATERS_KEPT else int(self._rng.integers(self.pictures))
        if slot < WATERS_KEPT:
            self._waters[slot : slot + 1] = [Scene(image.copy(), np.empty((0, 4)), np.empty(0, np.int64))]
