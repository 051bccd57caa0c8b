"""Things tracked on the sea, and the alerts that they raise."""

from dataclasses import dataclass, field
from enum import Enum
from typing import NamedTuple

from yolo_bev_ros.records.places import Position
from yolo_bev_ros.records.traffic import Beacon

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
    JOINED = "joined"
    """The operator found it to be the same person as the alert `joined_to`, which carries on for both."""
    POSSIBLE = "possible"
    """A possible contact: it has too little evidence to sound, and waits for someone to look."""
    DISMISSED = "dismissed"
    """A possible contact that someone has looked at and let go."""

    @property
    def is_open(self) -> bool:
        return self in (AlertState.ACTIVE, AlertState.ACKNOWLEDGED)

    @property
    def has_sounded(self) -> bool:
        """False for possible contacts, which the ship's alarm systems never hear of."""
        return self not in (AlertState.POSSIBLE, AlertState.DISMISSED)


class EventKind(str, Enum):
    RAISED = "raised"
    ACKNOWLEDGED = "acknowledged"
    CLOSED = "closed"
    REOPENED = "reopened"
    RESIGHTED = "resighted"
    """Found only in incident logs of format 1, whose cameras took alerts up again by themselves."""
    RESTORED = "restored"
    """The alert was already open: after a restart, or when a listener joins."""
    UPDATED = "updated"
    """Once a second while it is open, with its current position."""
    # The rest are for the incident log. Listeners hear them as UPDATED.
    POSSIBLE = "possible"
    DISMISSED = "dismissed"
    SELECTED = "selected"
    SAME_PERSON = "same_person"
    """Another alert was joined to this one."""
    SOMEONE_ELSE = "someone_else"
    UNDONE = "undone"
    """One of the last two answers was taken back."""


class ContactState(str, Enum):
    TENTATIVE = "tentative"
    POSSIBLE = "possible"
    ALERTED = "alerted"
    MUTED = "muted"
    """Its alert was closed."""
    SUPPRESSED = "suppressed"
    """It would alert, but for suppressed_because."""
    OBJECT = "object"
    """Not a person: a boat, a lifebuoy, debris."""


class Contact(NamedTuple):
    """Something that a camera tracks, and what the ship makes of it."""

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
    camera_id: str = ""
    ais_name: str | None = None
    """The vessel that a boat is; empty if she has no AIS. None for other things, and while no AIS is heard."""


@dataclass(frozen=True)
class Alert:
    """A person to recover, at one moment. A possible contact has the same form, in a state of its own."""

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
    may_be: tuple[str, ...] = ()
    """The open alerts whose missing person this may be, the likeliest first. The operator has yet to answer."""
    ruled_out: tuple[str, ...] = ()
    """Those of which the operator has answered "Someone else"."""
    joined_to: str | None = None
    joined: tuple[str, ...] = ()
    """The alerts that the operator has joined to this one."""
    selected: bool = False
    """Whether the datum and the search plan are for this alert."""
    camera_id: str | None = None
    """Of the latest sighting. None if no camera has seen the person, so that last_seen_s is the time of the fall."""
    note: str = ""
    """What the officer should know of the position or the evidence."""
    beacon: Beacon | None = None
    """The beacon or button that raised it. Such an alert counts as manual."""

    @property
    def is_open(self) -> bool:
        return self.state.is_open

    @property
    def is_test(self) -> bool:
        return self.origin is not Origin.LIVE


@dataclass(frozen=True)
class AlertSighting:
    """A picture of an alert's person, with when, where and by which camera it was taken."""

    alert_id: str
    time_s: float
    camera_id: str
    position: Position | None
    chip_jpeg: bytes = field(repr=False)
    chip_box_xyxy: Box | None


@dataclass(frozen=True)
class AlertEvent:
    """Something that happened to an alert, and the alert as it then was."""

    kind: EventKind
    time_s: float
    alert: Alert
