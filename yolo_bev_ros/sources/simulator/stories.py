"""Who is where in each story, and how the drone flies."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np
from numpy.random import Generator
from scipy.interpolate import PchipInterpolator

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import PERSON, FloatArray
from yolo_bev_ros.sources.simulator.camera import Lens, View, ahead_and_right, towards
from yolo_bev_ros.sources.simulator.conditions import SeaConditions
from yolo_bev_ros.sources.simulator.floaters import Floater
from yolo_bev_ros.sources.simulator.scenario import Scenario, Story
from yolo_bev_ros.sources.simulator.ship import HALF_SIZE_M, Vessel
from yolo_bev_ros.sources.simulator.textures import log_uniform

PERSON_LENGTH_M = 1.7
LEAST_DEPRESSION_DEG = 12
DEBRIS = ("wood", "buoy", "lifebuoy", "surfboard")
CLUTTER = ("bird", "weed", "litter")
DROP_PERSON_PX = (11, 36)
"""Their arms move, and they grow as they come nearer, so this keeps them to about 10 to 40."""
CRUISE_MPS = 9.0
TURN_S = 7.0
FALL_S, BOAT_SETS_OUT_S, BOAT_ARRIVES_S, RESCUE_S = 6.0, 20.0, 45.0, 52.0
MISSED_S = 45.0
"""By then, whoever fell unseen is well astern."""

Waypoint = tuple[float, FloatArray, float]
"""A time, the place at the centre of the picture, and the camera's yaw."""


@dataclass
class Stage:
    """The cast and the flight, which a story fills in. Times count from the start."""

    rng: Generator
    scenario: Scenario
    weather: SeaConditions
    first_view: View
    """The lens, height and tilt of the whole flight, on its first yaw, over the origin."""
    ship: Vessel
    seconds: float = 0.0
    floaters: list[Floater] = field(default_factory=list)
    clutter: list[Floater] = field(default_factory=list)
    """Things of no class, which the truth leaves out."""
    unseen_s: tuple[float, float] = (0.0, 0.0)

    def fly(self, waypoints: Sequence[Waypoint], seconds: float) -> None:
        self.seconds = self.scenario.seconds or seconds
        self._last_waypoint_s = waypoints[-1][0]
        self._flight = PchipInterpolator([w[0] for w in waypoints], [(*aim_m, yaw) for _, aim_m, yaw in waypoints])

    def view(self, time_s: float) -> View:
        east_m, north_m, yaw_deg = self._flight(min(time_s, self._last_waypoint_s)).tolist()
        return self.aimed(np.array((east_m, north_m)), yaw_deg)

    def aimed(self, aim_m: FloatArray, yaw_deg: float) -> View:
        stand_off_m = self.first_view.height_m / math.tan(math.radians(-self.first_view.pitch_deg))
        return replace(self.first_view, place_m=aim_m - stand_off_m * towards(yaw_deg), yaw_deg=yaw_deg)

    @property
    def reach_m(self) -> float:
        """From the centre of the picture to its farthest corner."""
        return float(np.linalg.norm(self.aimed(np.zeros(2), 0).footprint_m, axis=1).max())

    def add(self, class_name: str, place_m: FloatArray, at_s: float = 0.0) -> Floater:
        number = 1 + sum(floater.class_name == class_name for floater in self.floaters)
        self.floaters.append(Floater(self.rng, self.weather, f"{class_name}-{number}", class_name, place_m, at_s))
        return self.floaters[-1]

    def add_in_view(self, class_name: str, view: View, at_s: float, margin: float = 0.15) -> Floater:
        """Somewhere in the picture and, if there is room, 3 m clear of the others."""
        places_m = view.places(self.rng.uniform(margin, 1 - margin, (20, 2)) * view.lens.size)
        others_m = np.array([floater.course(at_s)[0] for floater in self.floaters]).reshape(-1, 1, 2)
        clear = (np.linalg.norm(places_m - others_m, axis=-1) > 3).all(axis=0)
        return self.add(class_name, places_m[clear.argmax()], at_s)

    def spread_times_s(self, count: int) -> list[float]:
        return [self.seconds * (index + self.rng.random()) / count for index in range(count)]


