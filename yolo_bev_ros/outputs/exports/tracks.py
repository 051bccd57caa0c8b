"""Paths over the sea: of a person, of another contact, or of the drone."""

import math
from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NamedTuple

from yolo_bev_ros.records import PERSON, Alert, AlertEvent, Contact, ContactState, FrameResult, Origin, Position

POINT_INTERVAL_S = 1.0


class TrackPoint(NamedTuple):
    time_s: float
    latitude_deg: float
    longitude_deg: float
    error_95_m: float | None = None


@dataclass
class Track:
    id: str
    kind: str
    """A class of the model, or "drone"."""
    origin: Origin
    state: str = ""
    alert_id: str | None = None
    points: list[TrackPoint] = field(default_factory=list)


def _point(time_s: float, position: Position) -> TrackPoint:
    return TrackPoint(time_s, *position.lat_lon, position.ellipse_95[0])


def alert_track(alert: Alert, history: Iterable[AlertEvent]) -> Track:
    """Where an alert has put its person over time, predictions included."""
    positions = {each.updated_s: each.position for each in (*(event.alert for event in history), alert)}
    points = [_point(time_s, position) for time_s, position in positions.items() if position]
    return Track(alert.id, PERSON, alert.origin, alert.state.value, alert.id, points)


class TrackRecorder:
    """Keeps a point a second for the drone and for each contact while it is seen. Glints are not kept."""

    def __init__(self, origin: Origin, keep_tentative: bool = False) -> None:
        self._origin, self._keep_tentative = origin, keep_tentative
        self._drones: dict[str, Track] = {}
        self._contacts: dict[int, Track] = {}

    def add(self, result: FrameResult) -> None:
        if result.pose:
            drone = self._drones.setdefault(result.camera_id, Track(result.camera_id or "drone", "drone", self._origin))
            _extend(drone, TrackPoint(result.pose.time_s, result.pose.latitude_deg, result.pose.longitude_deg))
        for contact in result.contacts:
            is_kept = self._keep_tentative or contact.state is not ContactState.TENTATIVE
            if contact.position and contact.box_xyxy and is_kept:
                _extend(self._track_of(contact), _point(contact.last_seen_s, contact.position))

    def tracks(self) -> list[Track]:
        """An object seen for under a second has no path."""
        least_points = 1 if self._keep_tentative else 2
        contacts = [each for each in self._contacts.values() if len(each.points) >= least_points or each.kind == PERSON]
        return contacts + list(self._drones.values())

    def _track_of(self, contact: Contact) -> Track:
        track = self._contacts.setdefault(contact.id, Track(str(contact.id), contact.class_name, self._origin))
        track.kind, track.state, track.alert_id = contact.class_name, contact.state.value, contact.alert_id
        return track


def _extend(track: Track, point: TrackPoint) -> None:
    last_s = track.points[-1].time_s if track.points else -math.inf
    if abs(point.time_s - last_s) >= POINT_INTERVAL_S - 1e-3:
        track.points.append(point)
