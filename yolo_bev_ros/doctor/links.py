"""The video link and the links to the ship's equipment. They are opened, and no alert is sent."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import replace

from yolo_bev_ros.records import Check, Frame, Level, Record
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.ship.nmea.input import NmeaInput
from yolo_bev_ros.ship.systems import ShipSystems
from yolo_bev_ros.sources.video import VideoLink

SHIP_LINKS = {
    "NMEA in": "nmea_in",
    "NMEA out": "nmea_out",
    "Signal K": "signalk",
    "Cursor on Target": "cot",
    "webhook": "webhook",
}


class _Heard:
    """The latest check of each link of the ship or of one camera, and the times of the camera's frames."""

    def __init__(self) -> None:
        self.frames_s: list[float] = []
        self._latest: dict[str, Check] = {}

    def note(self, check: Check) -> None:
        self._latest[check.name] = check

    def count(self, record: Record) -> None:
        if isinstance(record, Frame):
            self.frames_s.append(record.time_s)

    def check(self, name: str, setting: str, address: str) -> Check:
        return _advised(
            self._latest.get(name) or Check(name, Level.ERROR, "no answer"), setting, address, self.frames_s
        )


@contextmanager
def trying_links(settings: Settings) -> Iterator[list[Check]]:
    """Keeps the links open while the caller waits, and then fills the list with a check for each."""
    checks: list[Check] = []
    ship, cameras = _Heard(), [(name, own.video, _Heard()) for name, own in settings.by_camera.items()]
    with ExitStack() as opened:
        opened.callback(ShipSystems(settings.ship, ship.note).close, 0.0)
        videos = [VideoLink(video, heard.count, heard.note) for _, video, heard in cameras]
        links: list[NmeaInput | VideoLink] = [NmeaInput(settings.ship, ship.count, ship.note), *videos]
        for link in links:
            link.start()
            opened.callback(link.stop)
        yield checks
        for camera_id, video, heard in cameras:
            if video.address:
                check = heard.check("video link", "video.address", video.address)
                checks.append(replace(check, name=f"{camera_id}: {check.name}") if camera_id else check)
        for name, field in SHIP_LINKS.items():
            if address := getattr(settings.ship, field):
                checks.append(ship.check(name, f"ship.{field}", address))


def _advised(check: Check, setting: str, address: str, frames_s: list[float]) -> Check:
    if check.level is not Level.OK:
        advice = f"check {setting}, the cable and the other end; stop a node that has the port"
        return replace(check, values={"advice": advice})
    if setting == "video.address" and len(frames_s) > 1 and (span_s := frames_s[-1] - frames_s[0]) > 0:
        return replace(check, message=f"{check.message}, {(len(frames_s) - 1) / span_s:.0f} pictures a second")
    if setting in ("ship.nmea_out", "ship.cot") and not address.startswith(("tcp", "tls")):
        return replace(check, message=f"{check.message}; only a drill shows whether anything listens there")
    return check
