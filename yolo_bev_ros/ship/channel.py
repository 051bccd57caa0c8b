"""What an output must provide to be served by its worker, and the one for plain byte links."""

import ssl
from abc import ABC, abstractmethod
from collections.abc import AsyncIterator, Callable, Sequence
from contextlib import AbstractAsyncContextManager, asynccontextmanager
from pathlib import Path

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import AlertEvent
from yolo_bev_ros.settings.endpoints import parse_endpoint
from yolo_bev_ros.settings.ship import ShipSettings
from yolo_bev_ros.ship.background import LinkError, explained
from yolo_bev_ros.ship.status import WatchStatus
from yolo_bev_ros.ship.transports import Link, open_link


class Refused(LinkError):
    """The link works, but the receiver will not take this one event."""


class Channel(ABC):
    """One format on one link. Its worker calls it from one thread."""

    name: str
    heartbeat_period_s: float | None = None
    """The time between two statuses that say the same; None sends none at all."""
    update_period_s: float | None = 0.0
    """The least time between two updates of one alert; None sends none."""
    confirms = False
    """Whether `send` returns only once the receiver has the event."""
    lossy = False
    """Whether events can vanish with no error, as datagrams do."""

    def __init__(self, settings: ShipSettings) -> None:
        self.settings = settings
        self.on_acknowledge: Callable[[str], None] = lambda alert_id: None

    @property
    def has_peer(self) -> bool:
        return True

    @property
    def caveat(self) -> str | None:
        """What the operator should know although the link works."""
        return None

    @abstractmethod
    def connected(self, address: str, on_peers_changed: Callable[[], None]) -> AbstractAsyncContextManager[None]: ...

    @abstractmethod
    async def send(self, event: AlertEvent) -> None: ...

    async def send_status(self, status: WatchStatus) -> None:
        """Is called only if there is a heartbeat period."""
        raise NotImplementedError

    @abstractmethod
    async def watch(self) -> None:
        """Runs beside the sending, and raises when the link is lost."""


class ByteChannel(Channel):
    """A channel over UDP, TCP or a serial port."""

    schemes: Sequence[str]
    _link: Link

    @abstractmethod
    def encode(self, event: AlertEvent) -> list[bytes]:
        """Over UDP, each item is one datagram."""

    @property
    def has_peer(self) -> bool:
        return self._link.has_peer

    @asynccontextmanager
    async def connected(self, address: str, on_peers_changed: Callable[[], None]) -> AsyncIterator[None]:
        endpoint = parse_endpoint(address, self.schemes)
        self.lossy = endpoint.scheme in ("udp", "serial")
        tls = (
            tls_context(self.settings.ca_file, self.settings.cot_certificate_file) if endpoint.scheme == "tls" else None
        )
        async with open_link(endpoint, tls=tls, on_peers_changed=on_peers_changed) as self._link:
            yield

    async def send(self, event: AlertEvent) -> None:
        for message in self.encode(event):
            await self._link.write(message)

    async def watch(self) -> None:
        while True:
            await self._link.read()


def tls_context(ca_file: Path | None, certificate_file: Path | None = None) -> ssl.SSLContext:
    path = ca_file
    try:
        context = ssl.create_default_context(cafile=path and path.expanduser())
        if path := certificate_file:
            context.load_cert_chain(path.expanduser(), password="")  # With none, OpenSSL would ask at the terminal.
    except OSError as error:
        raise InputError(f"{path}: {explained(error)}") from None
    return context
