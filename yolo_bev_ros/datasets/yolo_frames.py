"""Frames from YOLO-format folders: a text file of boxes for each picture, and the class names in a list."""

import math
import os
import re
from pathlib import Path

import yaml

from yolo_bev_ros.datasets.files import PICTURE_SUFFIXES, Tree, stem_of
from yolo_bev_ros.datasets.flights import flight_by_name, part_named_in
from yolo_bev_ros.datasets.frames import Box, LabelledFrame
from yolo_bev_ros.errors import InputError

NAMES_KEY = re.compile(r"\bnames['\"]?\s*:")
MAX_TEXT_BYTES = 4 << 20
LARGEST_FRACTION = 1.5  # a box may hang over the edge, but one in pixels is far beyond


def find_class_list(tree: Tree) -> Path | None:
    lists = [Path(path) for path in tree.with_suffix(".yaml", ".yml") if NAMES_KEY.search(_text(Path(path)))]
    lists += map(Path, tree.with_suffix(".names", f"{os.sep}classes.txt"))
    if len({tuple(read_class_list(path).items()) for path in lists}) > 1:
        raise InputError(f"{tree.root}: its class lists differ ({', '.join(map(str, lists))}): give the one to use")
    return lists[0] if lists else None


def read_class_list(path: Path) -> dict[int, str]:
    is_yaml = path.suffix.lower() in (".yaml", ".yml")
    names = _names_in_yaml(path) if is_yaml else dict(enumerate(map(str.strip, _text(path).strip().splitlines())))
    if not names:
        raise InputError(f"{path}: it names no class")
    if blank := [class_id for class_id, name in names.items() if not name]:
        raise InputError(f"{path}: class {blank[0]} has no name")
    return names


def _names_in_yaml(path: Path) -> dict[int, str]:
    try:
        names = yaml.load(_text(path), yaml.BaseLoader)["names"]
        if isinstance(names, str):
            raise TypeError
        return {
            int(key): name.strip() for key, name in (names.items() if isinstance(names, dict) else enumerate(names))
        }
    except yaml.MarkedYAMLError as error:
        line = f"line {error.problem_mark.line + 1}: " if error.problem_mark else ""
        raise InputError(f"{path}: {line}not YAML: {error.problem}") from None
    except (yaml.YAMLError, TypeError, KeyError, ValueError, AttributeError, RecursionError):
        raise InputError(f"{path}: expected YAML with `names:` and a list of the classes") from None


def yolo_frames(tree: Tree, names: dict[int, str], notes: list[str]) -> list[LabelledFrame]:
    """A picture with no label file is empty, unless its whole folder has none: then nobody has labelled it."""
    label_files = {path[:-4]: path for path in tree.with_suffix(".txt")}
    labelled = {path: _label_file(path, label_files) for path in tree.with_suffix(*PICTURE_SUFFIXES)}
    labelled_folders = {path.rpartition(os.sep)[0] for path, label_file in labelled.items() if label_file}
    frames = []
    for path, label_file in labelled.items():
        if path.rpartition(os.sep)[0] in labelled_folders:
            folders = tree.folders_to(path)
            part = part_named_in(*folders)
            flight = flight_by_name(stem_of(path), folders, tree.root.name, part)
            boxes = _read_boxes(Path(label_file), names) if label_file else ()
            frames.append(LabelledFrame(path, flight, boxes, part, in_fractions=True))
    if unlabelled := len(labelled) - len(frames):
        notes.append(
            f"{tree.root}: {unlabelled} pictures are left out, as their folders have no label files; "
            "if they show nothing afloat, give one in each folder an empty label file"
        )
    return frames


def _label_file(picture: str, label_files: dict[str, str]) -> str | None:
    beside = picture.rpartition(".")[0]
    apart = f"{os.sep}labels{os.sep}".join(beside.rsplit(f"{os.sep}images{os.sep}", 1))
    return label_files.get(apart) or label_files.get(beside)


def _read_boxes(path: Path, names: dict[int, str]) -> tuple[Box, ...]:
    boxes = []
    for number, line in enumerate(_text(path).splitlines(), 1):
        if words := line.partition("#")[0].split():
            try:
                boxes.append(_box(words, names))
            except ValueError as error:
                raise InputError(f"{path}: line {number}: {error}") from None
    return tuple(dict.fromkeys(boxes))


def _box(words: list[str], names: dict[int, str]) -> Box:
    """From class, x, y, width, height and perhaps a score; or from class and the corners of an outline."""
    class_id, *values = map(float, words)
    if class_id not in names:
        raise ValueError(f"class {words[0]} is not among the {len(names)} that are named")
    if len(values) in (4, 5) and min(values[2:4]) >= 0:
        x, y, width, height = values[:4]
        values = [x - width / 2, y - height / 2, x + width / 2, y + height / 2]
    elif len(values) < 6 or len(values) % 2:
        raise ValueError("expected a class, then x, y, width and height")
    if not all(math.isfinite(value) and abs(value) <= LARGEST_FRACTION for value in values):
        raise ValueError("coordinates must be fractions of the picture, from 0 to 1")
    return min(values[::2]), min(values[1::2]), max(values[::2]), max(values[1::2]), names[int(class_id)], False


def _text(path: Path) -> str:
    if path.stat().st_size > MAX_TEXT_BYTES:
        raise InputError(f"{path}: a label file or class list may be {MAX_TEXT_BYTES >> 20} MB at most")
    try:
        return path.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InputError(f"{path}: not text saved as UTF-8") from None
