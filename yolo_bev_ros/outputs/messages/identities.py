"""Who is who, possible contacts and pictures, as messages."""

from collections.abc import Iterable

from yolo_bev_ros.message_types import Message, header, make, stamp
from yolo_bev_ros.outputs.messages.alerts import chip_message, or_nan, position_message
from yolo_bev_ros.outputs.messages.topics import Output
from yolo_bev_ros.records import Alert, AlertSighting


def identities_message(alerts: Iterable[Alert], time_s: float) -> Message:
    identities = [
        make(
            "yolo_bev_ros/msg/AlertIdentity",
            id=alert.id,
            may_be=list(alert.may_be),
            ruled_out=list(alert.ruled_out),
            joined=list(alert.joined),
            selected=alert.selected,
            seen_by_camera=alert.camera_id is not None,
            camera_id=alert.camera_id or "",
            note=alert.note,
        )
        for alert in alerts
    ]
    return make(Output.IDENTITIES.type_name, header=header(time_s), identities=identities)


def possible_contacts_message(possibles: Iterable[Alert], time_s: float) -> Message:
    contacts = [
        make(
            "yolo_bev_ros/msg/PossibleContact",
            id=possible.id,
            is_test=possible.is_test,
            first_seen=stamp(possible.first_seen_s),
            last_seen=stamp(possible.last_seen_s),
            in_view=possible.in_view,
            confidence=possible.confidence,
            position=position_message(possible.position),
            camera_bearing_deg=or_nan(possible.camera_bearing_deg),
            camera_id=possible.camera_id or "",
            note=possible.note,
            chip=chip_message(possible.chip_jpeg, possible.last_seen_s),
        )
        for possible in possibles
    ]
    return make(Output.POSSIBLE_CONTACTS.type_name, header=header(time_s), contacts=contacts)


def sighting_message(seen: AlertSighting) -> Message:
    return make(
        "yolo_bev_ros/msg/Sighting",
        alert_id=seen.alert_id,
        camera_id=seen.camera_id,
        position=position_message(seen.position),
        chip=chip_message(seen.chip_jpeg, seen.time_s),
    )
