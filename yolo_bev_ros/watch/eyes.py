"""The seeing half of the watch: each frame's pose, and whether anyone could be seen from it."""

import math
from dataclasses import replace

from yolo_bev_ros.geo.pose import PoseEstimate, PoseEstimator
from yolo_bev_ros.records import Check, Fix, Image, Level
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.watch import health
from yolo_bev_ros.watch.clock import WatchClock
from yolo_bev_ros.watch.coverage import Coverage
from yolo_bev_ros.watch.own_ship import OwnShip
from yolo_bev_ros.watch.picture import PictureJudge

TYPICAL_SIZE_PX = (1920, 1080)
MODEL_FAULT_SHOWN_S = 5.0
"""A model that fails on some frames only must not slip between two reports."""


class Eyes:
    def __init__(self, settings: Settings, clock: WatchClock, ship: OwnShip) -> None:
        self.poses = PoseEstimator(settings)
        self.coverage = Coverage(settings.search, self.poses.at(0.0, *TYPICAL_SIZE_PX).pose)
        self._clock, self._ship, self._delay_s = clock, ship, settings.camera.delay_s
        self._judge = PictureJudge()
        self._estimate: PoseEstimate | None = None
        self._when_exposed: PoseEstimate | None = None
        self._frames = 0
        self._model_fault, self._model_fault_s = "", math.inf

    @property
    def is_frozen(self) -> bool:
        return self._judge.frozen

    def see(self, image: Image, time_s: float) -> PoseEstimate:
        """The pose from which the picture was taken."""
        self._frames += 1
        self._judge.see(image, time_s)
        estimate = self._estimate = self._pose_at(time_s - self._delay_s, image.shape[1], image.shape[0])
        earlier = self._when_exposed
        if not self._judge.repeated or not earlier or not estimate.is_no_better_than(earlier):
            self._when_exposed = estimate
        elif self._judge.identical or self._judge.frozen:  # the drone flies on, but the picture shows the old place
            estimate = replace(earlier, pose=replace(earlier.pose, time_s=estimate.pose.time_s))
        return estimate

    def searched(self, estimate: PoseEstimate, model_fault: str | None) -> None:
        """Follows `see`, once the detector has had the picture."""
        if model_fault:
            self._model_fault, self._model_fault_s = model_fault, self._clock.now_s
        self.coverage.see(estimate, not (self._judge.repeated or self._judge.blind_because or model_fault))

    def pose_now(self) -> PoseEstimate:
        """That of the latest frame; without frames, from the telemetry alone."""
        estimate, now_s = self._estimate, self._clock.now_s
        if estimate and self._clock.has_frames:
            return estimate
        lens = estimate.pose.lens if estimate else None
        return self._pose_at(now_s, *((lens.width_px, lens.height_px) if lens else TYPICAL_SIZE_PX))

    def checks(self, estimate: PoseEstimate, runtime: str) -> tuple[list[Check], bool]:
        """Also whether a person could be seen now."""
        camera = health.camera_check(self._clock, self._judge.frozen, self._frames)
        failed_lately = abs(self._clock.now_s - self._model_fault_s) <= MODEL_FAULT_SHOWN_S
        model = health.model_check(runtime, self._model_fault if failed_lately else None)
        view = health.view_check(camera, self._judge.blind_because or self.coverage.blind_because)
        checks = [
            camera,
            model,
            view,
            health.fix_check(estimate, self.poses.newest_s(Fix)),
            health.pose_check(estimate),
        ]
        return checks, view.level is Level.OK and model.level is Level.OK

    def _pose_at(self, time_s: float, width_px: int, height_px: int) -> PoseEstimate:
        ship = self._ship.motion(time_s)
        return self.poses.at(time_s, width_px, height_px, ship.fix if ship else None)
