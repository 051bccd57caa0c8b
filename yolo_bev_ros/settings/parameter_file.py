"""Reads the node's parameter files where there is no ROS to do it."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import yaml

from yolo_bev_ros.errors import InputError

ROS_OWN_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides")


class _NoRepeatsLoader(yaml.SafeLoader):
    """PyYAML would silently drop the first of two sections with one name."""

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        names: set[str] = set()
        for key, _ in node.value:
            if str(key.value) in names:
                raise yaml.YAMLError(f"line {key.start_mark.line + 1}: {key.value} is given twice")
            names.add(str(key.value))
        return super().construct_mapping(node, deep)


def read_yaml_mapping(path: Path) -> dict[Any, Any]:
    try:
        document = yaml.load(path.read_bytes(), _NoRepeatsLoader)
    except (OSError, yaml.YAMLError) as error:
        raise InputError(f"{path}: {error}") from error
    if not isinstance(document, dict):
        raise InputError(f"{path}: expected 'name: value' lines")
    return document


def read_parameter_file(path: Path) -> dict[str, Any]:
    """Values by dotted name. Whatever stands above `ros__parameters` (namespace, node name) is dropped."""
    values: dict[str, Any] = {}
    for full_name, value in _flattened(read_yaml_mapping(path)):
        name = full_name.rpartition("ros__parameters.")[2]
        if not name.startswith(ROS_OWN_PARAMETERS) and values.setdefault(name, value) != value:
            raise InputError(f"{path}: {name} has two different values; keep the one for this drone")
    return values


def _flattened(mapping: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in mapping.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif value is not None:
            yield f"{prefix}{key}", value
