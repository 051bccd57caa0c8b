"""An alert as a Signal K notification. It goes over the WebSocket, the one route that takes a token."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from typing import Any

import aiohttp
from yarl import URL

from yolo_bev_ros.notation import iso_time
from yolo_bev_ros.records import Alert, AlertEvent, AlertState
from yolo_bev_ros.settings.endpoints import SIGNALK_SCHEMES, checked_url
from yolo_bev_ros.ship.background import LinkError, first_of
from yolo_bev_ros.ship.channel import Channel
from yolo_bev_ros.ship.http import open_session
from yolo_bev_ros.ship.summary import headline, position_of

TOKEN_VARIABLE = "YOLO_BEV_SIGNALK_TOKEN"
HEARTBEAT_S = 4.0
ACCESS_CHECK_S = 10.0
NO_WRITE_ACCESS = f"it needs a token with write access, in ship.signalk_token_file or {TOKEN_VARIABLE}"


class SignalKChannel(Channel):
    name = "Signal K"

    @asynccontextmanager
    async def connected(self, address: str, on_peers_changed: Callable[[], None]) -> AsyncIterator[None]:
        url = URL(checked_url(address, SIGNALK_SCHEMES))
        root = url.path.partition("/signalk/v1")[0].removesuffix("/").removesuffix("/signalk")
        self._status_url = url.with_path(f"{root}/skServer/loginStatus").with_query(url.query)
        stream_url = url.with_path(f"{root}/signalk/v1/stream").with_query({**url.query, "subscribe": "none"})
        settings = self.settings
        async with open_session(
            address, settings.signalk_token_file, TOKEN_VARIABLE, settings.ca_file
        ) as self._session:
            await self._require_write_access()
            try:
                self._socket = await self._session.ws_connect(stream_url, heartbeat=HEARTBEAT_S)
            except aiohttp.WSServerHandshakeError as error:
                refusal = NO_WRITE_ACCESS if error.status in (401, 403) else "it is not a Signal K stream"
                raise LinkError(f"{refusal} (HTTP {error.status})") from None
            yield
            await self._socket.close()

    async def send(self, event: AlertEvent) -> None:
        await self._socket.send_json(delta(event.alert))

    async def watch(self) -> None:
        await first_of(self._read_until_closed(), self._keep_checking_access())

    async def _read_until_closed(self) -> None:
        async for _ in self._socket:
            pass
        raise LinkError("the server closed the connection")

    async def _keep_checking_access(self) -> None:
        while True:
            await asyncio.sleep(ACCESS_CHECK_S)
            await self._require_write_access()

    async def _require_write_access(self) -> None:
        """The server drops the deltas of a client without it, and does not say so."""
        try:
            async with self._session.get(self._status_url, allow_redirects=False) as response:
                status = dict(await response.json())
        except (aiohttp.ClientError, asyncio.TimeoutError, ValueError, TypeError):
            return  # Other servers have no such page, and the stream itself shows whether this one is up.
        if status.get("authenticationRequired") and status.get("userLevel") not in ("admin", "readwrite"):
            raise LinkError(NO_WRITE_ACCESS)


def delta(alert: Alert) -> dict[str, Any]:
    value = {"path": f"notifications.mob.{alert.id}", "value": _notification(alert) if alert.is_open else None}
    update = {"source": {"label": "yolo-bev"}, "timestamp": iso_time(time.time()), "values": [value]}
    return {"context": "vessels.self", "updates": [update]}


def _notification(alert: Alert) -> dict[str, Any]:
    notification: dict[str, Any] = {
        "state": "emergency",
        "method": ["visual", "sound"] if alert.state is AlertState.ACTIVE else ["visual"],
        "message": headline(alert),
        "createdAt": iso_time(alert.first_seen_s),
        "data": {"test": alert.is_test, "origin": alert.origin.value},
    }
    if position := position_of(alert):
        notification["position"] = {"latitude": position.latitude_deg, "longitude": position.longitude_deg}
        notification["data"]["error95"] = round(position.ellipse_95[0], 1)
    return notification
