"""Who may use the console: the Host and Origin checks, and the token."""

import hmac
import ipaddress
import os
import socket
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from yolo_bev_ros.addresses import read_secret_file
from yolo_bev_ros.console.pages import page
from yolo_bev_ros.errors import InputError

LOOPBACK = "127.0.0.1"
TOKEN_VARIABLE = "YOLO_BEV_CONSOLE_TOKEN"
SHORTEST_TOKEN = 12
COOKIE_LIFE_S = 400 * 86400  # the longest that browsers allow; a sign-in that lapses would leave the bridge deaf
OPEN_PATHS = ("/sign-in", "/static/theme.css", "/static/icon.svg", "/static/palette-at-start.js")
HEADERS = {
    # The browser itself then refuses to load anything from elsewhere, or to show the page inside another.
    "Content-Security-Policy": "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; "
    "frame-ancestors 'none'",
    "Cross-Origin-Resource-Policy": "same-origin",
    "Referrer-Policy": "same-origin",
    "X-Content-Type-Options": "nosniff",
}


def read_token(token_file: Path | None, required: bool) -> str | None:
    token = read_secret_file(token_file) if token_file else os.environ.get(TOKEN_VARIABLE, "").strip()
    if required and not token:
        raise InputError(f"any other address needs a token, in console.token_file or {TOKEN_VARIABLE}")
    if token and len(token) < SHORTEST_TOKEN:
        raise InputError(f"the token in {token_file or TOKEN_VARIABLE} has fewer than {SHORTEST_TOKEN} characters")
    return token or None


def is_loopback(host: str) -> bool:
    address = _ip_address(host)
    return address.is_loopback if address else host.lower() == "localhost"


class Access:
    def __init__(self, token: str | None, host_names: str, port: int) -> None:
        self._pass = _pass_for(token) if token else None
        self._cookie = f"console_{port}"  # browsers share cookies between ports, and so between drones
        own_name = socket.gethostname().lower()
        self._names = {own_name, f"{own_name}.local", *host_names.lower().replace(",", " ").split()}

    @web.middleware
    async def guard(self, request: web.Request, handler: Handler) -> web.StreamResponse:
        if not self._host_is_ours(request):
            raise web.HTTPForbidden(text="Unknown host name. Use the address, or add the name to console.host_names.")
        if not _origin_is_ours(request):
            raise web.HTTPForbidden(text="Only the console's own page may ask this.")
        if request.path in OPEN_PATHS or self._is_signed_in(request):
            return await handler(request)
        return page("sign_in.html", status=401, wrong=False)

    async def sign_in(self, request: web.Request) -> web.Response:
        offered = _pass_for(str((await request.post()).get("token", "")))
        if not self._accepts(offered):
            return page("sign_in.html", status=401, wrong=True)
        response = web.Response(status=303, headers={"Location": "/"})
        response.set_cookie(self._cookie, offered, max_age=COOKIE_LIFE_S, httponly=True, samesite="Lax")
        return response

    def _host_is_ours(self, request: web.Request) -> bool:
        """A foreign site can point a DNS name of its own at this machine, but never an address."""
        try:
            host = request.url.host or ""
        except ValueError:
            return False
        if self._pass is None:
            return is_loopback(host)
        return is_loopback(host) or host in self._names or _ip_address(host) is not None

    def _is_signed_in(self, request: web.Request) -> bool:
        bearer = request.headers.get("Authorization", "").removeprefix("Bearer ")
        return self._accepts(request.cookies.get(self._cookie, "")) or self._accepts(_pass_for(bearer))

    def _accepts(self, offered: str) -> bool:
        return self._pass is None or (offered.isascii() and hmac.compare_digest(offered, self._pass))


async def add_headers(_: web.Request, response: web.StreamResponse) -> None:
    response.headers.update(HEADERS)
    response.headers.setdefault("Cache-Control", "no-cache")


def _origin_is_ours(request: web.Request) -> bool:
    """Browsers name the origin of every POST and WebSocket, so a request with none is no other page's command."""
    return request.headers.get("Origin") in (None, f"http://{request.host}", f"https://{request.host}")


def _pass_for(token: str) -> str:
    """What the browser keeps in place of the token. It outlasts a restart of the node."""
    return hmac.new(token.strip().encode(errors="replace"), b"yolo_bev_ros console", "sha256").hexdigest()


def _ip_address(host: str) -> ipaddress.IPv4Address | ipaddress.IPv6Address | None:
    try:
        return ipaddress.ip_address(host)
    except ValueError:
        return None
