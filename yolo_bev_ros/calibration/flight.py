"""What a recording holds for calibration: where the thing is in each picture, and the camera's reported path."""

import math
from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.earth import offset_m
from yolo_bev_ros.geo.lens import undistort
from yolo_bev_ros.geo.pose import PoseEstimator
from yolo_bev_ros.geo.rotations import rotation_from_euler
from yolo_bev_ros.records import CameraTelemetry, FloatArray, Frame, LatLon, Pose, Record, Telemetry
from yolo_bev_ros.records.boxes import centres_of
from yolo_bev_ros.records.masks import parse_mask
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.settings.camera import CameraSettings
from yolo_bev_ros.watch.camera import FindsBoxes
from yolo_bev_ros.watch.masks import PictureMask

LEAST_SCORE, BOXES_KEPT = 0.3, 4
"""In a rough sea, a whitecap often scores more than the thing."""
SEARCH_EVERY_S, PATH_STEP_S = 0.19, 0.1
DELAY_RANGE_S = 2.0
"""The delay is sought within this much of its setting."""
LEAST_SIGHTINGS, MOST_SIGHTINGS = 20, 300
EDGE_PX = 2.0
READ_AHEAD_S = 1.5


class _Sighting(NamedTuple):
    stamp_s: float
    pixels_xy: FloatArray
    size_px: tuple[int, int]


@dataclass(frozen=True, eq=False)
class Flight:
    """The sightings, each with the camera's untrimmed path round its time."""

    camera: CameraSettings
    origin: LatLon
    stamps_s: FloatArray
    plane_xy: FloatArray
    """[N, BOXES_KEPT, 2] right and down, on the plane one unit ahead of the lens. The best box is first."""
    delays_s: FloatArray
    """[D], evenly spaced."""
    places_m: FloatArray
    """[N, D, 3] east and north of the origin, and height, at each stamp less each delay."""
    rotations: FloatArray
    """[N, D, 3, 3] from the camera to north-east-down."""
    pose: Pose
    """One of the poses, for how far the lens and the height are trusted."""

    def at(self, delay_s: float) -> tuple[FloatArray, FloatArray]:
        """The camera's places and rotations, if the pictures are that late."""
        steps = (delay_s - self.delays_s[0]) / PATH_STEP_S
        index = min(max(int(steps), 0), len(self.delays_s) - 2)
        places_m, rotations = (
            path[:, index] + (path[:, index + 1] - path[:, index]) * (steps - index)
            for path in (self.places_m, self.rotations)
        )
        return places_m, rotations


def read_flight(records: Iterable[Record], settings: Settings, detector: FindsBoxes, camera_id: str = "") -> Flight:
    """Searches five pictures a second, and takes the best boxes in each. `settings` are that camera's own."""
    if settings.fixed.is_set:
        raise InputError("this camera is fixed to the ship; only a drone's can be calibrated from passes")
    telemetry: list[Telemetry] = []
    sightings = sorted(
        _sightings(_frames(records, camera_id, telemetry), settings, detector), key=lambda seen: seen.stamp_s
    )
    _require_enough(len(sightings), "show something afloat")
    sightings = sightings[:: math.ceil(len(sightings) / MOST_SIGHTINGS)]
    steps = round(DELAY_RANGE_S / PATH_STEP_S)
    delays_s = settings.camera.delay_s + PATH_STEP_S * np.arange(-steps, steps + 1)
    usable = list(_with_paths(sightings, delays_s, telemetry, settings))
    _require_enough(len(usable), "of it have the drone's fix and the camera's heading and tilt")
    first = usable[0][1][steps]
    return Flight(
        settings.camera,
        LatLon(first.latitude_deg, first.longitude_deg),
        np.array([seen.stamp_s for seen, _ in usable]),
        np.array([undistort(path[steps].lens, seen.pixels_xy)[0] for seen, path in usable]),
        delays_s,
        np.array([[(*offset_m(first, pose), pose.height_m) for pose in path] for _, path in usable]),
        np.array([[rotation_from_euler(p.yaw_deg or 0, p.pitch_deg, p.roll_deg) for p in path] for _, path in usable]),
        first,
    )


def _require_enough(count: int, what: str) -> None:
    if count < LEAST_SIGHTINGS:
        raise InputError(f"this flight cannot tell: {count} pictures {what}, and {LEAST_SIGHTINGS} are needed")


def _frames(records: Iterable[Record], camera_id: str, telemetry: list[Telemetry]) -> Iterator[Frame]:
    """That camera's frames. Its telemetry and the ship's are added to the list."""
    for record in records:
        if isinstance(record, Frame):
            if record.camera_id == camera_id:
                yield record
        elif isinstance(record, CameraTelemetry):
            if record.camera_id == camera_id:
                telemetry.append(record.reading)
        elif isinstance(record, Telemetry):
            telemetry.append(record)


def _sightings(frames: Iterable[Frame], settings: Settings, detector: FindsBoxes) -> Iterator[_Sighting]:
    mask, last_s, follow_xyxy = PictureMask(parse_mask(settings.camera.mask)), -math.inf, np.empty((0, 4))
    for frame in frames:
        if (step_s := abs(frame.time_s - last_s)) < SEARCH_EVERY_S:
            continue
        last_s, size_px = frame.time_s, (frame.image.shape[1], frame.image.shape[0])
        found = mask.apply(detector.detect(frame.image, follow_xyxy, min(step_s, 1.0)), size_px)
        boxes_xyxy = found.boxes_xyxy[found.scores >= LEAST_SCORE][:BOXES_KEPT]
        follow_xyxy = boxes_xyxy[:1]
        # A box that the edge cuts has its centre in the wrong place.
        is_whole = np.hstack((boxes_xyxy[:, :2], size_px - boxes_xyxy[:, 2:])).min(axis=1) > EDGE_PX
        if is_whole[:1].any():
            yield _Sighting(frame.time_s, np.resize(centres_of(boxes_xyxy[is_whole]) - 0.5, (BOXES_KEPT, 2)), size_px)


def _with_paths(
    sightings: list[_Sighting], delays_s: FloatArray, telemetry: list[Telemetry], settings: Settings
) -> Iterator[tuple[_Sighting, list[Pose]]]:
    """Those round whose time the pose was measured throughout."""
    trims = ["pitch_trim_deg"] + ["mount_yaw_deg", "mount_roll_deg"] * (settings.camera.mount_pitch_deg is None)
    untrimmed = settings.camera.model_copy(update=dict.fromkeys(trims, 0.0))
    poses = PoseEstimator(settings.model_copy(update={"camera": untrimmed}))
    waiting = deque(sorted(telemetry, key=lambda sample: sample.time_s))
    for seen in sightings:
        while waiting and waiting[0].time_s < seen.stamp_s - delays_s[0] + READ_AHEAD_S:
            poses.feed(waiting.popleft())
        path = [poses.at(seen.stamp_s - delay_s, *seen.size_px) for delay_s in delays_s.tolist()]
        if all(each.located and not {"tilt", "heading"} & set(each.pose.assumed) for each in path):
            yield seen, [each.pose for each in path]