def _overboard(stage: Stage) -> None:
    heading_deg, ship = stage.ship.heading_deg, replace(stage.ship, start_m=np.zeros(2))
    stage.ship = ship
    people = []
    for index in range(stage.scenario.people):
        falls_s = FALL_S + 0.7 * index
        people.append(stage.add(PERSON, ship.place_m(falls_s, -10, HALF_SIZE_M[1] + stage.rng.uniform(2, 4)), falls_s))
        people[-1].enters_s, people[-1].leaves_s = falls_s, max(RESCUE_S, falls_s) + index

    def datum_m(time_s: float) -> FloatArray:
        return people[0].course(time_s)[0] if people else ship.place_m(FALL_S)

    escort = [(time_s, ship.place_m(time_s, -8, 8), heading_deg - 90) for time_s in (0.0, FALL_S, FALL_S + 2)]
    times_s = np.arange(FALL_S + 9, (stage.scenario.seconds or RESCUE_S) + 30, 8).tolist()
    circling = [
        (
            time_s,
            datum_m(time_s) + 0.12 * stage.reach_m * towards(9 * time_s),
            heading_deg - 90 + 2 * (time_s - times_s[0]),
        )
        for time_s in times_s
    ]
    stage.fly(escort + circling, RESCUE_S + 8)
    if people:
        _send_boat(stage, datum_m)


def _send_boat(stage: Stage, datum_m: Callable[[float], FloatArray]) -> None:
    boat, heading_deg = stage.add("boat", np.zeros(2)), stage.ship.heading_deg + 180
    way_m = np.linalg.norm(stage.ship.place_m(BOAT_SETS_OUT_S, -25) - datum_m(BOAT_SETS_OUT_S))

    def course(time_s: float) -> tuple[FloatArray, float]:
        to_go = max(BOAT_ARRIVES_S - time_s, 0) / (BOAT_ARRIVES_S - BOAT_SETS_OUT_S)
        return datum_m(time_s) + np.array((-way_m * to_go**1.5, 3)) @ ahead_and_right(heading_deg), heading_deg

    boat.course, boat.enters_s = course, BOAT_SETS_OUT_S


def _drop(stage: Stage) -> None:
    rng, yaw_deg = stage.rng, stage.first_view.yaw_deg
    appears_s, falls_in = rng.uniform(0.7, 1.5), rng.random() < 0.5
    pixel = (rng.uniform(0.2, 0.8), rng.uniform(0.1, 0.6) if falls_in else 0) * stage.first_view.lens.size
    person = stage.add(PERSON, stage.aimed(np.zeros(2), yaw_deg).places(pixel), appears_s)
    if stage.scenario.height_m is None:
        box = person.box_xyxy(stage.aimed(np.zeros(2), yaw_deg), appears_s)
        scale = (box[2:] - box[:2]).max() / (stage.scenario.person_px or float(log_uniform(rng, DROP_PERSON_PX)))
        stage.first_view = replace(stage.first_view, height_m=stage.first_view.height_m * scale)
        person.place_m = person.place_m * scale
    if falls_in:
        person.enters_s = appears_s
    # Slow enough that they stay in view for some seconds.
    fastest_mps = min(stage.first_view.metres_per_px * stage.scenario.height_px / 12, 10)
    velocity_mps = person.drift_mps + fastest_mps * rng.uniform(0 if falls_in else 0.5, 1) * towards(yaw_deg)
    seconds = stage.scenario.seconds or 5.0
    stage.fly([(time_s, velocity_mps * (time_s - appears_s), yaw_deg) for time_s in (0.0, seconds)], seconds)


def _search(stage: Stage) -> None:
    seconds, first_yaw_deg, leg_s = stage.scenario.seconds or 60.0, stage.first_view.yaw_deg, 40.0
    spacing_m = 0.7 * stage.first_view.metres_per_px * stage.scenario.width_px
    speed_mps = min(CRUISE_MPS, stage.first_view.metres_per_px * stage.scenario.height_px / 6)
    cycle_s = leg_s + max(spacing_m / speed_mps, TURN_S)
    waypoints = []
    for leg in range(int(seconds / cycle_s) + 2):
        for done in (0, 0.1, 0.9, 1):
            along_m = speed_mps * leg_s * (1 - done if leg % 2 else done)
            aim_m = np.array((along_m, leg * spacing_m)) @ ahead_and_right(first_yaw_deg)
            waypoints.append((leg * cycle_s + done * leg_s, aim_m, first_yaw_deg + 180 * (leg % 2)))
    stage.fly(waypoints, seconds)
    for time_s in stage.spread_times_s(stage.scenario.people):
        stage.add_in_view(PERSON, stage.view(time_s), time_s)


def _crowd(stage: Stage) -> None:
    seconds, yaw_deg = stage.scenario.seconds or 10.0, stage.first_view.yaw_deg
    stage.fly([(time_s, stage.weather.current_mps * time_s, yaw_deg) for time_s in (0.0, seconds)], seconds)
    for _ in range(stage.scenario.people):
        stage.add_in_view(PERSON, stage.view(0), 0, margin=0.1)


