"""The GPS track of a dummy in a sea trial, as ground truth."""

import itertools
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import timezone
from pathlib import Path

import gpxpy
import gpxpy.gpx
import numpy as np

from yolo_bev_ros.datasets.track_csv import TrackPoint, read_csv_points
from yolo_bev_ros.datasets.track_times import utc_text
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.earth import WGS84
from yolo_bev_ros.records import PERSON, Fix, FloatArray, LatLon
from yolo_bev_ros.sources.truth import TrueObject, TruthFrame

LONGEST_GAP_S = 120.0
"""A logger awash loses its lock; drift is slow enough to bridge this much."""
END_TOLERANCE_S = 1.0
FASTEST_MPS = 20.0
LARGEST_FILE_MB = 100


@dataclass(frozen=True, eq=False)
class GpsTrack:
    name: str
    times_s: FloatArray | None
    """None for a moored dummy."""
    places_deg: FloatArray
    """[point, (latitude, longitude)], with no jump at the antimeridian."""

    def place_at(self, time_s: float) -> LatLon | None:
        if self.times_s is None:
            return LatLon(*self.places_deg[0].tolist())
        after = int(np.searchsorted(self.times_s, time_s))
        near = slice(max(after - 1, 0), after + 1)
        times_s = self.times_s[near]
        bridged = len(times_s) == 2 and times_s[1] - times_s[0] <= LONGEST_GAP_S
        if not bridged and np.abs(times_s - time_s).min() > END_TOLERANCE_S:
            return None
        latitude_deg, longitude_deg = (float(np.interp(time_s, times_s, axis)) for axis in self.places_deg[near].T)
        return LatLon(latitude_deg, (longitude_deg + 180) % 360 - 180)

    def __str__(self) -> str:
        if self.times_s is None:
            return f"{self.name}, moored"
        return f"{self.name}, from {utc_text(self.times_s[0])} to {utc_text(self.times_s[-1])}"


def truth_from_tracks(tracks: Sequence[GpsTrack], time_s: float) -> TruthFrame | None:
    places = ((track.name, track.place_at(time_s)) for track in tracks)
    people = tuple(TrueObject(name, PERSON, None, place) for name, place in places if place)
    return TruthFrame(time_s, people, has_boxes=False) if people else None


def read_tracks(path: Path, start_s: float, utc_offset_h: float | None = None) -> list[GpsTrack]:
    """GPX or CSV. `start_s`, the recording's start, settles what the file's dates and times leave open."""
    if path.stat().st_size > LARGEST_FILE_MB * 1e6:
        raise InputError(f"{path}: a track may be {LARGEST_FILE_MB} MB at most")
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    try:
        if path.suffix.lower() == ".gpx":
            return _gpx_tracks(path.stem, text, utc_offset_h)
        return tracks_from_points(path.stem, read_csv_points(text, start_s, utc_offset_h))
    except (ValueError, OverflowError, gpxpy.gpx.GPXException) as error:
        raise InputError(f"{path}: {error}") from error


def tracks_from_points(name: str, points: Iterable[TrackPoint]) -> list[GpsTrack]:
    """Groups that overlap in time are different dummies; otherwise they are sessions of one logger."""
    usable = sorted(point for point in points if Fix(*point[:3]).usable)
    if not usable:
        raise InputError("it holds no position with a time")
    groups: dict[str, list[TrackPoint]] = {}
    for point in usable:
        groups.setdefault(point.group, []).append(point)
    if any(later[0].time_s < earlier[-1].time_s for earlier, later in itertools.pairwise(groups.values())):
        return [_track(f"{name} {group}", own) for group, own in groups.items()]
    return [_track(name, usable)]


def _track(name: str, points: list[TrackPoint]) -> GpsTrack:
    table = np.array([point[:3] for point in points])
    times_s, which, counts = np.unique(table[:, 0], return_inverse=True, return_counts=True)
    table[:, 2] = np.degrees(np.unwrap(np.radians(table[:, 2])))
    if len(table) > 2:
        steps_m = WGS84.inv(table[:-1, 2], table[:-1, 1], table[1:, 2], table[1:, 1])[2]
        if np.median(steps_m / np.maximum(np.diff(table[:, 0]), 0.1)) > FASTEST_MPS:
            raise InputError("its points jump about too fast for one dummy; give each dummy a file of its own")
    if np.median(counts) > 1 and np.diff(times_s).min(initial=np.inf) > 5:
        raise InputError("many of its rows share one time; a spreadsheet may have dropped the seconds")
    places_deg = np.column_stack([np.bincount(which, axis) / counts for axis in table[:, 1:].T])
    return GpsTrack(name, times_s, places_deg)


def _gpx_tracks(name: str, text: str, utc_offset_h: float | None) -> list[GpsTrack]:
    gpx = gpxpy.parse(text.strip())
    points = []
    for number, track in enumerate(gpx.tracks, 1):
        for point in (point for point in track.walk(only_points=True) if point.time):
            # GPX times are UTC by specification, with a zone or without.
            ahead_s = 0 if point.time.tzinfo else 3600 * (utc_offset_h or 0)
            time_s = point.time.replace(tzinfo=point.time.tzinfo or timezone.utc).timestamp() - ahead_s
            points.append(TrackPoint(time_s, point.latitude, point.longitude, str(number)))
    if gpx.waypoints and not gpx.get_track_points_no():
        if not all(Fix(0.0, at.latitude, at.longitude).usable for at in gpx.waypoints):
            raise InputError("a waypoint is at 0,0, or at no latitude and longitude")
        moorings = enumerate(gpx.waypoints, 1)
        return [GpsTrack(f"{name} {number}", None, np.array([(at.latitude, at.longitude)])) for number, at in moorings]
    return tracks_from_points(name, points)
