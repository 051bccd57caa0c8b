"""Decides what the cameras' reports mean for the register. It reads reports, and never writes to a track."""

import math
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field

from yolo_bev_ros.alerts.hold import SECOND_LOOK_S, Hold
from yolo_bev_ros.alerts.identity import awaits_telemetry, continuation_miss, has_moved_suddenly, is_same_body
from yolo_bev_ros.alerts.record import AlertRecord, Moment
from yolo_bev_ros.alerts.register import MAX_OPEN_ALERTS, AlertRegister
from yolo_bev_ros.alerts.shared_tracks import SharedTracks
from yolo_bev_ros.alerts.suppression import DeckView, Suppression
from yolo_bev_ros.records import (
    PERSON,
    AlertState,
    Chip,
    Contact,
    ContactReport,
    ContactState,
    EventKind,
    Observation,
    Origin,
    SeaInView,
    TrackState,
)

POSSIBLE_AFTER_S = 2.0
"""Most contacts have alerted or come to nothing by then, and need not pass through the chart."""
TOUCHING_FOR_S, SECOND_PERSON_CONFIDENCE = 3.0, 0.8
"""A clear box that stays this long beside another is a second person holding on, not the first one's legs."""
OUTAGE_AFTER_S, OUTAGE_STEPS = (1.0, 2.0), 4
"""A gap in the pictures is an outage if it is this many times the step before it, within those bounds."""
SUDDEN_S, SUDDEN_FRAMES = 1.5, 3
TOUCHING_NOTE = "Touching another person; it may be part of them"


@dataclass(slots=True)
class _Link:
    """What the ship has made of one track."""

    record: AlertRecord
    breaks: int
    chip: Chip | None = None
    since_s: float = 0.0
    recent: deque[Observation] = field(default_factory=deque)
    sudden_frames: int = 0

    def is_unbroken(self, report: ContactReport) -> bool:
        """Whether the track is still what the operator closed: not lost since, and not a deckhand who now falls."""
        if seen := report.observation:
            self.recent.append(seen)
            while len(self.recent) > 2 and seen.time_s - self.recent[1].time_s >= SUDDEN_S:
                self.recent.popleft()
            self.sudden_frames = self.sudden_frames + 1 if has_moved_suddenly(self.recent[0], seen) else 0
        return report.breaks == self.breaks and self.sudden_frames < SUDDEN_FRAMES


