"""The video of alerts on the disk: whole frames as JPEG files, which alerts that are close in time share."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from pydantic import BaseModel

from yolo_bev_ros.records.alerts import Box

BEFORE_S, AFTER_S = 10.0, 20.0
SPARE_BYTES = 200 << 20
"""Video leaves this much of the disk to the incident log."""
FRAME_NAME = r"[0-9a-f]{8}-\w*-\d{1,18}\.jpg"


class Moment(BaseModel):
    """A time in one run of the watch, on a clock that is never set."""

    run: str
    time_ms: int


class FrameLabels(BaseModel):
    """What was tracked in a frame that shows an alert's person. Boxes are in the stored picture's pixels."""

    size_px: tuple[int, int]
    source_size_px: tuple[int, int]
    alerts: dict[str, Box]
    others: list[Box]
    misses_someone: bool
    """Whether an open alert's person, who may be in the picture, has no box."""


class ClipFrame(NamedTuple):
    """One picture of an alert's video."""

    camera_id: str
    offset_s: float
    """From when the alert was raised."""
    path: Path

    def labels(self) -> FrameLabels | None:
        with suppress(OSError, ValueError):
            return FrameLabels.model_validate_json(self.path.with_suffix(".json").read_bytes())
        return None


class ClipFolder:
    """Lies beside an incident log. One thread may write, and any may read. Faults in writing are OSError."""

    def __init__(self, log_file: Path, budget_bytes: int = 0) -> None:
        self.path, self._budget_bytes = log_file.with_name(f"{log_file.name}.video"), budget_bytes
        self._sizes: dict[Path, int] | None = None
        """Oldest first."""
        self._used_bytes = 0

    def frames(self, alert_id: str) -> list[ClipFrame]:
        """By camera, and then in order. There are none if its video was not kept, or has made way for newer."""
        try:
            raised = Moment.model_validate_json(self._alert_file(alert_id).read_bytes())
        except (OSError, ValueError):
            return []
        frames = []
        for path in self.path.glob("*-*-*.jpg"):
            run, camera_id, time_ms = path.stem.split("-", 2)
            if run == raised.run and time_ms.isdecimal():
                frames.append(ClipFrame(camera_id, (int(time_ms) - raised.time_ms) / 1000, path))
        return sorted(frame for frame in frames if -BEFORE_S <= frame.offset_s <= AFTER_S)

    def add_alert(self, alert_id: str, raised: Moment) -> None:
        self._write(self._alert_file(alert_id), raised.model_dump_json().encode())

    def add_frame(self, camera_id: str, taken: Moment, jpeg: bytes, labels: FrameLabels | None) -> None:
        path = self.path / f"{taken.run}-{camera_id}-{taken.time_ms}.jpg"
        self._write(path, jpeg)
        if labels:
            self._write(path.with_suffix(".json"), labels.model_dump_json().encode())

    def _alert_file(self, alert_id: str) -> Path:
        return self.path / f"alert.{quote(alert_id, safe='')}.json"

    def _write(self, path: Path, content: bytes) -> None:
        """The oldest files make way."""
        self.path.mkdir(parents=True, exist_ok=True)
        if self._sizes is None:
            ours = {file: file.stat() for file in self.path.iterdir() if file.suffix in (".jpg", ".json")}
            self._sizes = {file: ours[file].st_size for file in sorted(ours, key=lambda file: ours[file].st_mtime_ns)}
            self._used_bytes = sum(self._sizes.values())
        while self._sizes and self._used_bytes + len(content) > self._budget_bytes:
            (oldest := next(iter(self._sizes))).unlink(missing_ok=True)
            self._used_bytes -= self._sizes.pop(oldest)
        if shutil.disk_usage(self.path).free < SPARE_BYTES + len(content):
            raise OSError(f"the disk has less than {SPARE_BYTES >> 20} MB left")
        (unfinished := self.path / "unfinished").write_bytes(content)
        unfinished.replace(path)
        self._used_bytes += len(content) - self._sizes.pop(path, 0)
        self._sizes[path] = len(content)
