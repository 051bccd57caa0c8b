"""Which contact is which person, in one frame."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from scipy.optimize import linear_sum_assignment

from yolo_bev_ros.evaluation.boxes import Flags, overlaps
from yolo_bev_ros.geo.earth import range_bearing
from yolo_bev_ros.records import Contact, ContactState, FloatArray
from yolo_bev_ros.sources.truth import TrueObject, TruthFrame

BOX_REACH = 0.75
"""A contact is on a person if their centres are within this many of the person's lengths: a loose box still finds."""
LOYALTY = 0.3
"""A person keeps their last contact unless another is nearer by this share of the reach."""


@dataclass(frozen=True)
class Pairing:
    contact_of: dict[TrueObject, Contact]
    """One to one."""
    person_of: dict[int, TrueObject | None]
    """By id, for each contact seen in this frame that the truth can judge; None if it is on nobody."""


def pair(contacts: Sequence[Contact], truth: TruthFrame, radius_m: float, last_contacts: Mapping[str, int]) -> Pairing:
    people = [person for person in truth.people if not person.ignored]
    if truth.has_boxes:
        candidates = [each for each in contacts if each.box_xyxy and each.state is not ContactState.OBJECT]
        people = [person for person in people if person.box_xyxy]
        misses = _misses_in_lengths(_boxes(candidates), _boxes(people)) / BOX_REACH
    else:
        # Within metres of a dummy there is many a passing glint, so only alerts compete for it.
        candidates = [each for each in contacts if each.alert_id and each.position]
        misses = _misses_m(candidates, people) / radius_m
    loyal = np.equal.outer([each.id for each in candidates], [last_contacts.get(person.id, -1) for person in people])
    tentative = np.array([not each.alert_id for each in candidates], bool)[:, None]
    rows, columns = linear_sum_assignment(np.where(misses <= 1, misses - LOYALTY * loyal + 2 * tentative, 1e6))
    paired = {row: people[column] for row, column in zip(rows, columns, strict=True) if misses[row, column] <= 1}
    pairing, excused = Pairing({}, {}), _in_ignored_regions(candidates, truth)
    for row, contact in enumerate(candidates):
        if contact.box_xyxy is None:
            continue
        if row in paired:
            pairing.contact_of[paired[row]], pairing.person_of[contact.id] = contact, paired[row]
        elif truth.has_boxes and misses[row].min(initial=np.inf) <= 1:
            pairing.person_of[contact.id] = people[misses[row].argmin()]  # a second contact on one person
        elif not excused[row]:
            pairing.person_of[contact.id] = None
    return pairing


def _boxes(things: Sequence[Contact] | Sequence[TrueObject]) -> FloatArray:
    return np.array([thing.box_xyxy or (0, 0, 0, 0) for thing in things], float).reshape(-1, 4)


def _misses_in_lengths(found_xyxy: FloatArray, true_xyxy: FloatArray) -> FloatArray:
    apart = found_xyxy[:, None] - true_xyxy
    lengths_px = (true_xyxy[:, 2:] - true_xyxy[:, :2]).max(axis=1)
    return np.linalg.norm(apart[..., :2] + apart[..., 2:], axis=2) / 2 / np.maximum(lengths_px, 1)


def _misses_m(contacts: Sequence[Contact], people: Sequence[TrueObject]) -> FloatArray:
    misses_m = [
        range_bearing(contact.position, person.place)[0] if contact.position and person.place else np.inf
        for contact in contacts
        for person in people
    ]
    return np.reshape(misses_m, (len(contacts), len(people)))


def _in_ignored_regions(contacts: Sequence[Contact], truth: TruthFrame) -> Flags:
    regions = _boxes([person for person in truth.people if person.ignored])
    return overlaps(_boxes(contacts), regions, np.ones(len(regions), bool)).max(axis=1, initial=0) >= 0.5
