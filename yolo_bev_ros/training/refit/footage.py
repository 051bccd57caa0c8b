"""Pictures from whatever footage a user has: videos, bags, photographs, and folders of them."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Frame, Image
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.sources.bags.files import METADATA, is_bag
from yolo_bev_ros.sources.pictures import STILL_SUFFIXES, VIDEO_SUFFIXES, read_picture
from yolo_bev_ros.sources.recordings import open_recording

FRAME_EVERY_S = 0.5


def list_footage(paths: Sequence[Path]) -> list[Path]:
    """Each file or bag that is named, or lies in a folder that is."""
    found = []
    for path in paths:
        if not path.exists():
            raise InputError(f"{path}: no such file or folder")
        if not (own := _footage_in(path) if path.is_dir() else [path]):
            raise InputError(f"{path}: no videos, bags or pictures here")
        found += own
    return list(dict.fromkeys(found))


def _footage_in(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path] if path.suffix.lower() in (*STILL_SUFFIXES, *VIDEO_SUFFIXES) or is_bag(path) else []
    if (path / METADATA).is_file():
        return [path]
    children = [child for child in sorted(path.glob("[!.]*")) if not (child.is_dir() and child.is_symlink())]
    return [each for child in children for each in _footage_in(child)]


def pictures_of(path: Path, settings: Settings) -> Iterator[Image]:
    """A photograph, or a recording's frames at intervals."""
    if path.suffix.lower() in STILL_SUFFIXES:
        yield read_picture(path)
        return
    with open_recording(path, settings) as recording:
        taken_s = None
        for record in recording:
            if isinstance(record, Frame) and (taken_s is None or abs(record.time_s - taken_s) >= FRAME_EVERY_S):
                taken_s = record.time_s
                yield record.image
        if taken_s is None:
            raise InputError("; ".join([f"{path}: no frame can be read", *recording.notes]))
