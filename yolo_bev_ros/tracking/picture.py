"""Whether a picture is live, and whether anyone could be seen in it."""

from collections.abc import Sequence

import cv2
import numpy as np

from yolo_bev_ros.records import FloatArray, Image

FROZEN_AFTER_S, JUDGE_EVERY_S = 2.0, 0.2
SAMPLE_SIZE_PX, TILES = (160, 90), (16, 9)
MOST_NOISE_LEVELS = 3
"""A decoder or a capture card adds this much to a frozen picture. Less is allowed where the sea itself is as smooth."""
CHANGED_SAMPLES_RATIO, CHANGED_TILES_RATIO = 0.15, 0.1
"""A tile has changed if this share of it has, and a picture if this share of its tiles: more than a clock covers."""
DARK_LEVEL = 20.0
"""The brightest tenth of a dark picture stays under this, of 255."""
BLANK_TEXTURE = 0.6
"""Mean difference between samples a dozen pixels apart; even a calm sea has more."""
FOG_TEXTURE, FOG_LEVEL, FOG_COLOUR = 1.5, 130.0, 20.0
SNOW_CONTRAST, SNOW_COLOUR, SNOW_CORRELATION = 25.0, 6.0, 0.1


class PictureJudge:
    """Follows one camera's pictures, and says which are repeats and which could show nobody."""

    def __init__(self) -> None:
        self.repeated = False
        """The latest picture is the last new one again, but for noise or a burnt-in clock."""
        self.blind_because: str | None = None
        self.is_snow = False
        self._image: Image = np.zeros((0, 0), np.uint8)
        self._grey: Image = self._image
        """The last new picture, and its sample."""
        self._latest = self._image, self._grey
        self._noise_levels = MOST_NOISE_LEVELS
        self._unchanged_s, self._unjudged_s = 0.0, JUDGE_EVERY_S

    @property
    def frozen(self) -> bool:
        return self._unchanged_s > FROZEN_AFTER_S

    def see(self, image: Image, step_s: float) -> None:
        """Takes the next picture, `step_s` after the one before."""
        sample = cv2.resize(image, SAMPLE_SIZE_PX, interpolation=cv2.INTER_NEAREST)
        grey = cv2.cvtColor(sample, cv2.COLOR_BGR2GRAY)
        self._latest, self._unjudged_s = (image, grey), self._unjudged_s + step_s
        if self._unjudged_s >= JUDGE_EVERY_S:
            self._judge(sample, grey)
        self.repeated = image.shape == self._image.shape and not self._has_changed(grey)
        if self.repeated:
            self._unchanged_s += step_s
        else:
            self._accept()

    def look_closer(self, boxes_xyxy: FloatArray) -> None:
        """On a glassy sea only the swimmer moves, so a change inside any of these boxes makes the picture new."""
        image = self._latest[0]
        for left, top, right, bottom in np.maximum(boxes_xyxy, 0).astype(int).tolist():
            now, before = (each[top : bottom + 1, left : right + 1] for each in (image, self._image))
            if now.size and (cv2.absdiff(now, before) > 2 * MOST_NOISE_LEVELS).mean() > CHANGED_SAMPLES_RATIO / 3:
                self._accept()
                return

    def _accept(self) -> None:
        (self._image, self._grey), self.repeated, self._unchanged_s = self._latest, False, 0.0

    def _has_changed(self, grey: Image) -> bool:
        _, changed = cv2.threshold(cv2.absdiff(grey, self._grey), self._noise_levels, 255, cv2.THRESH_BINARY)
        tiles = cv2.resize(changed, TILES, interpolation=cv2.INTER_AREA)
        return bool(np.count_nonzero(tiles > 255 * CHANGED_SAMPLES_RATIO) > CHANGED_TILES_RATIO * tiles.size)

    def _judge(self, sample: Image, grey: Image) -> None:
        # Averaging first keeps sensor noise from passing for waves.
        smooth = cv2.blur(grey.astype(np.float32), (2, 2))
        texture, colour = float(np.abs(smooth[2:] - smooth[:-2]).mean()), cv2.mean(sample)[:3]
        self._unjudged_s, self._noise_levels = 0.0, min(int(1.5 * texture), MOST_NOISE_LEVELS)
        self.blind_because = _blindness(grey, texture, colour)
        self.is_snow = max(colour) - min(colour) < SNOW_COLOUR and _is_strong_noise(grey)


def _blindness(grey: Image, texture: float, colour: Sequence[float]) -> str | None:
    if np.count_nonzero(grey > DARK_LEVEL) < grey.size / 10:
        return "too dark"
    if texture < FOG_TEXTURE and min(colour) > FOG_LEVEL and max(colour) - min(colour) < FOG_COLOUR:
        return "fog or glare"
    return "featureless: sky, fog or a covered lens" if texture < BLANK_TEXTURE else None


def _is_strong_noise(grey: Image) -> bool:
    """In any sea, even in glitter, a sample is somewhat like the one below it."""
    centred = grey - np.float32(grey.mean())
    variance = float(np.square(centred).mean())
    return variance > SNOW_CONTRAST**2 and float((centred[1:] * centred[:-1]).mean()) < SNOW_CORRELATION * variance
