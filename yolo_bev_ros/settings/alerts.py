"""When a contact alerts, and where alerts are kept."""

from pathlib import Path

from pydantic import Field

from yolo_bev_ros.settings.section import Section


class AlertSettings(Section):
    neutral_score: float = Field(0.55, gt=0.05, lt=0.95)
    """A person score above this is evidence for a person, and one below it against. Lower alerts more readily."""
    evidence_s: float = Field(0.3, gt=0, le=10)
    """How long a clearly seen person takes to alert. A doubtful one takes longer."""
    lasting_s: float = Field(6.0, gt=0, le=120)
    """How long something faint, or as white as foam, must last to alert: longer than a whitecap does."""
    min_height_m: float = Field(5.0, ge=0, le=100)
    """Until the drone is this far above the launch deck, or clear of the ship, people raise no alert. 0 is off."""
    standby: bool = False
    """Start in standby, in which people are shown but raise no alert."""
    video_budget_mb: int = Field(2000, ge=0, le=10_000_000)
    """The most disk that the alerts' video may take, beside the incident log; the oldest goes first. 0 keeps none."""
    log_file: Path | None = None
    """The incident log. Unset, it is in ~/.local/state/yolo_bev_ros, one for each namespace."""
