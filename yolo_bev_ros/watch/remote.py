"""A camera that runs in a node of its own on another machine, as the ship's watch knows it."""

import math
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from pydantic import BaseModel, ConfigDict

from yolo_bev_ros.alerts.overlap import LATEST_S
from yolo_bev_ros.alerts.suppression import DeckView
from yolo_bev_ros.geo.pose import PoseEstimate
from yolo_bev_ros.records import (
    CameraState,
    Check,
    Chip,
    ContactReport,
    Detections,
    FloatArray,
    Image,
    Level,
    Origin,
    SeaInView,
    TrackState,
)
from yolo_bev_ros.watch.camera import CameraWatch

CUT_AFTER_S = 2.5
HEARD = Level.OK, "its node is heard"
CLOCK_DRIFT_RATIO = 2e-4
"""Two machines' steady clocks run apart by no more than this."""
RECOVERY_S = 0.005
"""With each message. A busy node reads its clock up to a second out, and one such reading must not last for ever."""


class CameraUpdate(BaseModel):
    """All that a camera knows at one moment. Its times are on its own node's steady clock."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False, ser_json_bytes="base64", val_json_bytes="base64")

    time_s: float
    seen_s: float
    """Of the picture that gave the reports."""
    origin: Origin
    reports: list[ContactReport]
    deck: DeckView | None
    sea: SeaInView | None
    estimate: PoseEstimate
    state: CameraState
    checks: list[Check]

    @classmethod
    def of(cls, camera: CameraWatch, time_s: float, host_checks: list[Check]) -> "CameraUpdate":
        """Glints stay behind, as they would fill the link and can raise nothing."""
        state, checks = camera.state(standby=False)
        return cls.model_construct(
            time_s=time_s,
            seen_s=camera.seen_s,
            origin=camera.origin,
            reports=[each for each in camera.reports if each.state > TrackState.TENTATIVE],
            deck=camera.deck,
            sea=camera.sea,
            estimate=camera.pose_now(),
            state=state,
            checks=[replace(check, name=check.name.removeprefix(f"{camera.id}: ")) for check in checks + host_checks],
        )


class DetectsElsewhere:
    """Stands in the place of a remote camera's detector."""

    runtime = "a node of its own"
    class_names: tuple[str, ...] = ()

    def detect(self, image: Image, follow_xyxy: FloatArray, step_s: float) -> Detections:
        raise ValueError("this camera's pictures are searched by its own node")

    def look_ahead(self, image: Image) -> None:
        """It is given no pictures."""


class RemoteCamera(CameraWatch):
    """It is given updates in place of frames."""

    def __init__(self, *parts: Any) -> None:
        super().__init__(*parts)
        self._latest: CameraUpdate | None = None
        self._session, self._heard_s, self._message_s, self._lead_s = 0, -math.inf, 0.0, math.inf
        self._track_ids: dict[int, int] = {}
        self._chips: dict[int, Chip] = {}

    @property
    def has_frames(self) -> bool:
        return self._clock.now_s - self._heard_s <= CUT_AFTER_S

    def hear(self, update: CameraUpdate, session: int, sent_s: float) -> None:
        """Takes its pose and health, unless newer ones have overtaken them or they are long out of date."""
        now_s = self._clock.now_s
        if session != self._session:
            self._session, self._lead_s, self._track_ids, self._chips, self.reports = session, math.inf, {}, {}, []
            self._latest = None
        # The message that was quickest says best how its clock stands to ours.
        drift_s = CLOCK_DRIFT_RATIO * (now_s - self._message_s) + RECOVERY_S
        self._lead_s, self._message_s = min(self._lead_s + drift_s, now_s - sent_s), now_s
        self.stamp_offset_s = self._clock.shown_offset_s
        if self._age_s(update) < LATEST_S and (self._latest is None or update.time_s >= self._latest.time_s):
            self._latest, self._heard_s = update, now_s

    def take_tracks(self, update: CameraUpdate, next_id: Callable[[], int]) -> None:
        """After `hear`: its reports, on the ship's clock and with the ship's numbers."""
        self._track_ids = {each.track_id: self._track_ids.get(each.track_id) or next_id() for each in update.reports}
        chips = {each.track_id: _newest(self._chips.get(each.track_id), each.chip) for each in update.reports}
        self._chips = {track_id: chip for track_id, chip in chips.items() if chip}
        self.origin, self.deck, self.sea = update.origin, update.deck, update.sea
        self._time_s = update.seen_s + self._lead_s
        self.reports = [self._as_ours(report) for report in update.reports]

    def pose_now(self) -> PoseEstimate:
        return self._latest.estimate if self._latest and self.has_frames else super().pose_now()

    def state(self, standby: bool) -> tuple[CameraState, list[Check]]:
        if self._latest and self.has_frames:
            state = replace(self._latest.state, id=self.id, searching=self._latest.state.searching and not standby)
            late_s = self._heard_s - self._latest.time_s - self._lead_s
            link = (Level.WARN, f"its reports are {late_s:.0f} s late") if late_s > CUT_AFTER_S else HEARD
            checks = [Check("link", *link), *self._latest.checks]
        else:
            silence = f"cut for {self._clock.now_s - self._heard_s:.0f} s; what it sees arrives when the link is back"
            cause = silence if self._latest else f"nothing yet from a node with link.to_ship in the namespace {self.id}"
            state, checks = CameraState(self.id, None, (), False), [Check("link", Level.ERROR, cause)]
        return replace(state, is_remote=True), [replace(check, name=f"{self.id}: {check.name}") for check in checks]

    def _age_s(self, update: CameraUpdate) -> float:
        return self._clock.now_s - (update.time_s + self._lead_s)

    def _as_ours(self, report: ContactReport) -> ContactReport:
        seen = report.observation
        return report._replace(
            camera_id=self.id,
            track_id=self._track_ids[report.track_id],
            first_seen_s=report.first_seen_s + self._lead_s,
            last_seen_s=report.last_seen_s + self._lead_s,
            observation=seen and seen._replace(camera_id=self.id, time_s=seen.time_s + self._lead_s),
            chip=self._chips.get(report.track_id),
        )


def _newest(known: Chip | None, sent: Chip | None) -> Chip | None:
    """A picture that is sent again stays the same object, which is how the register knows that it is not new."""
    return known if sent in (None, known) else sent
