"""Gives each camera the detector that its settings ask for."""

from collections.abc import Mapping

from yolo_bev_ros.detection import Detector
from yolo_bev_ros.detection.thermal import ThermalDetector
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.watch.camera import FindsBoxes
from yolo_bev_ros.watch.remote import DetectsElsewhere


def uses_networks(settings: Settings) -> bool:
    """Whether the camera's pictures go through the model, in this node."""
    return not (settings.thermal.is_set or settings.link.remote)


def detector_for(settings: Settings) -> FindsBoxes:
    """For one camera's settings."""
    if uses_networks(settings):
        return Detector(settings.detection)
    return DetectsElsewhere() if settings.link.remote else ThermalDetector()


def detectors_for(
    settings: Settings, given: FindsBoxes | Mapping[str, FindsBoxes] | None = None
) -> dict[str, FindsBoxes]:
    """By camera: those that are given, and new ones for the rest. A detector follows one video, so none is shared."""
    if given is not None and not isinstance(given, Mapping):
        if len(settings.by_camera) > 1:
            raise InputError("each camera needs a detector of its own: give them by the cameras' names")
        given = dict.fromkeys(settings.by_camera, given)
    return {name: (given or {}).get(name) or detector_for(own) for name, own in settings.by_camera.items()}
