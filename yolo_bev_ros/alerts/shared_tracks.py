"""Keeps account of which cameras' tracks share an alert, and of what each camera saw a moment ago."""

import math
from collections import deque
from collections.abc import Iterator, Mapping
from typing import NamedTuple, Protocol

from yolo_bev_ros.alerts.hold import WAIT_S, Hold
from yolo_bev_ros.alerts.identity import OVERLAP_S
from yolo_bev_ros.alerts.overlap import (
    AT_ONCE_S,
    FURTHEST_ALONE_M,
    LATEST_S,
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
RECHECK_EVERY_S, KEPT_EVERY_S = 0.5, 0.2


class HasRecord(Protocol):
    """What the manager has made of a track."""

    @property
    def record(self) -> AlertRecord: ...


class _Track(NamedTuple):
    camera_id: str
    track_id: int


class _Partner(NamedTuple):
    """The camera through whose track another camera's came to share a record."""

    camera_id: str
    record: AlertRecord
    had_neighbours: bool


class SharedTracks:
    """One track of each camera, at most, follows an alert. Two tracks of one camera are always two people."""

    def __init__(self, register: AlertRegister, links: Mapping[str, Mapping[int, HasRecord]]) -> None:
        """`links` is the manager's own table, by camera and track. It is only read."""
        self._register, self._links = register, links
        self._sights: dict[str, deque[CameraSight]] = {}
        """Each camera's latest, and those before it that a late camera may yet be compared with."""
        self._partners: dict[str, dict[int, _Partner]] = {}
        self._checked_s: dict[str, float] = {}

    def see(self, camera_id: str, reports: list[ContactReport], sea: SeaInView | None, seen_s: float) -> None:
        """Takes in a camera's tracks after the picture of that time."""
        if len(self._links) < 2 and not sea:
            return
        sights = self._sights.setdefault(camera_id, deque())
        before = sights[-1].people if sights else {}
        people = {
            report.track_id: seen
            for report in reports
            if (seen := report.observation or before.get(report.track_id))
            and seen.position
            and not report.suppressed_because
            and seen_s - seen.time_s < AT_ONCE_S
        }
        if len(sights) > 1 and (len(self._links) < 2 or abs(sights[-1].time_s - sights[-2].time_s) < KEPT_EVERY_S):
            sights.pop()
        sights.append(CameraSight(seen_s, people, sea))
        while seen_s - sights[0].time_s > LATEST_S:
            sights.popleft()

    def record_for(self, report: ContactReport, origin: Origin, hold: Hold | None, now_s: float) -> AlertRecord | None:
        """The record of the alerted person who this new track surely is. The caller must link the two."""
        for camera_id in self._other_ids(report.camera_id):
            if (pair := self._at_once(report.camera_id, camera_id, now_s)) is None:
                continue
            ours, theirs = pair
            if report.track_id not in ours.people or ours.time_s - report.first_seen_s < SETTLING_S:
                continue
            twin = find_twin(report.track_id, ours, theirs)
            if twin and twin.fits and (record := self._free_record(camera_id, twin.track_id, report, origin)):
                if twin.is_sure:
                    partner = _Partner(camera_id, record, twin.neighbours > 0)
                    self._partners.setdefault(report.camera_id, {})[report.track_id] = partner
                    return record
                if hold:
                    hold.note_depth(twin.sigmas_in_view, ours.time_s)
        return None

    def hold_for(self, report: ContactReport, origin: Origin, hold: Hold | None, now_s: float) -> Hold | None:
        """For a track that is ready to alert, while it may yet prove to be someone whom another camera follows."""
        if not (camera_ids := tuple(self._may_know(report, origin, now_s))):
            return None
        if not (hold and hold.camera_ids):
            hold = Hold(report.last_seen_s, report.last_seen_s + WAIT_S)
        hold.camera_ids = (report.camera_id, *camera_ids)
        return None if self.is_over(hold, now_s) else hold

    def is_over(self, hold: Hold, now_s: float) -> bool:
        """Whether its cameras have had their time. One that is late or dead is waited for only so long."""
        heard_s = min((self._sights[camera_id][-1].time_s for camera_id in hold.camera_ids), default=now_s)
        return max(heard_s, now_s - LATEST_S) >= hold.until_s

    def take_parted(self, camera_id: str, now_s: float) -> list[_Track]:
        """Tracks that share an alert with someone else, as that camera now shows. The caller must unlink them."""
        if not self._partners.get(camera_id) or now_s - self._checked_s.get(camera_id, -math.inf) < RECHECK_EVERY_S:
            return []
        self._checked_s[camera_id], links = now_s, self._links.get(camera_id, {})
        partners = self._partners[camera_id] = {
            track_id: partner
            for track_id, partner in self._partners[camera_id].items()
            if track_id in links and links[track_id].record is partner.record
        }
        parted = [
            leaver
            for track_id, partner in partners.items()
            if (leaver := self._leaver(_Track(camera_id, track_id), partner, now_s))
        ]
        for each in parted:
            self._partners.get(each.camera_id, {}).pop(each.track_id, None)
            self._links[each.camera_id][each.track_id].record.forget_camera(each.camera_id)
        return parted

    def _leaver(self, own: _Track, partner: _Partner, now_s: float) -> _Track | None:
        """If the track and its partner have proved to be two people, the one that is to leave their alert."""
        candidates = (self._follower(each, partner.record) for each in (partner.camera_id, *self._sights))
        other = next((each for each in candidates if each and each.camera_id != own.camera_id), None)
        if other is None or (pair := self._at_once(own.camera_id, other.camera_id, now_s)) is None:
            return None
        ours, theirs = pair
        if own.track_id not in ours.people or other.track_id not in theirs.people:
            return None
        if not _are_two(own.track_id, ours, other.track_id, theirs, partner.had_neighbours):
            return None
        # If their person has a second alert, through another of our tracks, then this one can be spared for ours.
        twin = find_twin(other.track_id, theirs, ours)
        if twin and twin.is_sure and (link := self._links[own.camera_id].get(twin.track_id)):
            if link.record.state.is_open and not self._follower(other.camera_id, link.record):
                return other
        return own

    def _follower(self, camera_id: str, record: AlertRecord) -> _Track | None:
        links = self._links.get(camera_id, {})
        return next((_Track(camera_id, each) for each, link in links.items() if link.record is record), None)

    def _other_ids(self, camera_id: str) -> list[str]:
        return [each for each in self._sights if each != camera_id] if camera_id in self._sights else []

    def _at_once(self, our_id: str, their_id: str, now_s: float) -> tuple[CameraSight, CameraSight] | None:
        """What each of two cameras saw at the latest moment of which both have told."""
        ours, theirs = self._sights[our_id][-1], self._sights[their_id][-1]
        time_s = min(ours.time_s, theirs.time_s)
        if abs(ours.time_s - theirs.time_s) >= AT_ONCE_S:
            ours, theirs = self._nearest(our_id, time_s), self._nearest(their_id, time_s)
        return (ours, theirs) if abs(ours.time_s - theirs.time_s) < AT_ONCE_S and now_s - time_s < LATEST_S else None

    def _nearest(self, camera_id: str, time_s: float) -> CameraSight:
        return min(self._sights[camera_id], key=lambda sight: abs(sight.time_s - time_s))

    def _may_know(self, report: ContactReport, origin: Origin, now_s: float) -> Iterator[str]:
        """The other cameras that follow an alerted person at the report's place, though a wave may hide them."""
        seen = report.observation
        if seen is None or seen.position is None:
            return
        for camera_id in self._other_ids(report.camera_id):
            if any(
                self._free_record(camera_id, track_id, report, origin) and could_be_one(seen, theirs.people[track_id])
                for theirs in list(self._sights[camera_id])[:: -round(1 / KEPT_EVERY_S)]
                if now_s - theirs.time_s < LATEST_S
                for track_id in theirs.around(seen.position)[0]
            ):
                yield camera_id

    def _free_record(self, camera_id: str, track_id: int, report: ContactReport, origin: Origin) -> AlertRecord | None:
        """The open record of another camera's track, unless the report's camera has seen that person elsewhere."""
        link = self._links.get(camera_id, {}).get(track_id)
        if link is None or link.record.origin is not origin:
            return None
        head = self._register.head_of(link.record)
        ours = (record.views.get(report.camera_id) for record in self._register.group_of(head))
        is_taken = any(seen and seen.time_s > report.first_seen_s + OVERLAP_S for seen in ours)
        return link.record if head.state.is_open and not is_taken else None


def _are_two(our_id: int, ours: CameraSight, their_id: int, theirs: CameraSight, had_neighbours: bool) -> bool:
    """Whether two tracks that were taken for one person have proved not to be."""
    seen, other = ours.people[our_id], theirs.people[their_id]
    twin = find_twin(our_id, ours, theirs)
    if twin and twin.neighbours:
        # While someone dives, the rest may line up in a wrong way.
        return twin.track_id != their_id and twin.is_sure and len(ours.people) == len(theirs.people)
    is_far = not had_neighbours and apart_m(seen, other) > PARTING_RATIO * FURTHEST_ALONE_M
    return is_far or not could_be_one(seen, other, PARTING_RATIO)
