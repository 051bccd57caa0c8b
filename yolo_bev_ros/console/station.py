"""What one console stands in front of."""

from dataclasses import dataclass
from typing import Protocol

from yolo_bev_ros.console.charts import Chart
from yolo_bev_ros.settings.console import ConsoleSettings
from yolo_bev_ros.watch import Watch


class VideoAddress(Protocol):
    """The part of a VideoLink that the page uses."""

    @property
    def address_shown(self) -> str: ...

    def set_address(self, address: str) -> None: ...


@dataclass(frozen=True)
class Station:
    name: str
    watch: Watch
    settings: ConsoleSettings
    video_link: VideoAddress | None
    chart: Chart | None
