"""What a data set says is in a picture."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.records import FloatArray


@dataclass(frozen=True, eq=False)
class Labels:
    """The true boxes of one picture."""

    boxes_xyxy: FloatArray
    names: list[str]
    ignored: NDArray[np.bool_]
    """COCO's iscrowd: a region in which boxes are neither right nor wrong."""
    areas_px2: FloatArray


def areas_px2(boxes_xyxy: FloatArray) -> FloatArray:
    return (boxes_xyxy[:, 2] - boxes_xyxy[:, 0]) * (boxes_xyxy[:, 3] - boxes_xyxy[:, 1])
