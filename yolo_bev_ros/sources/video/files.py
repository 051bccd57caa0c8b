"""A video file and its telemetry, as a recording."""

from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timezone
from pathlib import Path

import av
from av.container import InputContainer

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Frame, Record
from yolo_bev_ros.settings.video import VideoSettings
from yolo_bev_ros.sources.video.container import Demuxer, Packet, PictureDecoder, open_container, reason
from yolo_bev_ros.sources.video.sample import Sample, plausible_date_s
from yolo_bev_ros.sources.video.subtitles import Entry, read_subtitles, samples_from_entries, subtitles_beside

KLV_SEARCH_S = 10.0
LOOKAHEAD_S = 1.1
"""The first subtitle after a picture goes out before it, if this near, so that its pose can be interpolated."""
ZONE_STEP_S = 900
ZONE_TOLERANCE_S = 120
UNKNOWN_ZONE = "its clock is local time of an unknown zone, and is taken as UTC; set video.utc_offset_h to correct it"


class VideoFile:
    """Iterate it for records. `notes` tells the user what was odd, and grows while it is read."""

    def __init__(self, path: Path, settings: VideoSettings, with_subtitles: bool = True) -> None:
        self.path = path
        self.notes: list[str] = []
        self._settings = settings
        with self._open() as container:
            demuxer = Demuxer(container, settings)
            self.frames_per_second = 1 / demuxer.period_s
            self.frame_count = demuxer.video.frames or _estimated_count(container, demuxer)
            self._count_is_exact = bool(demuxer.video.frames)
            created_s = _creation_date_s(container)
            dated = self._first_dated_klv(demuxer) if container.streams.data else None
            self._subtitles = self._in_utc(self._read_subtitles(container), created_s) if with_subtitles else []
        dated = dated or next((sample for sample in self._subtitles if sample.date_s is not None), None)
        self.start_s = dated.date_s - dated.time_s if dated and dated.date_s is not None else created_s or 0.0
        """The date of the video's start; 0 if nothing says."""
        if dated and not dated.date_is_utc:
            self._note(UNKNOWN_ZONE)

    def __iter__(self) -> Iterator[Record]:
        with self._open() as container:
            demuxer = Demuxer(container, self._settings)
            decoder, count = PictureDecoder(demuxer, low_delay=False), 0
            for item in self.items(demuxer):
                if isinstance(item, Sample):
                    yield from item.records(self.start_s + item.time_s)
                    continue
                for time_s, picture in decoder.decode(item):
                    count += 1
                    yield Frame(self.start_s + time_s, decoder.image(picture))
        if not count:
            raise InputError(f"{self.path}: none of its pictures can be decoded")
        if decoder.damaged_packets:
            self._note(f"{decoder.damaged_packets} damaged video packets were passed over")
        if self._count_is_exact and self.frame_count and count < 0.98 * self.frame_count:
            self._note(f"only {count} of its {self.frame_count} pictures could be read; it may be cut short")

    def samples(self) -> Iterator[Sample]:
        """All its telemetry, with no picture decoded."""
        with self._open() as container:
            demuxer = Demuxer(container, self._settings)
            if container.streams.data:
                yield from (item for item in self._readable(demuxer) if isinstance(item, Sample))
        yield from self._subtitles

    def items(self, demuxer: Demuxer) -> Iterator[Packet | Sample | None]:
        """The demuxer's items with the subtitles among them, then None to drain the decoder."""
        waiting, sent_s = deque(self._subtitles), float("-inf")
        for item in self._readable(demuxer):
            while waiting and sent_s <= demuxer.time_s and waiting[0].time_s <= demuxer.time_s + LOOKAHEAD_S:
                sent_s = waiting[0].time_s
                yield waiting.popleft()
            yield item
        yield None

    def _open(self) -> InputContainer:
        return open_container(str(self.path), self._settings)

    def _note(self, text: str) -> None:
        if (note := f"{self.path.name}: {text}") not in self.notes:
            self.notes.append(note)

    def _readable(self, demuxer: Demuxer) -> Iterator[Packet | Sample]:
        try:
            yield from demuxer
        except av.FFmpegError as error:
            self._note(f"it cannot be read past {demuxer.time_s:.1f} s ({reason(error)})")
        for problem in demuxer.problems:
            self._note(problem)

    def _first_dated_klv(self, demuxer: Demuxer) -> Sample | None:
        for item in self._readable(demuxer):
            if isinstance(item, Sample) and item.date_s is not None:
                return item
            if demuxer.time_s > KLV_SEARCH_S:
                break
        return None

    def _read_subtitles(self, container: InputContainer) -> list[Sample]:
        decoder = container.streams.video[0].codec_context
        aspect = decoder.width / decoder.height if decoder.width and decoder.height else 16 / 9
        if beside := subtitles_beside(self.path):
            samples = read_subtitles(beside, self._settings, aspect)
            if not any(sample.fix() for sample in samples):
                self._note(f"{beside.name} holds no position")
            return samples
        if container.streams.subtitles:
            return samples_from_entries(self._embedded_entries(), self._settings, aspect)
        return []

    def _embedded_entries(self) -> Iterator[Entry]:
        """Minis and Phantoms keep their subtitles in the MP4 itself, each after two bytes of length."""
        with self._open() as container:
            try:
                for packet in container.demux(container.streams.subtitles[0]):
                    if packet.pts is not None and packet.time_base and packet.size > 2:
                        text = bytes(packet)[2 if "mp4" in container.format.name else 0 :].decode(errors="replace")
                        yield Entry(float(packet.pts * packet.time_base), [text + "\n"])
            except av.FFmpegError as error:
                self._note(f"its subtitle track is damaged ({reason(error)})")

    @staticmethod
    def _in_utc(samples: list[Sample], created_s: float | None) -> list[Sample]:
        """The file's creation time is UTC by specification, so its distance from the subtitles' clock is the zone."""
        first = next((sample for sample in samples if sample.date_s is not None), None)
        if first is None or first.date_s is None or first.date_is_utc or created_s is None:
            return samples
        ahead_s = first.date_s - first.time_s - created_s
        zone_s = round(ahead_s / ZONE_STEP_S) * ZONE_STEP_S
        # No difference at all proves nothing: older drones write local time in both places.
        if not 0 < abs(zone_s) <= 14 * 3600 or abs(ahead_s - zone_s) > ZONE_TOLERANCE_S:
            return samples
        return [s if s.date_s is None else replace(s, date_s=s.date_s - zone_s, date_is_utc=True) for s in samples]


def _estimated_count(container: InputContainer, demuxer: Demuxer) -> int | None:
    return round(container.duration / av.time_base / demuxer.period_s) if container.duration else None


def _creation_date_s(container: InputContainer) -> float | None:
    try:
        created = datetime.fromisoformat(container.metadata.get("creation_time", "")[:19])
    except ValueError:
        return None
    return plausible_date_s(created.replace(tzinfo=timezone.utc).timestamp())
