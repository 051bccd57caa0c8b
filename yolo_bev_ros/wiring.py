"""Connects a watch to the ship's equipment and the console, in the same way for the node, replay and evaluate."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import ExitStack, suppress
from typing import TYPE_CHECKING

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Check, Origin, Record, Situation
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.settings.ship import ShipSettings
from yolo_bev_ros.ship.nmea.input import NmeaInput, with_ship_input
from yolo_bev_ros.ship.status import StatusFilter, WatchStatus
from yolo_bev_ros.ship.systems import ShipSystems
from yolo_bev_ros.watch import Watch
from yolo_bev_ros.watch.camera import FindsBoxes
from yolo_bev_ros.watch.command_source import commands_from

if TYPE_CHECKING:
    from yolo_bev_ros.console.station import VideoAddress


class Installation:
    """A watch, and whatever the settings connect it to. Closing it stops each part, the last started first."""

    def __init__(
        self,
        settings: Settings,
        origin: Origin,
        detector: FindsBoxes | Mapping[str, FindsBoxes],
        name: str = "",
        on_link_check: Callable[[Check], None] | None = None,
    ) -> None:
        """The health of the ship's links goes to `on_link_check`, or else into the watch's own."""
        self.parts = ExitStack()
        self.watch = self.parts.enter_context(Watch(settings, origin, detector, name))
        self._settings, self._name, self._on_link_check = settings, name, on_link_check or self.watch.report
        self._systems, self._statuses = ShipSystems(ShipSettings()), StatusFilter()

    def __enter__(self) -> "Installation":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        """Delivers what is still on its way out, and stops."""
        self.watch.flush()
        self.parts.close()

    def start_ship_outputs(self) -> None:
        """Sends alerts to each of the ship's systems that has an address."""
        self._systems = systems = ShipSystems(self._settings.ship, self._on_link_check, self._acknowledge)
        self.parts.callback(systems.close)
        self.watch.add_listener(systems.send)
        systems.repeat_closings(self.watch.alerts())

    def send_heartbeat(self, situation: Situation) -> None:
        """A live host calls this every second, to tell the ship's systems whether the watch can see."""
        if status := self._statuses.settled(WatchStatus.of(situation, self._name)):
            self._systems.send_status(status)

    def start_ship_input(self, on_record: Callable[[Record], None], now_s: Callable[[], float]) -> None:
        """For a live host, once the outputs have started: what the ship sends goes to `on_record` as it arrives."""
        link = NmeaInput(self._settings.ship, on_record, self._on_link_check, now_s, self._systems.hear)
        link.start()
        self.parts.callback(link.stop)

    def with_ship_input(self, recording: Iterable[Record]) -> Iterator[Record]:
        """For a recording: its records, with the ship's instruments among them."""
        return with_ship_input(recording, self._settings.ship, self._on_link_check)

    def start_console(self, video_link: "VideoAddress | None" = None) -> str | None:
        """Returns its address, or None if it is not enabled or could not start."""
        if not self._settings.console.enabled:
            return None
        from yolo_bev_ros.console import Console  # Slow to import, and often not wanted.

        return self.parts.enter_context(
            Console(self.watch, self._settings.console, video_link, self._name.strip("/"))
        ).url

    def _acknowledge(self, alert_id: str) -> None:
        with commands_from("ship link"), suppress(InputError):  # It may have been closed meanwhile.
            self.watch.acknowledge(alert_id)
