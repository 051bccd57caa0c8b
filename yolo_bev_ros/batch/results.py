"""The COCO results file, written as it grows, since hours of video would not fit in memory."""

import json
from collections import Counter
from typing import Any

from yolo_bev_ros.batch.destination import INDEX_START, Destination
from yolo_bev_ros.batch.inputs import Input
from yolo_bev_ros.datasets.coco_files import CocoId, coco_results
from yolo_bev_ros.records import Detections


class ResultsWriter:
    """A context manager. However it is left, the files are whole and hold what was added."""

    def __init__(self, destination: Destination, category_ids: dict[str, CocoId], counted_score: float):
        self._destination = destination
        self._category_ids = category_ids
        self._counted_score = counted_score
        self._images: list[dict[str, Any]] = []
        self._unfinished = destination.results.with_name(f"{destination.results.name}.partial")
        self._separator = ""
        self.counts: Counter[str] = Counter()
        """Of the boxes that reach counted_score, by class."""

    def __enter__(self) -> "ResultsWriter":
        self._file = self._unfinished.open("w", encoding="utf-8")
        self._file.write("[")
        return self

    def __exit__(self, *_: object) -> None:
        with self._file:
            self._file.write("\n]\n")
        self._unfinished.replace(self._destination.results)
        if self._destination.index:
            categories = [{"id": number, "name": name} for name, number in self._category_ids.items()]
            rest = json.dumps({"categories": categories, "images": self._images, "annotations": []})
            self._destination.index.write_text(f"{INDEX_START}, {rest[1:]}\n", encoding="utf-8")

    @property
    def picture_count(self) -> int:
        return len(self._images)

    def add(self, source: Input, shape: tuple[int, ...], found: Detections, frame_no: int | None = None) -> None:
        image_id = source.coco_image.id if source.coco_image else len(self._images) + 1
        origin = {"file_name": str(source.path)} | ({} if frame_no is None else {"frame_no": frame_no})
        self._images.append({"id": image_id, **origin, "width": shape[1], "height": shape[0]})
        self.counts.update(found[found.scores >= self._counted_score].names)
        for entry in coco_results(found, image_id, self._category_ids):
            self._file.write(f"{self._separator}\n{json.dumps(entry if source.coco_image else entry | origin)}")
            self._separator = ","
