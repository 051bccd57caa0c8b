"""Decides what each drone should do: search, look closer at a possible contact, or stay over someone."""

import math
from collections.abc import Mapping, Sequence

from yolo_bev_ros.records import Alert, LatLon, Pose
from yolo_bev_ros.records.search import Guidance, GuidanceMode, Waypoint
from yolo_bev_ros.search.flight import LOWEST_SEARCH_M, search_pitch_deg
from yolo_bev_ros.search.inputs import Drone, is_missing
from yolo_bev_ros.search.plane import bearing_of, place_at, towards, vector_m
from yolo_bev_ros.search.progress import Progress

INSPECT_HEIGHT_RATIO, INSPECT_FOR_S, INSPECT_WITHIN_S = 0.6, 8.0, 45.0
"""A possible contact is looked at from lower down, for this long, if it can be reached within this time."""
SEARCH_BETWEEN_S, INSPECT_AGE_S = 45.0, 300.0
"""The least searching between two closer looks, so that a glittering sea cannot stop the search."""
OVERHEAD_RATIO = 0.3
"""Of the height. Anyone nearer than this is in the picture of a camera that looks straight down."""


class Guide:
    """A drone stays with whom it has found, until the operator says that someone else is wanted."""

    def __init__(self) -> None:
        self.staying: dict[str, Alert] = {}
        """For each drone that is over someone."""
        self._selected_id: str | None = None
        self._let_go: set[str] = set()
        self._inspected: set[str] = set()
        self._inspecting: dict[str, tuple[str, float]] = {}
        """For each drone, the possible contact and when to leave it."""
        self._free_s: dict[str, float] = {}

    def assign(self, drones: Sequence[Drone], alerts: Sequence[Alert], selected: Alert | None) -> None:
        """Brings `staying` up to date."""
        flying = {drone.camera_id: drone.pose for drone in drones if drone.pose and drone.has_picture}
        found = [alert for alert in alerts if alert.position and not is_missing(alert)]
        if selected and not selected.is_test:
            found = [alert for alert in found if not alert.is_test]
        self._let_go &= {alert.id for alert in alerts}
        if selected and selected.id != self._selected_id and self._selected_id and is_missing(selected):
            spare = next((name for name in flying if name not in self.staying), None)
            leaving = next(iter(flying), None) if spare is None else None
            self._let_go |= {alert.id for alert in found if alert.camera_id == leaving}
        self._selected_id = selected.id if selected else None
        kept, self.staying = {alert.id for alert in self.staying.values()}, {}
        for alert in sorted(found, key=lambda each: (not each.selected, each.id not in kept)):
            is_ruled_out = selected and selected.id in alert.ruled_out and is_missing(selected) and len(flying) == 1
            name, free = alert.camera_id, [name for name in flying if name not in self.staying]
            if alert.selected and name not in flying and free:
                name = min(free, key=lambda each: _range_m(flying[each], alert))
            if name is not None and name in free and (alert.selected or not (is_ruled_out or alert.id in self._let_go)):
                self.staying[name] = alert

    def guidance(
        self,
        drone: Drone,
        time_s: float,
        alerts: Sequence[Alert],
        possibles: Sequence[Alert],
        routes: Mapping[str, Progress],
    ) -> Guidance:
        """`routes` are empty unless someone is missing."""
        name, pose = drone.camera_id, drone.pose
        if pose is None or not drone.has_picture:
            return Guidance(name, GuidanceMode.HOLD, "the drone has no fix" if pose is None else "no live picture")
        height_m, selected = drone.flight.height_m, next((alert for alert in alerts if alert.selected), None)
        if alert := self.staying.get(name):
            waypoint = _over(drone, pose, alert, _middle(alert, alerts, pose, height_m), height_m)
            return Guidance(name, GuidanceMode.STAY, f"staying over {alert.id}", waypoint, alert.id, alert.is_test)
        possibles = [each for each in possibles if not each.is_test or not selected or selected.is_test]
        if (possible := self._to_inspect(drone, pose, time_s, possibles)) and possible.position:
            waypoint = _over(drone, pose, possible, possible.position.lat_lon, height_m * INSPECT_HEIGHT_RATIO)
            reason = f"looking closer at {possible.id}"
            return Guidance(name, GuidanceMode.INSPECT, reason, waypoint, possible.id, possible.is_test)
        if selected and (route := routes.get(name)) and not route.is_done:
            plan, heading = route.plan, route.heading
            waypoint = _waypoint(drone, route.point_ahead(), heading * plan.speed_mps, plan.height_m, heading)
            return Guidance(name, GuidanceMode.SEARCH, "searching", waypoint, selected.id, selected.is_test)
        return Guidance(name, GuidanceMode.HOLD, "nobody is within reach" if name in routes else "nobody to search for")

    def _to_inspect(self, drone: Drone, pose: Pose, time_s: float, possibles: Sequence[Alert]) -> Alert | None:
        name, placed = drone.camera_id, {each.id: each for each in possibles if each.position}
        self._inspected &= placed.keys()
        if name not in self._inspecting and time_s >= self._free_s.get(name, -math.inf):
            reach_m = INSPECT_WITHIN_S * drone.flight.speed_mps
            waiting = [
                each
                for each in placed.values()
                if each.id not in self._inspected
                and each.updated_s - each.last_seen_s < INSPECT_AGE_S
                and _range_m(pose, each) < reach_m
            ]
            if chosen := max(waiting, key=lambda each: each.confidence, default=None):
                self._inspecting[name] = chosen.id, time_s + INSPECT_WITHIN_S + INSPECT_FOR_S
                self._inspected.add(chosen.id)
        if name not in self._inspecting:
            return None
        contact_id, until_s = self._inspecting[name]
        if (possible := placed.get(contact_id)) is None or time_s >= until_s:
            del self._inspecting[name]
            self._free_s[name] = time_s + SEARCH_BETWEEN_S
            return None
        if _range_m(pose, possible) < pose.height_m * (OVERHEAD_RATIO + _stand_off_ratio(drone)):
            self._inspecting[name] = contact_id, min(until_s, time_s + INSPECT_FOR_S)
        return possible


