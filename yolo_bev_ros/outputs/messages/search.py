"""The search's state, its map, each drone's guidance and the ship's goal, as messages."""

import math
from collections.abc import Iterator

import numpy as np

from yolo_bev_ros.geo.earth import Place, bearing_deg_of, displaced, east_north
from yolo_bev_ros.message_types import Message, header, make, stamp
from yolo_bev_ros.outputs.messages.local_frames import point_message
from yolo_bev_ros.outputs.messages.topics import Output
from yolo_bev_ros.records import LatLon, SearchPlan, Situation
from yolo_bev_ros.records.search import Guidance, GuidanceMode, ProbabilityMap, ShipGoal, Waypoint

MAP_EVERY_S = 5.0
NOWHERE = LatLon(math.nan, math.nan)
NO_WAYPOINT = Waypoint(NOWHERE, *[math.nan] * 7)


class SearchMessages:
    """Remembers what is latched, so that only changes go out."""

    def __init__(self, map_frame: str) -> None:
        self._map_frame, self._mapped_s = map_frame, math.inf
        self._mapped: tuple[object, ...] = ((), None)
        self._was_idle = False

    def messages(self, situation: Situation, map_origin: LatLon | None) -> Iterator[tuple[Output, Message]]:
        """`map_origin` is that of the node's map frame."""
        search, time_s = situation.search, situation.time_s
        map_frame = (self._map_frame, map_origin) if map_origin else None
        if search.goal and (frame := search.goal.frame or map_frame):
            yield Output.SHIP_GOAL, goal_message(search.goal, *frame, time_s)
        if search.plans or not self._was_idle:
            yield Output.SEARCH_STATUS, status_message(situation)
        self._was_idle = not search.plans
        mapped = search.missing, map_origin if search.map else None
        if mapped != self._mapped or (search.map and abs(time_s - self._mapped_s) >= MAP_EVERY_S):
            self._mapped, self._mapped_s = mapped, time_s
            yield Output.PROBABILITY, grid_message(search.map, self._map_frame, map_origin, time_s)


def status_message(situation: Situation) -> Message:
    """The chance so far, and every drone's route."""
    search, selected = situation.search, situation.selected
    return make(
        Output.SEARCH_STATUS.type_name,
        header=header(situation.time_s),
        alert_ids=list(search.missing),
        is_test=bool(selected and selected.is_test),
        found_chance=math.nan if search.found_chance is None else search.found_chance,
        routes=[_route_message(plan) for plan in search.plans],
    )


def grid_message(grid: ProbabilityMap | None, frame_id: str, origin: Place | None, time_s: float) -> Message:
    """The likeliest cell is 100. With nobody missing, it has no cells."""
    message = make(Output.PROBABILITY.type_name, header=header(time_s, frame_id))
    if grid and origin:
        height, width = grid.probabilities.shape
        layout = {"resolution": grid.cell_m, "width": width, "height": height}
        corner = _pose_message(origin, grid.south_west, 90.0)
        message.info = make("nav_msgs/msg/MapMetaData", map_load_time=stamp(time_s), origin=corner, **layout)
        message.data = np.rint(100 * grid.probabilities / grid.probabilities.max()).astype(np.int8).ravel()
    return message


def goal_message(goal: ShipGoal, frame_id: str, origin: Place, time_s: float) -> Message:
    """In the east-north-up frame with that origin."""
    pose = _pose_message(origin, goal.place, goal.heading_deg)
    return make(Output.SHIP_GOAL.type_name, header=header(time_s, frame_id), pose=pose)


def guidance_message(guidance: Guidance, time_s: float) -> Message:
    """For one drone."""
    fields = (guidance.waypoint or NO_WAYPOINT)._asdict()
    return make(
        Output.GUIDANCE.type_name,
        header=header(time_s),
        camera_id=guidance.camera_id,
        mode=guidance.mode.value,
        reason=guidance.reason,
        alert_id=guidance.alert_id,
        is_test=guidance.is_test,
        target=_lat_lon_message(fields.pop("target")),
        ship=_lat_lon_message(guidance.ship or NOWHERE),
        **fields,
    )


def guidance_from(message: Message) -> Guidance:
    """The inverse of `guidance_message`. A mode from a later release is a hold."""
    mode = next((mode for mode in GuidanceMode if mode.value == message.mode), GuidanceMode.HOLD)
    target, ship = (LatLon(place.latitude_deg, place.longitude_deg) for place in (message.target, message.ship))
    waypoint = Waypoint(target, *(getattr(message, name) for name in Waypoint._fields[1:]))
    return Guidance(
        message.camera_id,
        mode,
        message.reason,
        None if mode is GuidanceMode.HOLD else waypoint,
        message.alert_id,
        message.is_test,
        None if math.isnan(ship.latitude_deg) else ship,
    )


def _route_message(plan: SearchPlan) -> Message:
    same = "camera_id", "pattern", "sweep_width_m", "height_m", "speed_mps", "length_m", "duration_s"
    return make(
        "yolo_bev_ros/msg/SearchRoute",
        waypoints=[_lat_lon_message(place) for place in plan.waypoints],
        success_chance=math.nan if plan.success_chance is None else plan.success_chance,
        **{name: getattr(plan, name) for name in same},
    )


def _lat_lon_message(place: LatLon) -> Message:
    return make("yolo_bev_ros/msg/LatLon", **place._asdict())


def _pose_message(origin: Place, place: Place, heading_deg: float) -> Message:
    """Away from a frame's origin, true north is not the frame's own, so the heading is taken from a step along it."""
    position = point_message(origin, place)
    ahead = point_message(origin, displaced(place, *east_north(10.0, heading_deg)))
    half_rad = math.radians(90 - bearing_deg_of(ahead.x - position.x, ahead.y - position.y)) / 2
    orientation = make("geometry_msgs/msg/Quaternion", z=math.sin(half_rad), w=math.cos(half_rad))
    return make("geometry_msgs/msg/Pose", position=position, orientation=orientation)
