"""Whether the search's chances are true, in closed loop: python -m benchmarks.search_loop [RUNS] [card|perfect]

Simulated, with scripted boxes. Someone falls unseen, the officer reports it late, and the drone flies by the guidance
through the follower for one short battery. Half the ships know the current; a tenth of all runs have an unknown stream
of three knots. A `card` detector sees a person on a pass as often as the search assumes; a `perfect` one always does.
"""

import cmath
import sys
import time
from collections import defaultdict
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "test"))
from guided import GuidedFlight
from scripted import FOCAL_PX, Scene, Thing, place

from yolo_bev_ros.geo.earth import mahalanobis_squared
from yolo_bev_ros.records import Origin
from yolo_bev_ros.records.places import CHI_SQUARE_95
from yolo_bev_ros.search.chance import HARD_SHARE, HARD_VISIBILITY, SWIMMER_M, recall_curve
from yolo_bev_ros.search.drift import CHANGE_SIGMA_MPS
from yolo_bev_ros.search.heat_map import likelier_shares
from yolo_bev_ros.search.plane import bearing_of, vector_m
from yolo_bev_ros.watch.own_ship import SHIP_SIGMA_M

BATTERY_MIN, RATE_HZ, THREE_KNOTS_MPS, STAY_S = 5, 3, 1.543, 60


def round_normal(rng, sigma):
    return complex(*rng.normal(0, sigma, 2))


class Swimmer(Thing):
    """Goes under for a moment every few seconds, and on some passes is not seen at all."""

    def __init__(self, rng, place_m, drift_mps, is_perfect):
        super().__init__(place_m.real, place_m.imag, length_m=SWIMMER_M, velocity_mps=(drift_mps.real, drift_mps.imag))
        self._rng, self._dive_s, self._under_s = rng, rng.uniform(4, 9), rng.uniform(0.3, 1)
        self._visibility = HARD_VISIBILITY if rng.random() < HARD_SHARE else 1
        self.is_perfect, self._luck, self._framed_s = is_perfect, 0.0, -np.inf

    def shows(self, scene):
        if not Scene.box_of(scene, self):
            return False
        if scene.time_s - self._framed_s > 10:
            self._luck = self._rng.random()
        self._framed_s = scene.time_s
        range_m = np.hypot(np.hypot(self.east_m - scene.drone_m[0], self.north_m - scene.drone_m[1]), scene.height_m)
        recall = np.interp(SWIMMER_M * FOCAL_PX / range_m, *recall_curve("clear")) * self._visibility
        return (self.is_perfect or self._luck < recall) and scene.time_s % self._dive_s > self._under_s


def set_scene(seed, is_perfect):
    """Returns the flight just after the report, its random numbers, and what is known of the current."""
    rng = np.random.default_rng(seed)
    settings, kind = {"search.endurance_min": BATTERY_MIN}, ["known"] * 5 + ["unknown"] * 4 + ["3 knots"]
    kind, wind_mps = kind[seed % 10], cmath.rect(rng.uniform(3, 13), rng.uniform(0, 7))
    current_mps = cmath.rect(THREE_KNOTS_MPS if kind == "3 knots" else rng.uniform(0, 0.8), rng.uniform(0, 7))
    if kind == "known":
        told_mps = current_mps + round_normal(rng, 0.1)
        settings |= {"search.current_speed_mps": abs(told_mps), "search.current_towards_deg": bearing_of(told_mps)}
        settings |= {"search.wind_speed_mps": abs(wind_mps), "search.wind_from_deg": bearing_of(-wind_mps)}
    ship_mps = cmath.rect(rng.uniform(2, 6), rng.uniform(0, 7))
    scene = Scene(settings=settings | {"follower.obey_tests": True}, origin=Origin.SIMULATION, seed=seed)
    scene.rate_hz, scene.noise, scene.height_m, scene.flushes = RATE_HZ, 1, 35, False
    scene.yaw_bias_deg, scene.fix_error_m = rng.normal(0, 3), tuple(rng.normal(0, 1.5, 2))
    scene.ship_m, scene.ship_velocity_mps = (0, 0), (ship_mps.real, ship_mps.imag)
    scene.velocity_mps = scene.ship_velocity_mps
    vague_s, late_s = round(rng.uniform(30, 150)), round(rng.uniform(20, 120))
    scene.wait(5 + vague_s + late_s)
    scene.fly(1)
    afloat_s = late_s + rng.uniform(0, vague_s)
    leeway_mps = wind_mps * (0.0096 + 0.0054j * rng.choice((-1, 1))) + round_normal(rng, 0.11)
    drift_mps = current_mps + leeway_mps + round_normal(rng, CHANGE_SIGMA_MPS)
    place_m = complex(*scene.ship_m) + (drift_mps - ship_mps) * afloat_s + round_normal(rng, SHIP_SIGMA_M)
    swimmers = [Swimmer(rng, place_m, drift_mps, is_perfect)]
    scene.watch.raise_between(scene.time_s - late_s - vague_s, scene.time_s - late_s)
    scene.ship_velocity_mps, scene.things = (0, 0), swimmers
    scene.box_of = lambda swimmer: Scene.box_of(scene, swimmer) if swimmer.shows(scene) else None
    return GuidedFlight(scene), rng, kind


