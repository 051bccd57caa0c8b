"""An alert as a Cursor on Target event, for TAK."""

import time
from xml.etree.ElementTree import Element, SubElement, tostring

from yolo_bev_ros.notation import iso_time
from yolo_bev_ros.records import Alert, AlertEvent, Position
from yolo_bev_ros.settings.endpoints import COT_SCHEMES
from yolo_bev_ros.settings.ship import ShipSettings
from yolo_bev_ros.ship.channel import ByteChannel
from yolo_bev_ros.ship.summary import headline, label, position_of

UNKNOWN_M = "9999999.0"
LIVE_STALE_S = 3600.0
"""Should this computer fail, the last position must stay on the rescuers' maps."""
TEST_STALE_S, CANCEL_STALE_S = 120.0, 60.0
EMERGENCY_TYPE, CANCEL_TYPE = "b-a-o-tbl", "b-a-o-can"


class CotChannel(ByteChannel):
    """Sends a marker for each alert, and an emergency that points at it."""

    name = "Cursor on Target"
    schemes = COT_SCHEMES

    def __init__(self, settings: ShipSettings) -> None:
        super().__init__(settings)
        self._unplaced: set[str] = set()

    @property
    def caveat(self) -> str | None:
        return "an alert with no position cannot be sent to TAK" if self._unplaced else None

    def encode(self, event: AlertEvent) -> list[bytes]:
        alert, position = event.alert, position_of(event.alert)
        self._unplaced.discard(alert.id)
        if position is None:
            if alert.is_open:
                self._unplaced.add(alert.id)
            return []
        uid, lifetime_s = f"yolo-bev.{alert.id}", TEST_STALE_S if alert.is_test else LIVE_STALE_S
        marker, detail = _event(alert, position, uid, self.settings.cot_type, lifetime_s if alert.is_open else 0.0)
        SubElement(detail, "contact", callsign=label(alert))
        SubElement(detail, "remarks").text = headline(alert)
        # An emergency lasts until it is cancelled, and nobody closes the alerts of a replay.
        events = [marker, self._emergency(alert, position, uid, lifetime_s)] if alert.origin.is_logged else [marker]
        return [b'<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root) for root in events]

    def _emergency(self, alert: Alert, position: Position, marker_uid: str, lifetime_s: float) -> Element:
        """ATAK only draws a marker. It alarms on this event, which must link to one."""
        event_type, lifetime_s = (EMERGENCY_TYPE, lifetime_s) if alert.is_open else (CANCEL_TYPE, CANCEL_STALE_S)
        root, detail = _event(alert, position, f"{marker_uid}-alarm", event_type, lifetime_s)
        if alert.is_open:
            SubElement(detail, "link", uid=marker_uid, type=self.settings.cot_type, relation="p-p")
            SubElement(detail, "contact", callsign=f"{label(alert)}-Alert")
        what = {"type": f"{'TEST ' * alert.is_test}Man overboard"} if alert.is_open else {"cancel": "true"}
        SubElement(detail, "emergency", what).text = label(alert)
        return root


def _event(alert: Alert, position: Position, uid: str, event_type: str, lifetime_s: float) -> tuple[Element, Element]:
    """An event at the person's position, and its empty detail."""
    now_s = time.time()  # Not the alert's time: TAK would drop a replay's events as long stale.
    times = {"time": iso_time(now_s), "start": iso_time(now_s), "stale": iso_time(now_s + lifetime_s)}
    root = Element("event", version="2.0", uid=uid, type=event_type)
    root.attrib.update(times, how="h-e" if alert.manual else "m-g")
    if alert.is_test:
        root.set("opex", f"e-{alert.origin.value}")
    place = {"lat": f"{position.latitude_deg:.7f}", "lon": f"{position.longitude_deg:.7f}"}
    SubElement(root, "point", place, hae=UNKNOWN_M, ce=f"{position.ellipse_95[0]:.1f}", le=UNKNOWN_M)
    return root, SubElement(root, "detail")
