"""What the watch tells the outside."""

from dataclasses import dataclass

from yolo_bev_ros.records.alerts import Alert, Contact, Origin
from yolo_bev_ros.records.health import Check
from yolo_bev_ros.records.places import LatLon, Pose, SearchPlan, Zone
from yolo_bev_ros.records.vision import Detections, Frame


@dataclass(frozen=True, eq=False)
class FrameResult:
    frame: Frame
    detections: Detections
    contact_ids: tuple[int | None, ...]
    """One for each detection."""
    contacts: tuple[Contact, ...]
    """Everything now tracked, in this frame or not."""
    pose: Pose | None
    model_fault: str | None = None
    """Why the frame could not be searched. Its lack of detections then means nothing."""


@dataclass(frozen=True)
class Ship:
    latitude_deg: float
    longitude_deg: float
    heading_deg: float | None


@dataclass(frozen=True)
class Situation:
    time_s: float
    origin: Origin
    alerts: tuple[Alert, ...]
    """The open ones, oldest first."""
    contacts: tuple[Contact, ...]
    drone: Pose | None
    ship: Ship | None
    footprint: tuple[LatLon, ...]
    """The outline of the water in view; empty if unknown."""
    searching: bool
    """Whether a person inside the footprint could be seen now."""
    standby: bool
    zones: tuple[Zone, ...]
    search_plan: SearchPlan | None
    checks: tuple[Check, ...]
