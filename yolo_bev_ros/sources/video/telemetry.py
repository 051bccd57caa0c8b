"""The positions in a video, a subtitle file, raw KLV or a still, with no picture decoded."""

from collections.abc import Callable, Iterator
from pathlib import Path

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings.video import VideoSettings
from yolo_bev_ros.sources.pictures import STILL_SUFFIXES
from yolo_bev_ros.sources.video import klv
from yolo_bev_ros.sources.video.container import is_stream
from yolo_bev_ros.sources.video.files import UNKNOWN_ZONE, VideoFile
from yolo_bev_ros.sources.video.sample import Sample
from yolo_bev_ros.sources.video.still import still_sample
from yolo_bev_ros.sources.video.subtitles import read_subtitles

CHUNK_BYTES = 65_536


def read_samples(path: Path, settings: VideoSettings, note: Callable[[str], None]) -> Iterator[Sample]:
    """Those with a position. If there is none, an InputError says why."""
    notes: list[str] = []
    source, nothing = _source(path, settings, notes)
    placed = unplaced = 0
    local_clock = False
    for sample in source:
        if sample.fix():
            placed, local_clock = placed + 1, local_clock or (sample.date_s is not None and not sample.date_is_utc)
            yield sample
        else:
            unplaced += 1
    if not placed:
        entries = "its one entry holds" if unplaced == 1 else f"its {unplaced} entries hold"
        cause = f"{entries} no GPS position, or only 0,0" if unplaced else nothing
        raise InputError(f"{path}: no position: " + ("; ".join(notes) if notes and not unplaced else cause))
    if unplaced:
        notes.append(f"{unplaced} of {placed + unplaced} entries hold no position, and are left out")
    if local_clock and not any(UNKNOWN_ZONE in text for text in notes):
        notes.append(UNKNOWN_ZONE)
    for text in notes:
        note(text)


def _source(path: Path, settings: VideoSettings, notes: list[str]) -> tuple[Iterator[Sample], str]:
    """The samples, and what to say should there be none."""
    if not path.is_file() or is_stream(str(path)):
        raise InputError(f"{path}: expected a video, subtitle, KLV, picture or NMEA file, or a bag")
    with path.open("rb") as file:
        head = file.read(len(klv.KEY))
    suffix = path.suffix.lower()
    if not head:
        return iter(()), "the file is empty"
    if suffix in (".srt", ".vtt", ".txt"):
        return iter(read_subtitles(path, settings)), "it holds no subtitle entry with a time and text"
    if suffix in STILL_SUFFIXES:
        sample = still_sample(path, settings)
        return iter([sample] if sample.fix() else []), "its EXIF and XMP hold no GPS position"
    if suffix in (".bin", ".klv") or head in (klv.KEY, klv.OLDER_KEY):
        return _raw_klv(path, settings, notes), "it holds no MISB ST 0601 packet"
    return _of_video(path, settings, notes), f"it holds no KLV or subtitles, and there is no {path.stem}.SRT beside it"


def _raw_klv(path: Path, settings: VideoSettings, notes: list[str]) -> Iterator[Sample]:
    reader = klv.KlvReader(settings.klv_checksums)
    with path.open("rb") as file:
        while chunk := file.read(CHUNK_BYTES):
            yield from reader.feed(chunk)
    if reader.problem:
        notes.append(reader.problem)


def _of_video(path: Path, settings: VideoSettings, notes: list[str]) -> Iterator[Sample]:
    video = VideoFile(path, settings)
    yield from video.samples()
    notes.extend(text.removeprefix(f"{path.name}: ") for text in video.notes)
