"""Whether a picture is live, and whether anyone could be seen in it."""

import cv2
import numpy as np

from yolo_bev_ros.records import FloatArray, Image
from yolo_bev_ros.records.alerts import Box

FROZEN_AFTER_S, JUDGE_EVERY_S = 2.0, 0.2
SAMPLE_SIZE_PX = (160, 90)
DARK_LEVEL = 20.0
"""The brightest tenth of a dark picture stays under this, of 255."""
BLANK_TEXTURE = 0.6
"""Mean difference between samples a dozen pixels apart; even a calm sea has more."""
FOG_TEXTURE, FOG_LEVEL, FOG_COLOUR = 1.5, 130.0, 20.0
CHIP_PX, CHIP_BOXES, CHIP_LEAST_PX = 192, 3.0, 64


class PictureJudge:
    def __init__(self) -> None:
        self.repeated = self.identical = self.frozen = False
        self._image: Image | None = None
        self.blind_because: str | None = None
        self._sample: Image | None = None
        self._changed_s, self._judged_s = 0.0, float("inf")

    def see(self, image: Image, time_s: float) -> None:
        sample = cv2.resize(image, SAMPLE_SIZE_PX, interpolation=cv2.INTER_NEAREST)
        self.repeated = self._sample is not None and np.array_equal(sample, self._sample)
        self.identical = self.repeated and self._image is not None and np.array_equal(image, self._image)
        self._image = image
        if not self.repeated:
            self._sample, self._changed_s = sample, time_s
        if abs(time_s - self._judged_s) >= JUDGE_EVERY_S:
            self._judged_s, self.blind_because = time_s, _blindness(sample)
        self.frozen = abs(time_s - self._changed_s) > FROZEN_AFTER_S


def _blindness(sample: Image) -> str | None:
    grey = cv2.cvtColor(sample, cv2.COLOR_BGR2GRAY)
    if np.count_nonzero(grey > DARK_LEVEL) < grey.size / 10:
        return "too dark"
    # Averaging first keeps sensor noise from passing for waves.
    smooth = cv2.blur(grey.astype(np.float32), (2, 2))
    texture = float(np.abs(smooth[2:] - smooth[:-2]).mean())
    colour = cv2.mean(sample)[:3]
    if texture < FOG_TEXTURE and min(colour) > FOG_LEVEL and max(colour) - min(colour) < FOG_COLOUR:
        return "fog or glare"
    return "featureless: sky, fog or a covered lens" if texture < BLANK_TEXTURE else None


def cut_chip(image: Image, box_xyxy: FloatArray) -> tuple[bytes, Box]:
    """A magnified JPEG of the square round the box, for the officer to judge by; and the box within it."""
    centre_xy, size_px = (box_xyxy[:2] + box_xyxy[2:]) / 2, box_xyxy[2:] - box_xyxy[:2]
    zoom = CHIP_PX / max(CHIP_BOXES * size_px.max(), CHIP_LEAST_PX)
    half_px = CHIP_PX / zoom / 2
    corner_xy = np.maximum(np.minimum(centre_xy + half_px, image.shape[1::-1]) - 2 * half_px, 0)
    to_chip = np.column_stack((np.eye(2) * zoom, zoom * (0.5 - corner_xy) - 0.5))
    chip = cv2.warpAffine(image, to_chip, (CHIP_PX, CHIP_PX), flags=cv2.INTER_CUBIC, borderMode=cv2.BORDER_REPLICATE)
    left, top, right, bottom = (zoom * (box_xyxy - np.tile(corner_xy, 2))).tolist()
    return cv2.imencode(".jpg", chip, (cv2.IMWRITE_JPEG_QUALITY, 85))[1].tobytes(), (left, top, right, bottom)
