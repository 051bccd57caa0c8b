"""An alert as NMEA 0183: MOB and ALR for alarm systems, TLL for a moving target, and WPL for a waypoint."""

import math

from yolo_bev_ros.geo.earth import offset_m
from yolo_bev_ros.notation import degrees_minutes, utc
from yolo_bev_ros.records import Alert, AlertEvent, BeaconKind, EventKind, Position
from yolo_bev_ros.settings.endpoints import NMEA_SCHEMES
from yolo_bev_ros.settings.ship import ShipSettings
from yolo_bev_ros.ship.channel import ByteChannel
from yolo_bev_ros.ship.nmea.alarms import Alarms
from yolo_bev_ros.ship.nmea.framing import Sentence, SentenceSplitter, framed
from yolo_bev_ros.ship.status import HEARTBEAT_S, WatchStatus
from yolo_bev_ros.ship.summary import label, position_of, short_id

MINUTE_DECIMALS = 4
"""0.2 m. MOB then fits in 82 characters only with its course, speed and battery empty."""
ESTIMATED_BY_VESSEL, POSITION_ERROR = "0", "6"
NEW_WAYPOINT_M, NEW_WAYPOINT_S = 50.0, 60.0
"""A plotter may add a mark for every WPL, so another is sent only once the person is this far off, and this late."""


class NmeaChannel(ByteChannel):
    """Sends alerts and heartbeats, and takes acknowledgements."""

    name = "NMEA out"
    heartbeat_period_s = HEARTBEAT_S
    schemes = NMEA_SCHEMES

    def __init__(self, settings: ShipSettings) -> None:
        super().__init__(settings)
        # Radars number their own targets from the bottom.
        self._owners: dict[int, Alert | None] = dict.fromkeys(range(99, -1, -1))
        self._alarms = Alarms()
        self._waypoints: dict[str, tuple[float, Position]] = {}

    def encode(self, event: AlertEvent) -> list[bytes]:
        alert, place = event.alert, _place_fields(event.alert)
        # Two watches on one bus would otherwise raise alerts from each other's sentences without end.
        is_from_the_bus = alert.beacon and alert.beacon.kind is BeaconKind.SENTENCE
        sentences = {} if is_from_the_bus else {"MOB": self._mob_fields(alert, place)}
        number = self._target_number(alert) if place else None
        if place and number is not None:
            # Out of sight is still T: plotters delete a lost target, and this one is being predicted.
            status = "T" if alert.is_open else "L"
            sentences["TLL"] = [f"{number:02d}", *place, label(alert), f"{utc(alert.updated_s):%H%M%S.00}", status, ""]
        if self._needs_waypoint(event) and place:
            sentences["WPL"] = [*place, label(alert)]
        sentences["ALR"] = self._alarms.for_alert(event)
        return [self._framed(kind, fields) for kind, fields in sentences.items()]

    async def send_status(self, status: WatchStatus) -> None:
        for kind, fields in self._alarms.for_status(status):
            await self._link.write(self._framed(kind, fields))

    async def watch(self) -> None:
        splitter = SentenceSplitter()
        while True:
            for sentence in splitter.feed(await self._link.read()):
                self.hear(sentence)

    def hear(self, sentence: Sentence) -> None:
        """Acts on an acknowledgement, from this link or from the input."""
        if sentence.kind == "ACK" and (alert_id := self._alarms.acknowledge(sentence.fields)):
            self.on_acknowledge(alert_id)

    def _framed(self, kind: str, fields: list[str]) -> bytes:
        return framed(Sentence(self.settings.nmea_talker, kind, fields))

    def _needs_waypoint(self, event: AlertEvent) -> bool:
        alert, position = event.alert, position_of(event.alert)
        if not (position and alert.is_open):
            self._waypoints.pop(alert.id, None)
            return False
        if event.kind in (EventKind.UPDATED, EventKind.ACKNOWLEDGED) and alert.id in self._waypoints:
            sent_s, sent = self._waypoints[alert.id]
            if abs(alert.updated_s - sent_s) < NEW_WAYPOINT_S or math.hypot(*offset_m(sent, position)) < NEW_WAYPOINT_M:
                return False
        self._waypoints[alert.id] = alert.updated_s, position
        return True

    def _mob_fields(self, alert: Alert, place: list[str] | None) -> list[str]:
        return [
            short_id(alert),
            _mob_status(alert),
            f"{utc(alert.first_seen_s):%H%M%S}",
            ESTIMATED_BY_VESSEL if place else POSITION_ERROR,
            f"{utc(alert.updated_s):%d%m%y}",
            f"{utc(alert.updated_s):%H%M%S}",
            *(place or [""] * 4),
            "",
            "",
            f"{self.settings.mmsi:09d}" if self.settings.mmsi else "",
            "",
        ]

    def _target_number(self, alert: Alert) -> int | None:
        """An alert keeps its number until, once closed, all the others have been used."""
        own = (number for number, owner in self._owners.items() if owner and owner.id == alert.id)
        free = (number for number, owner in self._owners.items() if alert.is_open and not (owner and owner.is_open))
        if (number := next(own, next(free, None))) is not None:
            del self._owners[number]
            self._owners[number] = alert
        return number


def _mob_status(alert: Alert) -> str:
    if not alert.is_open:
        return "V"
    if alert.is_test:
        return "T"
    by_hand = alert.beacon.kind is BeaconKind.BUTTON if alert.beacon else alert.manual
    return "M" if by_hand else "A"


def _place_fields(alert: Alert) -> list[str] | None:
    if not (position := position_of(alert)):
        return None
    latitude, longitude = degrees_minutes(*position.lat_lon, MINUTE_DECIMALS)
    return [latitude[0] + latitude[1], latitude[2], longitude[0] + longitude[1], longitude[2]]
