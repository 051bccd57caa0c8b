"""Tells the incident log which model each camera uses, and when it was watching, blind or on standby."""

from collections.abc import Iterable, Iterator

from yolo_bev_ros import __version__
from yolo_bev_ros.records import Level
from yolo_bev_ros.records.notes import LogNote
from yolo_bev_ros.watch.camera import CameraWatch

BLINDING_CHECKS = ("link", "camera", "model", "view")


class CameraNotes:
    """Gives a note only when something has changed."""

    def __init__(self) -> None:
        self._standings: dict[str, str] = {}

    def changes(self, cameras: Iterable[CameraWatch], standby: bool, time_s: float) -> Iterator[LogNote]:
        """The versions come first, once for each run."""
        for camera in cameras:
            standing, cause = _standing(camera, standby)
            if camera.id not in self._standings:
                yield LogNote(time_s, "version", camera.id, f"yolo_bev_ros {__version__}; {camera.model_version}")
            if self._standings.get(camera.id) != standing:
                self._standings[camera.id] = standing
                yield LogNote(time_s, "camera", camera.id, f"{standing}: {cause}" if cause else standing)


def _standing(camera: CameraWatch, standby: bool) -> tuple[str, str]:
    if standby:
        return "on standby", ""
    state, checks = camera.state(standby)
    for check in checks:
        if check.level is Level.ERROR and check.name.removeprefix(f"{camera.id}: ") in BLINDING_CHECKS:
            return "blind", check.message
    if state.searching:
        return "watching", ""
    return "not searching", "the drone is on deck" if camera.is_on_deck else ""
