"""The operator's commands as ROS services."""

from collections.abc import Callable
from functools import partial
from typing import Any

from rclpy.node import Node

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.message_types import Message, seconds
from yolo_bev_ros.outputs.exports import plan_gpx, plan_qgc
from yolo_bev_ros.outputs.messages import alert_message, search_plan_message
from yolo_bev_ros.outputs.messages.identities import sighting_message
from yolo_bev_ros.records import Alert, AlertState, LatLon, Zone
from yolo_bev_ros.ros.faults import FaultLog
from yolo_bev_ros.ros.wire import as_rclpy, ros_type
from yolo_bev_ros.watch import Watch
from yolo_bev_ros.watch.command_source import commands_from

SERVICE_TYPES = {
    "acknowledge": "yolo_bev_ros/srv/AlertCommand",
    "close": "yolo_bev_ros/srv/CloseAlert",
    "reopen": "yolo_bev_ros/srv/AlertCommand",
    "same_person": "yolo_bev_ros/srv/SamePerson",
    "someone_else": "yolo_bev_ros/srv/AlertCommand",
    "undo": "yolo_bev_ros/srv/AlertCommand",
    "select": "yolo_bev_ros/srv/AlertCommand",
    "dismiss_possible": "yolo_bev_ros/srv/AlertCommand",
    "raise_possible": "yolo_bev_ros/srv/AlertCommand",
    "get_sightings": "yolo_bev_ros/srv/GetSightings",
    "raise": "yolo_bev_ros/srv/RaiseAlert",
    "raise_between": "yolo_bev_ros/srv/RaiseAlertBetween",
    "set_search": "yolo_bev_ros/srv/SetSearch",
    "standby": "std_srvs/srv/SetBool",
    "set_zones": "yolo_bev_ros/srv/SetZones",
    "get_search_plan": "yolo_bev_ros/srv/GetSearchPlan",
}
OUTCOMES = {state.value: state for state in (AlertState.RESCUED, AlertState.FALSE_ALARM)}

Reply = dict[str, Any]


class Services:
    """Answers each service under mob/ by calling the watch."""

    def __init__(self, node: Node, watch: Watch, faults: FaultLog) -> None:
        self._watch, self._faults = watch, faults
        for name, type_name in SERVICE_TYPES.items():
            node.create_service(ros_type(type_name), f"mob/{name}", partial(self._answer, getattr(self, f"_{name}")))

    def _answer(self, command: Callable[[Message], Reply], request: Message, response: Message) -> Message:
        response.message = "the command failed; the node's log says why"
        with self._faults.guard("a service"), commands_from("ROS service"):
            try:
                reply = {"success": True, "message": "", **command(request)}
            except InputError as error:
                reply = {"message": str(error)}
            for name, value in reply.items():
                setattr(response, name, value)
        return response

    def _acknowledge(self, request: Message) -> Reply:
        return _with_alert(self._watch.acknowledge(request.id))

    def _close(self, request: Message) -> Reply:
        if request.outcome not in OUTCOMES:
            raise InputError(f"outcome must be {' or '.join(OUTCOMES)}")
        return _with_alert(self._watch.close_alert(request.id, OUTCOMES[request.outcome]))

    def _reopen(self, request: Message) -> Reply:
        return _with_alert(self._watch.reopen(request.id))

    def _same_person(self, request: Message) -> Reply:
        return _with_alert(self._watch.same_person(request.id, request.other_id or None))

    def _someone_else(self, request: Message) -> Reply:
        return _with_alert(self._watch.someone_else(request.id))

    def _undo(self, request: Message) -> Reply:
        return _with_alert(self._watch.undo(request.id))

    def _select(self, request: Message) -> Reply:
        return _with_alert(self._watch.select(request.id))

    def _dismiss_possible(self, request: Message) -> Reply:
        return _with_alert(self._watch.dismiss_possible(request.id))

    def _raise_possible(self, request: Message) -> Reply:
        return _with_alert(self._watch.raise_possible(request.id))

    def _get_sightings(self, request: Message) -> Reply:
        return {"sightings": [as_rclpy(sighting_message(seen)) for seen in self._watch.sightings(request.id)]}

    def _raise(self, request: Message) -> Reply:
        place = _lat_lon(request.place)
        time_s = seconds(request.time) or None
        return _with_alert(self._watch.raise_by_hand(request.drill, time_s, place if any(place) else None))

    def _raise_between(self, request: Message) -> Reply:
        times_s = seconds(request.earliest), seconds(request.latest) or None
        return _with_alert(self._watch.raise_between(*times_s, request.drill))

    def _set_search(self, request: Message) -> Reply:
        self._watch.set_search(request.height_m or None, request.speed_mps or None, request.endurance_min or None)
        return {}

    def _standby(self, request: Message) -> Reply:
        self._watch.set_standby(request.data)
        return {"message": "in standby: people raise no alert" if request.data else "on watch"}

    def _set_zones(self, request: Message) -> Reply:
        self._watch.set_zones([Zone(zone.name, tuple(map(_lat_lon, zone.corners))) for zone in request.zones])
        return {}

    def _get_search_plan(self, request: Message) -> Reply:
        plan = self._watch.search_plan(request.alert_id or None, request.pattern or None)
        if plan is None:
            raise InputError("there is no open alert with a position to search round")
        alert = next(alert for alert in self._watch.alerts() if alert.id == plan.alert_id)
        message = search_plan_message(plan, alert.is_test, alert.updated_s)
        files = {"gpx": plan_gpx(plan, alert.origin), "qgc_plan": plan_qgc(plan, alert.origin)}
        return {"plan": as_rclpy(message), **files}


def _lat_lon(message: Message) -> LatLon:
    return LatLon(message.latitude_deg, message.longitude_deg)


def _with_alert(alert: Alert) -> Reply:
    return {"alert": as_rclpy(alert_message(alert))}
