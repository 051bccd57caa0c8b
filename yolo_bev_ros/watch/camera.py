"""One camera of the watch: each frame's time and pose, its tracks, and whether anyone could be seen."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Protocol

import numpy as np

from yolo_bev_ros.alerts.clock import SteadyClock
from yolo_bev_ros.alerts.suppression import DeckView, LaunchDeck
from yolo_bev_ros.geo.pose import PoseEstimate
from yolo_bev_ros.geo.projection import locate
from yolo_bev_ros.records import (
    CameraState,
    Check,
    ContactReport,
    Detections,
    Fix,
    FloatArray,
    Frame,
    Image,
    Level,
    Origin,
    SeaInView,
    ShipMotion,
)
from yolo_bev_ros.search.coverage import Coverage
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.settings.camera import CameraSettings
from yolo_bev_ros.tracking.picture import PictureJudge
from yolo_bev_ros.tracking.tracker import Tracker
from yolo_bev_ros.watch import health
from yolo_bev_ros.watch.own_ship import OwnShip
from yolo_bev_ros.watch.rig import Rig
from yolo_bev_ros.watch.thermal import ThermalView
from yolo_bev_ros.watch.tilt_check import TiltCheck
from yolo_bev_ros.watch.verification import CameraVerifier, VerifierWorker

TYPICAL_SIZE_PX = (1920, 1080)
MODEL_FAULT_SHOWN_S = 5.0
"""A model that fails on some frames only must not slip between two reports."""
LONGEST_STAMP_STEP_S = 10.0


class FindsBoxes(Protocol):
    """What a camera needs of its detector. If it also has a `verifier`, that is used."""

    @property
    def runtime(self) -> str: ...

    @property
    def class_names(self) -> tuple[str, ...]: ...

    def detect(self, image: Image, follow_xyxy: FloatArray, step_s: float) -> Detections: ...

    def look_ahead(self, image: Image) -> None:
        """May start on a coming frame. It is called from another thread than `detect`."""


class CameraWatch:
    """For each frame, call `begin`, `detect` and `finish`. Only `detect` is slow, and it alone needs no lock."""

    def __init__(
        self,
        camera_id: str,
        settings: Settings,
        detector: FindsBoxes,
        origin: Origin,
        clock: SteadyClock,
        ship: OwnShip,
        next_id: Callable[[], int],
        verifier_worker: VerifierWorker,
    ) -> None:
        self.rig, self.thermal = Rig(settings), ThermalView(settings.thermal)
        self.id, self.origin, self.poses = camera_id, origin, self.rig.poses
        self.coverage = Coverage(settings, self.poses.at(0.0, *TYPICAL_SIZE_PX).pose)
        slower = settings.thermal.model_dump(exclude={"palette"}) if settings.thermal.is_set else {}
        self.tracker = Tracker(settings.alerts.model_copy(update=slower), camera_id, next_id)
        self.reports: list[ContactReport] = []
        self.deck: DeckView | None = None
        self.sea: SeaInView | None = None
        """None while it could find nobody."""
        self.stamp_offset_s: float | None = None
        """Its stamps, less the steady clock."""
        self._detector, self._clock, self._ship, self._delay_s = detector, clock, ship, settings.camera.delay_s
        self._judge, self._launch_deck = PictureJudge(), LaunchDeck(settings.alerts.min_height_m)
        self._tilt_check = TiltCheck(settings)
        verifier = getattr(detector, "verifier", None)
        self._verifier = CameraVerifier(verifier, verifier_worker) if verifier else None
        self._estimate: PoseEstimate | None = None
        self._stamp_s: float | None = None
        self._time_s = self._step_s = self._untracked_s = 0.0
        self._follow_xyxy: FloatArray = np.empty((0, 4))
        self._frames = 0
        self._model_fault, self._model_fault_s = "", -math.inf

    @property
    def has_frames(self) -> bool:
        return self._frames > 0 and self._clock.now_s - self._time_s <= health.NO_FRAMES_AFTER_S

    @property
    def seen_s(self) -> float:
        """The steady time of its latest picture."""
        return self._time_s

    @property
    def has_live_picture(self) -> bool:
        return self.has_frames and not (self._judge.frozen or self._judge.is_snow)

    @property
    def is_on_deck(self) -> bool:
        return self.has_frames and self.deck is not None and self.deck.at_launch

    @property
    def model_version(self) -> str:
        """Which model finds its boxes, and on what runtime."""
        return ", ".join(filter(None, (getattr(self._detector, "model_version", ""), self._detector.runtime)))

    def set_trims(self, camera: CameraSettings) -> None:
        """Takes the delay and the trims from those settings."""
        self._delay_s = camera.delay_s
        self.poses.set_trims(camera)
        self._tilt_check.set_trims(camera)

    def set_origin(self, origin: Origin) -> None:
        """Says what its pictures are from now on. No track passes from a replay into live pictures, or back."""
        self.origin, self.reports, self.stamp_offset_s = origin, [], None
        self.tracker.forget()

    def hear_ship(self, reading: ShipMotion) -> None:
        """Takes a reading of the ship's place or attitude."""
        offset_s = self.stamp_offset_s
        self.rig.hear_ship(reading, None if offset_s is None else self._clock.now_s + offset_s)

    def begin(self, frame: Frame) -> PoseEstimate:
        """Returns the pose from which the picture was taken."""
        stamp_s = self._keep_time(frame.time_s)
        self._frames += 1
        self._judge.see(frame.image, self._step_s)
        self._estimate = self._pose_at(stamp_s - self._delay_s, frame.image.shape[1], frame.image.shape[0])
        if not self._judge.repeated:
            self._predict()
        return self._estimate

    def detect(self, image: Image) -> tuple[Detections, str | None]:
        """Finds the boxes. If the model fails, there are none, and the second result says why."""
        if self._estimate and not self._judge.repeated:
            self._tilt_check.see(image, self._estimate.pose, self._time_s)
        try:
            found = self._detector.detect(image, self._follow_xyxy, self._step_s)
            found = self.thermal.person_sized(found, self._estimate.pose) if self._estimate else found
            return self.rig.mask.apply(found, (image.shape[1], image.shape[0])), None
        except Exception as error:  # each runtime has its own kinds; open alerts and commands must outlive them
            return Detections.empty(self._detector.class_names), " ".join(str(error).split())[-200:] or repr(error)
        finally:
            if self._verifier:
                self._verifier.wait_if_replaying()

    def finish(
        self, image: Image, detections: Detections, model_fault: str | None, standby: bool
    ) -> list[int | None] | None:
        """Brings `reports` up to date, and returns each box's track. None if the picture told nothing new."""
        judge, estimate = self._judge, self._estimate
        assert estimate, "begin comes first"
        if judge.repeated:
            judge.look_closer(detections.boxes_xyxy[detections.is_person])
            if not judge.repeated:
                self._predict()
        if model_fault:
            self._model_fault, self._model_fault_s = model_fault, self._time_s
        ship = self._ship.at(self._time_s)
        self.deck = self._launch_deck.view_from(estimate, ship)
        is_blind = judge.frozen or judge.is_snow or judge.blind_because or self.rig.blind_because or model_fault
        if is_blind or not judge.repeated:
            can_alert = not (is_blind or standby or self.is_on_deck)
            self.coverage.see(estimate, image, self._time_s, can_alert, self.tracker.frame_rate.usual_step_s)
            outline = self.coverage.footprint if can_alert else ()
            self.sea = SeaInView(outline, self.rig.hidden_water(estimate, ship)) if outline else None
        if judge.repeated:
            return None
        if self._verifier:
            self.tracker.add_verified_scores(self._verifier.answers(self._time_s))
        self.reports, track_ids = self.tracker.update(detections, image)
        if self._verifier:
            self._verifier.ask(image, self.tracker.worth_verifying(), self._time_s)
        self.reports = self.rig.mark_crew(self.reports, estimate, ship)
        return track_ids

    def pose_now(self) -> PoseEstimate:
        """That of the latest frame; without frames, from the telemetry alone."""
        if self._estimate and self.has_frames:
            return self._estimate
        lens = self._estimate.pose.lens if self._estimate else None
        offset_s = self._clock.shown_offset_s if self.stamp_offset_s is None else self.stamp_offset_s
        return self._pose_at(
            self._clock.now_s + offset_s, *((lens.width_px, lens.height_px) if lens else TYPICAL_SIZE_PX)
        )

    def smallest_ellipse_m(self) -> float:
        """The semi-minor axis of a position straight below the camera, which no other can much improve on."""
        pose = replace(self.pose_now().pose, pitch_deg=-90.0, roll_deg=0.0)
        (position,) = locate(pose, (pose.lens.cx_px, pose.lens.cy_px))
        return position.ellipse_95[1] if position else math.inf

    def state(self, standby: bool) -> tuple[CameraState, list[Check]]:
        """What it sees now, and its health."""
        estimate, now_s, coverage = self.pose_now(), self._clock.now_s, self.coverage
        camera = health.camera_check(self._frames, now_s - self._time_s, self._judge)
        failed_lately = now_s - self._model_fault_s <= MODEL_FAULT_SHOWN_S
        model = health.model_check(self._detector.runtime, self._model_fault if failed_lately else None)
        view = health.view_check(camera, self._judge.blind_because or self.rig.blind_because or coverage.blind_because)
        step_s = self.tracker.frame_rate.usual_step_s if camera.level is Level.OK else 0.0
        fix = health.fix_check(estimate, self.poses.newest_s(Fix), "ship" if self.rig.is_fixed else "drone")
        cause = self.poses.why_not_located()
        checks = [
            camera,
            model,
            view,
            health.unplaced_check(cause) if cause else fix,
            *self.rig.checks(),
            *self.thermal.checks(),
            *self._tilt_check.checks(),
        ]
        checks += [
            health.pose_check(estimate),
            health.frame_rate_check(step_s, bool(step_s and coverage.too_few_looks)),
        ]
        checks += [self._verifier.check()] if self._verifier else []
        can_alert = not (standby or self.is_on_deck or coverage.too_few_looks)
        searching = can_alert and view.level is Level.OK and model.level is Level.OK
        footprint = coverage.footprint if self.has_frames else ()
        pose, hidden = estimate.pose if estimate.located else None, self.sea.hidden if self.sea and footprint else ()
        state = CameraState(self.id, pose, footprint, searching, hidden, self.rig.is_fixed, self.rig.mask.polygons)
        return state, [replace(check, name=f"{self.id}: {check.name}") for check in checks] if self.id else checks

    def _keep_time(self, stamp_s: float) -> float:
        """Returns the stamp at which to look the pose up. A stuck stamp is carried on by the steady clock."""
        last_s, last_stamp_s, offset_s = self._time_s, self._stamp_s, self.stamp_offset_s
        self._stamp_s = stamp_s
        if stamp_s == last_stamp_s and offset_s is not None:
            self._time_s, self._step_s = self._clock.now_s, max(self._clock.now_s - last_s, 0.0)
        else:
            self._time_s = self._clock.time_of_picture(stamp_s, offset_s)
            self.stamp_offset_s = offset_s = stamp_s - self._time_s
            # Motion is measured between stamps, unless their clock has been set.
            step_s = 0.0 if last_stamp_s is None else stamp_s - last_stamp_s
            self._step_s = step_s if 0 <= step_s <= LONGEST_STAMP_STEP_S else max(self._time_s - last_s, 0.0)
        self._untracked_s += self._step_s
        return self._time_s + offset_s

    def _predict(self) -> None:
        assert self._estimate
        self._follow_xyxy, self._untracked_s = (
            self.tracker.predict(self._estimate, self._time_s, self._untracked_s),
            0.0,
        )

    def _pose_at(self, stamp_s: float, width_px: int, height_px: int) -> PoseEstimate:
        ship = self._ship.motion(self._clock.now_s)
        return self.poses.at(stamp_s, width_px, height_px, ship.fix if ship else None)
