"""Reads the node's parameter files where there is no ROS to do it."""

import re
from collections.abc import Iterator
from itertools import chain
from pathlib import Path
from typing import Any

import yaml

from yolo_bev_ros.errors import InputError

ROS_OWN_PARAMETERS = ("use_sim_time", "start_type_description_service", "qos_overrides")
MAX_FILE_BYTES, MAX_VALUES = 8 << 20, 300_000
OCTAL = re.compile(r"[-+]?0[0-7_]+")


class _CarefulLoader(yaml.SafeLoader):
    def construct_object(self, node: yaml.Node, deep: bool = False) -> Any:
        """YAML would read the bearing 045 as octal, and 50:30 in base 60. As text, each is judged by its setting."""
        is_number = node.tag.endswith((":int", ":float")) and isinstance(node.value, str)
        if is_number and (OCTAL.fullmatch(node.value) or ":" in node.value):
            return node.value
        return super().construct_object(node, deep)

    def construct_document(self, node: yaml.Node) -> Any:
        _check_size(node)
        return super().construct_document(node)

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict[Any, Any]:
        """PyYAML would silently drop the first of two sections with one name."""
        names: set[str] = set()
        for key, _ in node.value:
            if str(key.value) in names:
                raise yaml.YAMLError(f"line {key.start_mark.line + 1}: {key.value} is given twice")
            names.add(str(key.value))
        return super().construct_mapping(node, deep)


def _check_size(root: yaml.Node) -> None:
    """With aliases, a few lines can stand for billions of values, or for a list that holds itself."""
    nodes = [root]
    for node in nodes:
        if not isinstance(node, yaml.ScalarNode):
            nodes += chain.from_iterable(node.value) if isinstance(node, yaml.MappingNode) else node.value
        if len(nodes) > MAX_VALUES:
            raise yaml.YAMLError(f"it holds over {MAX_VALUES:,} values")


def read_yaml_mapping(path: Path) -> dict[Any, Any]:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise yaml.YAMLError(f"a YAML file may be {MAX_FILE_BYTES >> 20} MB at most")
        document = yaml.load(path.read_bytes(), _CarefulLoader)
    except RecursionError:
        raise InputError(f"{path}: it is nested too deeply") from None
    except Exception as error:  # for a value such as 2024-13-45 or !!int x, PyYAML passes on Python's own errors
        raise InputError(f"{path}: {error}") from error
    if not isinstance(document, dict):
        raise InputError(f"{path}: expected 'name: value' lines")
    return document


def read_parameter_file(path: Path) -> dict[str, Any]:
    """Values by dotted name. Whatever stands above `ros__parameters` (namespace, node name) is dropped."""
    values: dict[str, Any] = {}
    for name, value in parameters_in(path):
        if not name.startswith(ROS_OWN_PARAMETERS) and values.setdefault(name, value) != value:
            raise InputError(f"{path}: {name} has two different values; keep the one for this drone")
    return values


def parameters_in(path: Path) -> list[tuple[str, Any]]:
    """Each dotted name and its value, for whichever node."""
    return [(name.rpartition("ros__parameters.")[2], value) for name, value in _flattened(read_yaml_mapping(path))]


def _flattened(mapping: dict[Any, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for key, value in mapping.items():
        if isinstance(value, dict):
            yield from _flattened(value, f"{prefix}{key}.")
        elif value is not None:
            yield f"{prefix}{key}", value
