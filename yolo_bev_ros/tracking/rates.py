"""How fast one camera's frames come, how often its sea glints, and how long its whitecaps last."""

import math
from collections import deque
from statistics import median_low

import numpy as np

GLINT_MEMORIES_S = (4.0, 120.0)
"""The short one catches a patch of glitter as the camera flies into it."""
PLACES_KEPT, LEAST_PATCH_RATIO = 24, 0.05
WHITECAP_MEMORY_S = 1200.0
QUIET_GLINTS_PER_S = 0.002


class FrameRate:
    """The usual time between frames, which one stall does not change."""

    def __init__(self) -> None:
        self.usual_step_s = 0.0
        self._steps_s: deque[float] = deque(maxlen=9)

    def add(self, step_s: float) -> None:
        if step_s > 0:
            self._steps_s.append(step_s)
            self.usual_step_s = median_low(self._steps_s)


class GlintRate:
    """Counts the clear boxes that were gone in the next frame. The more there are, the likelier a coincidence."""

    def __init__(self) -> None:
        self.per_s = QUIET_GLINTS_PER_S
        self._counts = dict.fromkeys(GLINT_MEMORIES_S, (0.0, 0.0))
        self._places_xy: deque[tuple[float, float]] = deque(maxlen=PLACES_KEPT)
        self._patch_px2 = math.inf

    def area_px2(self, picture_px2: float) -> float:
        """Of the part of the picture that the glints are in. Glitter is a patch, and is the denser for it."""
        return min(max(self._patch_px2, LEAST_PATCH_RATIO * picture_px2), picture_px2)

    def add(self, places_xy: list[tuple[float, float]], step_s: float) -> None:
        """Takes one frame's glints."""
        glints = len(places_xy)
        self._places_xy += places_xy
        if glints and len(self._places_xy) >= 3:
            # Points spread evenly over a rectangle have a variance of a twelfth of each side squared.
            self._patch_px2 = 12 * float(np.std(self._places_xy, axis=0).prod())
        for memory_s, (counted, watched_s) in self._counts.items():
            retained = math.exp(-step_s / memory_s)
            self._counts[memory_s] = counted * retained + glints, watched_s * retained + step_s
        rates = (counted / max(watched_s, 1.0) for counted, watched_s in self._counts.values())
        self.per_s = max(*rates, QUIET_GLINTS_PER_S)


class WhitecapLife:
    """The longest that a track has lately lasted before it ended unconfirmed. The record fades with time."""

    def __init__(self) -> None:
        self.longest_s = 0.0

    def add(self, lasted_s: list[float], step_s: float) -> None:
        """Takes the tracks that ended with one frame."""
        self.longest_s = max([self.longest_s * math.exp(-step_s / WHITECAP_MEMORY_S), *lasted_s])
