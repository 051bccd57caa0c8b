"""One labelled frame. Its pixels stay on the disk until they are asked for."""

from dataclasses import dataclass, replace
from pathlib import Path

import cv2
import numpy as np

from yolo_bev_ros.datasets.labels import Labels, areas_px2
from yolo_bev_ros.datasets.weather import CLEAR, DrawnWeather
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Image
from yolo_bev_ros.sources.pictures import read_picture

Box = tuple[float, float, float, float, str, bool]
"""Left, top, right, bottom, class, and whether it is a region to ignore."""


@dataclass(frozen=True, slots=True)
class LabelledFrame:
    path: str
    flight: str
    boxes: tuple[Box, ...]
    part: str | None = None
    """train, val or test, where the data set itself says so."""
    size_px: tuple[int | None, int | None] = (None, None)
    """The width and height that the labels were made on, if they say."""
    true_size_px: tuple[int, int] | None = None
    """What a squeezed or enlarged picture is brought back to."""
    in_fractions: bool = False
    """Whether the boxes are fractions of the picture, not pixels."""
    video_frame: int | None = None
    """If the path is a video: which frame, from 0."""
    weather: DrawnWeather = CLEAR
    weather_seed: int = 0

    def in_weather(self, weather: DrawnWeather, seed: int) -> "LabelledFrame":
        return replace(self, weather=weather, weather_seed=seed)

    def count(self, class_name: str) -> int:
        return sum(name == class_name and not ignored for *_, name, ignored in self.boxes)

    def load(self) -> tuple[Image, Labels]:
        image = read_picture(Path(self.path), self.size_px) if self.video_frame is None else self._from_video()
        labelled_on = (1, 1) if self.in_fractions else image.shape[1::-1]
        if self.true_size_px:
            shrinks = self.true_size_px[0] < image.shape[1]
            image = cv2.resize(image, self.true_size_px, interpolation=cv2.INTER_AREA if shrinks else cv2.INTER_CUBIC)
        extent = np.tile(image.shape[1::-1], 2)
        boxes_xyxy = np.array([box[:4] for box in self.boxes], float).reshape(-1, 4) * extent / np.tile(labelled_on, 2)
        boxes_xyxy = boxes_xyxy.clip(0, extent)
        ignored = np.array([box[5] for box in self.boxes], bool) | (areas_px2(boxes_xyxy) < 1)
        labels = Labels(boxes_xyxy, [box[4] for box in self.boxes], ignored, areas_px2(boxes_xyxy))
        return self.weather.over(image, self.weather_seed), labels

    def _from_video(self) -> Image:
        video = cv2.VideoCapture(self.path)
        video.set(cv2.CAP_PROP_POS_FRAMES, self.video_frame or 0)
        was_read, image = video.read()
        video.release()
        if not was_read:
            raise InputError(f"{self.path}: frame {self.video_frame} is labelled, but cannot be read")
        if all(self.size_px) and image.shape[1::-1] != self.size_px:
            raise InputError(
                f"{self.path}: its frames are {image.shape[1::-1]}, but the annotations say {self.size_px}"
            )
        return image
