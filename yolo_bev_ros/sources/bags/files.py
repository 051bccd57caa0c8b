"""Which files make up a bag, and in which format each is."""

import re
from collections.abc import Callable
from pathlib import Path, PureWindowsPath
from typing import NamedTuple

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings.parameter_file import read_yaml_mapping
from yolo_bev_ros.sources.bags import mcap, ros1, sqlite
from yolo_bev_ros.sources.bags.compression import ZSTD_MAGIC, expand_zstd_file
from yolo_bev_ros.sources.bags.storage import DamagedError, Storage, full_type_name, read_at

METADATA = "metadata.yaml"
STORAGE_NAME = re.compile(r"(?P<series>[^.].*?)(_(?P<part>\d+))?(?P<kind>\.(db3|mcap|bag))(\.zstd|\.active)?", re.I)


def is_bag(path: Path) -> bool:
    if path.is_dir() or path.name == METADATA or STORAGE_NAME.fullmatch(path.name):
        return True
    return path.is_file() and read_at(path, 0, 16).startswith((mcap.MAGIC, ros1.MAGIC, sqlite.MAGIC))


class Contents(NamedTuple):
    files: list[Path]
    """In the order of recording."""
    types: dict[str, str]
    """By topic, from the metadata. As in rosbag2 they outrank the files', so editing them renames a type."""
    message_count: int
    """What the metadata promises."""


def find_contents(path: Path, report: Callable[[str], None]) -> Contents:
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if not path.is_dir():
        return Contents([path], {}, 0)
    listed = _read_metadata(path, report)
    return listed._replace(files=_storage_files(path, [file.name for file in listed.files], report))


def _storage_files(folder: Path, listed: list[str], report: Callable[[str], None]) -> list[Path]:
    present = {file.name for file in folder.iterdir() if file.is_file()}
    # Compression that was interrupted, or undone by a player, leaves both forms of a file.
    names = {name for name in present if not (name.endswith(".zstd") and name.removesuffix(".zstd") in present)}
    series = {_series_and_part(name)[0] for name in listed}
    found = [
        name
        for name in names
        if name in listed or (STORAGE_NAME.fullmatch(name) and (not series or _series_and_part(name)[0] in series))
    ]
    found = found or list(filter(STORAGE_NAME.fullmatch, names))
    if not found:
        raise InputError(f"{folder}: not a bag: it holds no .db3, .mcap or .bag file{_hint(folder)}")
    for name in listed:
        if not {name, name.removesuffix(".zstd")} & present:
            report(f"{name} is listed in {METADATA} but is missing")
    return [folder / name for name in sorted(found, key=_series_and_part)]


def _hint(folder: Path) -> str:
    inner = sorted(metadata.parent.name for metadata in folder.glob(f"*/{METADATA}"))
    return f"; give one of the bags inside it: {', '.join(inner)}" if inner else ""


def _series_and_part(name: str) -> tuple[str, int]:
    match = STORAGE_NAME.fullmatch(name)
    return (match["series"] + match["kind"], int(match["part"] or 0)) if match else (name, 0)


def _read_metadata(folder: Path, report: Callable[[str], None]) -> Contents:
    if (folder / METADATA).exists():
        try:
            metadata = read_yaml_mapping(folder / METADATA)["rosbag2_bagfile_information"]
            topics = [entry["topic_metadata"] for entry in metadata["topics_with_message_count"]]
            # Of a listed file only the name counts: old versions put the folder's first name before it.
            files = [folder / PureWindowsPath(listed).name for listed in metadata["relative_file_paths"]]
            types = {topic["name"]: full_type_name(str(topic["type"])) for topic in topics}
            return Contents(files, types, int(metadata["message_count"]))
        except (ValueError, KeyError, TypeError):
            report(f"{METADATA} is damaged, as when a recording is cut short; the files are read without it")
    elif not any(folder.glob("*.bag*")):
        report(f"there is no {METADATA}, as when a recording is cut short; the files are read without it")
    return Contents([], {}, 0)


def open_storage(path: Path, scratch: Path) -> Storage:
    """`scratch` is a file name that may be used until the bag is closed."""
    whole = True
    if read_at(path, 0, len(ZSTD_MAGIC)) == ZSTD_MAGIC:
        whole, path = expand_zstd_file(path, scratch), scratch
    start = read_at(path, 0, 16)
    if start.startswith(mcap.MAGIC):
        storage = mcap.open_mcap(path)
    elif start.startswith(ros1.MAGIC):
        storage = ros1.open_ros1(path)
    elif start.startswith(sqlite.MAGIC):
        storage = sqlite.open_sqlite(path, scratch)
    else:
        raise DamagedError("it is not an MCAP, SQLite or ROS 1 (format 2.0) file" if start else "it is empty")
    storage.cut_short |= not whole
    return storage
