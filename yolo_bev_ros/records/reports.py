"""What the watch tells the outside."""

from dataclasses import dataclass, field

from yolo_bev_ros.records.alerts import Alert, Contact, Origin
from yolo_bev_ros.records.health import Check
from yolo_bev_ros.records.masks import Mask
from yolo_bev_ros.records.places import LatLon, Pose, SearchPlan, Zone
from yolo_bev_ros.records.search import SearchState
from yolo_bev_ros.records.traffic import Vessel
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
    camera_id: str = ""


@dataclass(frozen=True)
class Ship:
    latitude_deg: float
    longitude_deg: float
    heading_deg: float | None
    course_deg: float | None = None
    """Over the ground; None while she hardly moves."""
    speed_mps: float = 0.0


@dataclass(frozen=True)
class CameraState:
    """Where one camera is, and what it sees now. The fields are as in Situation."""

    id: str
    pose: Pose | None
    footprint: tuple[LatLon, ...]
    searching: bool
    hidden: tuple[tuple[LatLon, ...], ...] = ()
    """The parts of the footprint that lie behind a mask or the ship."""
    is_fixed: bool = False
    mask: Mask = ()
    is_remote: bool = False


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
    possible_contacts: tuple[Alert, ...] = ()
    useless_zones: tuple[str, ...] = ()
    """The names of zones narrower than a position's ellipse, in which people therefore still alert."""
    cameras: tuple[CameraState, ...] = ()
    """`drone` and `footprint` are those of the first."""
    vessels: tuple[Vessel, ...] = ()
    search: SearchState = field(default_factory=SearchState)
    """`search_plan` is the first of its plans."""

    @property
    def selected(self) -> Alert | None:
        """The alert that the datum and the search plan are for."""
        return next((alert for alert in self.alerts if alert.selected), None)
