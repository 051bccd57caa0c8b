"""Things tracked on the sea, and the alerts that they raise."""

from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from yolo_bev_ros.records.places import Position

Box = tuple[float, float, float, float]


class Origin(str, Enum):
    LIVE = "live"
    DRILL = "drill"
    REPLAY = "replay"
    SIMULATION = "simulation"

    @property
    def is_logged(self) -> bool:
        """Whether it belongs in the ship's log."""
        return self in (Origin.LIVE, Origin.DRILL)


class AlertState(str, Enum):
    ACTIVE = "active"
    ACKNOWLEDGED = "acknowledged"
    RESCUED = "rescued"
    FALSE_ALARM = "false_alarm"


class EventKind(str, Enum):
    RAISED = "raised"
    ACKNOWLEDGED = "acknowledged"
    CLOSED = "closed"
    REOPENED = "reopened"
    RESIGHTED = "resighted"
    """Someone long out of sight, or reported by hand, is in view. The alert sounds again."""
    RESTORED = "restored"
    """The alert was already open: after a restart, or when a listener joins."""
    UPDATED = "updated"
    """Once a second while it is open, with its current position."""


class ContactState(str, Enum):
    TENTATIVE = "tentative"
    ALERTED = "alerted"
    MUTED = "muted"
    """Its alert was closed."""
    SUPPRESSED = "suppressed"
    """It would alert, but for suppressed_because."""
    OBJECT = "object"
    """Not a person: a boat, a lifebuoy, debris."""


class Contact(NamedTuple):
    id: int
    class_name: str
    state: ContactState
    confidence: float
    first_seen_s: float
    last_seen_s: float
    position: Position | None
    box_xyxy: Box | None = None
    """In the latest frame; None if it was not seen there."""
    camera_bearing_deg: float | None = None
    """From the drone; all that is known of something near the horizon."""
    alert_id: str | None = None
    suppressed_because: str | None = None


@dataclass(frozen=True)
class Alert:
    id: str
    """Eight hexadecimal digits; different drones and runs give different ones."""
    origin: Origin
    state: AlertState
    first_seen_s: float
    last_seen_s: float
    updated_s: float
    """The time for which the position holds."""
    position: Position | None
    """Predicted by drift while out of sight; None if the person was seen with no usable position."""
    confidence: float
    manual: bool = False
    in_view: bool = False
    drift_east_mps: float = 0.0
    drift_north_mps: float = 0.0
    range_m: float | None = None
    bearing_deg: float | None = None
    """Range and true bearing are from the ship."""
    camera_bearing_deg: float | None = None
    chip_jpeg: bytes = field(default=b"", repr=False)
    chip_box_xyxy: Box | None = None
    """Where the person is in the chip."""

    @property
    def is_open(self) -> bool:
        return self.state in (AlertState.ACTIVE, AlertState.ACKNOWLEDGED)

    @property
    def is_test(self) -> bool:
        return self.origin is not Origin.LIVE


@dataclass(frozen=True)
class AlertEvent:
    kind: EventKind
    time_s: float
    alert: Alert
