"""Ground truth that was recorded in the bag itself: boxes, or the fixes of a dummy's tracker."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace

from yolo_bev_ros.datasets.gps_tracks import GpsTrack, tracks_from_points
from yolo_bev_ros.datasets.track_csv import TrackPoint
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.message_types import NANOSECONDS, seconds
from yolo_bev_ros.sources.bags import Bag
from yolo_bev_ros.sources.truth import TRUTH_TYPE, TruthFrame, truth_from_message

FIX_TYPE = "sensor_msgs/msg/NavSatFix"
NO_FIX = -1
NAMED_AS_TRUTH = re.compile(r"truth|dummy|label|(?<![a-z])gt(?![a-z])", re.IGNORECASE)
SAME_STAMP_S = 0.004
LOOP_S = 1.0
"""Stamps that go back by more than this have started over."""


def find_truth_topics(bag: Bag, wanted: list[str]) -> list[str]:
    """One topic of boxes, or any number of fixes. By type alone, the node's own detections would pass for truth."""
    usable = [name for name, topic in bag.topics.items() if topic.count and topic.type_name in (TRUTH_TYPE, FIX_TYPE)]
    if wanted:
        chosen = [name for name in usable if name.lstrip("/") in {each.lstrip("/") for each in wanted}]
    else:
        chosen = [name for name in usable if NAMED_AS_TRUTH.search(name)]
        chosen = [name for name in chosen if bag.topics[name].type_name == TRUTH_TYPE] or chosen
    boxes = [name for name in chosen if bag.topics[name].type_name == TRUTH_TYPE]
    if len(chosen) < max(len(wanted), 1) or (boxes and len(chosen) > 1):
        raise InputError(
            f"{bag.path}: give the ground truth with --truth FILE, or with --truth-topic one Detection2DArray topic "
            f"or NavSatFix topics that have messages. The bag holds:\n{bag.listing()}"
        )
    return chosen


def fix_tracks(bag: Bag, topics: list[str]) -> list[GpsTrack]:
    points: dict[str, list[TrackPoint]] = {name: [] for name in topics}
    for raw in bag.messages(topics):
        if (fix := bag.decode(raw)).status.status != NO_FIX:
            time_s = seconds(fix.header.stamp) or raw.time_ns / NANOSECONDS
            points[raw.topic].append(TrackPoint(time_s, fix.latitude, fix.longitude))
    tracks = []
    for name in topics:
        try:
            tracks += tracks_from_points(name, points[name])
        except InputError as error:
            raise InputError(f"{name}: {error}") from error
    return tracks


class BoxTopic:
    """Call it with each frame's time, in order, for the message with that stamp. It holds one message at a time."""

    def __init__(self, bag: Bag, topic: str, class_name_of: Callable[[str], str]) -> None:
        self._class_name_of = class_name_of
        self._truths = self._with_laps(bag, topic)
        self._next = next(self._truths, None)
        self._lap, self._asked_s = 0, float("-inf")
        self.first_s = self._next[1].time_s if self._next else 0.0

    def __call__(self, time_s: float) -> TruthFrame | None:
        self._lap, self._asked_s = self._lap + (time_s < self._asked_s - LOOP_S), time_s
        while self._next and (self._next[0], self._next[1].time_s) < (self._lap, time_s - SAME_STAMP_S):
            self._next = next(self._truths, None)
        if not self._next or abs(self._next[1].time_s - time_s) > SAME_STAMP_S:
            return None
        truth = self._next[1]
        return replace(
            truth,
            objects=tuple(replace(each, class_name=self._class_name_of(each.class_name)) for each in truth.objects),
        )

    @staticmethod
    def _with_laps(bag: Bag, topic: str) -> Iterator[tuple[int, TruthFrame]]:
        lap, last_s = 0, float("-inf")
        for raw in bag.messages({topic}):
            truth = truth_from_message(bag.decode(raw), raw.time_ns / NANOSECONDS)
            lap, last_s = lap + (truth.time_s < last_s - LOOP_S), truth.time_s
            yield lap, truth
