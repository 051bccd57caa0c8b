"""Pictures of the worst mistakes about people. However long the recording, only a few are kept."""

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import cv2
import numpy as np

from yolo_bev_ros.datasets.labels import Labels, areas_px2
from yolo_bev_ros.evaluation.boxes import Mistakes
from yolo_bev_ros.records import PERSON, Detections, FloatArray, Image

MOST_EXAMPLES = 24
SIDE_PX = 192
TRUTH_BGR, FOUND_BGR = (80, 255, 80), (255, 80, 255)


@dataclass(frozen=True)
class Example:
    weight: float
    caption: str
    jpeg: bytes


class Gallery:
    """Keeps the largest people missed and the surest false ones: one of each for a scene, so that they differ."""

    def __init__(self) -> None:
        self._missed: dict[Hashable, Example] = {}
        self._false: dict[Hashable, Example] = {}

    @property
    def missed(self) -> list[Example]:
        return sorted(self._missed.values(), key=lambda example: -example.weight)

    @property
    def false(self) -> list[Example]:
        return sorted(self._false.values(), key=lambda example: -example.weight)

    def add(
        self,
        scene: Hashable,
        title: str,
        picture: Callable[[], Image],
        labels: Labels,
        detections: Detections,
        mistakes: Mistakes,
    ) -> None:
        """The picture is asked for only if it is needed."""
        true_people = np.array([name == PERSON for name in labels.names], bool)

        def offer(kept: dict[Hashable, Example], weight: float, caption: str, box_xyxy: FloatArray) -> None:
            least = min(kept, key=lambda key: kept[key].weight) if len(kept) >= MOST_EXAMPLES else None
            rival = scene if scene in kept else least
            if rival is None or weight > kept[rival].weight:
                marks = {
                    TRUTH_BGR: labels.boxes_xyxy[true_people],
                    FOUND_BGR: detections.boxes_xyxy[mistakes.false & detections.is_person],
                }
                example = Example(weight, f"{title}: {caption}", _close_up(picture(), box_xyxy, marks))
                kept.pop(rival, None)
                kept[scene] = example

        if len(missed := labels.boxes_xyxy[mistakes.missed & true_people]):
            box = missed[areas_px2(missed).argmax()]
            length_px = float((box[2:] - box[:2]).max())
            offer(self._missed, length_px, f"{length_px:.0f} px long", box)
        if len(false := detections[mistakes.false & detections.is_person]):
            surest = false.scores.argmax()
            offer(
                self._false, float(false.scores[surest]), f"score {false.scores[surest]:.2f}", false.boxes_xyxy[surest]
            )


def _close_up(image: Image, box_xyxy: FloatArray, marks: dict[tuple[int, int, int], FloatArray]) -> bytes:
    scale = SIDE_PX / max(3 * (box_xyxy[2:] - box_xyxy[:2]).max(), 64)
    shift = SIDE_PX / 2 - scale * (box_xyxy[:2] + box_xyxy[2:]) / 2
    warp = np.column_stack((scale * np.eye(2), shift + (scale - 1) / 2))
    chip = cv2.warpAffine(image, warp, (SIDE_PX, SIDE_PX), flags=cv2.INTER_CUBIC)
    for colour, boxes in marks.items():
        for corners in np.clip(boxes.reshape(-1, 2, 2) * scale + shift, -9, SIDE_PX + 9).round().astype(int).tolist():
            cv2.rectangle(chip, corners[0], corners[1], colour)
    return cv2.imencode(".jpg", chip)[1].tobytes()
