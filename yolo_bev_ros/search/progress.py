"""How far a drone has got along its route."""

from yolo_bev_ros.geo.earth import Place
from yolo_bev_ros.records import LatLon, SearchPlan
from yolo_bev_ros.search.plane import place_at, vector_m

LOOK_AHEAD_S = 2.0
TURN_EARLY_RATIO = 0.6
"""Of the look-ahead. Under a half, a drone could wait for ever short of a sharp corner."""


class Progress:
    """The leg that a drone is on. Places are level vectors from the route's first waypoint."""

    def __init__(self, plan: SearchPlan, start: Place) -> None:
        """`start` is where the drone is, from which it flies to the first waypoint."""
        self.plan, self._origin = plan, plan.waypoints[0]
        self._corners_m = [vector_m(self._origin, place) for place in (start, *plan.waypoints)]
        self._ahead_m, self._leg, self._along_m = LOOK_AHEAD_S * plan.speed_mps, 0, 0.0
        self.off_route_m = 0.0

    @property
    def is_done(self) -> bool:
        """Whether the last waypoint has been reached."""
        return self._leg >= len(self._corners_m) - 1

    @property
    def has_begun(self) -> bool:
        """Whether the drone has flown any way along it."""
        return self._leg > 1 or self._along_m > self.plan.sweep_width_m

    @property
    def heading(self) -> complex:
        """Of the present leg, as a unit vector; 0 at the end."""
        leg_m = 0j if self.is_done else self._corners_m[self._leg + 1] - self._corners_m[self._leg]
        return leg_m / abs(leg_m) if leg_m else 0j

    @property
    def remaining(self) -> tuple[LatLon, ...]:
        """The waypoints that are still ahead."""
        return self.plan.waypoints[self._leg :]

    def advance(self, drone: Place) -> None:
        """Moves on past each corner that the drone has reached."""
        drone_m = vector_m(self._origin, drone)
        while not self.is_done:
            start_m, end_m = self._corners_m[self._leg : self._leg + 2]
            self._along_m = max(((drone_m - start_m) * self.heading.conjugate()).real, 0.0)
            self.off_route_m = abs(drone_m - start_m - self.heading * min(self._along_m, abs(end_m - start_m)))
            is_near = self.off_route_m < self.plan.sweep_width_m + self._ahead_m
            if abs(end_m - start_m) - self._along_m > TURN_EARLY_RATIO * self._ahead_m or not is_near:
                return
            self._leg += 1

    def point_ahead(self) -> LatLon:
        """The place to steer for: a couple of seconds further along the route."""
        left_m = self._along_m + self._ahead_m
        for start_m, end_m in zip(self._corners_m[self._leg :], self._corners_m[self._leg + 1 :], strict=False):
            if left_m < (length_m := abs(end_m - start_m)):
                return place_at(self._origin, start_m + (end_m - start_m) * left_m / length_m)
            left_m -= length_m
        return self.plan.waypoints[-1]