def _range_m(pose: Pose, alert: Alert) -> float:
    return abs(vector_m(pose, alert.position)) if alert.position else math.inf


def _stand_off_ratio(drone: Drone) -> float:
    """Of the height: how far ahead a fixed camera looks."""
    return math.tan(math.radians(90 + search_pitch_deg(drone.settings)))


def _middle(alert: Alert, alerts: Sequence[Alert], pose: Pose, height_m: float) -> LatLon:
    """Between the person and whoever else fits into the same picture."""
    assert alert.position
    shorter_side_m = height_m * min(pose.lens.width_px, pose.lens.height_px) / pose.lens.fx_px
    others_m = (vector_m(alert.position, each.position) for each in alerts if each.position and not is_missing(each))
    furthest_m = max((each for each in others_m if abs(each) < 0.7 * shorter_side_m), key=abs, default=0j)
    return place_at(alert.position, furthest_m / 2)


def _over(drone: Drone, pose: Pose, alert: Alert, place: LatLon, height_m: float) -> Waypoint:
    """A gimbal keeps the person in the picture on the way there. A fixed camera is carried to where it sees them."""
    height_m = max(height_m, LOWEST_SEARCH_M + (drone.settings.position.deck_height_m or 0.0))
    offset_m, drift_mps = vector_m(pose, place), complex(alert.drift_east_mps, alert.drift_north_mps)
    is_overhead = abs(offset_m) < OVERHEAD_RATIO * pose.height_m
    facing = towards(pose.yaw_deg or 0.0) if is_overhead else offset_m / abs(offset_m)
    waypoint = _waypoint(
        drone, place_at(place, -facing * height_m * _stand_off_ratio(drone)), drift_mps, height_m, facing
    )
    if is_overhead or drone.settings.camera.mount_pitch_deg is not None:
        return waypoint
    # It aims short, as the drone is closing.
    pitch_deg = -math.degrees(math.atan2(pose.height_m, abs(offset_m) - OVERHEAD_RATIO * pose.height_m))
    return waypoint._replace(camera_pitch_deg=min(pitch_deg, -45.0))


def _waypoint(drone: Drone, target: LatLon, velocity_mps: complex, height_m: float, facing: complex) -> Waypoint:
    above_launch_m = height_m - (drone.settings.position.deck_height_m or 0.0)
    aim_deg = bearing_of(facing), search_pitch_deg(drone.settings)
    return Waypoint(
        target, velocity_mps.real, velocity_mps.imag, drone.flight.speed_mps, height_m, above_launch_m, *aim_deg
    )
