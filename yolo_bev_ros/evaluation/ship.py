"""What a ship cares about: who was found, how soon, how exactly, and how often the bridge was called for nothing."""

import math
from array import array
from collections import Counter, defaultdict
from dataclasses import dataclass, field

import cv2
import numpy as np

from yolo_bev_ros.evaluation.pairing import Pairing, pair
from yolo_bev_ros.geo.earth import mahalanobis_squared, offset_m, range_bearing
from yolo_bev_ros.records import Alert, FrameResult, LatLon, Situation
from yolo_bev_ros.records.places import CHI_SQUARE_95
from yolo_bev_ros.sources.truth import TrueObject, TruthFrame

MATCH_RADIUS_M = 30.0
VERDICT_AFTER_S = 2.0
"""An alert is judged by what its contact was on until this long after it was raised."""
SAMPLE_EVERY_S = 0.5
LONGEST_STEP_S = 5.0
"""A longer gap between frames is not time on watch."""
SAMPLE_FIELDS = TIME_S, ERROR_M, SEMI_MAJOR_M, INSIDE, IN_VIEW = range(5)


@dataclass
class Person:
    id: str
    first_in_view_s: float | None = None
    alerted_s: float | None = None
    alert_ids: list[str] = field(default_factory=list)
    identity_switches: int = 0

    @property
    def time_to_alert_s(self) -> float | None:
        if self.alerted_s is None or self.first_in_view_s is None:
            return None
        return max(self.alerted_s - self.first_in_view_s, 0.0)


@dataclass
class JudgedAlert:
    alert: Alert
    """As it was raised."""
    raised_s: float
    verdict: str = "unjudged"
    """found, duplicate (a further alert for someone found), false, or unjudged (the truth says nothing of it)."""
    person_id: str | None = None
    samples: array = field(default_factory=lambda: array("d"), repr=False)
    """Rows of SAMPLE_FIELDS, end to end."""


@dataclass
class _Case:
    """An alert that awaits its verdict."""

    judged: JudgedAlert
    votes: Counter[str | None] = field(default_factory=Counter)
    excused: bool = False
    samples: list[tuple[float, Alert, TruthFrame]] = field(default_factory=list)


