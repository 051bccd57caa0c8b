"""The situation drawn for RViz."""

from collections.abc import Iterable, Iterator
from typing import Any

from yolo_bev_ros.geo.earth import Place, ellipse_outline
from yolo_bev_ros.message_types import Message, header, make
from yolo_bev_ros.outputs.messages.local_frames import point_message
from yolo_bev_ros.outputs.messages.topics import Output
from yolo_bev_ros.records import Alert, AlertState, ContactState, Situation

MARKER = "visualization_msgs/msg/Marker"
SPHERE, LINE_STRIP, TEXT = 2, 4, 9
DELETE_ALL = 3
LINE_WIDTH_M, DOT_M, TEXT_HEIGHT_M = 0.4, 1.5, 4.0

Rgb = tuple[float, float, float]
RED: Rgb = (1.0, 0.15, 0.15)
AMBER: Rgb = (1.0, 0.7, 0.0)
CYAN: Rgb = (0.3, 0.85, 1.0)
GREEN: Rgb = (0.3, 0.9, 0.4)
GREY: Rgb = (0.7, 0.7, 0.7)


class _Pen:
    def __init__(self, origin: Place, frame_header: Message) -> None:
        self._origin, self._header = origin, frame_header

    def dot(self, group: str, colour: Rgb, place: Place, height_m: float = 0.0) -> Message:
        return self._marker(group, SPHERE, colour, DOT_M, pose=self._pose(place, height_m))

    def text(self, group: str, colour: Rgb, place: Place, text: str, height_m: float = 0.0) -> Message:
        pose = self._pose(place, height_m + TEXT_HEIGHT_M)
        return self._marker(group, TEXT, colour, TEXT_HEIGHT_M, pose=pose, text=text)

    def line(self, group: str, colour: Rgb, places: Iterable[Place]) -> Message:
        points = [point_message(self._origin, place) for place in places]
        return self._marker(group, LINE_STRIP, colour, LINE_WIDTH_M, points=points)

    def outline(self, group: str, colour: Rgb, corners: tuple[Place, ...]) -> Message:
        return self.line(group, colour, (*corners, corners[0]))

    def _pose(self, place: Place, height_m: float) -> Message:
        return make("geometry_msgs/msg/Pose", position=point_message(self._origin, place, height_m))

    def _marker(self, group: str, shape: int, colour: Rgb, size_m: float, **fields: Any) -> Message:
        scale = make("geometry_msgs/msg/Vector3", x=size_m, y=size_m, z=size_m)
        color = make("std_msgs/msg/ColorRGBA", r=colour[0], g=colour[1], b=colour[2], a=1.0)
        return make(MARKER, header=self._header, ns=group, type=shape, scale=scale, color=color, **fields)


def markers_message(situation: Situation, origin: Place, frame_id: str) -> Message:
    # A zero stamp means "the latest transform", so the markers show whatever clock RViz runs on.
    frame_header = header(0.0, frame_id)
    markers = [make(MARKER, header=frame_header, action=DELETE_ALL), *_drawn(situation, _Pen(origin, frame_header))]
    for number, marker in enumerate(markers):
        marker.id = number
    return make(Output.MARKERS.type_name, markers=markers)


def _drawn(situation: Situation, pen: _Pen) -> Iterator[Message]:
    for alert in situation.alerts:
        yield from _alert(alert, pen)
    for contact in situation.contacts:
        if contact.position and contact.state is not ContactState.ALERTED:
            yield pen.dot("contacts", GREY, contact.position)
    if drone := situation.drone:
        yield pen.dot("drone", CYAN, drone, drone.height_m)
        yield pen.text("drone", CYAN, drone, "drone", drone.height_m)
    if situation.ship:
        yield pen.dot("ship", GREEN, situation.ship)
        yield pen.text("ship", GREEN, situation.ship, "ship")
    if situation.footprint:
        yield pen.outline("footprint", CYAN, situation.footprint)
    for zone in situation.zones:
        yield pen.outline("zones", GREY, zone.corners)
    if situation.search_plan:
        yield pen.line("search_plan", AMBER, situation.search_plan.waypoints)


def _alert(alert: Alert, pen: _Pen) -> Iterator[Message]:
    if alert.position:
        colour = RED if alert.state is AlertState.ACTIVE else AMBER
        yield pen.dot("alerts", colour, alert.position)
        yield pen.outline("alerts", colour, ellipse_outline(alert.position))
        yield pen.text("alerts", colour, alert.position, f"{'TEST ' if alert.is_test else ''}MOB {alert.id}")
