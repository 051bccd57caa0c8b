"""Keeps account of which cameras' tracks share an alert, and of the new tracks that may be about to."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from yolo_bev_ros.alerts.identity import OVERLAP_S
from yolo_bev_ros.alerts.overlap import (
    AT_ONCE_S,
    FURTHEST_ALONE_M,
    PARTING_RATIO,
    CameraSight,
    apart_m,
    could_be_one,
    find_twin,
)
from yolo_bev_ros.alerts.record import AlertRecord
from yolo_bev_ros.alerts.register import AlertRegister
from yolo_bev_ros.records import ContactReport, Origin, SeaInView

SETTLING_S = 1.0
"""A camera takes this long to find everyone who has come into view, and until then their pattern misleads."""
WAIT_S, LONGEST_WAIT_S = 4.0, 15.0
"""For proof that a new track is someone whose alert is already sounding. Without it, the track gets its own.

The wait is renewed while the two move deeper into each other's view, as when the ship draws away from them.
"""
DEEPER_SIGMAS = 0.1
RECHECK_EVERY_S = 0.5


class HasRecord(Protocol):
    """What the manager has made of a track."""

    @property
    def record(self) -> AlertRecord: ...


class _Partner(NamedTuple):
    """The camera through whose track another camera's came to share a record."""

    camera_id: str
    record: AlertRecord
    had_neighbours: bool


@dataclass
class _Wait:
    since_s: float
    until_s: float
    sigmas_in_view: float | None = None

    def note_depth(self, sigmas_in_view: float, now_s: float) -> None:
        if self.sigmas_in_view is None:
            self.sigmas_in_view = sigmas_in_view
        elif sigmas_in_view > self.sigmas_in_view + DEEPER_SIGMAS:
            self.sigmas_in_view, self.until_s = sigmas_in_view, min(now_s + WAIT_S, self.since_s + LONGEST_WAIT_S)


