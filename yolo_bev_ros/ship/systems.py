"""Alerts to the ship's systems: NMEA 0183, Signal K, Cursor on Target and a webhook. None of them is AIS."""

import time
from collections.abc import Callable, Sequence

from yolo_bev_ros.records import Alert, AlertEvent, Check, EventKind
from yolo_bev_ros.settings.ship import ShipSettings
from yolo_bev_ros.ship.channel import Channel
from yolo_bev_ros.ship.cot import CotChannel
from yolo_bev_ros.ship.nmea.framing import Sentence
from yolo_bev_ros.ship.nmea.output import NmeaChannel
from yolo_bev_ros.ship.output_worker import OutputWorker
from yolo_bev_ros.ship.signalk import SignalKChannel
from yolo_bev_ros.ship.status import WatchStatus
from yolo_bev_ros.ship.webhook import WebhookChannel

LATELY_S, MOST_CLOSINGS_REPEATED = 600.0, 20


class ShipSystems:
    """Opens only the outputs that have an address. They call `on_check` and `on_acknowledge` on their own threads."""

    def __init__(
        self,
        settings: ShipSettings,
        on_check: Callable[[Check], None] = lambda check: None,
        on_acknowledge: Callable[[str], None] = lambda alert_id: None,
    ) -> None:
        self._nmea = NmeaChannel(settings)
        outputs: list[tuple[Channel, str | None]] = [
            (self._nmea, settings.nmea_out),
            (SignalKChannel(settings), settings.signalk),
            (CotChannel(settings), settings.cot),
            (WebhookChannel(settings), settings.webhook),
        ]
        for channel, _ in outputs:
            channel.on_acknowledge = on_acknowledge
        self._workers = [OutputWorker(channel, address, on_check) for channel, address in outputs if address]
        self._nmea_worker = self._workers[0] if settings.nmea_out else None

    def send(self, event: AlertEvent) -> None:
        """Never blocks."""
        for worker in self._workers:
            worker.send(event)

    def send_status(self, status: WatchStatus) -> None:
        """Call it every second while the watch is alive. Heartbeats stop when the calls do."""
        for worker in self._workers:
            worker.send_status(status)

    def hear(self, sentence: Sentence) -> None:
        """Takes a sentence from the ship's NMEA input, where acknowledgements may come."""
        if self._nmea_worker and sentence.kind == "ACK":
            self._nmea_worker.call(self._nmea.hear, sentence)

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
