"""What the outputs that speak HTTP share."""

from pathlib import Path

import aiohttp

from yolo_bev_ros.addresses import read_token
from yolo_bev_ros.ship.channel import tls_context

TIMEOUT_S = 4.0


def open_session(
    address: str, token_file: Path | None, token_variable: str, ca_file: Path | None
) -> aiohttp.ClientSession:
    """The token is read again for each connection, so that a new one needs no restart."""
    token = read_token(token_file, token_variable)
    secure = address.lower().startswith(("https:", "wss:"))
    return aiohttp.ClientSession(
        connector=aiohttp.TCPConnector(ssl=tls_context(ca_file) if secure else True, force_close=True),
        headers={"Authorization": f"Bearer {token}"} if token else {},
        timeout=aiohttp.ClientTimeout(total=TIMEOUT_S),
    )
