"""A COCO file's annotations as labels: of single pictures, or of the frames of a recording."""

import itertools
import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from pathlib import PureWindowsPath

import numpy as np
from numpy.typing import ArrayLike

from yolo_bev_ros.datasets.coco_files import CocoAnnotation, CocoFile, CocoId, CocoImage
from yolo_bev_ros.datasets.labels import Labels
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import FloatArray
from yolo_bev_ros.sources.truth import TrueObject, TruthFrame

FRAME_KEYS = ("frame_no", "frame_index", "frame_id", "frame")
FRAME_NUMBER = re.compile(r"\d{1,30}")


class CocoLabels:
    def __init__(self, coco: CocoFile, classes: Mapping[CocoId, str]) -> None:
        """`classes` names the categories that the model knows. The others keep their own names."""
        self.coco = coco
        self.names: dict[CocoId, str] = dict(classes)
        for category in coco.categories:
            name = category.name.strip().lower()
            self.names.setdefault(category.id, f"{name}-{category.id}" if name in self.names.values() else name)
        self.unknown = sorted({self.names[each.category_id] for each in coco.annotations} - set(classes.values()))
        self.annotations: defaultdict[CocoId, list[CocoAnnotation]] = defaultdict(list)
        for annotation in coco.annotations:
            self.annotations[annotation.image_id].append(annotation)

    @classmethod
    def for_model(cls, coco: CocoFile, class_names: Sequence[str]) -> "CocoLabels":
        if not (classes := coco.class_of_category(class_names)):
            theirs = ", ".join(category.name for category in coco.categories[:20]) or "none"
            raise InputError(f"{coco.path}: its categories ({theirs}) name none of {', '.join(class_names)}")
        return cls(coco, classes)

    @property
    def notes(self) -> list[str]:
        note = f"The model has no class for {', '.join(self.unknown)}: those labels count as missed."
        return [note] if self.unknown else []

    def of(self, image: CocoImage) -> Labels:
        notes = self.annotations[image.id]
        areas_px2 = [each.bbox[2] * each.bbox[3] if each.area is None else each.area for each in notes]
        return Labels(
            corners_xyxy([each.bbox for each in notes]),
            [self.names[each.category_id] for each in notes],
            np.array([bool(each.iscrowd) for each in notes], bool),
            np.array(areas_px2, float),
        )


class FrameLabels:
    """Call it once for each frame of a recording, in order."""

    def __init__(self, labels: CocoLabels, frame_shape: tuple[int, ...], first_frame: int = 0) -> None:
        """`first_frame` is the number that the file gives to the recording's first frame."""
        self._labels, self._frame_shape, self._numbers = labels, frame_shape, itertools.count(first_frame)
        self.waiting: dict[int, CocoImage] = {}
        """The labelled frames that have not come yet."""
        for image in labels.coco.images:
            if (other := self.waiting.setdefault(number := self._number_of(image), image)) is not image:
                raise InputError(
                    f"{labels.coco.path}: {other.file_name} and {image.file_name} are both frame {number}; "
                    "the file must hold the labels of one recording"
                )

    def __call__(self, time_s: float) -> TruthFrame | None:
        if (image := self.waiting.pop(next(self._numbers), None)) is None:
            return None
        height_px, width_px = self._frame_shape[:2]
        # Frames are often shrunk for labelling.
        scale = np.tile((width_px / (image.width or width_px), height_px / (image.height or height_px)), 2)
        labels, objects = self._labels.of(image), []
        for note, name, box in zip(self._labels.annotations[image.id], labels.names, labels.boxes_xyxy, strict=True):
            track = "" if note.track_id is None else f"{name}-{note.track_id}"
            objects.append(TrueObject(track, name, tuple((box * scale).tolist()), None, bool(note.iscrowd)))
        return TruthFrame(time_s, tuple(objects))

    def _number_of(self, image: CocoImage) -> int:
        extra = image.model_extra or {}
        stated = [str(extra[key]) for key in FRAME_KEYS if FRAME_NUMBER.fullmatch(str(extra.get(key)))]
        # Roboflow adds "_jpg.rf." and a hash to every name.
        stem = PureWindowsPath(image.file_name).stem.partition(".rf.")[0]
        if numbers := stated[:1] or FRAME_NUMBER.findall(stem):
            return int(numbers[-1])
        raise InputError(f"{self._labels.coco.path}: {image.file_name} has no frame_no, and no number in its name")


def corners_xyxy(boxes_xywh: ArrayLike) -> FloatArray:
    boxes = np.array(boxes_xywh, float).reshape(-1, 4)
    boxes[:, 2:] += boxes[:, :2]
    return boxes
