"""What the search has seen, and what it advises."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from yolo_bev_ros.records.places import LatLon, SearchPlan
from yolo_bev_ros.records.vision import FloatArray

Outline = tuple[tuple[float, float], ...]


class Look(NamedTuple):
    """About half a second of one camera's frames, in which a person could have alerted."""

    time_s: float
    duration_s: float
    needed_s: float
    """The least time in view in which a person alerts, at this frame rate."""
    place: LatLon
    height_m: float
    outline_m: Outline
    """East and north of the camera."""
    sigma_m: float
    """Of the outline's position."""
    focal_px: float
    light: str
    """A weather of the model card, such as "clear" or "dusk:moderate"."""
    hidden_m: tuple[Outline, ...] = ()
    """The parts of the outline that lie behind a mask or the ship."""


class SeenDrift(NamedTuple):
    """How a person or a thing afloat was seen to move."""

    source: str
    """Its alert's id, if it has one."""
    time_s: float
    place: LatLon
    east_mps: float
    north_mps: float
    sigma_mps: float


class SearchOrders(NamedTuple):
    """What the officer has set. None leaves a value to the parameters, or else to the camera and the light."""

    height_m: float | None = None
    speed_mps: float | None = None
    endurance_min: float | None = None


@dataclass(frozen=True, eq=False)
class ProbabilityMap:
    """Where a missing person may be, on square cells that run east and north."""

    south_west: LatLon
    cell_m: float
    probabilities: FloatArray
    """[rows from the south, columns from the west]. What their sum lacks of 1 lies outside the map."""


class GuidanceMode(str, Enum):
    HOLD = "hold"
    SEARCH = "search"
    INSPECT = "inspect"
    STAY = "stay"


class Waypoint(NamedTuple):
    """Where a drone should be, and where its camera should point. The fields are those of Guidance.msg."""

    target: LatLon
    east_mps: float
    north_mps: float
    speed_mps: float
    height_above_sea_m: float
    height_above_launch_m: float
    camera_yaw_deg: float
    camera_pitch_deg: float


@dataclass(frozen=True)
class Guidance:
    """What one drone should do now."""

    camera_id: str
    mode: GuidanceMode
    reason: str
    waypoint: Waypoint | None = None
    """None in a hold."""
    alert_id: str = ""
    is_test: bool = False
    ship: LatLon | None = None


class ShipGoal(NamedTuple):
    """Where the ship should stop, clear of the selected person and heading for them."""

    place: LatLon
    heading_deg: float
    frame: tuple[str, LatLon] | None
    """The name and origin of the east-north-up frame to give it in; None for the node's own map."""


@dataclass(frozen=True)
class SearchState:
    """How the search stands."""

    missing: tuple[str, ...] = ()
    """The alerts whose people are searched for together."""
    found_chance: float | None = None
    """That one of them, taken at random, would have been found by now."""
    map: ProbabilityMap | None = None
    plans: tuple[SearchPlan, ...] = ()
    """One for each drone."""
    guidance: tuple[Guidance, ...] = ()
    goal: ShipGoal | None = None
    orders: SearchOrders = SearchOrders()  # noqa: RUF009 (a named tuple is immutable)
