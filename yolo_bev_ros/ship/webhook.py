"""Each event as JSON, posted to a URL."""

import asyncio
import base64
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

from yarl import URL

from yolo_bev_ros.notation import iso_time
from yolo_bev_ros.records import AlertEvent, EventKind
from yolo_bev_ros.settings.endpoints import WEBHOOK_SCHEMES, Endpoint, checked_url
from yolo_bev_ros.settings.ship import ShipSettings
from yolo_bev_ros.ship.background import LinkError
from yolo_bev_ros.ship.channel import Channel, Refused
from yolo_bev_ros.ship.http import open_session
from yolo_bev_ros.ship.status import WatchStatus
from yolo_bev_ros.ship.summary import headline, position_of
from yolo_bev_ros.ship.transports import open_link

TOKEN_VARIABLE = "YOLO_BEV_WEBHOOK_TOKEN"
PROBE_S = 30.0
ALREADY_KNOWN = 409
LINK_STATUSES = (401, 403, 404, 405, 408, 429)
"""Of 400 to 500, these say nothing against the event itself."""


class WebhookChannel(Channel):
    """Posts events, and heartbeats if they are asked for."""

    name = "webhook"
    confirms = True

    def __init__(self, settings: ShipSettings) -> None:
        super().__init__(settings)
        self.update_period_s = settings.webhook_update_s or None
        self.heartbeat_period_s = settings.webhook_heartbeat_s or None

    @asynccontextmanager
    async def connected(self, address: str, on_peers_changed: Callable[[], None]) -> AsyncIterator[None]:
        self._url, settings = URL(checked_url(address, WEBHOOK_SCHEMES)), self.settings
        await self._probe()
        async with open_session(
            address, settings.webhook_token_file, TOKEN_VARIABLE, settings.ca_file
        ) as self._session:
            yield

    async def send(self, event: AlertEvent) -> None:
        body, plain = document(event, self.settings.webhook_picture), document(event)
        try:
            await self._post(body)
        except Refused:
            if body == plain:
                raise
            await self._post(plain)  # The picture may be all that it objects to.

    async def send_status(self, status: WatchStatus) -> None:
        faults = [{"name": fault.name, "message": fault.message} for fault in status.faults]
        about = {"watch": status.name, "state": status.state.value, "faults": faults, "text": status.text}
        await self._post({"version": 1, "event": "heartbeat", "time": iso_time(status.time_s), **about})

    async def _post(self, body: dict[str, Any]) -> None:
        # A redirect would take the alert, and perhaps the token, somewhere that nobody configured.
        async with self._session.post(self._url, json=body, allow_redirects=False) as response:
            if not 200 <= response.status < 300 and response.status != ALREADY_KNOWN:
                of_the_event = 400 <= response.status <= 500 and response.status not in LINK_STATUSES
                raise (Refused if of_the_event else LinkError)(f"it answered HTTP {response.status}")

    async def watch(self) -> None:
        while True:
            await asyncio.sleep(PROBE_S)
            await self._probe()

    async def _probe(self) -> None:
        """Connects and sends nothing, so that a dead receiver is known before someone is in the water."""
        async with open_link(Endpoint("tcp", self._url.host or "", self._url.port or 0)):
            pass


def document(event: AlertEvent, with_picture: bool = False) -> dict[str, Any]:
    alert, position = event.alert, position_of(event.alert)
    body: dict[str, Any] = {
        "version": 1,
        "event": event.kind.value,
        "time": iso_time(event.time_s),
        "id": alert.id,
        "state": alert.state.value,
        "test": alert.is_test,
        "origin": alert.origin.value,
        "text": headline(alert),
        "latitude": position and position.latitude_deg,
        "longitude": position and position.longitude_deg,
        "error_95_m": position and round(position.ellipse_95[0], 1),
        "range_m": alert.range_m,
        "bearing_deg": alert.bearing_deg,
        "drift_east_mps": alert.drift_east_mps,
        "drift_north_mps": alert.drift_north_mps,
        "first_seen": iso_time(alert.first_seen_s),
        "last_seen": iso_time(alert.last_seen_s),
        "in_view": bool(alert.in_view),
        "manual": alert.manual,
        "beacon": alert.beacon and str(alert.beacon),
        "may_be": list(alert.may_be),
        "joined_to": alert.joined_to,
        "confidence": float(alert.confidence),
    }
    if with_picture and alert.chip_jpeg and event.kind is not EventKind.UPDATED:
        body["picture_jpeg_base64"] = base64.b64encode(alert.chip_jpeg).decode()
    return body
