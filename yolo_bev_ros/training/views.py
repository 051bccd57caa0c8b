"""The sizes and magnifications of the windows that the networks are trained on."""

from typing import NamedTuple

from yolo_bev_ros.detection.windows import WINDOW_PX, ZOOM_POWER


class View(NamedTuple):
    """Windows are magnified by (TARGET_PX / the side of what they are aimed at) ** zoom_power, times a jitter."""

    side_px: int
    zoom_power: float
    jitter: tuple[float, float]
    wander: float
    """How far from the middle the aim may be, as a share of the side."""


ZOOMED = View(WINDOW_PX, ZOOM_POWER, (0.55, 1.7), 0.2)
TILE = View(256, 0.2, (0.45, 1.5), 0.4)
WHOLE = View(512, 0.0, (0.25, 1.1), 0.4)
SHRUNKEN = View(640, 0.0, (0.25, 0.5), 0.4)
LOOKOUT_VIEW = View(192, 1.0, (0.23, 2.0), 0.4)
# SESA pools over its whole input, so the detector must train on every size that it is served.
DETECTOR_VIEWS = {"all": (ZOOMED, ZOOMED, TILE, *[ZOOMED] * 6, WHOLE), "cascade": (ZOOMED,), "whole": (SHRUNKEN,)}


def view_at(network_name: str, searches: str, step: int) -> View:
    views = DETECTOR_VIEWS[searches] if network_name == "detector" else (LOOKOUT_VIEW,)
    return views[step % len(views)]
