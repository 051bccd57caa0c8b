"""The page that plays an alert's video."""

import asyncio
from itertools import groupby

from aiohttp import web

from yolo_bev_ros.alerts.clip_folder import ClipFrame
from yolo_bev_ros.console.pages import page
from yolo_bev_ros.watch import Watch


class Clips:
    """Answers the requests for that page and its frames."""

    def __init__(self, watch: Watch) -> None:
        self._watch = watch
        # On a hung disk, these must not take all the threads that commands need.
        self._reading = asyncio.Lock()

    async def player(self, request: web.Request) -> web.Response:
        """A player for each camera."""
        async with self._reading:
            return await asyncio.to_thread(self._player, request.match_info["id"])

    async def frame(self, request: web.Request) -> web.Response:
        """One stored JPEG."""
        try:
            async with self._reading:
                jpeg = await asyncio.to_thread((self._watch.clip_folder.path / request.match_info["name"]).read_bytes)
        except OSError:
            raise web.HTTPNotFound from None
        return web.Response(body=jpeg, content_type="image/jpeg", headers={"Cache-Control": "private, max-age=3600"})

    def _player(self, alert_id: str) -> web.Response:
        by_camera = groupby(self._watch.clip_folder.frames(alert_id), lambda frame: frame.camera_id)
        cameras = {camera_id: [_view(frame, alert_id) for frame in frames] for camera_id, frames in by_camera}
        return page("clip.html", status=200 if cameras else 404, alert_id=alert_id, cameras=cameras)


def _view(frame: ClipFrame, alert_id: str) -> dict[str, object]:
    """The centre of the alert's box is in shares of the picture's width and height."""
    labels, centre = frame.labels(), None
    if labels and (box := labels.alerts.get(alert_id)):
        centre = [(box[axis] + box[axis + 2]) / 2 / labels.size_px[axis] for axis in (0, 1)]
    return {"name": frame.path.name, "offset_s": frame.offset_s, "centre": centre}
