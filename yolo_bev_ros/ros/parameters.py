"""ROS parameters as settings. A wrong one gets a message and its default, as the watch must go on."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, pairwise
from pathlib import Path
from typing import Any

from rcl_interfaces.msg import ParameterDescriptor
from rclpy.node import Node

from yolo_bev_ros.addresses import shown
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.calibration import read_calibration_file
from yolo_bev_ros.ros.wire import check_topic_name
from yolo_bev_ros.settings import Settings, declared, salvage_settings
from yolo_bev_ros.settings.adjustments import adjustable
from yolo_bev_ros.settings.cameras import PREFIX, is_for_one_camera, without_camera
from yolo_bev_ros.settings.parameter_file import OCTAL, ROS_OWN_PARAMETERS, parameters_in, read_parameter_file
from yolo_bev_ros.sources.video.container import checked_address
from yolo_bev_ros.watch.camera import FindsBoxes
from yolo_bev_ros.watch.detectors import detector_for, uses_networks

GPU_RUNTIMES = ("gpu", "cuda", "tensorrt")


def read_settings(node: Node, arguments: Sequence[str]) -> tuple[Settings, list[str]]:
    """The settings, and a message for each parameter that could not be used."""
    # The public way to see every override would declare it, and so tell the whole network any password in it.
    overrides = node._parameter_overrides
    given = {name: given.value for name, given in overrides.items() if not name.startswith(ROS_OWN_PARAMETERS)}
    given |= _written_with_leading_zeros(arguments, given)
    problems = list(_meant_for_another_node(arguments, given, node.get_fully_qualified_name()))
    for name, value in list(given.items()):
        try:
            if value and isinstance(value, str) and (check := _check_for(without_camera(name))):
                check(value)
        except InputError as error:
            problems.append(f"{name}: {error}")
            del given[name]
    settings, rejected = salvage_settings(given)
    return settings, problems + rejected


def build_detectors(settings: Settings, problems: list[str]) -> tuple[Settings, dict[str, FindsBoxes]]:
    """One for each camera, with the settings that they use."""
    cameras, detectors = {}, dict[str, FindsBoxes]()
    for camera_id, own in settings.by_camera.items():
        if not uses_networks(own):
            cameras[camera_id], detectors[camera_id] = own, detector_for(own)
            continue
        own_problems: list[str] = []
        cameras[camera_id], detectors[camera_id] = build_detector(own, own_problems)
        problems += [f"{PREFIX}{camera_id}.{problem}" if camera_id else problem for problem in own_problems]
    return settings.model_copy(update={"cameras": cameras}) if settings.cameras else cameras[""], detectors


def build_detector(settings: Settings, problems: list[str]) -> tuple[Settings, Detector]:
    """Gives up as few settings as it must, and adds why to `problems`. A GPU that was asked for is never given up."""
    detection, defaults, errors = settings.detection, Settings().detection, []
    changed = [name for name in ("runtime", "search", "model") if getattr(detection, name) != getattr(defaults, name)]
    if detection.runtime in GPU_RUNTIMES:
        changed.remove("runtime")
    for given_up in (names for count in range(len(changed) + 1) for names in combinations(changed, count)):
        tried = detection.model_copy(update={name: getattr(defaults, name) for name in given_up})
        try:
            detector = Detector(tried)
        except InputError as error:
            errors.append(error)
        else:
            problems += [f"{' and '.join(f'detection.{name}' for name in given_up)}: {errors[0]}"] if errors else []
            return settings.model_copy(update={"detection": tried}), detector
    raise errors[-1]


def declare_settings(node: Node, settings: Settings) -> None:
    """Shows the values in use to `ros2 param`."""
    parameters = _declarations(settings)
    for camera_id, own in settings.cameras.items():
        parameters += [
            (f"{PREFIX}{camera_id}.{name}", *rest) for name, *rest in _declarations(own) if is_for_one_camera(name)
        ]
    changeable = adjustable(settings)
    for name, _, descriptor in parameters:
        # An unset value is an empty string, and a number may be typed with no decimal point.
        descriptor.read_only, descriptor.dynamic_typing = name not in changeable, name in changeable
    node.declare_parameters("", parameters, ignore_override=True)


def _declarations(settings: Settings) -> list[Any]:
    sections = settings.model_dump(mode="json")
    parameters: list[Any] = []
    for name, field in declared().items():
        section_name, field_name = name.split(".")
        value = sections[section_name][field_name]
        if isinstance(value, str) and (not field.repr or "://" in value):
            value = shown(value)
        descriptor = ParameterDescriptor(description=field.description or "")
        parameters.append((name, "" if value is None else value, descriptor))
    return parameters


def _check_for(name: str) -> Callable[[str], Any] | None:
    """What a setting's type cannot tell."""
    if name.endswith("_topic"):
        return check_topic_name
    checks: dict[str, Callable[[str], Any]] = {
        "camera.calibration_file": lambda path: read_calibration_file(Path(path)),
        "video.address": checked_address,
    }
    return checks.get(name)


def _written_with_leading_zeros(arguments: Sequence[str], given: dict[str, Any]) -> dict[str, Any]:
    """ROS reads the bearing 045 as octal, and gives 37. This finds such values again as they were written."""
    written: list[tuple[str, Any]] = []
    for flag, argument in pairwise(arguments):
        if flag == "--params-file":
            with contextlib.suppress(InputError):
                written += parameters_in(Path(argument))
        elif flag in ("-p", "--param"):
            name, _, text = argument.partition(":=")
            written.append((name.rpartition(":")[2], int(text) if text.isdecimal() and text[0] != "0" else text))
    # Of the values that ROS may have taken, the last one counts.
    return {name: value for name, value in written if isinstance(given.get(name), int) and _octal(value) == given[name]}


def _octal(value: Any) -> Any:
    return int(value.replace("_", ""), 8) if isinstance(value, str) and OCTAL.fullmatch(value) else value


def _meant_for_another_node(arguments: Sequence[str], given: dict[str, Any], node_name: str) -> Iterator[str]:
    """ROS ignores, without a word, whatever stands under another node's name."""
    for flag, path in pairwise(arguments):
        if flag == "--params-file":
            with contextlib.suppress(InputError):  # such as different values for several drones
                ours = {name for name in read_parameter_file(Path(path)) if without_camera(name) in declared()}
                if ours and not ours & given.keys():
                    yield f"{path}: not used, as its settings are not under {node_name} or /**"
