"""Follows one camera's sightings from frame to frame, in metres on the sea."""

import math
from collections.abc import Callable
from itertools import compress
from operator import attrgetter

import numpy as np

from yolo_bev_ros.geo.pose import PoseEstimate
from yolo_bev_ros.records import ContactReport, Detections, FloatArray, Image, TrackState
from yolo_bev_ros.settings.alerts import AlertSettings
from yolo_bev_ros.tracking.association import GATE, Limits, Side, match, unreported_shift_m
from yolo_bev_ros.tracking.chips import cut_chip
from yolo_bev_ros.tracking.evidence import FrameContext
from yolo_bev_ros.tracking.kalman import IDENTITY
from yolo_bev_ros.tracking.marks import FixedMarks
from yolo_bev_ros.tracking.motion import Expectation, MotionModel
from yolo_bev_ros.tracking.rates import FrameRate, GlintRate, WhitecapLife
from yolo_bev_ros.tracking.reach import reaches_m
from yolo_bev_ros.tracking.reports import reports_of
from yolo_bev_ros.tracking.scores import FAINT_MARGIN
from yolo_bev_ros.tracking.sightings import Sighting, Sightings, sightings_of
from yolo_bev_ros.tracking.track import Track
from yolo_bev_ros.tracking.viewpoint import Viewpoint

MAX_TRACKS = 1000
FOAM_CHECK_EVERY_S = 0.25
"""For settled people. In this time a whitecap cannot lead a track far from where they went under."""
STALL_RATIO = 2.0
CROSSING_M = 3.0
"""Two tracks this close, of which one was out of sight, may have changed places."""


