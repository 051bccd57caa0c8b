"""Which files make up a bag, and in which format each is."""

import re
from collections.abc import Callable
from pathlib import Path

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings.parameter_file import read_yaml_mapping
from yolo_bev_ros.sources.bags import mcap, ros1, sqlite
from yolo_bev_ros.sources.bags.compression import ZSTD_MAGIC, expand_zstd_file
from yolo_bev_ros.sources.bags.storage import DamagedError, Storage, read_at

METADATA = "metadata.yaml"
STORAGE_NAME = re.compile(r"(?P<series>[^.].*?)(_(?P<part>\d+))?(?P<kind>\.(db3|mcap|bag))(\.zstd|\.active)?", re.I)


def is_bag(path: Path) -> bool:
    if path.is_dir() or path.name == METADATA or STORAGE_NAME.fullmatch(path.name):
        return True
    return path.is_file() and read_at(path, 0, 16).startswith((mcap.MAGIC, ros1.MAGIC, sqlite.MAGIC))


def storage_files(path: Path, report: Callable[[str], None]) -> list[Path]:
    """In the order of recording."""
    if not path.exists():
        raise InputError(f"{path}: no such file or folder")
    if path.is_file() and path.name != METADATA:
        return [path]
    folder = path if path.is_dir() else path.parent
    listed = _listed_names(folder, report)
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


def _listed_names(folder: Path, report: Callable[[str], None]) -> list[str]:
    """Only the names count: old versions put the folder's first name before them."""
    if not (folder / METADATA).exists():
        if not any(folder.glob("*.bag*")):
            report(f"there is no {METADATA}, as when a recording is cut short; the files are read without it")
        return []
    try:
        paths = read_yaml_mapping(folder / METADATA)["rosbag2_bagfile_information"]["relative_file_paths"]
        return [re.split(r"[/\\]", listed)[-1] for listed in paths]
    except (InputError, KeyError, TypeError):
        report(f"{METADATA} is damaged, as when a recording is cut short; the files are read without it")
        return []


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