class ShipScorer:
    """Add every frame in order, with the watch's situation after it; then call finish() and read the attributes."""

    def __init__(self, match_radius_m: float = MATCH_RADIUS_M) -> None:
        self.people: dict[str, Person] = {}
        self.alerts: dict[str, JudgedAlert] = {}
        self.watched_s = 0.0
        """From the first frame with truth to the last."""
        self.people_have_ids = True
        self.sightings = self.alerted_sightings = 0
        """People in view, summed over the frames; and those of them under an alert."""
        self._radius_m = match_radius_m
        self._cases: dict[str, _Case] = {}
        self._early_votes: defaultdict[int, Counter[str | None]] = defaultdict(Counter)
        self._last_contacts: dict[str, int] = {}
        self._truth_span_s = (math.inf, -math.inf)
        self._previous_s, self._sampled_s, self._unlabelled_s = math.inf, -math.inf, 0.0

    def add(self, result: FrameResult, situation: Situation, truth: TruthFrame | None) -> None:
        """`truth` is None for a frame of which nothing is known."""
        time_s = result.frame.time_s
        raised = [alert for alert in situation.alerts if alert.id not in self.alerts and not alert.manual]
        for alert in raised:
            self.alerts[alert.id] = JudgedAlert(alert, time_s)
            self._cases[alert.id] = _Case(self.alerts[alert.id])
        self._count_time(time_s, truth)
        if truth is not None:
            pairing = pair(result.contacts, truth, self._radius_m, self._last_contacts)
            self._follow_people(result, situation, truth, pairing)
            self._vote(result, pairing.person_of)
            due = abs(time_s - self._sampled_s) >= SAMPLE_EVERY_S
            self._sampled_s = time_s if due else self._sampled_s
            for alert in situation.alerts if due else raised:
                self._sample(time_s, alert, truth)
        for case in list(self._cases.values()):
            if case.votes and time_s > case.judged.raised_s + VERDICT_AFTER_S:
                self._judge(case)

    def finish(self) -> None:
        for case in list(self._cases.values()):
            self._judge(case)
        for judged in self.alerts.values():
            if person := self.people.get(judged.person_id or ""):
                judged.verdict = "duplicate" if person.alert_ids else "found"
                person.alerted_s = self.alerts[person.alert_ids[0]].raised_s if person.alert_ids else judged.raised_s
                person.alert_ids.append(judged.alert.id)

    def _count_time(self, time_s: float, truth: TruthFrame | None) -> None:
        step_s, self._previous_s = time_s - self._previous_s, time_s
        if 0 < step_s <= LONGEST_STEP_S and math.isfinite(self._truth_span_s[0]):
            self._unlabelled_s += step_s
        if truth is not None:
            self.watched_s, self._unlabelled_s = self.watched_s + self._unlabelled_s, 0.0
            self._truth_span_s = (min(self._truth_span_s[0], time_s), max(self._truth_span_s[1], time_s))

    def _follow_people(self, result: FrameResult, situation: Situation, truth: TruthFrame, pairing: Pairing) -> None:
        for true in (person for person in truth.people if not person.ignored):
            contact = pairing.contact_of.get(true)
            in_view = bool(true.box_xyxy if truth.has_boxes else contact or _inside(true.place, situation.footprint))
            self.sightings += in_view
            self.alerted_sightings += bool(contact and contact.alert_id)
            if not true.id:
                self.people_have_ids = False
                continue
            person = self.people.setdefault(true.id, Person(true.id))
            if in_view and person.first_in_view_s is None:
                # The footprint is only as right as the pose, so a dummy may be seen before it seems to be in view.
                person.first_in_view_s = (
                    contact.first_seen_s if contact and not truth.has_boxes else result.frame.time_s
                )
            if contact and contact.alert_id:
                person.identity_switches += self._last_contacts.get(true.id, contact.id) != contact.id
                self._last_contacts[true.id] = contact.id

    def _vote(self, result: FrameResult, pairs: dict[int, TrueObject | None]) -> None:
        for contact in result.contacts:
            if contact.id in pairs:
                person = pairs[contact.id]
                self._early_votes[contact.id][person.id if person else None] += 1
            if case := self._cases.get(contact.alert_id or ""):
                case.votes += self._early_votes.pop(contact.id, Counter())
                case.excused |= bool(contact.box_xyxy) and contact.id not in pairs
        for contact_id in self._early_votes.keys() - {each.id for each in result.contacts if not each.alert_id}:
            del self._early_votes[contact_id]

    def _sample(self, time_s: float, alert: Alert, truth: TruthFrame) -> None:
        if alert.id in self._cases:
            if alert.in_view:
                self._cases[alert.id].samples.append((time_s, alert, truth))
        elif alert.position and (judged := self.alerts.get(alert.id)) and judged.person_id:
            place = next((person.place for person in truth.people if person.id == judged.person_id), None)
            if place:
                error_m, semi_major_m = range_bearing(alert.position, place)[0], alert.position.ellipse_95[0]
                inside = mahalanobis_squared(alert.position, place) <= CHI_SQUARE_95
                judged.samples.extend((time_s, error_m, semi_major_m, inside, alert.in_view))

    def _judge(self, case: _Case) -> None:
        judged = case.judged
        del self._cases[judged.alert.id]
        for_people = Counter({person_id: count for person_id, count in case.votes.items() if person_id is not None})
        # A person's contact is often seen while the truth has them under water, so a third of the votes is enough.
        if for_people and 3 * for_people.total() >= case.votes.total():
            judged.verdict, judged.person_id = "found", for_people.most_common(1)[0][0] or None
        elif not case.excused and self._truth_span_s[0] <= judged.raised_s <= self._truth_span_s[1]:
            judged.verdict = "false"
        for sample in case.samples:
            self._sample(*sample)


def _inside(place: LatLon | None, outline: tuple[LatLon, ...]) -> bool:
    if place is None or len(outline) < 3:
        return False
    corners_m = np.array([offset_m(place, corner) for corner in outline], np.float32)
    return cv2.pointPolygonTest(corners_m, (0.0, 0.0), False) >= 0
