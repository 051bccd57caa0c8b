"""Opens whatever a user calls a recording: a bag, a video file, a stream or a still."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal

from yolo_bev_ros.addresses import resolve_address, shown
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Record
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.sources.bags import Bag, is_bag, open_bag
from yolo_bev_ros.sources.bags.cameras import CamerasRecords
from yolo_bev_ros.sources.pictures import STILL_SUFFIXES
from yolo_bev_ros.sources.read_ahead import read_ahead
from yolo_bev_ros.sources.video import is_stream, open_video, read_still


@dataclass
class Recording:
    """Iterate it for records in arrival order. Close it, or use it in a `with`."""

    kind: Literal["bag", "video", "stream", "still"]
    path: Path | None
    """None for a stream."""
    name: str
    """Safe to show: it holds no credentials."""
    records: Iterable[Record]
    frame_count: int | None
    notes: list[str] = field(default_factory=list)
    """What the user should know, such as that it was cut short. It grows as the records are read."""
    topics: dict[str, str] = field(default_factory=dict)
    """A bag's topic for each role."""
    bag: Bag | None = None

    def __iter__(self) -> Iterator[Record]:
        # A stream has its own thread, and reading ahead of it would only make its frames older.
        return iter(self.records) if self.kind == "stream" else read_ahead(self.records)

    def __enter__(self) -> "Recording":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        if self.bag:
            self.bag.close()


def open_recording(path_or_address: Path | str, settings: Settings) -> Recording:
    address = resolve_address(str(path_or_address))
    if settings.cameras and not is_bag(Path(address.removeprefix("file://")).expanduser()):
        raise InputError(f"{shown(address)}: the settings name cameras, so this must be a bag that holds their topics")
    if is_stream(address):
        stream = open_video(address, settings.video)
        return Recording("stream", None, shown(address), stream, None, stream.notes)
    path = Path(address.removeprefix("file://")).expanduser()
    if not path.exists():
        raise InputError(f"{shown(address.removeprefix('file://'))}: no such file or folder")
    if is_bag(path):
        return _open_bag_recording(path, settings)
    if path.suffix.lower() in STILL_SUFFIXES:
        return Recording("still", path, path.name, list(read_still(path, settings.video)), 1)
    video = open_video(path, settings.video)
    return Recording("video", path, path.name, video, video.frame_count, video.notes)


def _open_bag_recording(path: Path, settings: Settings) -> Recording:
    bag = open_bag(path)
    try:
        records = CamerasRecords(bag, settings)
    except InputError:
        bag.close()
        raise
    topics: dict[str, str] = {role: topic.name for role, topic in records.topics.items()}
    if "body_attitude" in topics and "attitude" not in topics and settings.camera.mount_pitch_deg is None:
        bag.report(
            f"{topics['body_attitude']} is taken for the airframe's attitude, which leaves the camera's unknown; "
            "set camera.mount_pitch_deg for a fixed camera, or inputs.attitude_topic if it is the camera's own"
        )
    return Recording("bag", bag.path, bag.path.resolve().name, records, records.frame_count, bag.problems, topics, bag)
