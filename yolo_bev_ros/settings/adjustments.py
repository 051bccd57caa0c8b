"""The settings that may be changed while the watch runs."""

from collections.abc import Mapping
from typing import Any, TypeVar

from pydantic import ValidationError

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.settings.cameras import PREFIX, without_camera
from yolo_bev_ros.settings.section import Section

Part = TypeVar("Part", bound=Section)

WEATHER_PAIRS = (
    ("search.wind_speed_mps", "search.wind_from_deg"),
    ("search.current_speed_mps", "search.current_towards_deg"),
)
WEATHER = tuple(name for pair in WEATHER_PAIRS for name in pair)
DRONE_TRIMS = ("camera.mount_yaw_deg", "camera.mount_roll_deg")
TRIMS = ("camera.delay_s", "camera.pitch_trim_deg", *DRONE_TRIMS)


def adjustable(settings: Settings) -> list[str]:
    """Their whole names. A camera on another machine is adjusted there."""
    return [
        *WEATHER,
        *(
            f"{PREFIX}{camera_id}.{name}" if camera_id else name
            for camera_id, own in settings.by_camera.items()
            for name in TRIMS
            if not own.link.remote and not (own.fixed.is_set and name in DRONE_TRIMS)
        ),
    ]


def adjusted(settings: Settings, changes: Mapping[str, Any]) -> Settings:
    """The settings with all the changes, or else an InputError. None or "" gives a value its default again."""
    names = adjustable(settings)
    if unknown := [name for name in changes if name not in names]:
        raise InputError(f"{unknown[0]} cannot be changed while running; these can: {', '.join(names)}")
    search = _changed(settings.search, {name: value for name, value in changes.items() if name in WEATHER})
    cameras = {}
    for camera_id, own in settings.by_camera.items():
        prefix = f"{PREFIX}{camera_id}.camera." if camera_id else "camera."
        trims = {name: value for name, value in changes.items() if name.startswith(prefix)}
        cameras[camera_id] = own.model_copy(update={"camera": _changed(own.camera, trims)})
    changed = settings.model_copy(update={"cameras": cameras}) if settings.cameras else cameras[""]
    return changed.model_copy(update={"search": search})


def _changed(section: Part, changes: Mapping[str, Any]) -> Part:
    values = section.model_dump()
    for name, value in changes.items():
        if isinstance(value, bool):
            raise InputError(f"{name}: expected a number")
        field = without_camera(name).split(".")[1]
        values[field] = type(section).model_fields[field].default if value is None or value == "" else value
    try:
        return section.model_validate(values)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(": ".join([*map(str, fault["loc"]), fault["msg"].removeprefix("Value error, ")])) from None