class Tracker:
    """Turns one camera's boxes into contact reports. For each new picture, call `predict` and then `update`."""

    def __init__(self, settings: AlertSettings, camera_id: str, next_id: Callable[[], int]) -> None:
        self.frame_rate = FrameRate()
        self._settings, self._camera_id, self._next_id = settings, camera_id, next_id
        self._tracks: list[Track] = []
        self._motion, self._marks, self._glints = MotionModel(), FixedMarks(), GlintRate()
        self._whitecaps = WhitecapLife()
        self._view: Viewpoint | None = None
        self._expected: Expectation | None = None
        self._step_s, self._foam_unchecked_s = 0.0, math.inf

    @property
    def is_full(self) -> bool:
        return len(self._tracks) >= MAX_TRACKS

    def forget(self) -> None:
        """Ends every track, as when the pictures start to come from somewhere else."""
        self._drop([True] * len(self._tracks))
        self._expected = None

    def predict(self, estimate: PoseEstimate, time_s: float, step_s: float) -> FloatArray:
        """Moves on to a new picture. Returns the [N, 4] boxes in which the people being tracked should be."""
        previous, view = self._view, Viewpoint.of(estimate, time_s, self._view)
        self._view, self._step_s, self._expected = view, step_s, None
        self.frame_rate.add(step_s)
        self._age_tracks(step_s)
        if previous:
            if not view.shares_basis_with(previous):  # only a place in the picture carries over, and soon goes stale
                self._drop([not track.is_fresh for track in self._tracks])
            self._motion.follow_camera(previous, view, step_s)
        if previous is None or not self._tracks:
            return np.empty((0, 4))
        old_xyxy = np.array([track.box_xyxy for track in self._tracks])
        self._expected = self._motion.expect(old_xyxy, previous, view, step_s)
        boxes_xyxy = self._expected.boxes_xyxy
        for track, box_xyxy in zip(self._tracks, boxes_xyxy, strict=True):
            track.box_xyxy = box_xyxy
        is_followed = [track.latest.is_person and track.is_promising for track in self._tracks]
        return boxes_xyxy[self._expected.in_picture & is_followed]

    def update(self, detections: Detections, image: Image) -> tuple[list[ContactReport], list[int | None]]:
        """Takes the picture's boxes. Returns a report of every track, and the id of each box's track."""
        view, frame = self._view, self._frame_context()
        assert view, "predict comes first"
        neutral_score, sightings = self._settings.neutral_score, None
        if len(detections):
            sightings = sightings_of(detections, image, view, neutral_score, self._settled_xyxy(), self._marks)
        column_of = dict(self._associate(sightings)) if sightings else {}
        if sightings and column_of:
            self._motion.filters.correct(list(column_of), *sightings.measurements(list(column_of.values())))
        self._weigh({row: sightings.each[column] for row, column in column_of.items()} if sightings else {}, frame)
        if sightings and len(column_of) < len(sightings.each):
            self._start_tracks(sightings, sorted(set(range(len(sightings.each))).difference(column_of.values())), frame)
        glints_xyxy = [track.latest.box_xyxy for track in self._tracks if track.was_a_glint]
        self._glints.add([(box[0], box[1]) for box in glints_xyxy], frame.step_s)
        self._take_pictures(image)
        track_id_of = {track.latest.detection_index: track.id for track in self._tracks if not track.missed_frames}
        reports = reports_of(self._tracks, self._motion.filters, view, self._camera_id)
        return reports, [track_id_of.get(index) for index in range(len(detections))]

    def worth_verifying(self) -> list[tuple[int, Sighting]]:
        """Track ids with their sightings in the latest picture, most urgent first.

        Those on their way to an alert come first: the unread, and then the doubted by how long they have waited.
        """

        def urgency(track: Track) -> tuple[bool, float, float, float]:
            is_idle = track.state is TrackState.TENTATIVE and track.evidence.clear_sightings < 2
            return is_idle, track.opinion.due_s, -track.evidence.clear_s, -track.confidence

        due = sorted((track for track in self._tracks if track.is_worth_verifying), key=urgency)
        return [(track.id, track.latest) for track in due]

    def add_verified_scores(self, score_of_track: dict[int, float]) -> None:
        """Takes the verifier's answers about an earlier picture."""
        for track in self._tracks if score_of_track else ():
            if (score := score_of_track.get(track.id)) is not None:
                track.opinion.add(score, track.latest.time_s, self._settings.neutral_score)

    def _frame_context(self) -> FrameContext:
        assert self._view
        usual_s, glints_per_s = self.frame_rate.usual_step_s, self._glints.per_s
        step_s = min(self._step_s, STALL_RATIO * usual_s)
        per_px2 = glints_per_s * usual_s / self._glints.area_px2(math.prod(self._view.size_px))
        return FrameContext(self._settings, step_s, 3600 * glints_per_s, per_px2, self._whitecaps.longest_s)

    def _age_tracks(self, step_s: float) -> None:
        self._foam_unchecked_s += step_s
        for track in self._tracks:
            track.unseen_s += step_s
        lapsed = [track.has_lapsed for track in self._tracks]
        ended = compress(self._tracks, lapsed)
        self._whitecaps.add([track.evidence.most_lasting_s for track in ended if not track.is_confirmed], step_s)
        self._drop(lapsed)

    def _settled_xyxy(self) -> FloatArray:
        """Where this frame can do without the check for foam, which is the dearest step in a crowd."""
        if self._foam_unchecked_s >= FOAM_CHECK_EVERY_S:
            self._foam_unchecked_s = 0.0
            return np.empty((0, 4))
        return np.array([track.box_xyxy for track in self._tracks if track.is_settled])

    def _associate(self, sightings: Sightings) -> list[tuple[int, int]]:
        tracks, expected = self._tracks, self._expected
        if expected is None:
            return []
        noises_m2 = IDENTITY * sightings.noises_m[:, None, None] ** 2
        seen = Side(sightings.planes_m, noises_m2, sightings.is_person, sightings.is_clear, sightings.lengths_m)
        known = Side(
            expected.planes_m,
            expected.covariances_m2,
            np.array([track.latest.is_person for track in tracks]),
            np.array([track.is_promising for track in tracks]),
            np.array([track.firm.length_m for track in tracks]),
        )
        reaches = reaches_m(tracks, expected, bool(self._view and self._view.is_measured), self.frame_rate.usual_step_s)
        is_held = np.array([track.is_confirmed and not track.missed_frames for track in tracks])
        limits = Limits(np.array([track.longest_doubtful_m for track in tracks]), reaches, is_held)
        pairs = match(known, seen, limits)
        fresh = np.array([track.is_fresh for track in tracks])
        if (shift_m := unreported_shift_m(known, seen, fresh, pairs)) is not None:
            self._motion.filters.shift(shift_m)
            pairs = match(known._replace(planes_m=known.planes_m + shift_m), seen, limits)
        return pairs

    def _weigh(self, sighting_of_row: dict[int, Sighting], frame: FrameContext) -> None:
        if (expected := self._expected) is None:
            return
        variances_m2 = (expected.covariances_m2[:, 0, 0] + expected.covariances_m2[:, 1, 1]).tolist()
        for row, track in enumerate(self._tracks):
            if (sighting := sighting_of_row.get(row)) is None:
                track.add_miss(expected.in_picture[row], frame)
                continue
            if track.missed_frames and track.is_confirmed:
                self._note_crossings(row, expected)
            gate_m2 = math.pi * GATE * (variances_m2[row] / 2 + sighting.noise_m**2)
            track.add_sighting(sighting, gate_m2 / sighting.metres_per_px**2, frame)

    def _note_crossings(self, row: int, expected: Expectation) -> None:
        near = np.flatnonzero(np.hypot(*(expected.planes_m - expected.planes_m[row]).T) < CROSSING_M)
        confirmed = [self._tracks[other] for other in near if self._tracks[other].is_confirmed]
        for track in confirmed if len(confirmed) > 1 else ():
            track.breaks += 1

    def _take_pictures(self, image: Image) -> None:
        for track in self._tracks:
            is_wanted = track.state > TrackState.TENTATIVE or track.verdict > TrackState.TENTATIVE
            if track.chip_time_s == -math.inf and is_wanted and track.is_firmly_seen:
                track.chip, track.chip_time_s = cut_chip(image, track.firm.box_xyxy), track.firm.time_s

    def _start_tracks(self, sightings: Sightings, unmatched: list[int], frame: FrameContext) -> None:
        assert self._view
        least_score, each = self._settings.neutral_score - FAINT_MARGIN, sightings.each
        new = [column for column in unmatched if each[column].score >= least_score and not each[column].may_be_mark]
        self._make_room_for([each[column].score for column in new[MAX_TRACKS - len(self._tracks) :]])
        if new := new[: MAX_TRACKS - len(self._tracks)]:
            self._motion.filters.start(*sightings.measurements(new), self._view)
            self._tracks += [Track.starting_with(self._next_id(), each[column], frame) for column in new]

    def _make_room_for(self, scores: list[float]) -> None:
        """Best first. At the limit, a sea full of glints must not hide a new person."""
        if scores:
            weakest = sorted((track for track in self._tracks if not track.is_confirmed), key=attrgetter("confidence"))
            evicted = {track for track, score in zip(weakest, scores, strict=False) if track.confidence < score}
            self._drop([track in evicted for track in self._tracks])

    def _drop(self, ended: list[bool]) -> None:
        if any(ended):
            self._tracks = [track for track, has_ended in zip(self._tracks, ended, strict=True) if not has_ended]
            self._motion.filters.keep(~np.array(ended))
