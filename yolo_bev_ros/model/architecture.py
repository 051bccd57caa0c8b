"""The paper's switches. With pan_plus and c2f_sesa off, SPPF and SiLU, width 32 is YOLOv5s."""

from typing import Literal

from pydantic import BaseModel, ConfigDict, Field


class Architecture(BaseModel):
    """The defaults are the shipped model."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    width: int = Field(16, ge=8, le=128, multiple_of=8)
    """The channels of the first layer. The paper has 32."""
    pan_plus: bool = True
    """A fourth head, at a stride of 4 pixels."""
    c2f_sesa: bool = True
    """C2fSESA blocks in place of YOLOv5's C3."""
    pooling: Literal["rgspp", "sppf", "simsppf", "sppfcspc"] = "rgspp"
    activation: Literal["relu", "silu"] = "relu"
