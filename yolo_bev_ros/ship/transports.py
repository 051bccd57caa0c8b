"""UDP, TCP and serial behind one pair of calls. Both raise when the link is lost."""

import asyncio
import ipaddress
import socket
import ssl
from collections.abc import AsyncIterator, Callable
from contextlib import AbstractAsyncContextManager, asynccontextmanager, closing, suppress
from typing import Protocol

import serial

from yolo_bev_ros.settings.endpoints import Endpoint
from yolo_bev_ros.ship.background import LinkError, within

CONNECT_TIMEOUT_S = 3.0
CHUNK_BYTES = 65_536
POLL_S = 0.01
MAX_CLIENTS = 32
# A pulled cable sends nothing, and would otherwise take a quarter of an hour to notice.
DEAD_PEER_OPTIONS = {"TCP_KEEPIDLE": 2, "TCP_KEEPINTVL": 1, "TCP_KEEPCNT": 4, "TCP_USER_TIMEOUT": 6000}


class Link(Protocol):
    @property
    def has_peer(self) -> bool:
        """False only for a server with no client."""

    async def read(self) -> bytes: ...

    async def write(self, data: bytes) -> None: ...


def open_link(
    endpoint: Endpoint,
    *,
    receiving: bool = False,
    tls: ssl.SSLContext | None = None,
    on_peers_changed: Callable[[], None] = lambda: None,
) -> AbstractAsyncContextManager[Link]:
    if endpoint.scheme == "udp":
        return _open_udp(endpoint, receiving)
    if endpoint.scheme == "serial":
        return _open_serial(endpoint, receiving)
    if endpoint.scheme == "tcp-server":
        return _open_server(endpoint, on_peers_changed)
    return _open_tcp(endpoint, tls)


class _Udp:
    has_peer = True

    def __init__(self, udp: socket.socket) -> None:
        self._socket = udp

    async def read(self) -> bytes:
        await asyncio.sleep(0)  # A flood must not keep the loop to itself.
        return await asyncio.get_running_loop().sock_recv(self._socket, CHUNK_BYTES)

    async def write(self, data: bytes) -> None:
        await asyncio.get_running_loop().sock_sendall(self._socket, data)


@asynccontextmanager
async def _open_udp(endpoint: Endpoint, receiving: bool) -> AsyncIterator[Link]:
    found = await asyncio.get_running_loop().getaddrinfo(endpoint.host, endpoint.number, type=socket.SOCK_DGRAM)
    family, *_, address = min(found, key=lambda entry: entry[0] != socket.AF_INET)
    with socket.socket(family, socket.SOCK_DGRAM) as udp:
        udp.setblocking(False)
        if receiving:
            udp.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)  # A plotter may listen to the same broadcast.
            udp.bind(address)
            group = ipaddress.ip_address(address[0])
            if group.is_multicast and family == socket.AF_INET:
                udp.setsockopt(socket.IPPROTO_IP, socket.IP_ADD_MEMBERSHIP, group.packed + bytes(4))
        else:
            udp.setsockopt(socket.SOL_SOCKET, socket.SO_BROADCAST, 1)
            udp.connect(address)  # Connected, it is told when nothing listens there.
        yield _Udp(udp)


class _Tcp:
    has_peer = True

    def __init__(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._reader, self.writer = reader, writer
        tcp = writer.get_extra_info("socket")
        tcp.setsockopt(socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1)
        for name, value in DEAD_PEER_OPTIONS.items():
            if hasattr(socket, name):
                tcp.setsockopt(socket.IPPROTO_TCP, getattr(socket, name), value)

    async def read(self) -> bytes:
        if not (data := await self._reader.read(CHUNK_BYTES)):
            raise LinkError("the other end closed the connection")
        return data

    async def write(self, data: bytes) -> None:
        self.writer.write(data)
        await self.writer.drain()


@asynccontextmanager
async def _open_tcp(endpoint: Endpoint, tls: ssl.SSLContext | None) -> AsyncIterator[Link]:
    connecting = asyncio.open_connection(endpoint.host, endpoint.number, ssl=tls)
    reader, writer = await within(CONNECT_TIMEOUT_S, connecting)
    with closing(writer):
        yield _Tcp(reader, writer)


class _Server:
    def __init__(self, on_peers_changed: Callable[[], None]) -> None:
        self.clients: set[_Tcp] = set()
        self._on_peers_changed = on_peers_changed
        self._received: asyncio.Queue[bytes] = asyncio.Queue(16)

    @property
    def has_peer(self) -> bool:
        return bool(self.clients)

    async def read(self) -> bytes:
        return await self._received.get()

    async def write(self, data: bytes) -> None:
        for client in list(self.clients):
            client.writer.write(data)
            if client.writer.transport.get_write_buffer_size() > CHUNK_BYTES:
                client.writer.transport.abort()  # One that has stopped reading must not hold up the others.

    async def serve(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with closing(writer), suppress(OSError, LinkError):
            if len(self.clients) >= MAX_CLIENTS:
                return
            self.clients.add(client := _Tcp(reader, writer))
            try:
                self._on_peers_changed()
                while True:
                    data = await client.read()
                    with suppress(asyncio.QueueFull):
                        self._received.put_nowait(data)
            finally:
                self.clients.discard(client)
                self._on_peers_changed()


@asynccontextmanager
async def _open_server(endpoint: Endpoint, on_peers_changed: Callable[[], None]) -> AsyncIterator[Link]:
    link = _Server(on_peers_changed)
    with closing(await asyncio.start_server(link.serve, endpoint.host, endpoint.number)):
        try:
            yield link
        finally:
            for client in link.clients:
                client.writer.close()
            await asyncio.sleep(POLL_S)  # Their handlers end on the next turns of the loop.


class _Serial:
    has_peer = True

    def __init__(self, port: serial.Serial, receiving: bool) -> None:
        self._port, self._receiving = port, receiving

    async def read(self) -> bytes:
        """A sender only looks, to notice an unplugged adapter: the same port may be an input too."""
        while not (self._port.in_waiting and self._receiving):
            await asyncio.sleep(5 * POLL_S)
        return bytes(self._port.read(CHUNK_BYTES))

    async def write(self, data: bytes) -> None:
        await asyncio.to_thread(self._port.write, data)
        # At 4800 baud an update waiting in the driver would hold up a new alert.
        while self._port.out_waiting:
            await asyncio.sleep(POLL_S)


@asynccontextmanager
async def _open_serial(endpoint: Endpoint, receiving: bool) -> AsyncIterator[Link]:
    with serial.Serial(endpoint.host, endpoint.number, timeout=0, write_timeout=1) as port:
        yield _Serial(port, receiving)
