"""Everything that decides what a run learns, besides its data and its starting weights."""

import math
from typing import Literal, NamedTuple

from pydantic import BaseModel, ConfigDict, Field

from yolo_bev_ros.detection.windows import WINDOW_PX, ZOOM_POWER
from yolo_bev_ros.model.architecture import Architecture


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

FINE_TUNING_RATE, SCRATCH_RATE = 1e-4, 3e-3
MOST_WARM_UP_STEPS = 200


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    steps: int = Field(600, ge=1, le=10_000_000)
    pixels: int = Field(150_000, ge=2 * WINDOW_PX**2, le=100_000_000)
    """For each network, step and process."""
    rate: float | None = Field(None, gt=0, le=1)
    seed: int = Field(0, ge=0, lt=2**32)
    scratch: Architecture | None = None
    """If given, the networks that are trained start from nothing."""
    networks: Literal["both", "detector", "lookout"] = "both"
    searches: Literal["all", "cascade", "whole"] = "all"
    """The searches whose pictures the detector learns from."""
    drawn_share: float = Field(0.3, ge=0, le=0.9)
    round_steps: int = Field(50, ge=1, le=100_000)
    """Each round loads its own frames and ends with a checkpoint."""

    @property
    def scored_search(self) -> Literal["cascade", "whole"]:
        return "whole" if self.searches == "whole" else "cascade"

    def trains(self, network_name: str) -> bool:
        return self.networks in ("both", network_name)

    def view_at(self, network_name: str, step: int) -> View:
        views = DETECTOR_VIEWS[self.searches] if network_name == "detector" else (LOOKOUT_VIEW,)
        return views[step % len(views)]

    def rate_at(self, step: int) -> float:
        """A linear warm-up, then a cosine down to a fiftieth."""
        peak = self.rate or (SCRATCH_RATE if self.scratch else FINE_TUNING_RATE)
        warmth = min(1, (step + 1) / min(MOST_WARM_UP_STEPS, self.steps / 10))
        return peak * warmth * (0.02 + 0.49 * (1 + math.cos(math.pi * step / self.steps)))
