"""Where the results go, such that nothing of the user's is overwritten."""

import os
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from yolo_bev_ros.batch.inputs import OUTPUT_MARKER, Input
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.notation import numbered

_RESULTS_START = re.compile(rb'\s*(\[\s*(\]|\{\s*"image_id")|$)')
INDEX_START = '{"info": {"description": "The images and categories of yolo-bev detect"}'


@dataclass(frozen=True)
class Destination:
    results: Path
    index: Path | None
    """Says what the ids in the results mean. None if an annotation file does."""
    pictures: Path | None


def prepare_destination(out: Path | None, inputs: Sequence[Input], with_index: bool, draw: bool) -> Destination:
    """`out` is a results file or a folder. Earlier results there are replaced; anything else is an InputError."""
    if out is None:
        out = next(folder for folder in map(Path, numbered("detections")) if not folder.exists())
    if out.suffix.lower() == ".json":
        results, pictures = out, out.with_name(f"{out.stem}_annotated")
    elif out.is_file():
        raise InputError(f"--out {out}: expected a folder, or a file name ending in .json")
    else:
        results, pictures = out / "results.json", out / "annotated"
    index = results.with_name(f"{results.stem}_images.json")
    if not _RESULTS_START.match(_start_of(results)):
        raise InputError(f"{results} holds something other than COCO results, so it is not overwritten")
    if with_index and not INDEX_START.encode().startswith(_start_of(index)[: len(INDEX_START)]):
        raise InputError(f"{index} is not from an earlier run, so it is not overwritten")
    if draw:
        _claim(pictures, inputs)
    results.parent.mkdir(parents=True, exist_ok=True)
    return Destination(results, index if with_index else None, pictures if draw else None)


def annotated_names(inputs: Sequence[Input]) -> list[Path]:
    """A name of its own for each input, which keeps as much of its folder as tells the inputs apart."""
    paths = [Path(os.path.abspath(each.path)) for each in inputs]  # noqa: PTH100  (a link keeps its own name)
    root = os.path.commonpath([path.parent for path in paths])
    names, taken = [], set()
    for each, path in zip(inputs, paths, strict=True):
        suffix = ".jpg" if each.is_picture else ".mp4"
        choices = (path.relative_to(root).with_name(stem + suffix) for stem in numbered(path.stem))
        names.append(next(name for name in choices if str(name).casefold() not in taken))
        taken.add(str(names[-1]).casefold())
    return names


def _start_of(path: Path) -> bytes:
    if not path.exists():
        return b""
    with path.open("rb") as file:
        return file.read(256)


def _claim(folder: Path, inputs: Sequence[Input]) -> None:
    resolved = folder.resolve()
    if any(each.path.resolve().is_relative_to(resolved) for each in inputs):
        raise InputError(f"the annotated pictures would go in {folder}, which holds inputs: choose another --out")
    if folder.exists() and any(folder.iterdir()) and not (folder / OUTPUT_MARKER).exists():
        raise InputError(f"{folder} holds files that are not from an earlier run: choose another --out")
    folder.mkdir(parents=True, exist_ok=True)
    (folder / OUTPUT_MARKER).touch()