class SharedTracks:
    """One track of each camera, at most, follows an alert. Two tracks of one camera are always two people."""

    def __init__(self, register: AlertRegister, links: Mapping[str, Mapping[int, HasRecord]]) -> None:
        """`links` is the manager's own table, by camera and track. It is only read."""
        self._register, self._links = register, links
        self._sights: dict[str, CameraSight] = {}
        self._partners: dict[str, dict[int, _Partner]] = {}
        self._checked_s: dict[str, float] = {}
        self._waits: dict[AlertRecord, _Wait] = {}

    def see(self, camera_id: str, reports: list[ContactReport], sea: SeaInView | None, now_s: float) -> None:
        """Takes in a camera's tracks after a frame. Those that arrive late are seen at once with nobody."""
        if len(self._links) < 2 and not sea:
            return
        before = self._sights[camera_id].people if camera_id in self._sights else {}
        people = {
            report.track_id: seen
            for report in reports
            if (seen := report.observation or before.get(report.track_id))
            and seen.position
            and not report.suppressed_because
            and now_s - seen.time_s < AT_ONCE_S
        }
        self._sights[camera_id] = CameraSight(now_s, people, sea)

    def record_for(self, report: ContactReport, origin: Origin, now_s: float) -> AlertRecord | None:
        """The record of the alerted person who this new track surely is. The caller must link the two."""
        ours = self._sights.get(report.camera_id)
        if ours is None or report.track_id not in ours.people or now_s - report.first_seen_s < SETTLING_S:
            return None
        link = self._links[report.camera_id].get(report.track_id)
        for camera_id, theirs in self._others(report.camera_id, now_s):
            twin = find_twin(report.track_id, ours, theirs)
            if twin and twin.fits and (record := self._free_record(camera_id, twin.track_id, report, origin)):
                if twin.is_sure:
                    partner = _Partner(camera_id, record, twin.neighbours > 0)
                    self._partners.setdefault(report.camera_id, {})[report.track_id] = partner
                    return record
                if link and (wait := self._waits.get(link.record)):
                    wait.note_depth(twin.sigmas_in_view, now_s)
        return None

    def must_wait(self, report: ContactReport, record: AlertRecord, now_s: float) -> bool:
        """Whether a track that is ready to alert may yet prove to be someone whom another camera has in view."""
        ours = self._sights.get(report.camera_id)
        seen = ours.people.get(report.track_id) if ours else None
        wait = self._waits.get(record) or _Wait(now_s, now_s + WAIT_S)
        if ours and seen and seen.position and now_s < wait.until_s:
            for camera_id, theirs in self._others(report.camera_id, now_s):
                near = (each for each in theirs.around(seen.position)[0] if could_be_one(seen, theirs.people[each]))
                if any(self._free_record(camera_id, track_id, report, record.origin) for track_id in near):
                    self._waits[record] = wait
                    return True
        self.stop_waiting(record)
        return False

    def is_waiting(self, record: AlertRecord) -> bool:
        return record in self._waits

    def stop_waiting(self, record: AlertRecord) -> None:
        self._waits.pop(record, None)

    def take_overdue(self, now_s: float) -> list[AlertRecord]:
        """The records that have waited in vain, and must alert whether or not they are still in view."""
        overdue = [record for record, wait in self._waits.items() if wait.until_s <= now_s]
        for record in overdue:
            self.stop_waiting(record)
        return overdue

    def take_parted(self, camera_id: str, now_s: float) -> list[int]:
        """The camera's tracks that have turned out not to be the person whose alert they share."""
        if not self._partners.get(camera_id) or now_s - self._checked_s.get(camera_id, -math.inf) < RECHECK_EVERY_S:
            return []
        self._checked_s[camera_id], links = now_s, self._links.get(camera_id, {})
        partners = self._partners[camera_id] = {
            track_id: partner
            for track_id, partner in self._partners[camera_id].items()
            if track_id in links and links[track_id].record is partner.record
        }
        parted = [each for each, partner in partners.items() if self._has_parted(camera_id, each, partner, now_s)]
        for track_id in parted:
            partners.pop(track_id).record.forget_camera(camera_id)
        return parted

    def _has_parted(self, camera_id: str, track_id: int, partner: _Partner, now_s: float) -> bool:
        ours, theirs = self._sights[camera_id], dict(self._others(camera_id, now_s)).get(partner.camera_id)
        if theirs is None or track_id not in ours.people:
            return False
        their_links = self._links[partner.camera_id]
        their_id = next((each for each, link in their_links.items() if link.record is partner.record), None)
        if their_id is None or their_id not in theirs.people:
            return False
        seen, other = ours.people[track_id], theirs.people[their_id]
        twin = find_twin(track_id, ours, theirs)
        if twin and twin.neighbours:
            return twin.track_id != their_id and twin.is_sure and self._is_whole(camera_id, partner.camera_id)
        is_far = not partner.had_neighbours and apart_m(seen, other) > PARTING_RATIO * FURTHEST_ALONE_M
        return is_far or not could_be_one(seen, other, PARTING_RATIO)

    def _is_whole(self, *camera_ids: str) -> bool:
        """Whether those cameras see equally many people. While someone dives, the rest may line up in a wrong way."""
        return len({len(self._sights[camera_id].people) for camera_id in camera_ids}) == 1

    def _others(self, camera_id: str, now_s: float) -> Iterator[tuple[str, CameraSight]]:
        for other_id, sight in self._sights.items():
            if other_id != camera_id and now_s - sight.time_s < AT_ONCE_S:
                yield other_id, sight

    def _free_record(self, camera_id: str, track_id: int, report: ContactReport, origin: Origin) -> AlertRecord | None:
        """The open record of another camera's track, unless the report's camera has seen that person elsewhere."""
        link = self._links.get(camera_id, {}).get(track_id)
        if link is None or link.record.origin is not origin:
            return None
        head = self._register.head_of(link.record)
        ours = (record.views.get(report.camera_id) for record in self._register.group_of(head))
        is_taken = any(seen and seen.time_s > report.first_seen_s + OVERLAP_S for seen in ours)
        return link.record if head.state.is_open and not is_taken else None
