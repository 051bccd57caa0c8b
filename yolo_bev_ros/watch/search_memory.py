"""What the search learns from frames, and how that outlives a restart."""

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import islice, takewhile

from yolo_bev_ros.alerts.clock import SteadyClock
from yolo_bev_ros.alerts.incident_log import SearchNote
from yolo_bev_ros.alerts.record import IN_VIEW_S, LONGEST_BELIEVED_ABSENCE_S, AlertRecord
from yolo_bev_ros.alerts.register import AlertRegister
from yolo_bev_ros.geo.zones import ZoneShape
from yolo_bev_ros.records import AlertState, ContactReport, Datum
from yolo_bev_ros.records.search import Look, SearchOrders, SeenDrift
from yolo_bev_ros.search.drift import CurrentSample, Weather
from yolo_bev_ros.search.searched import LookLog
from yolo_bev_ros.search.seen_drift import DRIFTING_CLASSES, MOST_SAMPLES, current_samples, is_telling

NOTE_EVERY_S = 10.0


class SearchMemory:
    """The looks, the drift that was seen and the officer's orders. Hold the watch's lock; every call is quick."""

    def __init__(self, clock: SteadyClock) -> None:
        self.log, self.orders = LookLog(), SearchOrders()
        self.widenings: Mapping[Datum, float] = {}
        self._clock = clock
        self._things: dict[int, SeenDrift] = {}
        self._samples: tuple[CurrentSample, ...] = ()
        self._recalled: Sequence[SearchNote] = ()
        self._noted, self._noted_s = 0, -math.inf

    def add_frame(
        self, camera_id: str, looks: Iterable[Look], reports: Sequence[ContactReport], zones: Sequence[ZoneShape]
    ) -> None:
        """A look that touches an exclusion zone is dropped, as someone there might not have alerted."""
        for look in looks:
            if not any(zone.touches(look.place, look.outline_m) for zone in zones):
                self.log.add(camera_id, [look])
            for report in reports:
                if report.class_name in DRIFTING_CLASSES and report.position and is_telling(*report.drift):
                    east_mps, north_mps, sigma_mps = report.drift
                    seen = SeenDrift(
                        "", report.last_seen_s, report.position.lat_lon, east_mps, north_mps, sigma_mps or 0
                    )
                    self._things[report.track_id] = seen
        while len(self._things) > 4 * MOST_SAMPLES:
            del self._things[next(iter(self._things))]

    def set_orders(self, orders: SearchOrders) -> None:
        """They go into the next note."""
        self.orders, self._noted_s = orders, -math.inf

    def with_seen_drift(self, weather: Weather) -> Weather:
        """The instruments' weather, and what has been seen to drift."""
        return replace(weather, seen=self._samples) if self._samples else weather

    def recall(self, notes: Sequence[SearchNote]) -> None:
        """Takes the log's notes. They are used once the clock runs."""
        self._recalled = notes

    def refresh(self, register: AlertRegister) -> None:
        """Works out anew what the drift of things and of people says about the current round the selected alert."""
        self._resume()
        people = [
            SeenDrift(record.id, datum.time_s, datum.position.lat_lon, datum.east_mps, datum.north_mps, sigma_mps)
            for record in islice(reversed(register.records.values()), 8 * MOST_SAMPLES)
            if record.origin is register.origin
            and not record.stored
            and ((state := register.head_of(record).state).is_open or state is AlertState.RESCUED)
            and (datum := record.datum)
            and (sigma_mps := datum.velocity_sigma_mps)
            and is_telling(datum.east_mps, datum.north_mps, sigma_mps)
        ]
        drifts, selected = [*people, *self._things.values()], register.selected
        if drifts:
            place = selected.published.position if selected and selected.published else None
            self._samples = current_samples(drifts, self._clock.now_s, place or drifts[-1].place)
        else:
            self._samples = ()

    def take_note(self, register: AlertRegister, is_last: bool = False) -> SearchNote | None:
        """What the log does not have yet, every few seconds while an alert is open."""
        now_s = self._clock.now_s
        is_due = self._clock.has_started and (is_last or now_s - self._noted_s >= NOTE_EVERY_S)
        if not is_due or not any(record.origin.is_logged for record in register.open):
            return None
        # Hours of looks from before the fall would only hold the first alert up on its way to the disk.
        first_s = min(map(_earliest_fall_s, register.open))
        new_looks = islice(reversed(self.log.looks), self.log.added - self._noted)
        looks = tuple(takewhile(lambda look: look.time_s > first_s, new_looks))[::-1]
        if not looks and self._noted_s > -math.inf:
            return None
        self._noted, self._noted_s = self.log.added, now_s
        return SearchNote(self._clock.reading, now_s, looks, tuple(self._things.values()), self.orders)

    def _resume(self) -> None:
        notes, self._recalled, before = self._recalled, (), self.log.added
        for note in notes:
            absent_s = self._clock.seconds_since(note.clock)
            if -IN_VIEW_S <= absent_s <= LONGEST_BELIEVED_ABSENCE_S:
                shift_s = self._clock.now_s - max(absent_s, 0.0) - note.steady_s
                self.log.add("", (look._replace(time_s=look.time_s + shift_s) for look in note.looks))
                if note is notes[-1]:
                    self.orders = note.orders
                    for number, seen in enumerate(note.drifts, 1):
                        self._things[-number] = seen._replace(time_s=seen.time_s + shift_s)
        self._noted += self.log.added - before


def _earliest_fall_s(record: AlertRecord) -> float:
    datum = record.datum
    return datum.time_s + datum.track[0].after_s if datum and datum.track else record.first_seen_s
