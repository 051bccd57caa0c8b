"""The other ends of the ship's links, on loopback, for the benchmark and the tests. Each notes what it receives."""

import contextlib
import http.server
import json
import os
import pty
import select
import shutil
import socket
import ssl
import subprocess
import threading
import time
import tty
import urllib.request
from pathlib import Path
from typing import Any

import aiohttp

from yolo_bev_ros.ship.background import Background

SERVERS = Path(__file__).resolve().parents[1] / ".venv/servers"


class Receiver:
    address: str

    def __init__(self) -> None:
        self.received: list[tuple[float, bytes]] = []
        self._closed = threading.Event()
        self._thread = threading.Thread(target=self._run, daemon=True)
        self._thread.start()

    @property
    def data(self) -> bytes:
        return b"".join(data for _, data in list(self.received))

    def close(self) -> None:
        self._closed.set()
        self._thread.join()

    def _run(self) -> None:
        raise NotImplementedError

    def _readable(self, source: Any) -> bool:
        while not self._closed.is_set():
            if select.select([source], [], [], 0.02)[0]:
                return True
        return False

    def _note(self, data: bytes) -> None:
        self.received.append((time.perf_counter(), data))


class UdpReceiver(Receiver):
    def __init__(self, port: int = 0) -> None:
        self._socket = socket.socket(type=socket.SOCK_DGRAM)
        self._socket.bind(("127.0.0.1", port))
        self.port = self._socket.getsockname()[1]
        self.address = f"udp://127.0.0.1:{self.port}"
        super().__init__()

    def _run(self) -> None:
        with self._socket:
            while self._readable(self._socket):
                self._note(self._socket.recv(65_536))


class TcpReceiver(Receiver):
    def __init__(self, port: int = 0, tls: ssl.SSLContext | None = None) -> None:
        self._server, self._tls = socket.create_server(("127.0.0.1", port)), tls
        self.port = self._server.getsockname()[1]
        self.address = f"{'tls' if tls else 'tcp'}://127.0.0.1:{self.port}"
        super().__init__()

    def _run(self) -> None:
        with self._server:
            while self._readable(self._server):
                client = self._server.accept()[0]
                with contextlib.suppress(OSError), self._tls.wrap_socket(client, True) if self._tls else client as peer:
                    while self._readable(peer) and (data := peer.recv(65_536)):
                        self._note(data)


class SerialReceiver(Receiver):
    """A pseudo-terminal behind a link with a fixed name, as udev gives to an adapter."""

    def __init__(self, link: Path) -> None:
        self.master, self._slave = pty.openpty()
        tty.setraw(self._slave)
        self._link = link
        link.symlink_to(os.ttyname(self._slave))
        self.address = f"serial://{link}?baud=38400"
        super().__init__()

    def _run(self) -> None:
        while self._readable(self.master):
            self._note(os.read(self.master, 65_536))
        self._link.unlink()
        os.close(self.master)
        os.close(self._slave)


class WebhookReceiver(Receiver):
    def __init__(self, port: int = 0) -> None:
        self.status, self.delay_s = 200, 0.0
        self.refuses: bytes | None = None
        """A post that holds this is answered with 422."""
        self.requests: list[tuple[str, str | None]] = []
        receiver = self

        class Handler(http.server.BaseHTTPRequestHandler):
            def do_POST(self) -> None:
                body, status = self.rfile.read(int(self.headers["Content-Length"])), receiver.status
                status = 422 if receiver.refuses and receiver.refuses in body else status
                receiver.requests.append((self.path, self.headers["Authorization"]))
                if status == 200:
                    receiver._note(body + b"\n")
                receiver._closed.wait(receiver.delay_s)
                with contextlib.suppress(OSError):
                    self.send_response(status)
                    self.send_header("Location", "/elsewhere")
                    self.end_headers()

            def log_message(self, *arguments: Any) -> None:
                pass

        self._server = http.server.ThreadingHTTPServer(("127.0.0.1", port), Handler)
        self.port = self._server.server_port
        self.address = f"http://127.0.0.1:{self.port}/mob"
        super().__init__()

    def _run(self) -> None:
        with self._server:
            while self._readable(self._server):
                self._server.handle_request()


