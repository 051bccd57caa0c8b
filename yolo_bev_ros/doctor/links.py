"""The video link and the links to the ship's equipment. They are opened, and no alert is sent."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from yolo_bev_ros.records import Check, Frame, Level, Record
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.ship.nmea.input import NmeaInput
from yolo_bev_ros.ship.systems import ShipSystems
from yolo_bev_ros.sources.video import VideoLink

LINKS = {
    "video link": "video.address",
    "NMEA in": "ship.nmea_in",
    "NMEA out": "ship.nmea_out",
    "Signal K": "ship.signalk",
    "Cursor on Target": "ship.cot",
    "webhook": "ship.webhook",
}


@contextmanager
def trying_links(settings: Settings, seconds: float) -> Iterator[list[Check]]:
    """Keeps the links open while the caller spends those seconds, and then fills the list with a check for each."""
    latest: dict[str, Check] = {}
    frames_s: list[float] = []
    checks: list[Check] = []

    def note(check: Check) -> None:
        latest[check.name] = check

    def count(record: Record) -> None:
        if isinstance(record, Frame):
            frames_s.append(record.time_s)

    with ExitStack() as opened:
        opened.callback(ShipSystems(settings.ship, note).close, 0.0)
        for link in (VideoLink(settings.video, count, note), NmeaInput(settings.ship, count, note)):
            link.start()
            opened.callback(link.stop)
        yield checks
        for name, setting in LINKS.items():
            section, field = setting.split(".")
            if address := getattr(getattr(settings, section), field):
                check = latest.get(name) or Check(name, Level.ERROR, f"no answer in {seconds:g} s")
                checks.append(_advised(check, setting, address, frames_s))


def _advised(check: Check, setting: str, address: str, frames_s: list[float]) -> Check:
    if check.level is not Level.OK:
        advice = f"check {setting}, the cable and the other end; stop a node that has the port"
        return replace(check, values={"advice": advice})
    if setting == "video.address" and len(frames_s) > 1 and (span_s := frames_s[-1] - frames_s[0]) > 0:
        return replace(check, message=f"{check.message}, {(len(frames_s) - 1) / span_s:.0f} pictures a second")
    if setting in ("ship.nmea_out", "ship.cot") and not address.startswith(("tcp", "tls")):
        return replace(check, message=f"{check.message}; only a drill shows whether anything listens there")
    return check
