"""Alerts to the ship's systems: NMEA 0183, Signal K, Cursor on Target and a webhook. None of them is AIS."""

import time
from collections.abc import Callable, Sequence

from yolo_bev_ros.outputs.ship.channel import Channel
from yolo_bev_ros.outputs.ship.cot import CotChannel
from yolo_bev_ros.outputs.ship.courier import Courier
from yolo_bev_ros.outputs.ship.nmea import NmeaChannel
from yolo_bev_ros.outputs.ship.signalk import SignalKChannel
from yolo_bev_ros.outputs.ship.webhook import WebhookChannel
from yolo_bev_ros.records import Alert, AlertEvent, Check, EventKind
from yolo_bev_ros.settings.ship import ShipSettings

__all__ = ["ShipSystems"]

LATELY_S, MOST_CLOSINGS_REPEATED = 600.0, 20


class ShipSystems:
    """Opens only the outputs that have an address. Their faults go to `on_check`, from their own threads."""

    def __init__(self, settings: ShipSettings, on_check: Callable[[Check], None] = lambda check: None) -> None:
        outputs: list[tuple[Channel, str | None]] = [
            (NmeaChannel(settings), settings.nmea_out),
            (SignalKChannel(settings), settings.signalk),
            (CotChannel(settings), settings.cot),
            (WebhookChannel(settings), settings.webhook),
        ]
        self._couriers = [Courier(channel, address, on_check) for channel, address in outputs if address]

    def send(self, event: AlertEvent) -> None:
        """Never blocks."""
        for courier in self._couriers:
            courier.send(event)

    def repeat_closings(self, stored: Sequence[Alert]) -> None:
        """For a restart: a receiver that missed a closing as the last run ended would keep its alarm for ever."""
        closed = [alert for alert in stored if not alert.is_open and abs(time.time() - alert.updated_s) < LATELY_S]
        for alert in sorted(closed, key=lambda alert: alert.updated_s)[-MOST_CLOSINGS_REPEATED:]:
            self.send(AlertEvent(EventKind.CLOSED, alert.updated_s, alert))

    def close(self, flush_s: float = 3.0) -> None:
        """Waits at most that long for what is unsent, and reports any alert left undelivered."""
        couriers, self._couriers, deadline_s = self._couriers, [], time.monotonic() + flush_s
        for courier in couriers:
            courier.finish()
        for courier in couriers:
            courier.stop(max(deadline_s - time.monotonic(), 0))
