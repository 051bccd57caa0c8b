"""Turns guidance into velocities within safe limits. The follower node and the simulator's drone both fly by it."""

import math
from typing import NamedTuple

from yolo_bev_ros.records import LatLon
from yolo_bev_ros.records.search import Guidance
from yolo_bev_ros.search.plane import limited, vector_m
from yolo_bev_ros.settings.follower import FollowerSettings

GUIDANCE_STALE_S, AIRCRAFT_STALE_S = 3.0, 1.5
AIRBORNE_M = 3.0
"""Above the take-off point. Below it, a climb would be a take-off."""
HEIGHT_SLACK_M = 2.0
CLOSING_RATE_PER_S, BRAKING_MPS2 = 0.8, 1.5
CLIMB_MPS, DESCENT_MPS = 2.5, 1.5


class Aircraft(NamedTuple):
    """Where the autopilot says that the drone is."""

    time_s: float
    place: LatLon
    height_above_launch_m: float


class Command(NamedTuple):
    """What the aircraft is asked to do. With no aim, it is a hold."""

    reason: str
    velocity_mps: complex = 0j
    climb_mps: float = 0.0
    aim_deg: tuple[float, float] | None = None
    """The camera's yaw, clockwise from true north, and its pitch."""


class Follower:
    """All times are on one steady clock of the caller's."""

    def __init__(self, settings: FollowerSettings) -> None:
        self._settings = settings
        self._guidance: Guidance | None = None
        self._heard_s = -math.inf

    def hear(self, guidance: Guidance, time_s: float) -> None:
        """Takes guidance as it arrives. That for other drones is ignored."""
        if guidance.camera_id == self._settings.camera_id:
            self._guidance, self._heard_s = guidance, time_s

    def command(self, aircraft: Aircraft | None, time_s: float) -> Command:
        """What to do now. Anything stale or in doubt gives a hold."""
        limits, guidance, age_s = self._settings, self._guidance, time_s - self._heard_s
        if guidance is None or age_s > GUIDANCE_STALE_S:
            return Command("holding: no fresh guidance")
        if aircraft is None or time_s - aircraft.time_s > AIRCRAFT_STALE_S:
            return Command("holding: no fresh position from the autopilot")
        if (waypoint := guidance.waypoint) is None:
            return Command(f"holding: {guidance.reason}")
        if guidance.is_test and not limits.obey_tests:
            return Command("holding: the alert is a test, and follower.obey_tests is not set")
        if guidance.ship is None:
            return Command("holding: the ship's position is unknown, so the range from her cannot be kept")
        numbers = *waypoint.target, *waypoint[1:], *guidance.ship, *aircraft.place, aircraft.height_above_launch_m
        places = waypoint.target, guidance.ship, aircraft.place
        if not all(map(math.isfinite, numbers)) or any(abs(place.latitude_deg) > 90 for place in places):
            return Command("holding: a position or a speed is not a usable number")
        if aircraft.height_above_launch_m < AIRBORNE_M:
            return Command("holding: the pilot has not taken off")

        height_m = max(min(waypoint.height_above_launch_m, limits.max_height_m), limits.min_height_m)
        climb_mps = min(max((height_m - aircraft.height_above_launch_m) * CLOSING_RATE_PER_S, -DESCENT_MPS), CLIMB_MPS)
        aim_deg = waypoint.camera_yaw_deg, waypoint.camera_pitch_deg
        if aircraft.height_above_launch_m < limits.min_height_m - HEIGHT_SLACK_M:
            return Command("climbing to the least height", 0j, climb_mps, aim_deg)

        ship_m, moving_mps = vector_m(aircraft.place, guidance.ship), complex(waypoint.east_mps, waypoint.north_mps)
        target_m, reason = vector_m(aircraft.place, waypoint.target) + moving_mps * age_s, guidance.reason
        if abs(target_m - ship_m) > limits.max_range_m:
            target_m, moving_mps = ship_m + limited(target_m - ship_m, limits.max_range_m), 0j
            reason = "kept to follower.max_range_m from the ship"
        most_mps = max(min(waypoint.speed_mps, limits.max_speed_mps), 0.0)
        velocity_mps = limited(moving_mps + _closing_mps(target_m), most_mps)
        if ship_m:
            # It slows in time to stop at the greatest range.
            outwards = -ship_m / abs(ship_m)
            allowed_mps = _closing_mps(complex(limits.max_range_m - abs(ship_m))).real
            velocity_mps -= outwards * max((velocity_mps / outwards).real - allowed_mps, 0.0)
        return Command(reason, limited(velocity_mps, most_mps), climb_mps, aim_deg)


def _closing_mps(gap_m: complex) -> complex:
    return limited(gap_m * CLOSING_RATE_PER_S, math.sqrt(2 * BRAKING_MPS2 * abs(gap_m)))
