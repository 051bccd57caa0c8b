"""Frames and telemetry in, stored alerts out. No ROS, and no clock of its own."""

import math
import threading
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from typing import Protocol

import numpy as np

from yolo_bev_ros.detection import Detector
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.earth import position_at
from yolo_bev_ros.geo.zones import check_zones
from yolo_bev_ros.outputs.incident_log import Entry
from yolo_bev_ros.records import (
    Alert,
    AlertEvent,
    AlertState,
    Check,
    Datum,
    Detections,
    EventKind,
    FloatArray,
    Frame,
    FrameResult,
    Image,
    LatLon,
    Origin,
    Record,
    SearchPlan,
    ShipFix,
    Situation,
    Telemetry,
    Zone,
)
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.tracking.alert_book import MAX_OPEN_ALERTS, AlertBook, Change
from yolo_bev_ros.tracking.suppression import Suppression, is_on_deck
from yolo_bev_ros.tracking.tracker import Tracker
from yolo_bev_ros.watch import health
from yolo_bev_ros.watch.clock import WatchClock
from yolo_bev_ros.watch.coverage import Pattern
from yolo_bev_ros.watch.eyes import Eyes
from yolo_bev_ros.watch.journal import Journal, Listener, default_log_file
from yolo_bev_ros.watch.own_ship import SHIP_SIGMA_M, TRACK_KEPT_S, OwnShip, ShipTelemetry
from yolo_bev_ros.watch.picture import cut_chip

UPDATE_EVERY_S = 1.0
FUTURE_TOLERANCE_S = 60.0
DRONE_SIGMA_M = 500.0
"""With no ship's fix, the drone's is the only hint of where someone fell."""


class FindsBoxes(Protocol):
    @property
    def runtime(self) -> str: ...

    @property
    def class_names(self) -> tuple[str, ...]: ...

    def detect(self, image: Image, follow_xyxy: FloatArray, step_s: float) -> Detections: ...

    def look_ahead(self, image: Image) -> None:
        """May start on a coming frame. It is called from another thread than `detect`."""


