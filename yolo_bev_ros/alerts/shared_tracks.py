"""Keeps account of which cameras' tracks share an alert, and of what each camera saw a moment ago."""

import math
from collections import deque
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from yolo_bev_ros.alerts.hold import WAIT_S, Hold
from yolo_bev_ros.alerts.identity import OVERLAP_S, is_out_of_reach
from yolo_bev_ros.alerts.overlap import (
    AT_ONCE_S,
    FURTHEST_ALONE_M,
    LATEST_S,
    PARTING_RATIO,
    CameraSight,
    Twin,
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
DOUBTS_TO_PART = 3
"""One check may be misled by a dive or by a stray box."""


class HasRecord(Protocol):
    """What the manager has made of a track."""

    @property
    def record(self) -> AlertRecord: ...


class _Track(NamedTuple):
    camera_id: str
    track_id: int


@dataclass
class _Partner:
    """The other camera with whose track one shares a record."""

    camera_id: str
    record: AlertRecord
    had_neighbours: bool
    """Whether the people round them have ever confirmed the pair."""
    doubts: int = 0
    """How many checks in a row have found them to be two people."""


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
            if twin and twin.fits and (record := self._open_record(camera_id, twin.track_id, origin)):
                is_taken = self._is_seen_after(record, report.camera_id, report.first_seen_s + OVERLAP_S)
                if is_taken and not self._has_slipped(record, report.camera_id, twin, *pair):
                    continue
                if twin.neighbours < 2 and is_out_of_reach(record, report):
                    continue
                if twin.is_sure:
                    self._pair(_Track(report.camera_id, report.track_id), _Track(camera_id, twin.track_id), twin)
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

    def _pair(self, own: _Track, other: _Track, twin: Twin) -> None:
        """From now on both are checked, as either camera's track may slip onto someone else."""
        record = self._links[other.camera_id][other.track_id].record
        for one, partner in ((own, other), (other, own)):
            partners = self._partners.setdefault(one.camera_id, {})
            if one is own or one.track_id not in partners:
                partners[one.track_id] = _Partner(partner.camera_id, record, twin.neighbours > 0)

    def _leaver(self, own: _Track, partner: _Partner, now_s: float) -> _Track | None:
        """If the track and its partner have proved to be two people, the one that is to leave their alert."""
        candidates = (self._follower(each, partner.record) for each in (partner.camera_id, *self._sights))
        other = next((each for each in candidates if each and each.camera_id != own.camera_id), None)
        if other is None or (pair := self._at_once(own.camera_id, other.camera_id, now_s)) is None:
            return None
        ours, theirs = pair
        if own.track_id not in ours.people or other.track_id not in theirs.people:
            return None
        twin = find_twin(own.track_id, ours, theirs)
        if twin and twin.neighbours:
            partner.had_neighbours |= twin.is_sure and twin.track_id == other.track_id
            # While someone dives, the rest may line up in a wrong way.
            are_two = twin.track_id != other.track_id and twin.is_sure and len(ours.people) == len(theirs.people)
        else:
            seen, their_seen = ours.people[own.track_id], theirs.people[other.track_id]
            is_far = not partner.had_neighbours and apart_m(seen, their_seen) > PARTING_RATIO * FURTHEST_ALONE_M
            are_two = is_far or not could_be_one(seen, their_seen, PARTING_RATIO)
        partner.doubts = partner.doubts + 1 if are_two else 0
        if partner.doubts < DOUBTS_TO_PART:
            return None
        partner.doubts = 0
        # If their person has a second alert, through another of our tracks, then this one can be spared for ours.
        twin = find_twin(other.track_id, theirs, ours)
        link = self._links[own.camera_id].get(twin.track_id) if twin and twin.is_sure else None
        if link and link.record.state.is_open and not self._follower(other.camera_id, link.record):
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
                (record := self._open_record(camera_id, track_id, origin))
                and not self._is_seen_after(record, report.camera_id, seen.time_s - OVERLAP_S)
                and could_be_one(seen, theirs.people[track_id])
                for theirs in list(self._sights[camera_id])[:: -round(1 / KEPT_EVERY_S)]
                if now_s - theirs.time_s < LATEST_S
                for track_id in theirs.around(seen.position)[0]
            ):
                yield camera_id

    def _open_record(self, camera_id: str, track_id: int, origin: Origin) -> AlertRecord | None:
        link = self._links.get(camera_id, {}).get(track_id)
        is_open = link and link.record.origin is origin and self._register.head_of(link.record).state.is_open
        return link.record if link and is_open else None

    def _is_seen_after(self, record: AlertRecord, camera_id: str, time_s: float) -> bool:
        group = self._register.group_of(self._register.head_of(record))
        return any((seen := each.views.get(camera_id)) and seen.time_s > time_s for each in group)

    def _has_slipped(
        self, record: AlertRecord, camera_id: str, twin: Twin, ours: CameraSight, theirs: CameraSight
    ) -> bool:
        """Whether the camera has only muddled its tracks in a group, all of whom the other camera still sees.

        Its track on the record is out of sight, but leaves nobody missing: their pattern had confirmed who it was.
        """
        if not (twin.is_sure and twin.neighbours and len(ours.people) == len(theirs.people)):
            return False
        return not self._is_seen_after(record, camera_id, ours.time_s - AT_ONCE_S) and any(
            partner.record is record and partner.had_neighbours and camera_id in (own_id, partner.camera_id)
            for own_id, partners in self._partners.items()
            for partner in partners.values()
        )
