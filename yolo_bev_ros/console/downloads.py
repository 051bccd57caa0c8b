"""What the officer takes away: the incident history, its report, and search plans."""

import asyncio
from typing import cast

from aiohttp import web

from yolo_bev_ros.console import views
from yolo_bev_ros.console.report import report_page
from yolo_bev_ros.console.station import Station
from yolo_bev_ros.outputs import exports
from yolo_bev_ros.records import Alert
from yolo_bev_ros.records.places import Pattern

MEDIA_TYPES = {
    "csv": "text/csv",
    "geojson": "application/geo+json",
    "gpx": "application/gpx+xml",
    "plan": "application/json",
}


class Downloads:
    """Each is made in a worker thread, since the event loop must stay free for alerts."""

    def __init__(self, station: Station) -> None:
        self._station, self._watch = station, station.watch

    async def report(self, request: web.Request) -> web.Response:
        alert_id = request.query.get("alert")
        return await asyncio.to_thread(lambda: report_page(self._station, self._alerts(alert_id)))

    async def incidents(self, request: web.Request) -> web.Response:
        return await asyncio.to_thread(self._incidents, request.match_info["format"], request.query.get("alert"))

    async def plan(self, request: web.Request) -> web.Response:
        alert_id, file_format = request.match_info["id"], request.match_info["format"]
        return await asyncio.to_thread(self._plan, alert_id, file_format, request.query.get("pattern", ""))

    async def probability(self, _: web.Request) -> web.Response:
        situation = await asyncio.to_thread(self._watch.situation)
        name = f"{'TEST-' * bool(situation.selected and situation.selected.is_test)}probability"
        return _file(name, "geojson", await asyncio.to_thread(exports.probability_geojson, situation))

    def _alerts(self, only_id: str | None) -> list[Alert]:
        alerts = [alert for alert in self._watch.alerts() if only_id in (None, alert.id)]
        if only_id is not None and not alerts:
            raise web.HTTPNotFound(text="There is no such alert.")
        return alerts

    def _incidents(self, file_format: str, only_id: str | None) -> web.Response:
        alerts, downtime = self._alerts(only_id), self._watch.downtime()
        if file_format == "csv":
            return _file("incidents", file_format, exports.alerts_csv(alerts, downtime))
        tracks = [exports.alert_track(alert, self._watch.history(alert.id)) for alert in alerts]
        export = exports.alerts_gpx if file_format == "gpx" else exports.alerts_geojson
        return _file("incidents", file_format, export(alerts, tracks, downtime))

    def _plan(self, alert_id: str, file_format: str, pattern: str) -> web.Response:
        (alert,) = self._alerts(alert_id)
        plan = self._watch.search_plan(alert_id, cast(Pattern, pattern) or None)  # the watch refuses an unknown one
        if file_format == "json":
            return web.json_response(plan and views.plan(plan))
        if plan is None:
            raise web.HTTPNotFound(text="There is no plan: the alert has no position.")
        export = exports.plan_gpx if file_format == "gpx" else exports.plan_qgc
        return _file(f"{'TEST-' * alert.is_test}search-{alert.id}", file_format, export(plan, alert.origin))


def _file(name: str, file_format: str, text: str) -> web.Response:
    headers = {"Content-Disposition": f'attachment; filename="{name}.{file_format}"'}
    return web.Response(text=text, content_type=MEDIA_TYPES[file_format], headers=headers)
