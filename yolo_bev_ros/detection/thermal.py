"""Finds warm spots by their local contrast. It needs no training, and has never seen real people in water."""

import math

import cv2
import numpy as np

from yolo_bev_ros.detection.detector import check_size
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import PERSON, Detections, FloatArray, Image

SEA_LEVEL, TEXTURE_LEVELS, BACKGROUND_LEVELS = 100.0, 6.0, 35.0
"""In a stretched picture, of 255: the sea, one sigma of its texture, and the most that sky or ship differ from it."""
BACKGROUND_CELL_PX, TEXTURE_STEP_PX = 16, 8
LARGEST_SPOT_PX = 41
LEAST_TEXTURE = 0.7
"""In the camera's own levels. Below this there is only rounding to stretch."""
MOST_BLUE = 130
"""Anything warmer than the sea turns yellow. If it were white, it would be taken for foam."""

SCALES = 4
"""Each halves the picture, so spots of 3 to about 40 pixels are found."""
RING = np.pad(np.zeros((7, 7), np.uint8), 1, constant_values=1)
CLUTTER_WINDOW_PX, LEAST_CLUTTER = 31, 1.5
LEAST_SIGMAS = 4.0
SCORE_AT_NO_CONTRAST, SCORE_PER_SIGMA, BEST_SCORE = 0.3, 0.05, 0.95
"""By the default alert settings, a spot of under 5 sigmas is faint and one of 10 is clear."""
MOST_SPOTS = 100


def stretched(image: Image, black_hot: bool) -> Image:
    """An 8-bit BGR picture, warm being bright, from a thermal one of 8 or 16 bits.

    The gain comes from the fine texture, so neither a cold sky nor a hot funnel can flatten the sea. Green holds
    the small things alone; red adds the large ones, for the eye.
    """
    if image.dtype not in (np.uint8, np.uint16) or image.shape[2:] not in ((), (1,), (3,)) or min(image.shape[:2]) < 1:
        raise InputError(f"a thermal frame must be uint8 or uint16, grey or BGR; this is {image.dtype} {image.shape}")
    check_size(image.shape[1], image.shape[0])
    grey = cv2.cvtColor(image, cv2.COLOR_BGR2GRAY) if image.shape[2:] == (3,) else image.reshape(image.shape[:2])
    warmth = grey.astype(np.float32) * (-1 if black_hot else 1)
    # From the steps between nearby pixels, of which few cross the horizon or the ship's edge.
    steps = np.abs(np.diff(warmth[::TEXTURE_STEP_PX, ::TEXTURE_STEP_PX], append=warmth[::TEXTURE_STEP_PX, :1]))
    warmth *= TEXTURE_LEVELS / max(float(np.percentile(steps, 68)) / math.sqrt(2), LEAST_TEXTURE)
    background = _background(warmth)
    usual = np.median(background[::BACKGROUND_CELL_PX, ::BACKGROUND_CELL_PX])
    flattened = ((background - usual) / 4).clip(-BACKGROUND_LEVELS, BACKGROUND_LEVELS)
    detail = warmth - background + SEA_LEVEL
    green, red = (each.clip(0, 255).astype(np.uint8) for each in (detail, detail + flattened))
    return cv2.merge((np.minimum(green, MOST_BLUE), green, red))


def _background(warmth: Image) -> Image:
    """The picture without its small things. It keeps large edges sharp, or the water beside a warm hull turns black."""
    size_px = warmth.shape[::-1]
    cells = cv2.resize(warmth, [max(side // BACKGROUND_CELL_PX, 1) for side in size_px], interpolation=cv2.INTER_AREA)
    floor = cv2.morphologyEx(warmth, cv2.MORPH_OPEN, np.ones((LARGEST_SPOT_PX,) * 2, np.uint8))
    return cv2.resize(cv2.medianBlur(cells, 5), size_px).clip(floor, floor + 4 * TEXTURE_LEVELS)


class ThermalDetector:
    """Takes pictures from `stretched`. A spot must be warmer than all that lies round it, so edges never count."""

    runtime = "thermal contrast"
    class_names: tuple[str, ...] = (PERSON,)

    def detect(self, image: Image, follow_xyxy: FloatArray | None = None, step_s: float = 0.0) -> Detections:
        """The boxes of the warm spots, scored by their contrast."""
        # The median takes out the single hot pixels that every sensor has.
        warmth = cv2.medianBlur(np.ascontiguousarray(image[..., 1]), 3)
        level: Image = warmth.astype(np.float32)
        spots = []
        for scale in range(SCALES):
            if min(level.shape) < len(RING):
                break
            spots += [(sigmas, (x + 0.5) * 2**scale, (y + 0.5) * 2**scale, 2**scale) for sigmas, x, y in _spots(level)]
            level = cv2.resize(level, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        boxes, scores = list[tuple[int, int, int, int]](), []
        for sigmas, x, y, cell_px in sorted(spots, reverse=True)[:MOST_SPOTS]:
            is_known = any(left <= x <= right and top <= y <= bottom for left, top, right, bottom in boxes)
            # A coarse scale may find a spot beside its box.
            if not is_known and (box := _box_round(warmth, x, y, cell_px)) not in boxes:
                boxes.append(box)
                scores.append(min(SCORE_AT_NO_CONTRAST + SCORE_PER_SIGMA * sigmas, BEST_SCORE))
        class_ids = np.zeros(len(scores), np.int64)
        return Detections(np.array(boxes, float).reshape(-1, 4), np.array(scores), class_ids, self.class_names)

    def look_ahead(self, image: Image) -> None:
        """There is nothing to do ahead."""


def _spots(level: Image) -> list[tuple[float, int, int]]:
    """Each peak's contrast with its warmest surroundings, in sigmas of the clutter there, and its column and row."""
    centre, window = cv2.blur(level, (3, 3)), (CLUTTER_WINDOW_PX,) * 2
    contrast = centre - cv2.dilate(centre, RING)
    # Limited, so that neither the spot itself nor the ship's edge passes for rough water.
    deviation = np.minimum(np.abs(centre - cv2.blur(centre, window)), 3 * TEXTURE_LEVELS)
    sigmas = contrast / np.maximum(1.25 * cv2.blur(deviation, window), LEAST_CLUTTER)
    rows, columns = np.nonzero((sigmas >= LEAST_SIGMAS) & (centre >= cv2.dilate(centre, np.ones((3, 3), np.uint8))))
    best = sigmas[rows, columns].argsort()[-MOST_SPOTS:]
    return list(zip(sigmas[rows, columns][best].tolist(), columns[best].tolist(), rows[best].tolist(), strict=True))


def _box_round(warmth: Image, x: float, y: float, cell_px: int) -> tuple[int, int, int, int]:
    """Round the warmest pixel near a place, and all that are joined to it at over half its height."""
    left, top, reach_px = int(x), int(y), 5 * cell_px
    left, top = max(left - reach_px, 0), max(top - reach_px, 0)
    patch = warmth[top : int(y) + reach_px + 1, left : int(x) + reach_px + 1]
    middle = np.zeros(patch.shape, np.uint8)
    cv2.circle(middle, (int(x) - left, int(y) - top), 2 * cell_px, 1, -1)
    _, peak, _, seed = cv2.minMaxLoc(patch, middle)
    is_warm = (patch >= (peak + float(np.median(patch))) / 2).astype(np.uint8)
    _, _, _, (column, row, width, height) = cv2.floodFill(is_warm, None, seed, 2, flags=8)
    return left + column, top + row, left + column + width, top + row + height
