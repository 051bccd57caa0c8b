"""Joins the search to the register and the cameras."""

import logging
import math
import threading
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from dataclasses import replace

from pydantic import ValidationError

from yolo_bev_ros.alerts.manager import AlertManager
from yolo_bev_ros.alerts.record import AlertRecord, datum_of
from yolo_bev_ros.alerts.register import AlertRegister
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.earth import Place
from yolo_bev_ros.records import Alert, Check, LatLon, Level, SearchPlan
from yolo_bev_ros.records.places import Pattern
from yolo_bev_ros.records.search import SearchOrders, SearchState
from yolo_bev_ros.search.belief import Belief, map_of
from yolo_bev_ros.search.cloud import Cloud
from yolo_bev_ros.search.drift import drifts_of, expected_velocity_mps
from yolo_bev_ros.search.goal import ship_goal
from yolo_bev_ros.search.guide import Guide
from yolo_bev_ros.search.inputs import Drone, MissingPerson, SearchInputs, is_missing
from yolo_bev_ros.search.plans import Plans, make_plans
from yolo_bev_ros.search.searched import drifted_outlines
from yolo_bev_ros.settings.search import SearchSettings
from yolo_bev_ros.watch.camera import CameraWatch
from yolo_bev_ros.watch.search_memory import SearchMemory

MOST_CLOUDS = 20
UPDATE_EVERY_S, MAP_EVERY_S = 1.0, 3.0
UNKNOWN_CURRENT_MATTERS_S = 120.0

logger = logging.getLogger(__name__)


