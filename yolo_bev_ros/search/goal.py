"""Where the ship should stop."""

from yolo_bev_ros.records import Alert, LatLon
from yolo_bev_ros.records.search import ShipGoal
from yolo_bev_ros.search.plane import bearing_of, place_at, vector_m
from yolo_bev_ros.settings.search import SearchSettings


def ship_goal(selected: Alert | None, ship: LatLon | None, settings: SearchSettings) -> ShipGoal | None:
    """On the ship's own side of the person, so that the way there never crosses them. None if either is unplaced."""
    if not (selected and selected.position and ship) or (selected.is_test and not settings.goal_for_tests):
        return None
    to_ship_m = vector_m(selected.position, ship)
    side = to_ship_m / abs(to_ship_m) if to_ship_m else 1j
    frame = None
    if settings.goal_frame and settings.goal_latitude_deg is not None and settings.goal_longitude_deg is not None:
        frame = settings.goal_frame, LatLon(settings.goal_latitude_deg, settings.goal_longitude_deg)
    return ShipGoal(place_at(selected.position, side * settings.stand_off_m), bearing_of(-side), frame)
