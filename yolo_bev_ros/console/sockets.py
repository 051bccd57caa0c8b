"""The two WebSockets of a page. Video has its own, so that no alert waits behind a picture."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable
from contextlib import suppress

from aiohttp import WSCloseCode, web

from yolo_bev_ros.console.feed import Feed
from yolo_bev_ros.console.video import Video

HEARTBEAT_S = 10.0  # a tablet carried out of range frees its place after one and a half of these
log = logging.getLogger(__name__)


class Sockets:
    def __init__(self, feed: Feed, video_for: Callable[[web.Request], Video], max_clients: int) -> None:
        self._feed, self._video_for, self._max_clients = feed, video_for, max_clients
        self._live: set[web.WebSocketResponse] = set()
        self._watching: set[web.WebSocketResponse] = set()

    async def live(self, request: web.Request) -> web.WebSocketResponse:
        return await self._serve(request, self._live, self._feed.messages(), on_message=lambda: None)

    async def video(self, request: web.Request) -> web.WebSocketResponse:
        """One picture answers each message, so a page is sent no more than it can show."""
        asked = asyncio.Event()
        return await self._serve(
            request, self._watching, self._video_for(request).pictures(asked), on_message=asked.set
        )

    async def close(self, _: web.Application) -> None:
        closing = [socket.close(code=WSCloseCode.GOING_AWAY, drain=False) for socket in self._live | self._watching]
        with suppress(asyncio.TimeoutError):
            await asyncio.wait_for(asyncio.gather(*closing), 0.5)

    async def _serve(
        self,
        request: web.Request,
        peers: set[web.WebSocketResponse],
        messages: AsyncIterator[str | bytes],
        on_message: Callable[[], None],
    ) -> web.WebSocketResponse:
        socket = web.WebSocketResponse(heartbeat=HEARTBEAT_S, compress=False, max_msg_size=1024, timeout=1)
        await socket.prepare(request)
        if len(peers) >= self._max_clients:
            reason = f"The limit of {self._max_clients} open pages (console.max_clients) is reached. Close another."
            await socket.close(code=WSCloseCode.TRY_AGAIN_LATER, message=reason.encode())
            return socket
        peers.add(socket)
        sender = asyncio.create_task(_send(socket, messages))
        try:
            async for _ in socket:
                on_message()
        finally:
            sender.cancel()
            peers.discard(socket)
        return socket


async def _send(socket: web.WebSocketResponse, messages: AsyncIterator[str | bytes]) -> None:
    try:
        async for message in messages:
            await (socket.send_str(message) if isinstance(message, str) else socket.send_bytes(message))
    except ConnectionError:
        pass
    except Exception:  # closing makes the page say so, and try again
        log.exception("the console could not send to a page")
        await socket.close(code=WSCloseCode.INTERNAL_ERROR)
