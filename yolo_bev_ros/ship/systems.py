"""Alerts to the ship's systems: NMEA 0183, Signal K, Cursor on Target and a webhook. None of them is AIS."""

import time
from collections.abc import Callable, Sequence

from yolo_bev_ros.records import Alert, AlertEvent, Check, EventKind
from yolo_bev_ros.settings.ship import ShipSettings
from yolo_bev_ros.ship.channel import Channel
from yolo_bev_ros.ship.cot import CotChannel
from yolo_bev_ros.ship.nmea.output import NmeaChannel
from yolo_bev_ros.ship.output_worker import OutputWorker
from yolo_bev_ros.ship.signalk import SignalKChannel
from yolo_bev_ros.ship.webhook import WebhookChannel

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
        self._workers = [OutputWorker(channel, address, on_check) for channel, address in outputs if address]

    def send(self, event: AlertEvent) -> None:
        """Never blocks."""
        for worker in self._workers:
            worker.send(event)

    def repeat_closings(self, stored: Sequence[Alert]) -> None:
        """For a restart: a receiver that missed a closing as the last run ended would keep its alarm for ever."""
        closed = [alert for alert in stored if not alert.is_open and abs(time.time() - alert.updated_s) < LATELY_S]
        for alert in sorted(closed, key=lambda alert: alert.updated_s)[-MOST_CLOSINGS_REPEATED:]:
            self.send(AlertEvent(EventKind.CLOSED, alert.updated_s, alert))

    def close(self, flush_s: float = 3.0) -> None:
        """Waits at most that long for what is unsent, and reports any alert left undelivered."""
        workers, self._workers, deadline_s = self._workers, [], time.monotonic() + flush_s
        for worker in workers:
            worker.finish()
        for worker in workers:
            worker.stop(max(deadline_s - time.monotonic(), 0))
