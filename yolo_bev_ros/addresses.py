"""Addresses and tokens, either of which may be secret: where they are read from, and how they are shown."""

import os
import re
from pathlib import Path

from yolo_bev_ros.errors import InputError

FROM_FILE = "from-file:"
FROM_ENVIRONMENT = "from-env:"

_URL = re.compile(r"([A-Za-z][A-Za-z0-9+.-]*)://([^/?#]*)(.*)", re.DOTALL)
_HOST_AND_PORT = re.compile(r"(\[[0-9A-Fa-f:.]+\]|[\w.-]*)(?::([0-9]{1,5}))?")


def resolve_address(setting: str) -> str:
    """The address itself, fetched if the setting is from-file:PATH or from-env:NAME."""
    setting = setting.strip()
    if setting.startswith(FROM_FILE):
        return read_secret_file(Path(setting.removeprefix(FROM_FILE)))
    if setting.startswith(FROM_ENVIRONMENT):
        name = setting.removeprefix(FROM_ENVIRONMENT)
        if not (address := os.environ.get(name, "").strip()):
            raise InputError(f"the environment variable {name} is not set")
        return address
    return setting


def read_secret_file(path: Path) -> str:
    try:
        secret = path.expanduser().read_text(encoding="utf-8-sig", errors="replace").strip()
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}") from None
    if not secret or not secret.isprintable():
        raise InputError(f"{path}: expected one line of plain text")
    return secret


def is_indirect(setting: str) -> bool:
    return setting.strip().startswith((FROM_FILE, FROM_ENVIRONMENT))


def read_token(path: Path | None, variable: str) -> str | None:
    """From the file if there is one, or else from that environment variable."""
    return read_secret_file(path) if path else os.environ.get(variable, "").strip() or None


def scheme_of(address: str) -> str | None:
    """In lower case; None for a path."""
    url = _URL.match(address)
    return url[1].lower() if url else None


def host_and_port(address: str) -> tuple[str, int | None]:
    """The host may be empty, and an IPv6 one loses its brackets."""
    url = _URL.match(address)
    parts = url and address.isprintable() and _HOST_AND_PORT.fullmatch(url[2].rpartition("@")[2])
    if not parts or not 0 < int(parts[2] or 1) < 65536:
        raise InputError(
            "expected an address such as scheme://host:port, with a port from 1 to 65535; "
            "in a password, write / as %2F, ? as %3F and # as %23"
        )
    return parts[1].strip("[]"), int(parts[2]) if parts[2] else None


def shown(address: str) -> str:
    """For logs and pages. Only scheme, host and port stay, as cameras and webhooks put secrets in paths too."""
    url = _URL.match(address)
    if not url:
        # A mistyped address is taken for a path, and still holds its password.
        mistyped = re.search(r"[@?=]|:/|//", address) and not (os.path.lexists(address) or address.startswith("/dev/"))
        return "(address hidden)" if mistyped else address
    scheme, authority, rest = url.groups()
    if scheme.lower() == "serial":
        return address
    place = authority.rpartition("@")[2]
    if "@" in rest or not _HOST_AND_PORT.fullmatch(place):
        return f"{scheme}://..."
    return f"{scheme}://{place}{'/...' if rest.strip('/') else ''}"