class AlertManager:
    """Gives each person whom a camera reports an alert of their own, and each doubtful contact a place on the chart."""

    def __init__(self, register: AlertRegister, standby: bool) -> None:
        self.suppression = Suppression(standby)
        self._register = register
        self._links: dict[str, dict[int, _Link]] = {}
        self._shared = SharedTracks(register, self._links)
        self._suppressed: dict[str, dict[int, str]] = {}
        self._spells_s: dict[str, tuple[float, float, float]] = {}
        """For each camera: when its pictures last began, the time of the latest, and the step to that."""
        self._pending: dict[AlertRecord, float] = {}
        """Records that are not in the register, and when each is due to become a possible contact."""
        self._holds: dict[AlertRecord, Hold] = {}
        """Records that were clearly seen. Each either proves to be someone known, or sounds."""

    def observe(
        self,
        camera_id: str,
        reports: list[ContactReport],
        origin: Origin,
        deck: DeckView | None,
        sea: SeaInView | None,
        seen_s: float,
    ) -> None:
        """Takes in all of one camera's tracks after the picture of `seen_s`. `origin` is that of its pictures."""
        moment, before = self._register.moment(), self._links.get(camera_id, {})
        self._shared.see(camera_id, reports, sea, seen_s)
        for parted in self._shared.take_parted(camera_id, moment.time_s):
            del self._links[parted.camera_id][parted.track_id]
        links = self._links[camera_id] = {}
        self._note_outage(camera_id, before.values(), moment.time_s)
        was_suppressed, suppressed = self._suppressed.get(camera_id, {}), {}
        newcomers = []
        for report in reports:
            if (link := before.get(report.track_id)) and self._still_holds(link, report):
                links[report.track_id] = link
                self._follow(link, report, moment)
                if link.record.state.has_sounded:
                    continue
            if report.observation is None:
                if reason := was_suppressed.get(report.track_id):
                    suppressed[report.track_id] = reason
            elif reason := report.suppressed_because or self.suppression.reason(report.observation, deck):
                suppressed[report.track_id] = reason
                self._withdraw(links, report.track_id)
            else:
                newcomers.append(report)
        self._suppressed[camera_id] = suppressed
        if newcomers:
            self._continue_known(newcomers, links, origin, moment)
            self._share_with_other_cameras(newcomers, links, origin, moment)
            for report in newcomers:
                self._consider(report, links, origin, moment)

    def add_due_possibles(self, now_s: float = math.inf) -> None:
        """Sounds the held contacts and charts the doubtful ones whose time has come, with or without frames."""
        for record, hold in list(self._holds.items()):
            if self._shared.is_over(hold, now_s):
                del self._holds[record]
                if not record.state.has_sounded and not self._register.is_full:
                    self._sound(record)
        for record in [record for record, due_s in self._pending.items() if due_s <= now_s]:
            if record not in self._holds:
                del self._pending[record]
                self._register.add_possible(record)

    def contact_of(self, report: ContactReport, stamp_offset_s: float) -> Contact:
        """A track, with what has been made of it. Its times are on its camera's clock."""
        link = self._links.get(report.camera_id, {}).get(report.track_id)
        head = self._register.head_of(link.record) if link and link.record.state.has_sounded else None
        reason = self._suppressed.get(report.camera_id, {}).get(report.track_id)
        if head:
            state = ContactState.ALERTED if head.state.is_open else ContactState.MUTED
        elif report.class_name != PERSON:
            state = ContactState.OBJECT
        elif reason:
            state = ContactState.SUPPRESSED
        elif link and link.record not in self._pending:
            state = ContactState.POSSIBLE if link.record.state is AlertState.POSSIBLE else ContactState.MUTED
        else:
            state = ContactState.TENTATIVE
        return Contact(
            head.contact_id if head else report.track_id,
            report.class_name,
            state,
            report.confidence,
            (head or report).first_seen_s + stamp_offset_s,
            report.last_seen_s + stamp_offset_s,
            report.position,
            report.box_xyxy,
            report.camera_bearing_deg,
            head.id if head else None,
            reason if state is ContactState.SUPPRESSED else None,
            report.camera_id,
        )

    def untracked_contacts(self, tracked: list[Contact]) -> list[Contact]:
        """The people with open alerts who are not among those contacts."""
        alert_ids = {contact.alert_id for contact in tracked}
        return [
            Contact(
                record.contact_id,
                PERSON,
                ContactState.ALERTED,
                alert.confidence,
                alert.first_seen_s,
                alert.last_seen_s,
                alert.position,
                alert_id=alert.id,
            )
            for record in self._register.open
            if record.id not in alert_ids and (alert := record.published)
        ]

    def _note_outage(self, camera_id: str, links: Iterable[_Link], now_s: float) -> None:
        started_s, last_s, step_s = self._spells_s.get(camera_id, (now_s, now_s, math.inf))
        if now_s - last_s > min(max(OUTAGE_STEPS * step_s, OUTAGE_AFTER_S[0]), OUTAGE_AFTER_S[1]):
            started_s = now_s
            for link in links:
                link.record.was_cut_off |= link.record.is_in_view(last_s)
        self._spells_s[camera_id] = started_s, now_s, now_s - last_s

    def _still_holds(self, link: _Link, report: ContactReport) -> bool:
        record = link.record
        if record in self._pending and report.state is TrackState.TENTATIVE:  # the glimpse has been disproved
            del self._pending[record]
            return False
        head = self._register.head_of(record)
        if head.state.has_sounded and not head.state.is_open:
            return link.is_unbroken(report)
        link.breaks = report.breaks
        return True

    def _follow(self, link: _Link, report: ContactReport, moment: Moment) -> None:
        if seen := report.observation:
            record = link.record
            record.add_observation(seen, report.confidence, moment.weather)
            if report.chip and report.chip is not link.chip:
                link.chip = report.chip
                if record in self._pending:
                    record.unstored_sightings.clear()
                record.add_picture(report.chip, seen, moment.offset_for(record.origin))
                if record.state.is_open:
                    self._register.note(EventKind.UPDATED, record)

    def _withdraw(self, links: dict[int, _Link], track_id: int) -> None:
        """A held contact stays, as it would have sounded by now had it been alone."""
        if (link := links.get(track_id)) and link.record in self._pending and link.record not in self._holds:
            del self._pending[link.record], links[track_id]

    def _continue_known(
        self, newcomers: list[ContactReport], links: dict[int, _Link], origin: Origin, moment: Moment
    ) -> None:
        """Hands new tracks the records of people who were lost moments ago at the same place, the nearest first."""
        register, started_s = self._register, self._spells_s[newcomers[0].camera_id][0]
        # A doubtful shape may continue a possible contact, but must not draw an alert away from someone who sank.
        alerted = [record for head in register.open for record in register.group_of(head)] + list(self._holds)
        options = [
            (not record.state.has_sounded, miss, report, record)
            for report in newcomers
            if (link := links.get(report.track_id)) is None or report.is_convincing
            for record in (*(alerted if report.is_convincing else ()), *(() if link else register.possible))
            if record.origin is origin
            and not (link and link.record is record)
            and (miss := continuation_miss(record, report, started_s)) is not None
        ]
        taken: set[int | AlertRecord] = set()
        for _, _, report, record in sorted(options, key=lambda option: option[:2]):
            if taken.isdisjoint((report.track_id, record)):
                taken |= {report.track_id, record}
                self._hand_over(record, report, links, moment)

    def _share_with_other_cameras(
        self, newcomers: list[ContactReport], links: dict[int, _Link], origin: Origin, moment: Moment
    ) -> None:
        """Hands new tracks the records of people whom another camera sees at this moment."""
        for report in newcomers:
            link = links.get(report.track_id)
            if report.is_convincing and not (link and link.record.state.has_sounded):
                hold = self._holds.get(link.record) if link else None
                if record := self._shared.record_for(report, origin, hold, moment.time_s):
                    self._hand_over(record, report, links, moment)

    def _hand_over(self, record: AlertRecord, report: ContactReport, links: dict[int, _Link], moment: Moment) -> None:
        if own := links.get(report.track_id):
            self._holds.pop(own.record, None)
        self._withdraw(links, report.track_id)
        if (own := links.get(report.track_id)) and own.record.state is AlertState.POSSIBLE:
            own.record.note = f"Turned out to be the person of alert {self._register.head_of(record).id}"
            self._register.set_state(own.record, AlertState.DISMISSED, EventKind.DISMISSED)
        for track_id in [track_id for track_id, link in links.items() if link.record is record]:
            del links[track_id]
        links[report.track_id] = link = _Link(record, report.breaks, since_s=moment.time_s)
        self._follow(link, report, moment)

    def _consider(self, report: ContactReport, links: dict[int, _Link], origin: Origin, moment: Moment) -> None:
        """Raises a track that is nobody known, or keeps it as a possible contact."""
        register = self._register
        if report.is_convincing and register.is_full:
            self._withdraw(links, report.track_id)
            self._suppressed[report.camera_id][report.track_id] = f"{MAX_OPEN_ALERTS} alerts are open"
            return
        if (link := links.get(report.track_id)) is None:
            record = register.new_record(origin, report.last_seen_s, report.track_id)
            record.first_seen_s, self._pending[record] = report.first_seen_s, moment.time_s + POSSIBLE_AFTER_S
            links[report.track_id] = link = _Link(record, report.breaks, since_s=moment.time_s)
            self._follow(link, report, moment)
        record = link.record
        if record.state.has_sounded or not report.is_convincing:
            return
        seen, started_s = report.observation, self._spells_s[report.camera_id][0]
        if seen and any(awaits_telemetry(other, seen, started_s) for other in register.open):
            self._holds[record] = Hold(moment.time_s, moment.time_s + POSSIBLE_AFTER_S)
            return
        if self._touches_an_alerted_person(report, links):
            record.note = TOUCHING_NOTE
            if moment.time_s - link.since_s < TOUCHING_FOR_S or report.confidence < SECOND_PERSON_CONFIDENCE:
                if record in self._pending:
                    self._pending[record] = link.since_s + TOUCHING_FOR_S + POSSIBLE_AFTER_S
                return
        record.note = ""
        if hold := self._shared.hold_for(report, origin, self._holds.get(record), moment.time_s):
            self._holds[record] = hold
        else:
            self._sound(record)

    def _sound(self, record: AlertRecord) -> None:
        self._holds.pop(record, None)
        self._pending.pop(record, None)
        self._register.raise_alert(record)
        for other, hold in self._holds.items():
            if hold.camera_ids and other.camera_id != record.camera_id:  # it may be this very person
                hold.renew(record.last_seen_s, SECOND_LOOK_S)

    def _touches_an_alerted_person(self, report: ContactReport, links: dict[int, _Link]) -> bool:
        seen = report.observation
        return seen is not None and any(
            (other := link.record.views.get(report.camera_id))
            and other.time_s > report.first_seen_s
            and link.record.is_in_view(seen.time_s)
            and self._register.head_of(link.record).state.is_open
            and is_same_body(other, seen)
            for link in links.values()
        )
