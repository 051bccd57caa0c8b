"""A plan for each drone, and when to make new ones."""

import math
from collections.abc import Sequence, Set

import numpy as np

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Alert, LatLon, SearchPlan
from yolo_bev_ros.records.places import PATTERNS, Pattern
from yolo_bev_ros.search.belief import targets_of
from yolo_bev_ros.search.cloud import JUDGING, PLANNING, Cloud
from yolo_bev_ros.search.inputs import Drone, SearchInputs
from yolo_bev_ros.search.patterns import drifting_corners, expanding_square, sector
from yolo_bev_ros.search.plane import bearing_of, places_at, vector_m
from yolo_bev_ros.search.planner import best_route
from yolo_bev_ros.search.progress import Progress
from yolo_bev_ros.search.route import Route, Targets

REPLAN_EVERY_S, REPLAN_UNFLOWN_S, SOONEST_REPLAN_S = 120.0, 30.0, 5.0
"""For a route that is being flown; for one that is not; and after a change in the drift, the camera or the light."""
SAME_FLIGHT_RATIO = 0.15


class Plans:
    """The plans in force. A drone that keeps to a square or a sector search is left to finish it."""

    def __init__(self, pattern: Pattern) -> None:
        self.progress: dict[str, Progress] = {}
        self._pattern, self._made_s = pattern, -math.inf
        self._task: object = None
        self._clouds: list[Cloud] = []
        self._drones: Sequence[Drone] = ()

    def update(self, inputs: SearchInputs, clouds: dict[str, Cloud], drones: Sequence[Drone], busy: Set[str]) -> None:
        """`drones` are those to plan for, and `busy` names those that are staying over someone."""
        alert = inputs.selected
        if alert is None or alert.position is None:
            self.progress, self._task = {}, None
            return
        task = alert.id, list(clouds), busy, [(drone.camera_id, drone.orders, drone.pose is None) for drone in drones]
        is_same_task = task == self._task
        if is_same_task and clouds and not self._is_due(inputs.time_s, list(clouds.values()), drones):
            return
        flown = {name: each for name, each in self.progress.items() if is_same_task and _is_being_flown(each)}
        plans = make_plans(inputs, alert, list(clouds.values()), drones, self._pattern, flown)
        self.progress = {plan.camera_id: Progress(plan, plan.start or plan.waypoints[0]) for plan in plans}
        self._task, self._made_s, self._clouds, self._drones = task, inputs.time_s, list(clouds.values()), drones

    def _is_due(self, time_s: float, clouds: list[Cloud], drones: Sequence[Drone]) -> bool:
        age_s, routes = time_s - self._made_s, list(self.progress.values())
        if age_s < SOONEST_REPLAN_S or not routes:
            return False
        if self._pattern != "best_route" and _is_being_flown(routes[0]):
            return False
        has_changed = clouds != self._clouds or any(
            not np.allclose(new.flight, old.flight, SAME_FLIGHT_RATIO)
            for new, old in zip(drones, self._drones, strict=True)
        )
        if has_changed or any(route.is_done and route.has_begun for route in routes):
            return True
        return age_s >= (REPLAN_EVERY_S if all(map(_is_being_flown, routes)) else REPLAN_UNFLOWN_S)


def make_plans(
    inputs: SearchInputs,
    alert: Alert,
    clouds: Sequence[Cloud],
    drones: Sequence[Drone],
    pattern: Pattern,
    flown: dict[str, Progress],
) -> list[SearchPlan]:
    """The first drone flies the pattern, and each later one the best route over what the earlier ones leave.

    With nobody missing there is one plan: a square or a sector round the alert, in case its person is lost.
    """
    if pattern not in PATTERNS:
        raise InputError(f"the search pattern {pattern!r} is not one of {', '.join(PATTERNS)}")
    assert alert.position
    origin = alert.position.lat_lon
    plans: list[SearchPlan] = []
    if not drones:
        return []
    planning, judging = (_reachable(clouds, part, origin, inputs, drones[0]) for part in (PLANNING, JUDGING))
    for drone in drones if clouds else drones[:1]:
        place = LatLon(drone.pose.latitude_deg, drone.pose.longitude_deg) if drone.pose else inputs.ship or origin
        last = flown.get(drone.camera_id)
        start = Route(drone.flight, [vector_m(origin, place)], last.heading if last else 0j)
        own: Pattern = (
            "best_route" if plans else "expanding_square" if pattern == "best_route" and not clouds else pattern
        )
        if own == "best_route" and planning:
            planned_m = [vector_m(origin, each) for each in last.remaining] if last else []
            corners_m = best_route(start, planning, planned_m).corners_m
            start.copy().follow(corners_m[1:], planning)
        else:
            corners_m = _pattern_corners_m(start, alert, own, inputs)
            start.copy().follow(corners_m, planning)
        found = start.follow(corners_m, judging)
        flight, deck_m = start.flight, drone.settings.position.deck_height_m
        plans.append(
            SearchPlan(
                alert.id,
                own,
                places_at(origin, corners_m),
                flight.sweep_width_m,
                flight.height_m,
                flight.speed_mps,
                start.length_m,
                start.time_s,
                found if judging else None,
                drone.camera_id,
                place,
                deck_m,
            )
        )
    return plans


def _is_being_flown(progress: Progress) -> bool:
    return progress.has_begun and not progress.is_done and progress.off_route_m < progress.plan.sweep_width_m


def _pattern_corners_m(start: Route, alert: Alert, pattern: Pattern, inputs: SearchInputs) -> list[complex]:
    """From the datum. A square starts into the wind, and a sector search the way that the person drifts."""
    assert alert.position
    drift_mps, wind = complex(alert.drift_east_mps, alert.drift_north_mps), inputs.weather.wind
    sizes_m = alert.position.ellipse_95[0], start.flight.sweep_width_m
    if pattern == "sector":
        legs_m = sector(*sizes_m, bearing_of(drift_mps))
    else:
        legs_m = expanding_square(*sizes_m, wind.from_deg if wind else 0.0)
    route = start.copy()
    route.follow(drifting_corners(route, 0j, drift_mps, legs_m))
    return route.corners_m[1:] or route.corners_m


def _reachable(
    clouds: Sequence[Cloud], part: slice, origin: LatLon, inputs: SearchInputs, drone: Drone
) -> Targets | None:
    """Nobody is found beyond the greatest range, or so near an exclusion zone that looks there do not count."""
    if not clouds:
        return None
    targets = targets_of(clouds, part, origin, inputs.time_s)
    if inputs.ship and (range_m := drone.settings.search.max_range_m):
        targets.weights[np.abs(targets.places_m - vector_m(origin, inputs.ship)) > range_m] = 0
    offsets_m = np.column_stack((targets.places_m.real, targets.places_m.imag))
    for zone in inputs.zones:
        targets.weights[zone.are_near(origin, offsets_m, drone.flight.sweep_width_m / 2)] = 0
    return targets