class Watch:
    """Any thread may call it, but frames come from one. Commands never wait for the detector."""

    def __init__(
        self,
        settings: Settings | None = None,
        origin: Origin = Origin.LIVE,
        detector: FindsBoxes | None = None,
        name: str = "",
    ) -> None:
        """`name` keeps each drone's incident log apart."""
        self.settings = settings = settings or Settings()
        self.latest_result: FrameResult | None = None
        self._lock, self._clock, self._ship = threading.RLock(), WatchClock(), OwnShip(settings.search)
        self._eyes = Eyes(settings, self._clock, self._ship)
        self._detector = detector or Detector(settings.detection)
        self._tracker = Tracker(settings.alerts)
        self._book = AlertBook(origin, self._tracker.next_id)
        self._suppression = Suppression(standby=settings.alerts.standby)
        self._reported: dict[str, Check] = {}
        self._updated_s = math.inf
        log_file = (settings.alerts.log_file or default_log_file(name)).expanduser()
        self._journal = Journal(log_file if origin.is_logged else None)
        self._recall()

    def __enter__(self) -> "Watch":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def origin(self) -> Origin:
        """Of the pictures, and so of the alerts that they raise."""
        return self._book.picture_origin

    @origin.setter
    def origin(self, origin: Origin) -> None:
        with self._lock:
            if origin is not self._book.picture_origin:
                self._book.picture_origin = origin
                for track in self._tracker.tracks:
                    track.ended = True

    def close(self) -> None:
        with self._lock:
            self._journal.close(self._entries([(EventKind.UPDATED, case) for case in self._book.open_cases]))

    def feed(self, telemetry: Telemetry) -> None:
        with self._lock:
            if isinstance(telemetry, ShipTelemetry):
                self._ship.feed(telemetry, self._clock.now_s if self._clock.has_started else None)
            else:
                self._eyes.poses.feed(telemetry)

    def process(self, frame: Frame) -> FrameResult:
        _check_frame(frame)
        with self._lock:
            is_first, time_s = self._clock.last_frame_s is None, self._clock.frame(frame.time_s)
            self._follow_clock(is_first)
            estimate = self._eyes.see(frame.image, time_s)
            follow_xyxy = self._tracker.predict(estimate)
        detections, model_fault = self._detect(frame.image, follow_xyxy)
        with self._lock:
            self._eyes.searched(estimate, model_fault)
            tracks, time_s = self._tracker.update(detections, frame.image), estimate.pose.time_s
            on_deck = is_on_deck(estimate, self._ship.at(time_s), self.settings.alerts.min_height_m)
            self._suppression = replace(self._suppression, on_deck=on_deck)
            chip_of, weather = partial(cut_chip, frame.image), self._ship.weather(time_s)
            is_frozen = self._eyes.is_frozen
            self._publish(self._book.observe(self._tracker.tracks, self._suppression, weather, chip_of, is_frozen))
            self._update_if_due()
            contact_ids = tuple(self._book.contact_id_of(track) if track else None for track in tracks)
            contacts, pose = self._book.contacts(self._tracker.tracks), estimate.pose if estimate.located else None
            self.latest_result = FrameResult(frame, detections, contact_ids, contacts, pose, model_fault)
            return self.latest_result

    def tick(self, clock_s: float, steady_s: float | None = None) -> None:
        """Lets time pass without frames. The host's clock need not be the one that stamps them.

        Given a clock that is never set, a live watch tells time that has passed from a clock that has stepped.
        """
        with self._lock:
            self._clock.tick(clock_s, steady_s)
            self._follow_clock()
            self._update_if_due()

    def run(self, recording: Iterable[Record]) -> Iterator[FrameResult]:
        for record in recording:
            if isinstance(record, Frame):
                yield self.process(record)
            else:
                self.feed(record)

    def add_listener(self, listener: Listener) -> None:
        """It hears each event once that is stored, starting with the open alerts. It must not block."""
        with self._lock:
            entries = self._entries([(EventKind.RESTORED, case) for case in self._book.open_cases])
            self._journal.add_listener(listener, [event for event, _ in entries])

    def report(self, check: Check) -> None:
        """Adds a host's or an output's own check to the health."""
        with self._lock:
            self._reported[check.name] = check

    def situation(self) -> Situation:
        with self._lock:
            now_s, estimate, tracker = self._clock.now_s, self._eyes.pose_now(), self._tracker
            checks, searching = self._eyes.checks(estimate, self._detector.runtime)
            at_limit = tracker.is_full or len(self._book.open_cases) >= MAX_OPEN_ALERTS
            ship, has_frames = self._ship.at(now_s), self._clock.has_frames
            checks += [health.alerting_check(self._suppression, at_limit), self._journal.check()]
            checks += [health.ship_check(ship is not None)] if self._ship.was_ever_fixed else []
            return Situation(
                time_s=now_s,
                origin=self.origin,
                alerts=tuple(case.alert for case in self._book.open_cases),
                contacts=self._book.contacts(tracker.tracks if has_frames else []),
                drone=estimate.pose if estimate.located else None,
                ship=ship,
                footprint=self._eyes.coverage.footprint if has_frames else (),
                searching=searching,
                standby=self._suppression.standby,
                zones=self._suppression.zones,
                search_plan=self.search_plan(),
                checks=(*checks, *self._reported.values()),
            )

    def alerts(self) -> list[Alert]:
        """Closed ones too, oldest first."""
        with self._lock:
            self._entries([(EventKind.UPDATED, case) for case in self._book.open_cases])
            return [case.alert for case in self._book.cases.values()]

    def history(self, alert_id: str) -> list[AlertEvent]:
        """The alert's stored events, with its position every ten seconds."""
        with self._lock:
            return self._journal.history(self._book.case(alert_id).alert.id)

    def searched_water(self) -> list[tuple[LatLon, ...]]:
        with self._lock:
            return list(self._eyes.coverage.searched)

    def search_plan(self, alert_id: str | None = None, pattern: Pattern | None = None) -> SearchPlan | None:
        """By default for the most pressing open alert that has a position."""
        with self._lock:
            alert = self._book.case(alert_id).alert if alert_id else self._book.most_pressing()
            return self._eyes.coverage.plan(alert, self._ship.weather(self._clock.now_s), pattern) if alert else None

    def acknowledge(self, alert_id: str) -> Alert:
        return self._set_state(alert_id, AlertState.ACKNOWLEDGED)

    def close_alert(self, alert_id: str, outcome: AlertState) -> Alert:
        if outcome not in (AlertState.RESCUED, AlertState.FALSE_ALARM):
            raise InputError("an alert is closed as rescued or as a false alarm")
        return self._set_state(alert_id, AlertState(outcome))

    def reopen(self, alert_id: str) -> Alert:
        return self._set_state(alert_id, AlertState.ACTIVE)

    def raise_by_hand(self, drill: bool = False, time_s: float | None = None, place: LatLon | None = None) -> Alert:
        """Someone fell, now or at an earlier time, from the ship or at the given place."""
        with self._lock:
            now_s = self._clock.now_s
            if time_s is not None and not now_s - 4 * TRACK_KEPT_S <= time_s <= now_s + FUTURE_TOLERANCE_S:
                raise InputError("the time of the fall must be within the last 48 hours")
            fall_s = now_s if time_s is None else min(time_s, now_s)
            change = self._book.raise_by_hand(fall_s, self._fall_datum(fall_s, place), drill)
            self._publish([change])
            return change[1].alert

    def set_standby(self, standby: bool) -> None:
        with self._lock:
            self._suppression = replace(self._suppression, standby=standby)

    def set_zones(self, zones: Sequence[Zone]) -> None:
        check_zones(zones := tuple(zones))
        with self._lock:
            self._suppression = replace(self._suppression, zones=zones)
            self._journal.store_zones(zones)

    def _detect(self, image: Image, follow_xyxy: FloatArray) -> tuple[Detections, str | None]:
        """Also why the model failed, if it did."""
        try:
            return self._detector.detect(image, follow_xyxy, self._tracker.step_s), None
        except Exception as error:  # each runtime has its own kinds; open alerts and commands must outlive them
            return Detections.empty(self._detector.class_names), " ".join(str(error).split())[-200:] or repr(error)

    def _fall_datum(self, fall_s: float, place: LatLon | None) -> Datum | None:
        if place is not None:
            if not ShipFix(fall_s, *place).usable:
                raise InputError(f"{place[0]}, {place[1]} is not a usable latitude and longitude")
            return Datum(fall_s, position_at(LatLon(*place), np.eye(2) * SHIP_SIGMA_M**2))
        position = self._ship.fall_position(fall_s, recalled=fall_s < self._clock.now_s)
        if position is None and (drone := self._eyes.pose_now()).located:
            position = position_at(drone.pose, np.eye(2) * DRONE_SIGMA_M**2)
        return Datum(fall_s, position) if position else None

    def _set_state(self, alert_id: str, state: AlertState) -> Alert:
        with self._lock:
            self._publish(self._book.set_state(alert_id, state))
            return self._book.case(alert_id).alert

    def _recall(self) -> None:
        if recalled := self._journal.recall():
            stored, zones = recalled
            self._suppression = replace(self._suppression, zones=self._suppression.zones or zones)
            self._publish([(EventKind.RESTORED, case) for case in self._book.restore(stored)])

    def _follow_clock(self, is_first_frame: bool = False) -> None:
        """People drift by the time that has passed, whatever the clock is set to."""
        if (step_s := self._clock.take_step()) and self.origin is Origin.LIVE:
            for case in self._book.open_cases:
                # An alert from before a restart may be on the camera's clock already.
                age_s = self._clock.now_s - case.last_seen_s
                if not is_first_frame or abs(age_s - step_s) < abs(age_s):
                    case.shift_time(step_s)

    def _update_if_due(self) -> None:
        if abs(self._clock.now_s - self._updated_s) >= UPDATE_EVERY_S:
            self._updated_s = self._clock.now_s
            self._recall()
            self._journal.publish(self._entries([(EventKind.UPDATED, case) for case in self._book.open_cases]))

    def _publish(self, changes: list[Change]) -> None:
        if changes:
            self._journal.publish(self._entries(changes))

    def _entries(self, changes: list[Change]) -> list[Entry]:
        """Brings each alert's position up to now; before the watch knows the time, it stays as stored."""
        now_s = self._clock.now_s
        if self._clock.has_started:
            weather, ship = self._ship.weather(now_s), self._ship.at(now_s)
            for _, case in changes:
                case.bring_up_to(now_s, weather, ship)
        return [(AlertEvent(kind, case.alert.updated_s, case.alert), case.datum) for kind, case in changes]


def _check_frame(frame: Frame) -> None:
    image = frame.image
    if image.ndim != 3 or image.shape[2] != 3 or image.dtype != np.uint8 or not image.size:
        raise InputError(f"a frame must be uint8 BGR, [rows, columns, 3]; this is {image.dtype} {list(image.shape)}")
    if not math.isfinite(frame.time_s):
        raise InputError(f"a frame's time is {frame.time_s}")