def signalk_program() -> str | None:
    return shutil.which("signalk-server", path=f"{os.environ['PATH']}{os.pathsep}{SERVERS / 'node_modules/.bin'}")


class SignalKServer:
    """The real server with security on. It inherits one loopback socket, and where possible has no other network."""

    def __init__(self, program: str, folder: Path) -> None:
        self._program, self._folder = program, folder
        off = ("appstore", "mfd_webapp", "nmea-tcp", "tcp", "plugins", "wasm", "playground", "webapps")
        settings = {"mdns": False, "interfaces": dict.fromkeys(off, False), "security": {"strategy": "./tokensecurity"}}
        security = {"allow_readonly": True, "allowDeviceAccessRequests": True, "secretKey": os.urandom(32).hex()}
        (folder / "settings.json").write_text(json.dumps(settings))
        (folder / "security.json").write_text(json.dumps(security | {"users": [], "devices": []}))
        self.port = 0
        self.start()
        self.address = f"ws://127.0.0.1:{self.port}"
        officer = {"userId": "officer", "username": "officer", "password": os.urandom(8).hex(), "type": "admin"}
        self.request("/skServer/enableSecurity", officer)
        self._admin_token = self.request("/signalk/v1/auth/login", officer)["token"]

    def start(self) -> None:
        isolated = (
            shutil.which("unshare") and subprocess.run(["unshare", "-rn", "true"], capture_output=True).returncode == 0
        )
        command = [*(["unshare", "-rn"] if isolated else []), self._program, "-c", str(self._folder)]
        variables = {"LISTEN_FDS": "1", "SIGNALK_DISABLE_SERVER_UPDATES": "1", "HOME": str(self._folder)}
        with socket.create_server(("127.0.0.1", self.port)) as listener, (self._folder / "log").open("a") as log:
            self.port = listener.getsockname()[1]
            self._process = subprocess.Popen(
                ["sh", "-c", 'exec "$@" 3<&0 </dev/null', "sh", *command],
                env=os.environ | variables,
                stdin=listener.fileno(),
                stdout=log,
                stderr=log,
            )
        self.request("/signalk")

    def close(self) -> None:
        self._process.kill()
        self._process.wait()

    def request(self, path: str, body: Any = None, method: str | None = None, token: str | None = None) -> Any:
        headers = {"Content-Type": "application/json"} | ({"Authorization": f"Bearer {token}"} if token else {})
        data = None if body is None else json.dumps(body).encode()
        request = urllib.request.Request(f"http://127.0.0.1:{self.port}{path}", data, headers, method=method)
        with urllib.request.build_opener(urllib.request.ProxyHandler({})).open(request, timeout=90) as response:
            return json.load(response) if response.headers.get_content_type() == "application/json" else None

    def acknowledge(self, notification_id: str) -> None:
        """As a display does."""
        self.request(f"/signalk/v2/api/notifications/{notification_id}/acknowledge", {}, token=self._admin_token)

    def device_token(self, permissions: str) -> str:
        """As the manual says: a device asks, and an administrator approves."""
        device = f"yolo-bev-{os.urandom(4).hex()}"
        asked = self.request("/signalk/v1/access/requests", {"clientId": device, "description": "yolo-bev"})
        approval = {"permissions": permissions, "expiration": "NEVER"}
        self.request(f"/skServer/security/access/requests/{device}/approved", approval, "PUT", self._admin_token)
        return str(self.request(asked["href"])["accessRequest"]["token"])


class SignalKDisplay:
    """A second client of the server, which hears what any display would."""

    def __init__(self, server: SignalKServer) -> None:
        self.received: list[tuple[float, bytes]] = []
        ready = threading.Event()
        self._background = Background("display", self._listen(f"{server.address}/signalk/v1/stream", ready))
        ready.wait(30)

    async def _listen(self, url: str, ready: threading.Event) -> None:
        async with aiohttp.ClientSession() as session, session.ws_connect(url) as stream:
            async for message in stream:
                ready.set()
                self.received.append((time.perf_counter(), message.data.encode()))

    def close(self) -> None:
        self._background.stop()
