"""The addresses of byte links."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from yolo_bev_ros.addresses import host_and_port, scheme_of
from yolo_bev_ros.errors import InputError

NMEA_SCHEMES = ("udp", "tcp", "tcp-server", "serial")
COT_SCHEMES = ("udp", "tcp", "tls")
SIGNALK_SCHEMES = ("ws", "wss", "http", "https")
WEBHOOK_SCHEMES = ("http", "https")
DEFAULT_BAUD = 4800


@dataclass(frozen=True)
class Endpoint:
    scheme: str
    host: str
    """For a serial port, its device."""
    number: int
    """The port number, or the baud rate."""


def checked_scheme(address: str, schemes: Sequence[str]) -> str:
    scheme = "serial" if address.startswith("/dev/") else scheme_of(address)
    if scheme is None or scheme not in schemes:
        raise InputError(f"expected an address that starts with {' or '.join(f'{name}://' for name in schemes)}")
    return scheme


def parse_endpoint(address: str, schemes: Sequence[str], receiving: bool = False) -> Endpoint:
    scheme = checked_scheme(address, schemes)
    if scheme == "serial":
        device = re.fullmatch(r"(?:serial://)?([^?]+)(?:\?baud(?:rate)?=([1-9]\d{2,6}))?", address, re.IGNORECASE)
        if not device or device[1].lower() == "serial://":
            raise InputError("expected a serial port such as serial:///dev/ttyUSB0?baud=4800")
        return Endpoint(scheme, device[1], int(device[2] or DEFAULT_BAUD))
    host, port = host_and_port(address)
    if receiving and scheme == "udp":
        host = host or "0.0.0.0"
    if not host or port is None:
        raise InputError(f"expected {scheme}://HOST:PORT")
    return Endpoint(scheme, host, port)


def parse_nmea_source(address: str) -> Endpoint | Path:
    """A link to listen on, or a log file."""
    if scheme_of(address) or address.startswith("/dev/"):
        return parse_endpoint(address, NMEA_SCHEMES, receiving=True)
    if not Path(address).expanduser().is_file():
        raise InputError("no such log file, and not an address such as udp://0.0.0.0:10110")
    return Path(address).expanduser()


def checked_url(address: str, schemes: Sequence[str]) -> str:
    checked_scheme(address, schemes)
    if not host_and_port(address)[0]:
        raise InputError("the address needs a host")
    return address
