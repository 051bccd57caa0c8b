"""The pictures of alerts and possible contacts: the latest, and all that the log holds."""

import asyncio

from aiohttp import web

from yolo_bev_ros.console import views
from yolo_bev_ros.console.feed import Feed
from yolo_bev_ros.watch import Watch

PICTURES_PER_PAGE = 48


class Pictures:
    """Answers the page's requests for pictures."""

    def __init__(self, watch: Watch, feed: Feed) -> None:
        self._watch, self._feed = watch, feed

    async def latest(self, request: web.Request) -> web.Response:
        """The JPEG that stands for an alert now."""
        alert = self._feed.find(request.match_info["id"])
        if alert is None or not alert.chip_jpeg:
            raise web.HTTPNotFound
        return web.Response(
            body=alert.chip_jpeg, content_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600"}
        )

    async def page(self, request: web.Request) -> web.Response:
        """Some of an alert's sightings, oldest first from the one asked for, and how many there are in all."""
        first = int(request.match_info["first"])
        sightings = await asyncio.to_thread(self._watch.sightings, request.match_info["id"])
        listed = [views.sighting(seen) for seen in sightings[first : first + PICTURES_PER_PAGE]]
        return web.json_response({"total": len(sightings), "sightings": listed})
