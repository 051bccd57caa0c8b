"""Alerts and the watch's status as Signal K deltas. They go over the WebSocket, the one route that takes a token."""

import asyncio
import time
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager, suppress
from typing import Any

import aiohttp
from yarl import URL

from yolo_bev_ros.notation import iso_time
from yolo_bev_ros.records import Alert, AlertEvent, AlertState
from yolo_bev_ros.settings.endpoints import SIGNALK_SCHEMES, checked_url
from yolo_bev_ros.settings.ship import ShipSettings
from yolo_bev_ros.ship.background import LinkError, first_of
from yolo_bev_ros.ship.channel import Channel
from yolo_bev_ros.ship.http import open_session
from yolo_bev_ros.ship.signalk_paths import NotificationPaths, Value
from yolo_bev_ros.ship.status import HEARTBEAT_S, WatchState, WatchStatus
from yolo_bev_ros.ship.summary import headline, position_of

TOKEN_VARIABLE = "YOLO_BEV_SIGNALK_TOKEN"
PING_S = 4.0
ACCESS_CHECK_S = 10.0
NO_WRITE_ACCESS = f"it needs a token with write access, in ship.signalk_token_file or {TOKEN_VARIABLE}"
ALERTS_PATH, STATUS_PATH = "notifications.mob", "notifications.mobWatch"


class SignalKChannel(Channel):
    """Sends notifications, and hears when a display acknowledges one."""

    name = "Signal K"
    heartbeat_period_s = HEARTBEAT_S

    def __init__(self, settings: ShipSettings) -> None:
        super().__init__(settings)
        self._paths = NotificationPaths()

    @asynccontextmanager
    async def connected(self, address: str, on_peers_changed: Callable[[], None]) -> AsyncIterator[None]:
        url = URL(checked_url(address, SIGNALK_SCHEMES))
        root = url.path.partition("/signalk/v1")[0].removesuffix("/").removesuffix("/signalk")
        self._root_url = url.with_path(root).with_query(url.query)
        stream_url = url.with_path(f"{root}/signalk/v1/stream").with_query({**url.query, "subscribe": "none"})
        settings = self.settings
        async with open_session(
            address, settings.signalk_token_file, TOKEN_VARIABLE, settings.ca_file
        ) as self._session:
            await self._require_write_access()
            try:
                self._socket = await self._session.ws_connect(stream_url, heartbeat=PING_S)
            except aiohttp.WSServerHandshakeError as error:
                refusal = NO_WRITE_ACCESS if error.status in (401, 403) else "it is not a Signal K stream"
                raise LinkError(f"{refusal} (HTTP {error.status})") from None
            held = await self._page("signalk/v1/api/vessels/self/notifications")
            for parent in (ALERTS_PATH, STATUS_PATH):
                self._paths.adopt(parent, held.get(parent.rpartition(".")[2], {}))
            await self._socket.send_json({"context": "vessels.self", "subscribe": [{"path": f"{ALERTS_PATH}.*"}]})
            yield
            await self._socket.close()

    async def send(self, event: AlertEvent) -> None:
        await self._send_values(self._paths.values(f"{ALERTS_PATH}.{event.alert.id}", notification(event.alert)))

    async def send_status(self, status: WatchStatus) -> None:
        heartbeat = {"path": f"sensors.mobWatch.{status.name}.state", "value": status.state.value}
        warning = self._paths.values(f"{STATUS_PATH}.{status.name}", _status_notification(status))
        await self._send_values([heartbeat, *warning])

    async def watch(self) -> None:
        await first_of(self._read_until_closed(), self._keep_checking_access())

    async def _send_values(self, values: list[Value]) -> None:
        update = {"source": {"label": "yolo-bev"}, "timestamp": iso_time(time.time()), "values": values}
        await self._socket.send_json({"context": "vessels.self", "updates": [update]})

    async def _read_until_closed(self) -> None:
        async for message in self._socket:
            with suppress(ValueError, TypeError, KeyError):  # Most messages are something else.
                for value in (value for update in message.json()["updates"] for value in update["values"]):
                    if value["value"]["status"]["acknowledged"] and (subject := self._paths.sounding(value["path"])):
                        self.on_acknowledge(subject.rpartition(".")[2])
        raise LinkError("the server closed the connection")

    async def _keep_checking_access(self) -> None:
        while True:
            await asyncio.sleep(ACCESS_CHECK_S)
            await self._require_write_access()

    async def _require_write_access(self) -> None:
        """The server drops the deltas of a client without it, and does not say so."""
        status = await self._page("skServer/loginStatus")
        if status.get("authenticationRequired") and status.get("userLevel") not in ("admin", "readwrite"):
            raise LinkError(NO_WRITE_ACCESS)

    async def _page(self, path: str) -> dict[str, Any]:
        """Empty if it cannot be had: not every server has it, and the stream shows whether this one is up."""
        url = (self._root_url / path).with_query(self._root_url.query)
        try:
            async with self._session.get(url, allow_redirects=False) as response:
                return dict(await response.json())
        except (aiohttp.ClientError, asyncio.TimeoutError, ValueError, TypeError):
            return {}


def notification(alert: Alert) -> Value | None:
    """The value for an alert's path. None clears it."""
    if not alert.is_open:
        return None
    value: Value = {
        "state": "emergency",
        "method": ["visual", "sound"] if alert.state is AlertState.ACTIVE else ["visual"],
        "message": headline(alert),
        "createdAt": iso_time(alert.first_seen_s),
        "data": {"alertId": alert.id, "test": alert.is_test, "origin": alert.origin.value, "mayBe": list(alert.may_be)},
    }
    if position := position_of(alert):
        value["position"] = {"latitude": position.latitude_deg, "longitude": position.longitude_deg}
        value["data"]["error95"] = round(position.ellipse_95[0], 1)
    return value


def _status_notification(status: WatchStatus) -> Value | None:
    if status.state is WatchState.BLIND:
        return {"state": "alarm", "method": ["visual", "sound"], "message": status.text}
    if status.faults or status.state is not WatchState.WATCHING:
        return {"state": "warn", "method": ["visual"], "message": status.text}
    return None
