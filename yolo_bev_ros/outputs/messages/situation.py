"""The messages that go out once a second, and whenever an alert changes."""

from collections.abc import Iterator

from yolo_bev_ros.geo.earth import Place, range_bearing
from yolo_bev_ros.message_types import Message, header, make
from yolo_bev_ros.outputs.messages.alerts import alert_array_message, datum_frame, datum_message, search_plan_message
from yolo_bev_ros.outputs.messages.identities import identities_message, possible_contacts_message
from yolo_bev_ros.outputs.messages.local_frames import frame_message, path_message
from yolo_bev_ros.outputs.messages.markers import markers_message
from yolo_bev_ros.outputs.messages.search import SearchMessages, guidance_message
from yolo_bev_ros.outputs.messages.topics import Output
from yolo_bev_ros.records import Alert, Check, LatLon, Situation

POSSIBLE_CONTACTS_EVERY_S = 5.0
"""Unless the list changes. Their pictures make it large."""
MAP_FRAME = "mob_map"
MAP_REACH_M = 10_000
"""The map is flat and RViz draws in single precision, so its origin moves on with the ship."""


class SituationMessages:
    """Remembers where the map's origin is, and which latched messages must be withdrawn."""

    def __init__(self, namespace: str = "/") -> None:
        self._namespace = namespace
        self._map_frame = f"{namespace}/{MAP_FRAME}".lstrip("/")
        self._map_origin: LatLon | None = None
        self._had_datum = self._had_plan = False
        self._possibles: list[tuple[str, bool]] | None = None
        self._possibles_s = 0.0
        self._search_messages = SearchMessages(self._map_frame)

    def messages(self, situation: Situation, markers: bool = True) -> Iterator[tuple[Output, Message]]:
        """The most urgent first."""
        yield Output.ALERTS, alert_array_message(situation.alerts, situation.time_s)
        yield Output.IDENTITIES, identities_message(situation.alerts, situation.time_s)
        alert = situation.selected
        yield from self._datum(alert, situation.time_s)
        yield from ((Output.GUIDANCE, guidance_message(each, situation.time_s)) for each in situation.search.guidance)
        yield from self._search(alert, situation)
        yield from self._possible_contacts(situation)
        yield Output.DIAGNOSTICS, diagnostics_message(situation, self._namespace)
        centre: Place | None = situation.drone or situation.ship or (alert.position if alert else None)
        if centre and (self._map_origin is None or range_bearing(self._map_origin, centre)[0] > MAP_REACH_M):
            self._map_origin = LatLon(centre.latitude_deg, centre.longitude_deg)
            yield Output.TF_STATIC, frame_message(self._map_origin, self._map_frame, situation.time_s)
        yield from self._search_messages.messages(situation, self._map_origin)
        if markers and self._map_origin:
            yield Output.MARKERS, markers_message(situation, self._map_origin, self._map_frame)

    def _possible_contacts(self, situation: Situation) -> Iterator[tuple[Output, Message]]:
        listed = [(possible.id, possible.in_view) for possible in situation.possible_contacts]
        if listed != self._possibles or abs(situation.time_s - self._possibles_s) >= POSSIBLE_CONTACTS_EVERY_S:
            self._possibles, self._possibles_s = listed, situation.time_s
            yield Output.POSSIBLE_CONTACTS, possible_contacts_message(situation.possible_contacts, situation.time_s)

    def _datum(self, alert: Alert | None, time_s: float) -> Iterator[tuple[Output, Message]]:
        if alert and alert.position:
            yield Output.DATUM, datum_message(alert.position, time_s, datum_frame(alert))
            yield Output.TF, frame_message(alert.position, datum_frame(alert), time_s)
        elif self._had_datum:
            yield Output.DATUM, datum_message(None, time_s)
        self._had_datum = alert is not None

    def _search(self, alert: Alert | None, situation: Situation) -> Iterator[tuple[Output, Message]]:
        plan, time_s = situation.search_plan, situation.time_s
        if plan and alert and alert.position:
            yield Output.SEARCH_PLAN, search_plan_message(plan, alert.is_test, time_s)
            yield Output.SEARCH_PATH, path_message(plan, alert.position, header(time_s, datum_frame(alert)))
        elif self._had_plan:
            yield Output.SEARCH_PLAN, make(Output.SEARCH_PLAN.type_name, header=header(time_s))
            yield Output.SEARCH_PATH, make(Output.SEARCH_PATH.type_name, header=header(time_s, self._map_frame))
        self._had_plan = plan is not None


def diagnostics_message(situation: Situation, namespace: str = "/") -> Message:
    statuses = [_status(check, namespace) for check in situation.checks]
    return make(Output.DIAGNOSTICS.type_name, header=header(situation.time_s), status=statuses)


def _status(check: Check, namespace: str) -> Message:
    return make(
        "diagnostic_msgs/msg/DiagnosticStatus",
        level=int(check.level),
        name=f"{namespace}/mob: {check.name}".lstrip("/"),
        message=check.message,
        hardware_id=namespace,
        values=[make("diagnostic_msgs/msg/KeyValue", key=key, value=value) for key, value in check.values.items()],
    )
