"""Settings of a thermal camera."""

from typing import Literal

from pydantic import Field

from yolo_bev_ros.settings.section import Section


class ThermalSettings(Section):
    """A thermal camera is searched for warm spots, and not by the networks."""

    palette: Literal["none", "white_hot", "black_hot"] = "none"
    """How a thermal camera shows warmth; raw 16-bit pictures are white_hot. none is an ordinary camera."""
    evidence_s: float = Field(2.0, gt=0, le=10)
    """How long a clear warm spot must last to alert, in place of alerts.evidence_s."""
    lasting_s: float = Field(10.0, gt=0, le=120)
    """How long a faint one must last, in place of alerts.lasting_s. Whitecaps look warm, and may follow each other."""

    @property
    def is_set(self) -> bool:
        return self.palette != "none"
