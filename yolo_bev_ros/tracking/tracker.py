"""Follows sightings from frame to frame, in metres on the sea."""

import math
from itertools import count
from operator import attrgetter

import numpy as np

from yolo_bev_ros.geo.pose import PoseEstimate
from yolo_bev_ros.geo.timeline import REWIND_S
from yolo_bev_ros.records import Detections, FloatArray, Image
from yolo_bev_ros.records.boxes import centres_of, sizes_of
from yolo_bev_ros.settings.alerts import AlertSettings
from yolo_bev_ros.tracking.association import Side, match, unreported_shift_m
from yolo_bev_ros.tracking.kalman import IDENTITY, Filters
from yolo_bev_ros.tracking.scores import FAINT_MARGIN
from yolo_bev_ros.tracking.sightings import Sighting, Sightings, sightings_of
from yolo_bev_ros.tracking.track import Track
from yolo_bev_ros.tracking.viewpoint import Viewpoint

MAX_TRACKS = 1000
RESTART_SIGMA_M = 1.5
NUDGES_PX = np.array(((0, 0), (1, 0), (0, 1)))
FOAM_CHECK_EVERY_S = 0.25
"""For settled people. In this time a whitecap cannot lead a track far from where they went under."""


class Tracker:
    """For each frame, call `predict` and then `update`."""

    def __init__(self, settings: AlertSettings) -> None:
        self.tracks: list[Track] = []
        self._settings, self._filters, self._ids = settings, Filters(), count(1)
        self._view: Viewpoint | None = None
        self.step_s = 0.0
        """Since the frame before."""
        self._expected_m, self._expected_m2 = np.empty((0, 2)), np.empty((0, 2, 2))
        self._foam_checked_s = math.inf

    def next_id(self) -> int:
        return next(self._ids)

    @property
    def is_full(self) -> bool:
        return len(self.tracks) >= MAX_TRACKS

    def predict(self, estimate: PoseEstimate) -> FloatArray:
        """Moves on to a new frame. Returns the [N, 4] boxes in which the people being tracked should be."""
        previous, view = self._view, Viewpoint.of(estimate, self._view)
        self._view, time_s = view, view.pose.time_s
        step_s = time_s - previous.pose.time_s if previous else 0.0
        self.step_s = max(step_s, 0.0)
        self._drop([step_s < -REWIND_S or track.has_lapsed(time_s) for track in self.tracks])
        if previous is None or not self.tracks:
            self._expected_m, self._expected_m2 = np.empty((0, 2)), np.empty((0, 2, 2))
            return np.empty((0, 4))
        boxes_xyxy = self._move_tracks(previous, view)
        centres_xy = centres_of(boxes_xyxy)
        in_frame = ((centres_xy >= 0) & (centres_xy < view.size_px)).all(1)
        promising = [track.latest.is_person and track.is_promising for track in self.tracks]
        return boxes_xyxy[in_frame & np.array(promising)]

    def update(self, detections: Detections, image: Image) -> list[Track | None]:
        """Returns the track of each detection."""
        assert self._view, "predict comes first"
        found: dict[int, Sighting] = {}
        new: list[int] = []
        if len(detections):
            sightings = sightings_of(detections, image, self._view, self._settings.neutral_score, self._settled_xyxy())
            column_of = dict(self._associate(sightings))
            if column_of:
                self._filters.correct(list(column_of), *sightings.measurements(list(column_of.values())))
            found = {row: sightings.each[column] for row, column in column_of.items()}
            new = sorted(set(range(len(sightings.each))).difference(column_of.values()))
        self._weigh(found)
        if new:
            self._start_tracks(sightings, new)
        seen = {track.latest.detection_index: track for track in self.tracks if track.missed_frames == 0}
        return [seen.get(index) for index in range(len(detections))]

    def _settled_xyxy(self) -> FloatArray:
        """Where this frame can do without the check for foam, which is the dearest step in a crowd."""
        assert self._view
        if abs(self._view.pose.time_s - self._foam_checked_s) >= FOAM_CHECK_EVERY_S:
            self._foam_checked_s = self._view.pose.time_s
            return np.empty((0, 4))
        return np.array([track.box_xyxy for track in self.tracks if track.is_settled])

    def _weigh(self, sighting_of_row: dict[int, Sighting]) -> None:
        assert self._view
        velocities, measured = self._filters.observed_velocities(), self._view.is_measured
        for row, track in enumerate(self.tracks):
            track.weigh(sighting_of_row.get(row), self.step_s, self._settings)
            if track.established and track.is_firmly_seen:
                track.velocity = velocities[row] if measured else (0.0, 0.0, None)

    def _start_tracks(self, sightings: Sightings, unmatched: list[int]) -> None:
        assert self._view
        least_score = self._settings.neutral_score - FAINT_MARGIN
        new = [column for column in unmatched if sightings.each[column].score >= least_score]
        self._make_room_for([sightings.each[column].score for column in new[MAX_TRACKS - len(self.tracks) :]])
        if new := new[: MAX_TRACKS - len(self.tracks)]:
            self._filters.start(*sightings.measurements(new), self._view.is_measured)
            self.tracks += [Track.starting_with(self.next_id(), sightings.each[row], self._settings) for row in new]

    def _make_room_for(self, scores: list[float]) -> None:
        """Best first. At the limit, a sea full of glints must not hide a new person."""
        if scores:
            weakest = sorted((track for track in self.tracks if not track.established), key=attrgetter("confidence"))
            evicted = {track for track, score in zip(weakest, scores, strict=False) if track.confidence < score}
            self._drop([track.ended or track in evicted for track in self.tracks])

    def _drop(self, lapsed: list[bool]) -> None:
        if any(lapsed):
            for track, has_lapsed in zip(self.tracks, lapsed, strict=True):
                track.ended = has_lapsed
            self.tracks = [track for track in self.tracks if not track.ended]
            self._filters.keep(~np.array(lapsed))

    def _move_tracks(self, previous: Viewpoint, view: Viewpoint) -> FloatArray:
        """Steps the filters, and moves each track's box to where its filter expects it."""
        old_xyxy = np.array([track.box_xyxy for track in self.tracks])
        old_xy, sizes_px = (
            centres_of(old_xyxy).clip(0, previous.size_px),
            sizes_of(old_xyxy),
        )  # the lens model holds only inside the picture
        scale = np.divide(view.size_px, previous.size_px)
        planes_m, points = view.look((old_xy * scale + NUDGES_PX[:, None]).reshape(-1, 2))
        here_m, right_m, below_m = planes_m.reshape(3, -1, 2)
        bias_m = points.bias_m[: len(here_m)]
        if view.shares_basis_with(previous):
            self._filters.predict(self.step_s, here_m - previous.look(old_xy)[0], view.is_measured)
        else:
            self._filters = Filters()
            self._filters.start(here_m, bias_m, np.full(len(here_m), RESTART_SIGMA_M), view.is_measured)
        self._expected_m, self._expected_m2 = self._filters.expect(bias_m)
        # Damped least squares, since at the horizon a pixel up or down is no distance at all.
        m_per_px = np.stack((right_m - here_m, below_m - here_m), axis=1)
        normal = m_per_px @ m_per_px.transpose(0, 2, 1)
        normal += IDENTITY * (1e-4 * normal.max((1, 2), keepdims=True) + 1e-12)
        new_xy = old_xy * scale + np.linalg.solve(normal, m_per_px @ (self._expected_m - here_m)[..., None])[..., 0]
        boxes_xyxy = np.hstack((new_xy - sizes_px * scale / 2, new_xy + sizes_px * scale / 2))
        for track, box_xyxy in zip(self.tracks, boxes_xyxy, strict=True):
            track.box_xyxy = box_xyxy
        return boxes_xyxy

    def _associate(self, sightings: Sightings) -> list[tuple[int, int]]:
        if not self.tracks:
            return []
        noises_m2 = IDENTITY * sightings.noises_m[:, None, None] ** 2
        seen = Side(sightings.planes_m, noises_m2, sightings.is_person, sightings.is_clear, sightings.lengths_m)
        known = Side(
            self._expected_m,
            self._expected_m2,
            np.array([track.latest.is_person for track in self.tracks]),
            np.array([track.is_promising for track in self.tracks]),
            np.array([track.longest_doubtful_m for track in self.tracks]),
        )
        fresh = np.array([track.is_fresh(sightings.each[0].time_s) for track in self.tracks])
        pairs = match(known, seen, fresh)
        if (shift_m := unreported_shift_m(known, seen, fresh, pairs)) is not None:
            self._filters.shift(shift_m)
            pairs = match(known._replace(planes_m=known.planes_m + shift_m), seen, fresh)
        return pairs