def _passes(stage: Stage) -> None:
    yaw_deg, run_m = stage.first_view.yaw_deg, 1.2 * stage.reach_m
    pass_s = max(2 * run_m / CRUISE_MPS, 10)
    back_s, line_m = pass_s + TURN_S, 2 * run_m * towards(yaw_deg)
    shift_m = stage.weather.current_mps * back_s
    there = [(done * pass_s, (done - 0.5) * line_m, yaw_deg) for done in (0, 0.5, 1)]
    back = [(back_s + done * pass_s, shift_m + (0.5 - done) * line_m, yaw_deg + 180) for done in (0, 0.5, 1)]
    stage.fly(there + back, back_s + pass_s)
    for _ in range(stage.scenario.people):
        stage.add_in_view(PERSON, stage.view(pass_s / 2), pass_s / 2, margin=0.25)


def _revisit(stage: Stage) -> None:
    yaw_deg, watch_s, transit_s = stage.first_view.yaw_deg, 5.0, 8.0
    for _ in range(stage.scenario.people):
        stage.add_in_view(PERSON, stage.aimed(np.zeros(2), yaw_deg), 0, margin=0.35)
    leaves_s = watch_s + transit_s
    stage.unseen_s = (leaves_s, leaves_s + stage.scenario.unseen_s)
    back_s = stage.unseen_s[1] + transit_s

    def among_them(time_s: float, ahead_m: float = 0.0) -> Waypoint:
        places_m = [person.course(time_s)[0] for person in stage.floaters] or [np.zeros(2)]
        return time_s, np.mean(places_m, axis=0) + ahead_m * towards(yaw_deg), yaw_deg

    away = [among_them(time_s, 1.2 * stage.reach_m) for time_s in stage.unseen_s]
    seconds = back_s + watch_s
    end_s = max(seconds, stage.scenario.seconds or 0)
    stage.fly([among_them(0), among_them(watch_s), *away, among_them(back_s), among_them(end_s)], seconds)


def _missing(stage: Stage) -> None:
    ship = stage.ship = replace(stage.ship, start_m=np.zeros(2))
    for falls_s in stage.rng.uniform(2, MISSED_S - 10, stage.scenario.people).tolist():
        stage.add(PERSON, ship.place_m(falls_s, -15, HALF_SIZE_M[1] + 3), falls_s).enters_s = falls_s
    seconds, ahead_m = stage.scenario.seconds or MISSED_S, HALF_SIZE_M[0] + stage.reach_m
    stage.fly([(time_s, ship.place_m(time_s, ahead_m), ship.heading_deg) for time_s in (0.0, seconds)], seconds)


STORIES: dict[Story, Callable[[Stage], None]] = {
    Story.OVERBOARD: _overboard,
    Story.DROP: _drop,
    Story.SEARCH: _search,
    Story.CROWD: _crowd,
    Story.PASSES: _passes,
    Story.REVISIT: _revisit,
    Story.MISSING: _missing,
}


def set_stage(rng: Generator, scenario: Scenario) -> Stage:
    weather, view = SeaConditions.drawn(rng, scenario.sea_state), _first_view(rng, scenario)
    # Unless the story says otherwise, the ship has passed the scene and is steaming away from it.
    heading_deg = view.yaw_deg + rng.uniform(200, 250)
    stage = Stage(rng, scenario, weather, view, Vessel(350 * towards(heading_deg), heading_deg, rng.uniform(3.5, 5)))
    STORIES[scenario.story](stage)
    for time_s in stage.spread_times_s(scenario.debris):
        stage.add_in_view(str(rng.choice(DEBRIS)), stage.view(time_s), time_s, margin=0.05)
    for time_s in stage.spread_times_s(scenario.clutter):
        stage.add_in_view(str(rng.choice(CLUTTER)), stage.view(time_s), time_s, margin=0.05)
        stage.clutter.append(stage.floaters.pop())
    return stage


def _first_view(rng: Generator, scenario: Scenario) -> View:
    yaw_deg, fov_deg, pitch_deg, person_px = rng.uniform((0, 55, -100, 20), (360, 80, -55, 29)).tolist()
    if scenario.story is Story.OVERBOARD:
        pitch_deg = -70.0
    focal_px = max(scenario.width_px, scenario.height_px) / 2 / math.tan(math.radians(fov_deg) / 2)
    if scenario.horizontal_fov_deg:
        focal_px = scenario.width_px / 2 / math.tan(math.radians(scenario.horizontal_fov_deg) / 2)
    pitch_deg = scenario.pitch_deg or max(pitch_deg, -90)
    if -pitch_deg - math.degrees(math.atan(scenario.height_px / 2 / focal_px)) < LEAST_DEPRESSION_DEG:
        raise InputError(f"no sky is drawn: tilt the top of the picture {LEAST_DEPRESSION_DEG}° below the horizon")
    range_m = focal_px * PERSON_LENGTH_M / (scenario.person_px or person_px)
    height_m = scenario.height_m or range_m * math.sin(math.radians(-pitch_deg))
    return View(Lens(scenario.width_px, scenario.height_px, focal_px), np.zeros(2), height_m, yaw_deg, pitch_deg)
