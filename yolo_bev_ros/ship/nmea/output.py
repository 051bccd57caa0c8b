"""An alert as NMEA 0183: MOB for alarm systems, TLL for a moving target, and WPL for a waypoint to steer to."""

from yolo_bev_ros.notation import degrees_minutes, utc
from yolo_bev_ros.records import Alert, AlertEvent
from yolo_bev_ros.settings.endpoints import NMEA_SCHEMES
from yolo_bev_ros.settings.ship import ShipSettings
from yolo_bev_ros.ship.channel import ByteChannel
from yolo_bev_ros.ship.nmea.framing import Sentence, framed
from yolo_bev_ros.ship.summary import label, position_of, short_id

MINUTE_DECIMALS = 4
"""0.2 m. MOB then fits in 82 characters only with its course, speed and battery empty."""
ESTIMATED_BY_VESSEL, POSITION_ERROR = "0", "6"


class NmeaChannel(ByteChannel):
    name = "NMEA out"
    schemes = NMEA_SCHEMES

    def __init__(self, settings: ShipSettings) -> None:
        super().__init__(settings)
        # Radars number their own targets from the bottom.
        self._owners: dict[int, Alert | None] = dict.fromkeys(range(99, -1, -1))

    def encode(self, event: AlertEvent) -> list[bytes]:
        alert, place = event.alert, _place_fields(event.alert)
        sentences = {"MOB": self._mob_fields(alert, place)}
        number = self._target_number(alert) if place else None
        if place and number is not None:
            # Out of sight is still T: plotters delete a lost target, and this one is being predicted.
            status = "T" if alert.is_open else "L"
            sentences["TLL"] = [f"{number:02d}", *place, label(alert), f"{utc(alert.updated_s):%H%M%S.00}", status, ""]
        if place and alert.is_open:
            sentences["WPL"] = [*place, label(alert)]
        return [framed(Sentence(self.settings.nmea_talker, kind, fields)) for kind, fields in sentences.items()]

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
    return "M" if alert.manual else "A"


def _place_fields(alert: Alert) -> list[str] | None:
    if not (position := position_of(alert)):
        return None
    latitude, longitude = degrees_minutes(*position.lat_lon, MINUTE_DECIMALS)
    return [latitude[0] + latitude[1], latitude[2], longitude[0] + longitude[1], longitude[2]]
