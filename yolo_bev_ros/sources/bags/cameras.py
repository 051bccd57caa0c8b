"""The records of several cameras, and of the ship, from one bag."""

import heapq
from collections.abc import Iterator
from dataclasses import replace

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.message_types import NANOSECONDS
from yolo_bev_ros.records import CameraTelemetry, Frame, Record, Traffic
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.sources.bags.bag import Bag
from yolo_bev_ros.sources.bags.records import BagRecords
from yolo_bev_ros.sources.messages import Topic
from yolo_bev_ros.sources.messages.profiles import only_the_ship, without_the_ship
from yolo_bev_ros.sources.messages.transforms import TF_TOPICS, MountFinder


class CamerasRecords:
    """Like BagRecords, with each record marked by its camera. A named camera's topics lie under its name."""

    def __init__(self, bag: Bag, settings: Settings) -> None:
        self._bag, self._settings = bag, settings
        self._parts: dict[str, BagRecords] = {}
        errors = []
        for camera_id, own in settings.by_camera.items():
            try:
                self._parts[camera_id] = BagRecords(bag, without_the_ship(own) if camera_id else own, folder=camera_id)
            except InputError as error:
                errors.append(InputError(f"camera {camera_id}: {error}") if camera_id else error)
        if not self._parts:
            raise errors[0]
        for left_out in errors:
            bag.report(f"left out: {str(left_out).partition('. The bag holds')[0]}")
        if settings.cameras:
            self._parts[""] = BagRecords(bag, only_the_ship(settings), with_image=False)
        self.frame_count = sum(part.frame_count for part in self._parts.values())
        self.topics: dict[str, Topic] = {
            f"{camera_id}: {role}" if camera_id else role: topic
            for camera_id, part in self._parts.items()
            for role, topic in part.topics.items()
        }

    def __iter__(self) -> Iterator[Record]:
        sources = [self._mounts(camera_id, own) for camera_id, own in self._settings.by_camera.items()]
        sources += [self._arrivals(camera_id, part) for camera_id, part in sorted(self._parts.items())]
        return (record for _, record in heapq.merge(*sources, key=lambda arrival: arrival[0]))

    def _arrivals(self, camera_id: str, part: BagRecords) -> Iterator[tuple[int, Record]]:
        for record in part:
            yield part.reached_ns, of_camera(camera_id, record)

    def _mounts(self, camera_id: str, settings: Settings) -> Iterator[tuple[int, Record]]:
        finder = MountFinder(settings.fixed)
        for raw in self._bag.messages(set(TF_TOPICS)) if settings.fixed.frame_id else ():
            try:
                mounts = finder.mounts(self._bag.decode(raw), raw.time_ns / NANOSECONDS, raw.topic)
            except InputError as error:
                self._bag.report(f"{raw.topic}: {error}")
            else:
                yield from ((raw.time_ns, of_camera(camera_id, mount)) for mount in mounts)


def of_camera(camera_id: str, record: Record) -> Record:
    """The record, marked as that camera's."""
    if not camera_id or isinstance(record, CameraTelemetry | Traffic):
        return record
    return replace(record, camera_id=camera_id) if isinstance(record, Frame) else CameraTelemetry(camera_id, record)
