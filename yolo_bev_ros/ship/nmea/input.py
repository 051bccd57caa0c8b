"""The ship's own position, heading, wind and current, and vessels and beacons, from an NMEA 0183 link or log."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from yolo_bev_ros.addresses import resolve_address, shown
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.reconnection import Reconnection
from yolo_bev_ros.records import BeaconReport, Check, Frame, Level, Record, ShipFix, Telemetry, Traffic
from yolo_bev_ros.settings.endpoints import Endpoint, parse_nmea_source
from yolo_bev_ros.settings.ship import ShipSettings
from yolo_bev_ros.ship.background import Background, explained, first_of
from yolo_bev_ros.ship.nmea.framing import Sentence, SentenceSplitter
from yolo_bev_ros.ship.nmea.instruments import FRESH_S, ShipInstruments
from yolo_bev_ros.ship.nmea.log import read_nmea_log
from yolo_bev_ros.ship.nmea.traffic import TrafficReader
from yolo_bev_ros.ship.transports import open_link

CHECK_NAME = "NMEA in"
CHECK_PERIOD_S = 0.25
LONGEST_PAUSE_S = 10.0

logger = logging.getLogger(__name__)


class NmeaInput:
    """Does nothing until `ship.nmea_in` is set. Records are stamped on `clock` as they arrive; a log plays in time."""

    def __init__(
        self,
        settings: ShipSettings,
        on_record: Callable[[Record], None],
        on_check: Callable[[Check], None],
        clock: Callable[[], float] = time.time,
        on_sentence: Callable[[Sentence], None] = lambda sentence: None,
    ) -> None:
        self._address, self._on_record, self._on_check, self._clock = settings.nmea_in, on_record, on_check, clock
        self._instruments, self._traffic, self._on_sentence = ShipInstruments(), TrafficReader(), on_sentence
        self._background: Background | None = None
        self._shown = shown(self._address or "")
        self._reconnection = Reconnection(lambda error: f"{explained(error)}; retrying")
        self._heard_s = dict.fromkeys(("bytes", "sentence", "position"), float("-inf"))

    def start(self) -> None:
        if self._address and not self._background:
            self._background = Background(CHECK_NAME, first_of(self._stay_connected(self._address), self._report()))

    def stop(self) -> None:
        if background := self._background:
            self._background = None
            background.stop()

    async def _stay_connected(self, setting: str) -> None:
        while True:
            with self._reconnection.attempt():
                address = resolve_address(setting)
                self._shown, source = shown(address), parse_nmea_source(address)
                await (self._play(source) if isinstance(source, Path) else self._listen(source))
            await asyncio.sleep(self._reconnection.delay_s)

    async def _listen(self, endpoint: Endpoint) -> None:
        splitter = SentenceSplitter()
        async with open_link(endpoint, receiving=True) as link:
            self._reconnection.succeeded()
            while True:
                sentences = splitter.feed(await link.read())
                self._heard_s["bytes"] = time.monotonic()
                for sentence in sentences:
                    self._heard_s["sentence"] = time.monotonic()
                    self._on_sentence(sentence)
                    now_s = self._clock()
                    self._hand_on(self._instruments.read(sentence, now_s) or self._traffic.read(sentence, now_s))

    async def _play(self, path: Path) -> None:
        previous_s = None
        for record in read_nmea_log(path, traffic=self._traffic):
            await asyncio.sleep(0 if previous_s is None else min(max(record.time_s - previous_s, 0), LONGEST_PAUSE_S))
            previous_s = max(record.time_s, previous_s or record.time_s)
            if isinstance(record, BeaconReport):  # Whoever is in the log is not in the water now.
                record = replace(record, is_test=True)
            self._hand_on(replace(record, time_s=self._clock()))
        self._reconnection.fault = "the log has ended"
        await asyncio.Event().wait()

    def _hand_on(self, record: Telemetry | Traffic | None) -> None:
        if isinstance(record, ShipFix):
            self._heard_s["position"] = time.monotonic()
        if record:
            try:
                self._on_record(record)
            except InputError as refusal:  # such as the limit on open alerts, which must not cost the ship her position
                logger.error("%s", refusal)

    async def _report(self) -> None:
        reported = None
        while True:
            await asyncio.sleep(CHECK_PERIOD_S)
            problem = self._reconnection.fault or self._problem()
            level, message = (
                (Level.WARN, f"{self._shown}: {problem}") if problem else (Level.OK, f"reading {self._shown}")
            )
            if (check := Check(CHECK_NAME, level, message)) != reported:
                self._on_check(reported := check)

    def _problem(self) -> str | None:
        fresh = {name for name, heard_s in self._heard_s.items() if time.monotonic() - heard_s < FRESH_S}
        if "position" in fresh:
            return (
                "no true heading, as nothing gives the magnetic variation"
                if self._instruments.lacks_variation
                else None
            )
        if "sentence" in fresh:
            return "sentences arrive, but no valid position"
        return (
            "data arrives, but no sentence with a right checksum; is the baud rate right?"
            if fresh
            else "nothing arrives"
        )


def with_ship_input(
    recording: Iterable[Record], settings: ShipSettings, on_check: Callable[[Check], None]
) -> Iterator[Record]:
    """The recording with the ship's telemetry among it: a log by its own times, a link as it arrives."""
    if not settings.nmea_in:
        return iter(recording)
    source = parse_nmea_source(resolve_address(settings.nmea_in))
    return (
        _with_log(recording, source, on_check)
        if isinstance(source, Path)
        else _with_link(recording, settings, on_check)
    )


def _with_log(recording: Iterable[Record], path: Path, on_check: Callable[[Check], None]) -> Iterator[Record]:
    log: Iterator[Telemetry | Traffic] | None = None
    waiting, used = None, False
    for record in recording:
        if isinstance(record, Frame):
            if log is None:
                log = read_nmea_log(path, near_s=record.time_s, traffic=TrafficReader())
                waiting = next(log)
            while waiting and waiting.time_s <= record.time_s:
                if record.time_s - waiting.time_s < FRESH_S:
                    used = True
                    yield waiting
                waiting = next(log, None)
        yield record
    if not used:
        on_check(Check(CHECK_NAME, Level.WARN, f"{path}: its times do not overlap the recording's, so it was not used"))


def _with_link(
    recording: Iterable[Record], settings: ShipSettings, on_check: Callable[[Check], None]
) -> Iterator[Record]:
    arrived: deque[Any] = deque(maxlen=1000)
    link = NmeaInput(settings, arrived.append, on_check)
    link.start()
    try:
        for record in recording:
            while arrived and isinstance(record, Frame):
                yield replace(arrived.popleft(), time_s=record.time_s)
            yield record
    finally:
        link.stop()
