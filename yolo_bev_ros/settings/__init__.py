"""Every setting, declared once. A setting's name is "section.field" in ROS, in files and on the command line."""

from collections.abc import Mapping
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from pydantic import Field, ValidationError
from pydantic.fields import FieldInfo

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings.alerts import AlertSettings
from yolo_bev_ros.settings.camera import CameraSettings
from yolo_bev_ros.settings.cameras import PREFIX, split_by_camera
from yolo_bev_ros.settings.console import ConsoleSettings
from yolo_bev_ros.settings.detection import DetectionSettings
from yolo_bev_ros.settings.fixed import FixedSettings, HullSettings
from yolo_bev_ros.settings.follower import FollowerSettings
from yolo_bev_ros.settings.inputs import InputSettings
from yolo_bev_ros.settings.link import LinkSettings
from yolo_bev_ros.settings.node import NodeSettings
from yolo_bev_ros.settings.parameter_file import read_parameter_file
from yolo_bev_ros.settings.position import PositionSettings
from yolo_bev_ros.settings.search import SearchSettings
from yolo_bev_ros.settings.section import Section
from yolo_bev_ros.settings.ship import ShipSettings
from yolo_bev_ros.settings.thermal import ThermalSettings
from yolo_bev_ros.settings.video import VideoSettings


class Settings(Section):
    inputs: InputSettings = InputSettings()
    video: VideoSettings = VideoSettings()
    camera: CameraSettings = CameraSettings()
    fixed: FixedSettings = FixedSettings()
    thermal: ThermalSettings = ThermalSettings()
    link: LinkSettings = LinkSettings()
    hull: HullSettings = HullSettings()
    detection: DetectionSettings = DetectionSettings()
    position: PositionSettings = PositionSettings()
    alerts: AlertSettings = AlertSettings()
    search: SearchSettings = SearchSettings()
    follower: FollowerSettings = FollowerSettings()
    console: ConsoleSettings = ConsoleSettings()
    ship: ShipSettings = ShipSettings()
    node: NodeSettings = NodeSettings()
    cameras: dict[str, "Settings"] = Field(default_factory=dict)
    """The whole settings of each named camera: the ship's, with whatever stands under `cameras.NAME` on top."""

    @property
    def by_camera(self) -> dict[str, "Settings"]:
        """With no named cameras there is one, whose name is empty."""
        return self.cameras or {"": self}


SECTIONS = {name: field for name, field in Settings.model_fields.items() if name != "cameras"}


def declared() -> dict[str, FieldInfo]:
    return {
        f"{section_name}.{name}": field
        for section_name, section in SECTIONS.items()
        for name, field in type(section.default).model_fields.items()
    }


def salvage_settings(values: Mapping[str, Any]) -> tuple[Settings, list[str]]:
    """Settings from the values that are right, and a message for each that is not. "" or None leaves one unset."""
    shared, cameras, problems = split_by_camera(values)
    settings, shared_problems = _salvage_sections(shared)
    by_camera = {}
    for camera_id, own in cameras.items():
        by_camera[camera_id], own_problems = _salvage_sections(shared | own)
        problems += [f"{PREFIX}{camera_id}.{problem}" for problem in own_problems if problem not in shared_problems]
    drones_first = dict(sorted(by_camera.items(), key=lambda named: named[1].fixed.is_set))
    return settings.model_copy(update={"cameras": drones_first}), shared_problems + problems


def _salvage_sections(values: Mapping[str, Any]) -> tuple[Settings, list[str]]:
    fields, problems = declared(), []
    sections: dict[str, dict[str, Any]] = {name: {} for name in SECTIONS}
    for name, value in values.items():
        if name not in fields:
            problems.append(_unknown(name, list(fields)))
        elif value is not None and value != "":
            section_name, field_name = name.split(".")
            sections[section_name][field_name] = value
    while True:
        try:
            return Settings.model_validate(sections), problems
        except ValidationError as error:
            # The value is left out of the message, as an address may hold a password.
            fault = error.errors()[0]
            path = [str(part) for part in fault["loc"][:2]]
            problems.append(f"{'.'.join(path)}: {fault['msg'].removeprefix('Value error, ')}")
            if len(path) == 1:
                sections[path[0]] = {}
            else:
                del sections[path[0]][path[1]]


def load_settings(parameter_file: Path | None = None, overrides: Mapping[str, Any] | None = None) -> Settings:
    """Defaults, then a ROS parameter file, then the overrides that are not None. Any wrong value is an InputError."""
    values = read_parameter_file(parameter_file) if parameter_file else {}
    values.update({name: value for name, value in (overrides or {}).items() if value is not None})
    settings, problems = salvage_settings(values)
    if problems:
        raise InputError("; ".join(problems))
    return settings


def _unknown(name: str, known: list[str]) -> str:
    alike = [other for other in known if other.endswith(f".{name}")] or get_close_matches(name, known, 1)
    return f"{name}: no such setting" + (f" (did you mean {alike[0]}?)" if alike else "")
