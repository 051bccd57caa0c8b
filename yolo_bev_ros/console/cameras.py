"""Each camera's picture and its line of health."""

from collections.abc import Sequence
from typing import Any

from aiohttp import web

from yolo_bev_ros.console import views
from yolo_bev_ros.console.station import Station
from yolo_bev_ros.console.video import Video
from yolo_bev_ros.records import CameraState, Check, Level, Situation


class CameraPictures:
    """A request names its camera with ?camera=NAME. With none, it is for the first."""

    def __init__(self, station: Station) -> None:
        self._videos = {name: Video(station.watch, station.settings, name) for name in station.watch.camera_ids}

    def video_for(self, request: web.Request) -> Video:
        """That of the camera which the request names."""
        if video := self._videos.get(request.query.get("camera") or next(iter(self._videos))):
            return video
        raise web.HTTPNotFound(text="There is no such camera.")

    async def picture(self, request: web.Request) -> web.Response:
        """The latest picture, as a JPEG."""
        jpeg = await self.video_for(request).latest()
        return web.Response(body=jpeg, content_type="image/jpeg") if jpeg else web.Response(status=204)


def camera_views(now: Situation) -> list[dict[str, Any]]:
    """For the page's list of cameras and its chart."""
    return [_camera(camera, now.checks) for camera in now.cameras]


def _camera(camera: CameraState, checks: Sequence[Check]) -> dict[str, Any]:
    prefix = f"{camera.id}: " if camera.id else ""
    own = {check.name.removeprefix(prefix): check for check in checks if check.name.startswith(prefix)}
    name, worst = max(own.items(), key=lambda named: named[1].level)
    pose = None if camera.is_fixed else camera.pose
    return {
        "id": camera.id,
        "level": worst.level.name.lower(),
        "health": "Watching" if worst.level is Level.OK else f"{name.capitalize()}: {worst.message}",
        "lost": own.get("camera", worst).level is Level.ERROR,
        "searching": camera.searching,
        "footprint": views.outline(camera.footprint),
        "drone": pose and {"at": views.outline([pose])[0], "heading_deg": pose.yaw_deg},
        "mask": camera.mask,
        "remote": camera.is_remote,
    }
