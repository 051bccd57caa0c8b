"""Which files to search, and which image of an annotation file each one is."""

import os
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from yolo_bev_ros.datasets.coco_files import CocoFile, CocoImage
from yolo_bev_ros.sources.pictures import STILL_SUFFIXES, VIDEO_SUFFIXES

OUTPUT_MARKER = ".yolo-bev-output"
"""Lies in each folder of annotated pictures, so that a later run neither searches it nor takes it for the user's."""


@dataclass(frozen=True)
class Input:
    path: Path
    coco_image: CocoImage | None = None

    @property
    def is_picture(self) -> bool:
        return self.coco_image is not None or self.path.suffix.lower() in STILL_SUFFIXES


@dataclass
class Inputs:
    files: list[Input] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def list_inputs(paths: Iterable[Path]) -> Inputs:
    """The files named, and the pictures and videos in the folders named and below them; each once."""
    inputs = Inputs()
    unique: dict[str, Input] = {}
    for path in paths:
        files = _media_in(path, inputs.problems) if path.is_dir() else [path] if path.is_file() else []
        if not files:
            inputs.problems.append(f"{path}: {'no pictures or videos here' if path.exists() else 'no such file'}")
        for file in files:
            unique.setdefault(os.path.abspath(file), Input(file))  # noqa: PTH100  (a link keeps its own name)
    inputs.files = list(unique.values())
    return inputs


def list_coco_inputs(coco: CocoFile, paths: Sequence[Path] = ()) -> Inputs:
    """The annotation file's pictures: those under the paths or, with none, all of them."""
    if not paths:
        return Inputs([Input(coco.picture_path(image), image) for image in coco.images])
    given = list_inputs(paths)
    pairs, images, files = _paired(coco, [each.path for each in given.files])
    if files:
        given.problems.append(f"{files[0]}{_and_more(files)}: no single image of {coco.path} has this name")
    if images and not all(path.is_file() for path in paths):
        given.problems.append(
            f"{images[0].file_name}{_and_more(images)}: in {coco.path}, but not under the given paths"
        )
    return Inputs([Input(pairs[image.id], image) for image in coco.images if image.id in pairs], given.problems)


def _media_in(folder: Path, problems: list[str]) -> list[Path]:
    def complain(error: OSError) -> None:
        problems.append(f"{error.filename}: {error.strerror}")

    files = []
    for parent, folders, names in os.walk(folder, onerror=complain):
        folders[:] = [name for name in folders if name[0] != "." and not Path(parent, name, OUTPUT_MARKER).exists()]
        files += [Path(parent, name) for name in names if name[0] != "."]  # such as the ._ files that macOS leaves
    return sorted(file for file in files if file.suffix.lower() in (*STILL_SUFFIXES, *VIDEO_SUFFIXES))


def _paired(coco: CocoFile, files: list[Path]) -> tuple[dict[int | str, Path], list[CocoImage], list[Path]]:
    """Each image's file, and the images and files left over. Clips often reuse names, so longer likenesses go first."""
    pairs: dict[int | str, Path] = {}
    images = coco.images

    def pair_by(image_key: Callable[[CocoImage], object], file_key: Callable[[Path], object]) -> None:
        nonlocal images, files
        groups: defaultdict[object, tuple[list[CocoImage], list[Path]]] = defaultdict(lambda: ([], []))
        for image in images:
            groups[image_key(image)][0].append(image)
        for file in files:
            groups[file_key(file)][1].append(file)
        pairs.update({alike[0].id: found[0] for alike, found in groups.values() if len(alike) == len(found) == 1})
        taken = set(pairs.values())
        images, files = [image for image in images if image.id not in pairs], [f for f in files if f not in taken]

    pair_by(lambda image: coco.picture_path(image).resolve(), Path.resolve)
    for depth in range(max((len(image.path.parts) for image in images), default=0), 0, -1):
        pair_by(lambda image: image.path.parts[-depth:], lambda file: file.absolute().parts[-depth:])  # noqa: B023
    return pairs, images, files


def _and_more(things: Sequence[object]) -> str:
    return f" and {len(things) - 1} more" if len(things) > 1 else ""
