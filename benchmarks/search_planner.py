"""The share of people whom one battery finds: python -m benchmarks.search_planner

Kinematics only. A drone at 12 m/s sees a 100 m strip, and finds whoever passes through it four times in five.
The people are others than the planner's particles. Each route is scored twice: as straight legs, with time lost in
each turn; and as flown by the simulator's drone through the follower, with its corners rounded.
"""

import math
import time

import numpy as np

from yolo_bev_ros.records import LatLon, SearchPlan
from yolo_bev_ros.records.search import Guidance, GuidanceMode, Waypoint
from yolo_bev_ros.search.follower import Aircraft, Follower
from yolo_bev_ros.search.patterns import drifting_corners, expanding_square
from yolo_bev_ros.search.plane import place_at, places_at
from yolo_bev_ros.search.planner import best_route
from yolo_bev_ros.search.progress import Progress
from yolo_bev_ros.search.route import SAME_PASS_S, Flight, Route, Targets
from yolo_bev_ros.settings.follower import FollowerSettings
from yolo_bev_ros.sources.simulator.drone import ObedientDrone

FLIGHT, ORIGIN, STEP_S = Flight(60.0, 12.0, 1200.0, 100.0, 0.8), LatLon(54.0, 7.0), 0.25
# Seconds since the fall when the search starts; sigma of the unknown drift; known drift; metres of track in doubt.
CASES = {
    "5 min, current unknown": (300, 0.45, 0.0, 0),
    "10 min, known 0.8 m/s": (600, 0.15, 0.8, 0),
    "10 min, time of fall vague": (600, 0.15, 0.5, 4000),
}


def people(seed, count, since_s, sigma_mps, known_mps, track_m):
    rng = np.random.default_rng(seed)
    starts_m = rng.normal(0, 40, (count, 2)) @ (1, 1j) + 1j * track_m * rng.uniform(-0.5, 0.5, count)
    drifts_mps = rng.normal(0, sigma_mps, (count, 2)) @ (1, 1j) + known_mps
    return Targets(starts_m + drifts_mps * since_s, drifts_mps, np.full(count, 1 / count), np.ones(count))


def planned(case, drones):
    start, particles, routes = Route(FLIGHT, [complex(case[0] * case[2])]), people(0, 8192, *case), []
    for _ in range(drones):
        routes.append(best_route(start, particles).corners_m)
        start.copy().follow(routes[-1][1:], particles)
    return routes


def square(case):
    route = Route(FLIGHT, [datum_m := complex(case[0] * case[2])])
    route.follow(drifting_corners(route, datum_m, case[2], expanding_square(5000, FLIGHT.sweep_width_m, 0)))
    return route.corners_m


def found_on_legs(routes, missing):
    return sum(Route(FLIGHT, corners_m[:1]).follow(corners_m[1:], missing) for corners_m in routes)


def flown_path_m(corners_m):
    plan = SearchPlan("", "best_route", places_at(ORIGIN, corners_m), 100.0, FLIGHT.height_m, FLIGHT.speed_mps)
    progress, drone = Progress(plan, plan.waypoints[0]), ObedientDrone(corners_m[0], FLIGHT.height_m)
    follower, path_m = Follower(FollowerSettings(max_range_m=50_000)), [drone.place_m]
    for step in range(round(FLIGHT.endurance_s / STEP_S)):
        place, time_s = place_at(ORIGIN, drone.place_m), step * STEP_S
        if time_s % 1 == 0:
            progress.advance(place)
            ahead_mps = progress.heading * plan.speed_mps
            waypoint = Waypoint(progress.point_ahead(), ahead_mps.real, ahead_mps.imag, plan.speed_mps, 60, 60, 0, -90)
            follower.hear(Guidance("", GuidanceMode.SEARCH, "", waypoint, ship=ORIGIN), time_s)
        drone.fly(follower.command(Aircraft(time_s, place, drone.height_m), time_s), STEP_S)
        path_m.append(drone.place_m)
    return np.array(path_m)


def found_in_flight(routes, missing):
    """A pass is a closest approach of under half the strip's width."""
    for path_m in map(flown_path_m, routes):
        passed_s, before_m, was_closing = np.full(len(missing.weights), -math.inf), math.inf, False
        for time_s, drone_m in enumerate(path_m[:: round(1 / STEP_S)]):
            ranges_m = np.abs(missing.places_m + missing.velocities_mps * time_s - drone_m)
            passed = was_closing & (ranges_m >= before_m) & (before_m < FLIGHT.sweep_width_m / 2)
            missing.weights[passed & (time_s - passed_s > SAME_PASS_S)] *= 1 - FLIGHT.pass_chance
            passed_s[passed], was_closing, before_m = time_s, ranges_m < before_m, ranges_m
    return 1 - missing.weights.sum()


if __name__ == "__main__":
    print("| Case | Drifting square | Best route | As flown | Two drones | As flown | CPU for one plan |")
    for name, case in CASES.items():
        started_s = time.process_time()
        one = planned(case, 1)
        spent_s, missing = time.process_time() - started_s, people(1, 20_000, *case)
        shares = [found_on_legs([square(case)], missing.copy())]
        for routes in (one, planned(case, 2)):
            shares += [score(routes, missing.copy()) for score in (found_on_legs, found_in_flight)]
        print(f"| {name} | {' | '.join(f'{share:.1%}' for share in shares)} | {spent_s:.2f} s |")