def regions_hold(situation, swimmer):
    """Whether the person is inside the alert's ellipse, and inside the map's 95% region."""
    true, grid = place(swimmer.east_m, swimmer.north_m), situation.search.map
    cell = vector_m(grid.south_west, true) / grid.cell_m
    height, width = grid.probabilities.shape
    on_map = 0 <= cell.real < width and 0 <= cell.imag < height
    in_region = on_map and likelier_shares(grid.probabilities)[int(cell.imag), int(cell.real)] < 0.95
    return mahalanobis_squared(situation.alerts[0].position, true) < CHI_SQUARE_95, in_region


def run(seed, is_perfect, figures):
    flight, rng, kind = set_scene(seed, is_perfect)
    scene, (swimmer,) = flight.scene, flight.scene.things
    for frame in range(BATTERY_MIN * 60 * RATE_HZ):
        flight.step()
        if is_found := len(flight.situation.alerts) > 1:
            break
        if frame == 0:
            stated = flight.situation.search_plan.success_chance
        if frame % (60 * RATE_HZ) == 0:
            when = "at the report" if frame == 0 else "each later minute while missing"
            for name, holds in zip(("ellipse", "95% region"), regions_hold(flight.situation, swimmer), strict=True):
                figures[f"inside the {name}, {when}"].append(holds)
                figures[f"inside the {name}, {when}, current {kind}"].append(holds)
    for which in ("", f", current {kind}"):
        figures[f"stated chance{which}"].append(stated)
        figures[f"found{which}"].append(is_found)
    if not is_found:
        figures["chance of having found by the end, where not found"].append(flight.situation.search.found_chance)
    elif seed % 3 == 0:
        stay(flight, rng, figures)
    scene.watch.close()


def stay(flight, rng, figures):
    """Half the time, a second person floats 5 to 60 m from the first."""
    scene, (swimmer,), framed = flight.scene, flight.scene.things, []
    swimmer.is_perfect, company = True, "alone"
    if rng.random() < 0.5:
        beside_m = complex(swimmer.east_m, swimmer.north_m) + cmath.rect(rng.uniform(5, 60), rng.uniform(0, 7))
        scene.things.append(Swimmer(rng, beside_m, complex(*swimmer.velocity_mps) + round_normal(rng, 0.15), True))
        company = "with a second person"
    for _ in range(STAY_S * RATE_HZ):
        flight.step()
        framed.append(Scene.box_of(scene, swimmer) is not None)
    figures[f"in the picture for the minute after being found, {company}"].append(np.mean(framed))


if __name__ == "__main__":
    figures, runs = defaultdict(list), int(sys.argv[1]) if len(sys.argv) > 1 else 200
    for seed in range(runs):
        run(seed, "perfect" in sys.argv, figures)
        if seed % 20 == 19 or seed == runs - 1:
            print(f"\nAfter {seed + 1} runs and {time.process_time():.0f} s of CPU")
            for name, values in sorted(figures.items()):
                print(f"{name}: {np.mean(values):.1%} of {len(values)}", flush=True)