class SearchDesk:
    """The slow work is done in `update`, with the watch's lock let go, so that no frame waits for a plan."""

    def __init__(
        self,
        settings: SearchSettings,
        watch_lock: AbstractContextManager[object],
        register: AlertRegister,
        manager: AlertManager,
        memory: SearchMemory,
        cameras: Mapping[str, CameraWatch],
    ) -> None:
        self._settings, self._watch_lock, self._register = settings, watch_lock, register
        self._manager, self._memory, self._cameras = manager, memory, cameras
        self._work_lock, self._wake = threading.Lock(), threading.Event()
        self._belief, self._plans, self._guide = Belief(), Plans(settings.pattern), Guide()
        self._state, self._state_for = SearchState(), ""
        self._mapped: tuple[list[Cloud], float] = [], -math.inf
        self._is_in_background = False
        self._fault: str | None = None

    @contextmanager
    def in_background(self) -> Iterator[None]:
        """For a live host: a thread does the slow work, and callers get its latest result without waiting."""
        thread = threading.Thread(target=self._run, name="search", daemon=True)
        self._is_in_background = True
        thread.start()
        try:
            yield
        finally:
            self._is_in_background = False
            self._wake.set()
            thread.join()

    def update(self) -> None:
        """Brings the clouds and the plans up to date, unless the thread does. Hold no lock of the watch."""
        if not self._is_in_background:
            self._work()

    def state(self) -> tuple[SearchState, list[Check]]:
        """The latest clouds and plans, with guidance for this moment. Hold the watch's lock."""
        register, moment = self._register, self._register.moment()
        alerts = [record.published for record in register.open if record.published]
        possibles = [record.published for record in register.possible if record.published]
        selected, drones = next((alert for alert in alerts if alert.selected), None), self._drones()
        state = self._state
        if self._state_for != (selected.id if selected else ""):
            state = SearchState()
            self._wake.set()
        routes = self._plans.progress if state.missing else {}
        self._guide.assign(drones, alerts, selected)
        for drone in drones:
            if drone.pose and (route := routes.get(drone.camera_id)):
                route.advance(drone.pose)
        ship = _lat_lon(moment.ship)
        guidance = tuple(
            replace(self._guide.guidance(drone, moment.time_s, alerts, possibles, routes), ship=ship)
            for drone in drones
        )
        goal = ship_goal(selected, ship, self._settings)
        return replace(state, guidance=guidance, goal=goal, orders=self._memory.orders), self._checks(alerts, state)

    def plan(self, alert_id: str | None, pattern: Pattern | None, camera_id: str | None) -> SearchPlan | None:
        """The plan in force, or else one that is made for the asking."""
        self.update()
        pattern = pattern or self._settings.pattern
        with self._watch_lock:
            record = self._register.get(alert_id) if alert_id else self._register.selected
            alert, plans = record.published if record else None, self._state.plans
        if alert is None or alert.position is None:
            return None
        if not plans or (plans[0].alert_id, pattern) != (alert.id, self._settings.pattern):
            with self._work_lock:
                inputs, searchers = self._update_belief(record)
                clouds = list(self._belief.searched_with(alert, inputs).values())
                plans = tuple(make_plans(inputs, alert, clouds, searchers, pattern, {}))
        if camera_id is not None and all(plan.camera_id != camera_id for plan in plans):
            raise InputError(f"there is no route for a camera named {camera_id!r}")
        return next((plan for plan in plans if camera_id in (None, plan.camera_id)), None)

    def set_orders(self, orders: SearchOrders) -> None:
        """Within the bounds of the settings of the same names."""
        try:
            SearchSettings.model_validate(
                {name: value for name, value in orders._asdict().items() if value is not None}
            )
        except ValidationError as error:
            fault = error.errors()[0]
            raise InputError(f"{fault['loc'][0]}: {fault['msg']}") from error
        with self._watch_lock:
            self._memory.set_orders(orders)
        self._wake.set()

    def searched_water(self) -> list[tuple[LatLon, ...]]:
        """It drifts as the selected person is expected to, or else with the current and a person's leeway."""
        with self._watch_lock:
            looks, moment, selected = list(self._memory.log.shown), self._register.moment(), self._register.selected
            alert = selected and selected.published
        if alert and alert.position:
            return drifted_outlines(looks, moment.time_s, complex(alert.drift_east_mps, alert.drift_north_mps))
        return drifted_outlines(looks, moment.time_s, expected_velocity_mps(drifts_of(None, moment.weather)))

    def _run(self) -> None:
        while self._is_in_background:
            self._wake.clear()
            self._work()
            self._wake.wait(UPDATE_EVERY_S)

    def _work(self) -> None:
        with self._work_lock:
            try:
                self._update()
                self._fault = None
            except Exception as error:  # alerts must go out whatever becomes of the search
                if self._fault is None:
                    logger.exception("the search failed")
                self._fault, self._state = repr(error), SearchState()

    def _update_belief(self, also: AlertRecord | None = None) -> tuple[SearchInputs, list[Drone]]:
        with self._watch_lock:
            inputs = self._inputs(also)
            searchers = self._searchers(inputs)
        self._belief.update(inputs)
        self._memory.widenings = self._belief.widenings
        return inputs, searchers

    def _update(self) -> None:
        inputs, searchers = self._update_belief()
        clouds = self._belief.searched_with(inputs.selected, inputs) if inputs.selected else {}
        self._plans.update(inputs, clouds, searchers, frozenset(self._guide.staying))
        state = SearchState(tuple(clouds), plans=tuple(each.plan for each in self._plans.progress.values()))
        if clouds:
            chance = sum(cloud.found_chance for cloud in clouds.values()) / len(clouds)
            grid, (mapped, mapped_s) = self._state.map, self._mapped
            if grid is None or mapped != list(clouds.values()) or inputs.time_s - mapped_s >= MAP_EVERY_S:
                self._mapped = list(clouds.values()), inputs.time_s
                grid = map_of(*self._mapped)
            state = replace(state, found_chance=chance, map=grid)
        with self._watch_lock:
            self._state, self._state_for = state, inputs.selected.id if inputs.selected else ""

    def _inputs(self, also: AlertRecord | None) -> SearchInputs:
        register, moment, log = self._register, self._register.moment(), self._memory.log
        selected = register.selected if register.selected and not register.selected.stored else None
        missing: dict[str, MissingPerson] = {}
        # Real people get their clouds before tests do.
        others = sorted(register.open, key=lambda each: each.published is None or each.published.is_test)
        for record in (selected, also, *others):
            alert = record and record.state.is_open and not record.stored and record.published
            if record and alert and is_missing(alert) and len(missing) < MOST_CLOUDS:
                group = register.group_of(record)
                if datum := datum_of(group, moment):
                    since_s = max((each.last_seen_s for each in group if not each.manual), default=-math.inf)
                    weather = moment.weather.apart_from({each.id for each in group})
                    missing[record.id] = MissingPerson(alert, datum, since_s, weather)
        return SearchInputs(
            moment.time_s,
            selected.published if selected else None,
            tuple(missing.values()),
            self._drones(),
            _lat_lon(moment.ship),
            moment.weather,
            self._manager.suppression.zones,
            tuple(log.looks) if missing else (),
            log.added,
        )

    def _drones(self) -> tuple[Drone, ...]:
        drones: list[Drone] = []
        for camera in self._cameras.values():
            if not (coverage := camera.coverage).settings.fixed.is_set:
                estimate = camera.pose_now()
                pose = estimate.pose if estimate.located else None
                parts = coverage.optics, coverage.settings, self._memory.orders, len(drones), camera.has_live_picture
                drones.append(Drone(camera.id, pose, *parts))
        return tuple(drones)

    def _searchers(self, inputs: SearchInputs) -> list[Drone]:
        """Those that can search now. With none, there is still a plan, for when one can."""
        free = [each for each in inputs.drones if each.pose and each.camera_id not in self._guide.staying]
        return [each for each in free if each.has_picture] or free or list(inputs.drones[:1])

    def _checks(self, alerts: list[Alert], state: SearchState) -> list[Check]:
        weather, missing = (
            self._register.moment().weather,
            [each for each in alerts if each.position and is_missing(each)],
        )
        if self._fault:
            return [Check("search", Level.ERROR, f"there is no plan or map: {self._fault}")]
        if len(missing) > MOST_CLOUDS:
            return [
                Check("search", Level.WARN, f"only {MOST_CLOUDS} of the missing are searched for, the selected first")
            ]
        if state.plans and state.plans[0].success_chance == 0:
            return [
                Check("search", Level.WARN, "no route finds anyone: they are too far off, or it is too high or fast")
            ]
        longest_s = max((alert.updated_s - alert.last_seen_s for alert in missing), default=0.0)
        if longest_s > UNKNOWN_CURRENT_MATTERS_S and not (weather.current or weather.seen):
            return [Check("search", Level.WARN, "the current is unknown, so the area to search is large")]
        return []


def _lat_lon(place: Place | None) -> LatLon | None:
    return LatLon(place.latitude_deg, place.longitude_deg) if place else None
