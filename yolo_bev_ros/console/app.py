"""The console's addresses, and what answers each."""

import asyncio
from pathlib import Path

from aiohttp import web
from aiohttp.typedefs import Handler

from yolo_bev_ros.alerts.clip_folder import FRAME_NAME
from yolo_bev_ros.console.access import Access, add_headers
from yolo_bev_ros.console.cameras import CameraPictures
from yolo_bev_ros.console.clips import Clips
from yolo_bev_ros.console.commands import parse_command
from yolo_bev_ros.console.downloads import Downloads
from yolo_bev_ros.console.feed import Feed
from yolo_bev_ros.console.pictures import Pictures
from yolo_bev_ros.console.sockets import Sockets
from yolo_bev_ros.console.station import Station
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.watch.command_source import commands_from

STATIC = Path(__file__).resolve().parent / "static"
LARGEST_REQUEST_BYTES = 64 * 1024


def build_app(station: Station, access: Access) -> web.Application:
    feed = Feed(station)
    cameras = CameraPictures(station)
    sockets = Sockets(feed, cameras.video_for, station.settings.max_clients)
    downloads, pictures, handlers = Downloads(station), Pictures(station.watch, feed), _Handlers(station, feed)
    clips = Clips(station.watch)
    app = web.Application(middlewares=(access.guard, _explain_refusals), client_max_size=LARGEST_REQUEST_BYTES)
    app.on_response_prepare.append(add_headers)
    app.on_shutdown.append(sockets.close)
    app.add_routes(
        [
            web.get("/", handlers.console),
            web.get("/sign-in", handlers.to_console),
            web.post("/sign-in", access.sign_in),
            web.get("/live", sockets.live),
            web.get("/video", sockets.video),
            web.get("/camera.jpg", cameras.picture),
            web.post("/command", handlers.command),
            web.get("/alerts/{id}/picture.jpg", pictures.latest),
            web.get(r"/alerts/{id}/sightings/{first:\d{1,9}}", pictures.page),
            web.get("/alerts/{id}/plan.{format:json|gpx|plan}", downloads.plan),
            web.get("/incidents.{format:geojson|gpx|csv}", downloads.incidents),
            web.get("/probability.geojson", downloads.probability),
            web.get("/clips/{id}", clips.player),
            web.get(f"/clips/frames/{{name:{FRAME_NAME}}}", clips.frame),
            web.get("/report", downloads.report),
            web.get(r"/tiles/{zoom:[12]?\d}/{column:\d{1,9}}/{row:\d{1,9}}", handlers.tile),
            web.static("/static", STATIC),
        ]
    )
    return app


@web.middleware
async def _explain_refusals(request: web.Request, handler: Handler) -> web.StreamResponse:
    try:
        return await handler(request)
    except InputError as error:
        raise web.HTTPBadRequest(text=str(error)) from None


class _Handlers:
    def __init__(self, station: Station, feed: Feed) -> None:
        self._station, self._feed = station, feed

    async def console(self, _: web.Request) -> web.FileResponse:
        return web.FileResponse(STATIC / "index.html")

    async def to_console(self, _: web.Request) -> web.Response:
        raise web.HTTPSeeOther("/")

    async def command(self, request: web.Request) -> web.Response:
        # No form on another site can send this type, whatever a browser does about Origin.
        if request.content_type != "application/json":
            raise web.HTTPUnsupportedMediaType(text="A command is application/json.")
        command = parse_command(await request.read())
        with commands_from(f"console at {request.remote}"):
            await asyncio.to_thread(command.run, self._station)
        self._feed.refresh()
        return web.Response(status=204)

    async def tile(self, request: web.Request) -> web.Response:
        chart, place = self._station.chart, [int(request.match_info[part]) for part in ("zoom", "column", "row")]
        tile = await asyncio.to_thread(chart.tile, *place) if chart else None
        if tile is None:
            return web.Response(status=204)  # charts have holes; that is no error
        return web.Response(body=tile[0], content_type=tile[1])
