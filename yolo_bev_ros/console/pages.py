"""The pages that are filled in on the server."""

from aiohttp import web
from jinja2 import Environment, PackageLoader, StrictUndefined

TEMPLATES = Environment(loader=PackageLoader("yolo_bev_ros.console"), autoescape=True, undefined=StrictUndefined)


def page(template: str, status: int = 200, **values: object) -> web.Response:
    return web.Response(text=TEMPLATES.get_template(template).render(values), status=status, content_type="text/html")
