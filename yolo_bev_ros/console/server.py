"""Runs the console in a thread of its own, so that no browser can hold up the watch."""

import asyncio
import errno
import logging
import socket
import threading
from concurrent.futures import Future

from aiohttp import web

from yolo_bev_ros.console.access import LOOPBACK, Access, is_loopback, read_token
from yolo_bev_ros.console.app import build_app
from yolo_bev_ros.console.charts import Chart
from yolo_bev_ros.console.station import Station, VideoAddress
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Check, Level
from yolo_bev_ros.settings.console import ConsoleSettings
from yolo_bev_ros.watch import Watch

PORTS_TRIED = 16
STOP_WAIT_S = 5.0
log = logging.getLogger(__name__)


class Console:
    """The page of one watch. A fault in its settings never stops the watch: it shows in the check "console"."""

    def __init__(
        self, watch: Watch, settings: ConsoleSettings, video_link: VideoAddress | None = None, name: str = ""
    ) -> None:
        self.url: str | None = None
        """Where the page is, once started; None if it could not listen."""
        self._watch, self._settings, self._video_link, self._name = watch, settings, video_link, name.strip("/")
        self._problems: list[str] = []
        self._thread: threading.Thread | None = None

    def __enter__(self) -> "Console":
        self.start()
        return self

    def __exit__(self, *_: object) -> None:
        self.stop()

    def start(self) -> None:
        self._problems = []
        try:
            listener, token = self._listen()
        except OSError as error:
            self._report(Level.ERROR, f"cannot listen: {error}")
            return
        host, port = listener.getsockname()[:2]
        self.url = f"http://{_host_in_url(host)}:{port}/"
        station = Station(self._name, self._watch, self._settings, self._video_link, self._chart())
        self._report(Level.WARN if self._problems else Level.OK, "; ".join([*self._problems, f"at {self.url}"]))
        self._stopping: Future[None] = Future()
        serving = self._serve(listener, station, Access(token, self._settings.host_names, port))
        self._thread = threading.Thread(target=asyncio.run, args=(serving,), name="console", daemon=True)
        self._thread.start()

    def stop(self) -> None:
        thread, self._thread = self._thread, None
        if thread:
            self._stopping.set_result(None)
            thread.join(STOP_WAIT_S)

    def _report(self, level: Level, message: str) -> None:
        self._watch.report(Check("console", level, message))

    def _listen(self) -> tuple[socket.socket, str | None]:
        """An address that cannot be served safely gives way to loopback: the bridge's own machine still alarms."""
        host, token = self._settings.host, None
        try:
            token = read_token(self._settings.token_file, required=not is_loopback(host))
            return _first_free_port(host, self._settings.port), token
        except (InputError, OSError) as error:
            self._problems.append(f"open to this machine only: {error}")
            return _first_free_port(LOOPBACK, self._settings.port), token

    def _chart(self) -> Chart | None:
        try:
            return Chart(self._settings.chart_file) if self._settings.chart_file else None
        except InputError as error:
            self._problems.append(str(error))
            return None

    async def _serve(self, listener: socket.socket, station: Station, access: Access) -> None:
        try:
            runner = web.AppRunner(build_app(station, access), access_log=None, shutdown_timeout=0.5)
            await runner.setup()
            await web.SockSite(runner, listener).start()
            await asyncio.wrap_future(self._stopping)
            await runner.cleanup()
        except Exception as error:
            log.exception("the console stopped")
            self._report(Level.ERROR, f"stopped: {error!r}")
        finally:
            listener.close()
            if station.chart:
                station.chart.close()


def _first_free_port(host: str, first_port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    for port in range(first_port, min(first_port + PORTS_TRIED, 2**16)):
        try:
            return socket.create_server((host, port), family=family)
        except OSError as error:
            if error.errno != errno.EADDRINUSE:
                raise
    return socket.create_server((host, 0), family=family)


def _host_in_url(host: str) -> str:
    if host in ("0.0.0.0", "::"):
        return socket.gethostname()
    return f"[{host}]" if ":" in host else host
