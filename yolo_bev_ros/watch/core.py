"""Frames and telemetry in, stored alerts out. No ROS, and no clock of its own."""

import math
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager

import numpy as np

from yolo_bev_ros.alerts import commands
from yolo_bev_ros.alerts.beacons import BeaconAlerts
from yolo_bev_ros.alerts.register import MAX_POSSIBLE_CONTACTS
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.earth import position_at
from yolo_bev_ros.records import (
    Alert,
    BeaconReport,
    CameraTelemetry,
    Check,
    Contact,
    Datum,
    Frame,
    FrameResult,
    LatLon,
    Mask,
    Origin,
    Record,
    SearchPlan,
    ShipFix,
    ShipMotion,
    Situation,
    Telemetry,
    Traffic,
)
from yolo_bev_ros.records.places import Pattern
from yolo_bev_ros.records.search import SearchOrders
from yolo_bev_ros.search.fall import TRACK_POINTS, datum_along
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.settings.adjustments import adjusted
from yolo_bev_ros.watch import health
from yolo_bev_ros.watch.camera import CameraWatch, FindsBoxes
from yolo_bev_ros.watch.camera_notes import CameraNotes
from yolo_bev_ros.watch.desk import AlertDesk
from yolo_bev_ros.watch.detectors import detectors_for
from yolo_bev_ros.watch.mask_file import MaskFile
from yolo_bev_ros.watch.masks import PictureMask
from yolo_bev_ros.watch.own_ship import SHIP_SIGMA_M, ShipTelemetry
from yolo_bev_ros.watch.remote import CameraUpdate, RemoteCamera
from yolo_bev_ros.watch.search_desk import SearchDesk
from yolo_bev_ros.watch.verification import VerifierWorker
from yolo_bev_ros.watch.vessels import VesselList

OLDEST_FALL_S, FUTURE_TOLERANCE_S = 48 * 3600.0, 60.0
DRONE_SIGMA_M = 500.0
"""With no ship's fix, the drone's is the only hint of where someone fell."""


