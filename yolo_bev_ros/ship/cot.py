"""An alert as a Cursor on Target event, for TAK."""

import time
from xml.etree.ElementTree import Element, SubElement, tostring

from yolo_bev_ros.notation import iso_time
from yolo_bev_ros.records import AlertEvent
from yolo_bev_ros.settings.endpoints import COT_SCHEMES
from yolo_bev_ros.settings.ship import ShipSettings
from yolo_bev_ros.ship.channel import ByteChannel
from yolo_bev_ros.ship.summary import headline, label, position_of

UNKNOWN_M = "9999999.0"
LIVE_STALE_S = 3600.0
"""Should this computer fail, the last position must stay on the rescuers' maps."""
TEST_STALE_S = 120.0


class CotChannel(ByteChannel):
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
        now_s = time.time()  # Not the event's time: TAK would drop a replay's events as long stale.
        lifetime_s = (TEST_STALE_S if alert.is_test else LIVE_STALE_S) if alert.is_open else 0.0
        times = {"time": iso_time(now_s), "start": iso_time(now_s), "stale": iso_time(now_s + lifetime_s)}
        root = Element("event", version="2.0", uid=f"yolo-bev.{alert.id}", type=self.settings.cot_type)
        root.attrib.update(times, how="h-e" if alert.manual else "m-g")
        if alert.is_test:
            root.set("opex", f"e-{alert.origin.value}")
        place = {"lat": f"{position.latitude_deg:.7f}", "lon": f"{position.longitude_deg:.7f}"}
        SubElement(root, "point", place, hae=UNKNOWN_M, ce=f"{position.ellipse_95[0]:.1f}", le=UNKNOWN_M)
        detail = SubElement(root, "detail")
        SubElement(detail, "contact", callsign=label(alert))
        SubElement(detail, "remarks").text = headline(alert)
        return [b'<?xml version="1.0" encoding="UTF-8"?>\n' + tostring(root)]
