"""What the search is told of the watch. All of it is frozen, so that it can be worked on with no lock held."""

from dataclasses import dataclass
from typing import NamedTuple

from yolo_bev_ros.geo.zones import ZoneShape
from yolo_bev_ros.records import Alert, Datum, LatLon, Pose
from yolo_bev_ros.records.search import Look, SearchOrders
from yolo_bev_ros.search.drift import Weather
from yolo_bev_ros.search.flight import Optics, flight_for
from yolo_bev_ros.search.route import Flight
from yolo_bev_ros.settings import Settings

LOST_AFTER_S = 10.0
"""Until then, a drone waits over someone who is out of sight."""


def is_missing(alert: Alert) -> bool:
    """Whether nobody has seen the alert's person, or not for a while."""
    return alert.camera_id is None or alert.updated_s - alert.last_seen_s >= LOST_AFTER_S


class MissingPerson(NamedTuple):
    alert: Alert
    datum: Datum
    unseen_since_s: float
    weather: Weather


class Drone(NamedTuple):
    """One camera that flies."""

    camera_id: str
    pose: Pose | None
    """None with no fix."""
    optics: Optics
    settings: Settings
    orders: SearchOrders
    rank: int
    has_picture: bool

    @property
    def flight(self) -> Flight:
        """How it should search."""
        return flight_for(self.optics, self.settings, self.orders, self.rank)


@dataclass(frozen=True)
class SearchInputs:
    """The watch at one moment. Times are on the steady clock, except those inside alerts."""

    time_s: float
    selected: Alert | None
    missing: tuple[MissingPerson, ...]
    drones: tuple[Drone, ...]
    ship: LatLon | None
    weather: Weather
    zones: tuple[ZoneShape, ...]
    looks: tuple[Look, ...]
    looks_added: int
    """Including those that have been dropped from the front of `looks`."""