class Watch(AlertDesk):
    """The whole product without its doors: cameras, one register of alerts, and the search.

    Any thread may call it, but each camera's frames come from one. Commands never wait for a detector.
    """

    def __init__(
        self,
        settings: Settings | None = None,
        origin: Origin = Origin.LIVE,
        detector: FindsBoxes | Mapping[str, FindsBoxes] | None = None,
        name: str = "",
    ) -> None:
        """It has the settings' cameras, each with a detector of its own, or else one camera whose id is empty.

        `name` keeps each node's incident log apart.
        """
        self.settings = settings = settings or Settings()
        self.latest_result: FrameResult | None = None
        self.latest_results: dict[str, FrameResult] = {}
        """By camera."""
        detectors = detectors_for(settings, detector)
        self._cameras: dict[str, CameraWatch] = {}
        self._camera_notes = CameraNotes()
        super().__init__(settings, origin, name)
        self._reported: dict[str, Check] = {}
        self._beacons = BeaconAlerts(self._register, lambda fall_s: self._fall_datum(fall_s, None))
        self._vessels = VesselList(settings.ship.mmsi)
        self._verifier_worker = VerifierWorker(settings.detection.verifier_cpu_share, origin is Origin.REPLAY)
        self.remote_pictures: dict[str, bytes] = {}
        """The latest JPEG from each camera on another machine."""
        self._mask_file = MaskFile(self._log_file.with_suffix(".masks.json") if origin.is_logged else None)
        for camera_id, own in settings.by_camera.items():
            self.add_camera(camera_id, own, detectors[camera_id])
        self._search = SearchDesk(
            settings.search, self._lock, self._register, self._manager, self._search_memory, self._cameras
        )

    def __enter__(self) -> "Watch":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def origin(self) -> Origin:
        """Of the first camera's pictures, and so of the alerts that they raise."""
        return self._first_camera.origin

    @origin.setter
    def origin(self, origin: Origin) -> None:
        self.set_origin(self._first_camera.id, origin)

    def origin_of(self, camera_id: str) -> Origin:
        """Of that camera's pictures."""
        return self._camera(camera_id).origin

    def set_origin(self, camera_id: str, origin: Origin) -> None:
        """Says what one camera's pictures are from now on, and so its alerts."""
        with self._lock:
            if origin is not (camera := self._camera(camera_id)).origin:
                camera.set_origin(origin)
                self._clock.show_times_like(None)

    def add_camera(self, camera_id: str, settings: Settings, detector: FindsBoxes) -> None:
        """Adds a camera with its own settings. Give its id with each of its frames and its telemetry."""
        with self._lock:
            if camera_id in self._cameras:
                raise InputError(f"there is already a camera named {camera_id!r}")
            self._cameras[camera_id] = camera = (RemoteCamera if settings.link.remote else CameraWatch)(
                camera_id,
                settings,
                detector,
                self._register.origin,
                self._clock,
                self._ship,
                self._next_contact_id,
                self._verifier_worker,
            )
            if (mask := self._mask_file.masks.get(camera_id)) is not None:
                camera.rig.mask = PictureMask(mask)

    @property
    def camera_ids(self) -> list[str]:
        return list(self._cameras)

    @property
    def steady_s(self) -> float:
        """The clock on which tracks and updates are timed."""
        return self._clock.now_s

    def mask_of(self, camera_id: str) -> Mask:
        """The parts of that camera's picture in which nothing is looked for."""
        return self._camera(camera_id).rig.mask.polygons

    def set_mask(self, camera_id: str, mask: Mask) -> None:
        """Replaces a camera's mask, and keeps it for the next start."""
        if isinstance(camera := self._camera(camera_id), RemoteCamera):
            raise InputError(f"{camera_id} runs on another machine; set camera.mask on its own node")
        camera.rig.mask = PictureMask(mask)
        self._note_command(f"mask {camera.rig.mask.hidden_ratio:.0%} of the picture of {camera_id or 'the camera'}")
        self._mask_file.save(camera_id, mask)

    def update_of(self, camera_id: str) -> CameraUpdate:
        """On a camera's own node: what to tell the ship's."""
        with self._lock:
            return CameraUpdate.of(self._camera(camera_id), self._clock.now_s, list(self._reported.values()))

    def take_update(self, camera_id: str, update: CameraUpdate, session: int, sent_s: float, with_tracks: bool) -> None:
        """Takes word from a camera on another machine. Give each update's tracks once, and in order."""
        if not isinstance(camera := self._camera(camera_id), RemoteCamera):
            raise InputError(f"link.remote is not set for the camera {camera_id!r}")
        with self._changing(is_command=False):
            camera.hear(update, session, sent_s)
            if with_tracks:
                camera.take_tracks(update, self._next_contact_id)
                self._observe(camera)

    def feed(self, telemetry: Telemetry | CameraTelemetry | Traffic, camera_id: str = "") -> None:
        """Takes a reading from the ship, or from the aircraft that carries that camera."""
        if isinstance(telemetry, Traffic):
            self._hear(telemetry)
            return
        if isinstance(telemetry, CameraTelemetry):
            camera_id, telemetry = telemetry.camera_id, telemetry.reading
        with self._lock:
            if isinstance(telemetry, ShipMotion):
                for camera in self._cameras.values():
                    camera.hear_ship(telemetry)
            if isinstance(telemetry, ShipTelemetry):
                self._ship.feed(telemetry, self._clock)
            else:
                self._camera(camera_id).poses.feed(telemetry)

    def process(self, frame: Frame, camera_id: str = "") -> FrameResult:
        """Searches one frame, follows what is in it, and raises or updates alerts."""
        camera = self._camera(camera_id or frame.camera_id)
        _check_frame(frame := camera.thermal.prepare(frame))
        with self._lock:
            estimate = camera.begin(frame)
            if camera.origin is not self._register.origin:
                self._clock.played_offset_s = camera.stamp_offset_s
            elif camera is self._first_camera and not self.settings.cameras:
                self._clock.show_times_like(camera.stamp_offset_s)
            self._register.resume()
        detections, model_fault = camera.detect(frame.image)
        with self._changing(is_command=False):
            track_ids = camera.finish(frame.image, detections, model_fault, self._manager.suppression.standby)
            if track_ids is not None and not self.settings.link.to_ship:
                self._observe(camera)
            self._note_looks(camera)
            tracked = self._contacts_of(camera)
            if track_ids is None:
                contact_ids = _contacts_under(detections.boxes_xyxy.tolist(), tracked)
            else:
                id_of = {report.track_id: contact.id for report, contact in zip(camera.reports, tracked, strict=True)}
                contact_ids = tuple(id_of.get(track_id or 0) for track_id in track_ids)
            contacts, pose = (*tracked, *self._manager.untracked_contacts(tracked)), estimate.pose
            result = FrameResult(
                frame, detections, contact_ids, contacts, pose if estimate.located else None, model_fault, camera.id
            )
            self.latest_result = self.latest_results[camera.id] = result
        if self.clip_recorder and camera.origin.is_logged:
            self.clip_recorder.see(result, self._clock.now_s)
        return result

    def tick(self, clock_s: float, steady_s: float | None = None) -> None:
        """Lets time pass without frames. The host's clock need not be the one that stamps them.

        Given a clock that is never set, a live watch tells time that has passed from a clock that has stepped.
        """
        with self._changing(is_command=False):
            self._clock.tick(clock_s, steady_s if self._register.origin.is_logged else None)
            self._register.resume()

    def run(self, recording: Iterable[Record]) -> Iterator[FrameResult]:
        """Takes a whole recording, and gives the result of each frame."""
        for record in recording:
            if isinstance(record, Frame):
                yield self.process(record)
            else:
                self.feed(record)

    def report(self, check: Check) -> None:
        """Adds a host's or an output's own check to the health."""
        with self._lock:
            self._reported[check.name] = check

    def situation(self) -> Situation:
        """Everything that a display needs, at this moment."""
        self._search.update()
        with self._lock:
            register, suppression, moment = self._register, self._manager.suppression, self._moment()
            states, checks = zip(*(each.state(suppression.standby) for each in self._cameras.values()), strict=True)
            tracked = [
                each for camera in self._cameras.values() if camera.has_frames for each in self._contacts_of(camera)
            ]
            useless_zones, own_checks = self._own_checks()
            ship = self._ship.at(moment.time_s)
            search, search_checks = self._search.state()
            own_checks += search_checks
            return Situation(
                time_s=moment.time_s + moment.shown_offset_s,
                origin=self.origin,
                alerts=tuple(record.published for record in register.open if record.published),
                contacts=(*self._vessels.identified(tracked, ship, moment), *self._manager.untracked_contacts(tracked)),
                vessels=self._vessels.at(moment),
                drone=None if states[0].is_fixed else states[0].pose,
                ship=ship,
                footprint=states[0].footprint,
                searching=any(state.searching for state in states),
                standby=suppression.standby,
                zones=tuple(shape.zone for shape in suppression.zones),
                search_plan=next(iter(search.plans), None),
                checks=(*(check for each in checks for check in each), *own_checks, *self._reported.values()),
                possible_contacts=tuple(record.published for record in register.possible if record.published),
                useless_zones=useless_zones,
                cameras=states,
                search=search,
            )

    def ship_track(self, span_s: float = 3600.0) -> list[LatLon]:
        """Where the ship has been in that long, oldest first."""
        with self._lock:
            return self._ship.track(self._clock.now_s, span_s)

    def searched_water(self) -> list[tuple[LatLon, ...]]:
        """The outlines of the water in which a person would probably have alerted, where that water is now."""
        return self._search.searched_water()

    def search_plan(
        self, alert_id: str | None = None, pattern: Pattern | None = None, camera_id: str | None = None
    ) -> SearchPlan | None:
        """A route to fly, by default for the selected alert and the first drone that is free."""
        return self._search.plan(alert_id, pattern, camera_id)

    def set_search(
        self, height_m: float | None = None, speed_mps: float | None = None, endurance_min: float | None = None
    ) -> None:
        """How the drones search. None leaves a value to the settings, or else to the camera and the light."""
        self._search.set_orders(SearchOrders(height_m, speed_mps, endurance_min))
        orders = zip((height_m, speed_mps, endurance_min), ("m", "m/s", "min"), strict=True)
        given = ", ".join(f"{value:g} {unit}" for value, unit in orders if value)
        self._note_command(f"set the search to {given or 'its settings'}")

    def adjust(self, changes: Mapping[str, float | None]) -> None:
        """Changes the wind, the current, a delay or a trim, by their settings' names: all of them, or none."""
        with self._changing():
            self.settings = settings = adjusted(self.settings, changes)
            self._ship.set_weather(settings.search)
            for camera_id, own in settings.by_camera.items():
                self._cameras[camera_id].set_trims(own.camera)
            for name, value in changes.items():
                self._note_command(f"unset {name}" if value is None else f"set {name} to {value}")

    def searching_in_background(self) -> AbstractContextManager[None]:
        """For a live host. Inside it, plans are made on a thread of their own, and `situation` never waits for one."""
        return self._search.in_background()

    def raise_by_hand(self, drill: bool = False, time_s: float | None = None, place: LatLon | None = None) -> Alert:
        """Someone fell, now or at an earlier time, from the ship or at the given place."""
        with self._changing():
            fall_s = self._fall_time_s(time_s)
            datum, note = self._fall_datum(fall_s, place)
            record = commands.raise_by_hand(self._register, fall_s, datum, drill, note)
            self._note_command("raise by hand", record.id)
        assert record.published
        return record.published

    def raise_between(self, earliest_s: float, latest_s: float | None = None, drill: bool = False) -> Alert:
        """Someone fell from the ship at an unknown moment between those times, or between the first and now."""
        with self._changing():
            first_s, last_s = self._fall_time_s(earliest_s), self._fall_time_s(latest_s)
            if first_s > last_s:
                raise InputError("the earliest time of the fall is after the latest")
            falls = [self._fall_datum(each_s, None) for each_s in np.linspace(first_s, last_s, TRACK_POINTS).tolist()]
            datums = [datum for datum, _ in falls if datum]
            notes = f"Fell at some time within {(last_s - first_s) / 60:.1f} minutes", falls[0][1] or falls[-1][1]
            datum, note = datum_along(datums) if datums else None, ". ".join(filter(None, notes))
            record = commands.raise_by_hand(self._register, (first_s + last_s) / 2, datum, drill, note)
            self._note_command("raise by hand", record.id)
        assert record.published
        return record.published

    def _fall_time_s(self, shown_s: float | None) -> float:
        ago_s = 0.0 if shown_s is None else self._shown_s - shown_s
        if not -FUTURE_TOLERANCE_S <= ago_s <= OLDEST_FALL_S:
            raise InputError("the time of the fall must be within the last 48 hours")
        return self._clock.now_s - max(ago_s, 0.0)

    @property
    def _first_camera(self) -> CameraWatch:
        return next(iter(self._cameras.values()))

    def _camera(self, camera_id: str) -> CameraWatch:
        if camera := self._cameras.get(camera_id):
            return camera
        raise InputError(f"there is no camera named {camera_id!r}")

    def _hear(self, report: Traffic) -> None:
        with self._changing(is_command=False):
            if not self._clock.has_started:  # as in a replay, before its first frame
                self._clock.time_of_picture(report.time_s, None)
            self._register.resume()
            if isinstance(report, BeaconReport):
                self._beacons.hear(report, self._clock.now_s)
            else:
                self._vessels.hear(report, self._clock.now_s)

    def _observe(self, camera: CameraWatch) -> None:
        self._manager.observe(camera.id, camera.reports, camera.origin, camera.deck, camera.sea, camera.seen_s)

    def _note_cameras(self) -> None:
        standby = self._manager.suppression.standby
        for note in self._camera_notes.changes(self._cameras.values(), standby, self._shown_s):
            self._journal.store_note(note)

    def _note_looks(self, camera: CameraWatch) -> None:
        """A replayed picture searches no real water, and with the register full nobody could have alerted."""
        looks, register = camera.coverage.take_looks(camera.sea.hidden if camera.sea else ()), self._register
        if looks and camera.origin is register.origin and not register.is_full:
            self._search_memory.add_frame(camera.id, looks, camera.reports, self._manager.suppression.zones)

    def _contacts_of(self, camera: CameraWatch) -> list[Contact]:
        return [self._manager.contact_of(report, camera.stamp_offset_s or 0.0) for report in camera.reports]

    def _own_checks(self) -> tuple[tuple[str, ...], list[Check]]:
        """The zones that can suppress nothing, and the checks that are no one camera's."""
        register, suppression, cameras = self._register, self._manager.suppression, self._cameras.values()
        at_limit = any(camera.tracker.is_full for camera in cameras) or register.is_full
        on_deck = any(camera.is_on_deck for camera in cameras)
        checks = [health.alerting_check(suppression.standby, on_deck, at_limit, len(suppression.zones))]
        checks.append(self._journal.check())
        checks += self.clip_recorder.checks(self._clock.now_s) if self.clip_recorder else []
        if self._ship.was_ever_fixed:
            checks.append(health.ship_check(self._ship.silent_s(self._clock.now_s)))
        if len(register.possible) >= MAX_POSSIBLE_CONTACTS:
            checks.append(health.possible_contacts_check(MAX_POSSIBLE_CONTACTS))
        ellipse_m = min(camera.smallest_ellipse_m() for camera in cameras) if suppression.zones else 0.0
        useless = tuple(shape.zone.name for shape in suppression.zones if shape.inner_radius_m < ellipse_m)
        return useless, checks + ([health.zones_check(useless, ellipse_m)] if useless else [])

    def _fall_datum(self, fall_s: float, place: LatLon | None) -> tuple[Datum | None, str]:
        if place is not None:
            if not ShipFix(fall_s, *place).usable:
                raise InputError(f"{place[0]}, {place[1]} is not a usable latitude and longitude")
            return Datum(fall_s, position_at(LatLon(*place), np.eye(2) * SHIP_SIGMA_M**2)), ""
        if from_ship := self._ship.fall_position(fall_s, recalled=fall_s < self._clock.now_s):
            return Datum(fall_s, from_ship[0]), from_ship[1]
        if (drone := self._first_camera.pose_now()).located:
            position = position_at(drone.pose, np.eye(2) * DRONE_SIGMA_M**2)
            return Datum(fall_s, position), "Placed at the drone, as the ship's position is unknown"
        return None, ""


def _contacts_under(boxes_xyxy: list[list[float]], contacts: list[Contact]) -> tuple[int | None, ...]:
    """For a repeated picture, which is not tracked: the contact in whose last box each box has its centre."""
    boxed = [(contact.id, contact.box_xyxy) for contact in contacts if contact.box_xyxy]
    centres = [((left + right) / 2, (top + bottom) / 2) for left, top, right, bottom in boxes_xyxy]
    return tuple(
        next((each for each, box in boxed if box[0] <= x <= box[2] and box[1] <= y <= box[3]), None) for x, y in centres
    )


def _check_frame(frame: Frame) -> None:
    image = frame.image
    if image.ndim != 3 or image.shape[2] != 3 or image.dtype != np.uint8 or not image.size:
        raise InputError(f"a frame must be uint8 BGR, [rows, columns, 3]; this is {image.dtype} {list(image.shape)}")
    if not math.isfinite(frame.time_s):
        raise InputError(f"a frame's time is {frame.time_s}")
