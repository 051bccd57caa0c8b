"""The looks of the last hours, and the outlines of the water that they searched."""

from collections import deque
from collections.abc import Iterable

import numpy as np

from yolo_bev_ros.records import LatLon
from yolo_bev_ros.records.search import Look
from yolo_bev_ros.search.chance import is_in_view, pass_chances
from yolo_bev_ros.search.plane import places_at, vector_m

MOST_LOOKS, MOST_OUTLINES = 30_000, 2000
"""The looks are over three hours of one camera."""
OUTLINE_LASTS_S = 3600.0
"""By then the water has spread too far for an outline to mean anything."""
LEAST_SHOWN_CHANCE, NEW_WATER_RATIO = 0.4, 0.25
LOOKS_BETWEEN_S = 2.5


class LookLog:
    """Every camera's looks, oldest first. They are kept with no alert open, as a fall may be reported late."""

    def __init__(self) -> None:
        self.looks: deque[Look] = deque(maxlen=MOST_LOOKS)
        self.added = 0
        """Counts those that have been dropped too."""
        self.shown: deque[Look] = deque(maxlen=MOST_OUTLINES)
        """Those that add to the outline of the searched water."""
        self._last: dict[str, tuple[Look, Look | None]] = {}

    def add(self, camera_id: str, looks: Iterable[Look]) -> None:
        """Takes one camera's next looks."""
        for look in looks:
            self.looks.append(look)
            self.added += 1
            previous, shown = self._last.get(camera_id, (None, None))
            if (
                previous
                and _is_steady(previous, look)
                and (shown is None or _moved_ratio(shown, look) > NEW_WATER_RATIO)
            ):
                centre_m = _corners_m(look).mean(keepdims=True)
                inner_m = (centre_m + (_corners_m(look) - centre_m) * np.array((0, 0.4, 0.8))[:, None]).ravel()
                is_open = is_in_view(look, inner_m).all()  # An outline cannot show a hole.
                if is_open and pass_chances(look, centre_m, np.full(1, np.inf))[0] >= LEAST_SHOWN_CHANCE:
                    self.shown.append(shown := look)
            self._last[camera_id] = look, shown


def drifted_outlines(looks: Iterable[Look], time_s: float, drift_mps: complex) -> list[tuple[LatLon, ...]]:
    """Where the water of each look is now."""
    return [
        places_at(look.place, _corners_m(look) + drift_mps * (time_s - look.time_s))
        for look in looks
        if time_s - look.time_s < OUTLINE_LASTS_S
    ]


def _corners_m(look: Look) -> np.ndarray:
    return np.array([complex(*corner_m) for corner_m in look.outline_m])


def _is_steady(previous: Look, look: Look) -> bool:
    """Water that a slewing camera only glimpsed was not searched."""
    return look.time_s - previous.time_s < LOOKS_BETWEEN_S and _moved_ratio(previous, look) < 0.8


def _moved_ratio(earlier: Look, later: Look) -> float:
    """How far the footprint's corners have moved, by flying or by turning, over its shorter side."""
    corners_m = _corners_m(later) + vector_m(earlier.place, later.place)
    moved_m = np.abs(corners_m[:, None] - _corners_m(earlier)).min(1).max()
    return float(moved_m / max(min(np.ptp(corners_m.real), np.ptp(corners_m.imag)), 0.1))
