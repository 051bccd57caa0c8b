"""Other people's models: the ONNX files that Ultralytics' YOLOv5, v8, 11 and end-to-end exporters write."""

import ast
from collections import deque
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Literal

import cv2
import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.detection.boxes import LOWEST_SCORE, as_person_and_other
from yolo_bev_ros.detection.class_names import IGNORE, ClassMap
from yolo_bev_ros.detection.model_file import MAX_MODEL_BYTES
from yolo_bev_ros.detection.network import Cells, Network
from yolo_bev_ros.detection.usage_statistics import switch_off_usage_statistics
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import PERSON, Detections, FloatArray, Image

PADDING_LEVEL = 114
TRIAL_SIDE_PX = 320
MOST_FINAL_BOXES = 1000
"""An end-to-end model gives 300 rows; YOLOv5 gives thousands."""

UNNAMED_CLASSES = 80
"""Taken for an end-to-end model with no metadata, whose shape does not tell."""

Layout = Literal["v5", "v8/11", "end-to-end"]


@dataclass(frozen=True, eq=False)
class UltralyticsModel:
    graph: bytes
    layout: Layout
    fixed_size_px: tuple[int, int] | None
    """Width and height, unless it takes any."""
    stride_px: int
    input_type: "np.dtype[Any]"  # NumPy 1.21 cannot subscript it
    class_names: tuple[str, ...]
    our_class_ids: NDArray[np.intp]
    """For each of the model's own classes, its index in class_names; -1 for those to ignore."""

    def read(self, network: Network, images: Iterable[Image]) -> Iterator[Detections]:
        """For each image, unmerged boxes in its own pixels."""
        placings: deque[tuple[FloatArray, FloatArray]] = deque()

        def planes() -> Iterator[Image]:
            for image in images:
                boxed, scale_xy, corner_xy = self._letterboxed(image)
                placings.append((scale_xy, corner_xy))
                yield cv2.dnn.blobFromImage(boxed, 1 / 255, swapRB=True)[0].astype(self.input_type, copy=False)

        for answer in network(planes()):
            found, (scale_xy, corner_xy) = self._decode(answer), placings.popleft()
            yield replace(found, boxes_xyxy=(found.boxes_xyxy - np.tile(corner_xy, 2)) / np.tile(scale_xy, 2))

    def _letterboxed(self, image: Image) -> tuple[Image, FloatArray, FloatArray]:
        """Also the scale of the image within it, and its top left corner."""
        extent = np.array(image.shape[1::-1])
        canvas = np.array(self.fixed_size_px) if self.fixed_size_px else extent + -extent % self.stride_px
        size = np.rint(extent * (canvas / extent).min()).clip(1).astype(int) if self.fixed_size_px else extent
        (left, top), (right, bottom) = ((canvas - size) // 2).tolist(), ((canvas - size + 1) // 2).tolist()
        resized = cv2.resize(image, size.tolist())
        boxed = cv2.copyMakeBorder(resized, top, bottom, left, right, cv2.BORDER_CONSTANT, value=[PADDING_LEVEL] * 3)
        return boxed, size / extent, np.array((left, top), float)

    def _decode(self, answer: Cells) -> Detections:
        if not np.isfinite(answer).all():
            raise ValueError("the model's answer is not a number")
        rows = answer.T if self.layout == "v8/11" else answer
        best = rows[:, 4:].max(1) if self.layout == "v8/11" else rows[:, 4]
        rows = rows[best > LOWEST_SCORE].astype(float)
        if self.layout == "end-to-end":
            boxes_xyxy, theirs = rows[:, :4], rows[:, 4:5] * (rows[:, 5:] == np.arange(len(self.our_class_ids)))
        else:
            boxes_xyxy = np.hstack((rows[:, :2] - rows[:, 2:4] / 2, rows[:, :2] + rows[:, 2:4] / 2))
            theirs = rows[:, 4:5] * rows[:, 5:] if self.layout == "v5" else rows[:, 4:]
        ours = np.zeros((len(self.class_names) + 1, len(rows)))  # the last row takes what is ignored
        np.maximum.at(ours, self.our_class_ids, theirs.T)
        return as_person_and_other(np.asarray(boxes_xyxy, float), ours[:-1].T, self.class_names)[0]


def read_ultralytics(path: Path, class_map: str = "") -> UltralyticsModel:
    try:
        if path.stat().st_size > MAX_MODEL_BYTES:
            raise InputError(f"a model may be {MAX_MODEL_BYTES >> 20} MB at most")
        return _described(path.read_bytes(), ClassMap(class_map))
    except OSError as error:
        raise InputError(f"{path}: cannot read the model file: {error.strerror or error}") from error
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    except (RuntimeError, ValueError, SyntaxError, TypeError, KeyError) as error:
        reason = " ".join(str(error).split())[-200:]
        raise InputError(f"{path}: damaged, or not an Ultralytics ONNX export ({reason})") from None


def _described(graph: bytes, class_map: ClassMap) -> UltralyticsModel:
    switch_off_usage_statistics()
    import openvino

    model = openvino.Core().read_model(graph)
    stated = model.get_rt_info(["framework"]).astype(dict) if model.has_rt_info(["framework"]) else {}
    metadata = {key: value if isinstance(value, str) else value.astype(str) for key, value in stated.items()}
    fixed_size_px = _fixed_size_px(_sides(model.input(0)))
    width_px, height_px = fixed_size_px or (TRIAL_SIDE_PX, TRIAL_SIDE_PX)
    model.reshape([1, 3, height_px, width_px])
    names = ast.literal_eval(metadata.get("names", "[]"))
    their_names = [str(names[index]) for index in range(len(names))]
    layout, class_count = _layout(_sides(model.output(0)), len(their_names), metadata)
    their_names = their_names or [str(index) for index in range(class_count)]
    meanings = class_map.meanings(their_names)
    class_names = tuple(name for name in dict.fromkeys(meanings.values()) if name != IGNORE)
    if PERSON not in class_names:
        raise InputError(
            f"none of its classes ({', '.join(their_names[:20])}) is known to mean a person: "
            f'say which does with the setting detection.class_map, as in "{their_names[0]}=person"'
        )
    ids = [class_names.index(meanings[name]) if meanings[name] != IGNORE else -1 for name in their_names]
    stride_px, input_type = int(metadata.get("stride", 64)), model.input(0).element_type.to_dtype()
    if input_type.kind != "f" or not 0 < stride_px <= 128:
        raise InputError(f"expected a floating-point input and a stride of 32 or so, not {input_type} and {stride_px}")
    return UltralyticsModel(graph, layout, fixed_size_px, stride_px, input_type, class_names, np.array(ids))


def _sides(port: Any) -> list[int | None]:
    return [side.get_length() if side.is_static else None for side in port.partial_shape]


def _fixed_size_px(sides: list[int | None]) -> tuple[int, int] | None:
    if len(sides) != 4 or sides[0] not in (1, None) or sides[1] not in (3, None):
        raise InputError(f"its input is {sides}, not [1, 3, height, width]: export a colour model with batch=1")
    return (sides[3], sides[2]) if sides[2] and sides[3] else None


def _layout(sides: list[int | None], named: int, metadata: Mapping[str, str]) -> tuple[Layout, int]:
    """Also the number of classes. Metadata comes first: one-class YOLOv5 is six wide, as end-to-end models are."""
    kind = metadata.get("head", "") + metadata.get("description", "")
    if metadata.get("task", "detect") != "detect" or "rtdetr" in kind.lower().replace("-", "") or len(sides) != 3:
        raise InputError("only YOLO models for plain detection can be run, not RT-DETR, masks, poses or turned boxes")
    rows, columns = sides[1:]
    has_nms = metadata.get("end2end") == "True" or "'nms': True" in metadata.get("args", "")
    if has_nms or (columns == 6 and (named > 1 or (rows or 0) <= MOST_FINAL_BOXES)):
        return "end-to-end", named or UNNAMED_CLASSES
    if rows and (named == rows - 4 if named else 4 < rows < (columns or 0)):
        return "v8/11", rows - 4
    if columns and columns > 5 and named in (0, columns - 5):
        return "v5", columns - 5
    raise InputError(f"its output of {sides} fits no known layout for the {named} classes that it names")
