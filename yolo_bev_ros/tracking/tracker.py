"""Follows sightings from frame to frame, in metres on the sea."""

from itertools import count

import numpy as np

from yolo_bev_ros.geo.pose import PoseEstimate
from yolo_bev_ros.geo.timeline import REWIND_S
from yolo_bev_ros.records import Detections, FloatArray, Image
from yolo_bev_ros.settings.alerts import AlertSettings
from yolo_bev_ros.tracking.association import Side, match, unreported_shift_m
from yolo_bev_ros.tracking.kalman import Filters
from yolo_bev_ros.tracking.sightings import Sighting, centres_and_sizes, sightings_of
from yolo_bev_ros.tracking.track import FAINT_MARGIN, Track, is_clear
from yolo_bev_ros.tracking.viewpoint import Viewpoint

MAX_TRACKS = 1000
RESTART_SIGMA_M = 1.5
NUDGES_PX = np.array(((0, 0), (1, 0), (0, 1)))


class Tracker:
    """For each frame, call `predict` and then `update`."""

    def __init__(self, settings: AlertSettings) -> None:
        self.tracks: list[Track] = []
        self._settings, self._filters, self._ids = settings, Filters(), count(1)
        self._view: Viewpoint | None = None
        self.step_s = 0.0
        """Since the frame before."""
        self._expected_m, self._expected_m2 = np.empty((0, 2)), np.empty((0, 2, 2))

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
        centres_xy, _ = centres_and_sizes(boxes_xyxy)
        in_frame = ((centres_xy >= 0) & (centres_xy < view.size_px)).all(1)
        promising = [track.latest.is_person and track.is_promising for track in self.tracks]
        return boxes_xyxy[in_frame & np.array(promising)]

    def update(self, detections: Detections, image: Image) -> list[Track | None]:
        """Returns the track of each detection."""
        assert self._view, "predict comes first"
        sightings = sightings_of(detections, image, self._view)
        sighting_of = {row: sightings[column] for row, column in self._associate(sightings)}
        if sighting_of:
            self._filters.correct(list(sighting_of), *_stacked(list(sighting_of.values())))
        velocities, measured = self._filters.observed_velocities(), self._view.is_measured
        for row, track in enumerate(self.tracks):
            track.weigh(sighting_of.get(row), self.step_s, self._settings)
            if track.established and track.is_firmly_seen:
                track.velocity = velocities[row] if measured else (0.0, 0.0, None)
        taken, least_score = set(sighting_of.values()), self._settings.neutral_score - FAINT_MARGIN
        new = [sighting for sighting in sightings if sighting not in taken and sighting.score >= least_score]
        if new := new[: MAX_TRACKS - len(self.tracks)]:
            self._filters.start(*_stacked(new), measured)
            self.tracks += [Track.starting_with(self.next_id(), sighting, self._settings) for sighting in new]
        seen = {track.latest.detection_index: track for track in self.tracks if track.missed_frames == 0}
        return [seen.get(index) for index in range(len(detections))]

    def _drop(self, lapsed: list[bool]) -> None:
        if any(lapsed):
            for track, has_lapsed in zip(self.tracks, lapsed, strict=True):
                track.ended = has_lapsed
            self.tracks = [track for track in self.tracks if not track.ended]
            self._filters.keep(~np.array(lapsed))

    def _move_tracks(self, previous: Viewpoint, view: Viewpoint) -> FloatArray:
        """Steps the filters, and moves each track's box to where its filter expects it."""
        old_xy, sizes_px = centres_and_sizes(np.array([track.box_xyxy for track in self.tracks]))
        old_xy = old_xy.clip(0, previous.size_px)  # the lens model holds only inside the picture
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
        normal += np.eye(2) * (1e-4 * normal.max((1, 2), keepdims=True) + 1e-12)
        new_xy = old_xy * scale + np.linalg.solve(normal, m_per_px @ (self._expected_m - here_m)[..., None])[..., 0]
        boxes_xyxy = np.hstack((new_xy - sizes_px * scale / 2, new_xy + sizes_px * scale / 2))
        for track, box_xyxy in zip(self.tracks, boxes_xyxy, strict=True):
            track.box_xyxy = box_xyxy
        return boxes_xyxy

    def _associate(self, sightings: list[Sighting]) -> list[tuple[int, int]]:
        if not self.tracks or not sightings:
            return []
        planes_m, _, noises_m = _stacked(sightings)
        seen = Side(
            planes_m,
            np.eye(2) * noises_m[:, None, None] ** 2,
            np.array([sighting.is_person for sighting in sightings]),
            np.array([is_clear(sighting, self._settings) for sighting in sightings]),
        )
        known = Side(
            self._expected_m,
            self._expected_m2,
            np.array([track.latest.is_person for track in self.tracks]),
            np.array([track.is_promising for track in self.tracks]),
        )
        fresh = np.array([track.is_fresh(sightings[0].time_s) for track in self.tracks])
        pairs = match(known, seen, fresh)
        if (shift_m := unreported_shift_m(known, seen, fresh, pairs)) is not None:
            self._filters.shift(shift_m)
            pairs = match(known._replace(planes_m=known.planes_m + shift_m), seen, fresh)
        return pairs


def _stacked(sightings: list[Sighting]) -> tuple[FloatArray, FloatArray, FloatArray]:
    return (
        np.array([sighting.plane_m for sighting in sightings]),
        np.array([sighting.bias_m for sighting in sightings]),
        np.array([sighting.noise_m for sighting in sightings]),
    )
