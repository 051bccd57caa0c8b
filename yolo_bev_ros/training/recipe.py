"""Everything that decides what a run learns, besides its data and its starting weights.

The command line takes its defaults from here, so this imports nothing slow.
"""

import math
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

from yolo_bev_ros.model.architecture import Architecture

FINE_TUNING_RATES, SCRATCH_RATE = {"detector": 3e-4, "lookout": 1e-4}, 3e-3
MOST_WARM_UP_STEPS = 200


class Recipe(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)

    steps: int = Field(600, ge=1, le=10_000_000)
    pixels: int = Field(150_000, ge=18_000, le=100_000_000)
    """For each network, step and process."""
    rate: float | None = Field(None, gt=0, le=1)
    seed: int = Field(0, ge=0, lt=2**32)
    scratch: Architecture | None = None
    """If given, the networks that are trained start from nothing."""
    networks: Literal["both", "detector", "lookout"] = "both"
    searches: Literal["all", "cascade", "whole"] = "all"
    """The searches whose pictures the detector learns from."""
    drawn_share: float = Field(0.3, ge=0, le=0.9)
    weathers: tuple[str, ...] = ()
    """Drawn onto some of the training frames. The held-out frames are scored in each."""
    round_steps: int = Field(50, ge=1, le=100_000)
    """Each round loads its own frames and ends with a checkpoint."""

    @property
    def scored_search(self) -> Literal["cascade", "whole"]:
        return "whole" if self.searches == "whole" else "cascade"

    def trains(self, network_name: str) -> bool:
        return self.networks in ("both", network_name)

    def rate_at(self, network_name: str, step: int) -> float:
        """A linear warm-up, then a cosine down to a fiftieth."""
        peak = self.rate or (SCRATCH_RATE if self.scratch else FINE_TUNING_RATES[network_name])
        warmth = min(1, (step + 1) / min(MOST_WARM_UP_STEPS, self.steps / 10))
        return peak * warmth * (0.02 + 0.49 * (1 + math.cos(math.pi * step / self.steps)))
