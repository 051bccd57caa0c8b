"""One latched alert for each person: raising it, recognising its person again, and the operator's say."""

import hashlib
import uuid
from collections.abc import Callable, Iterable
from dataclasses import replace

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.geo.drift import Weather
from yolo_bev_ros.records import PERSON, Alert, AlertState, Contact, ContactState, Datum, EventKind, FloatArray, Origin
from yolo_bev_ros.records.alerts import Box
from yolo_bev_ros.records.places import CHI_SQUARE_95
from yolo_bev_ros.tracking.association import GATE
from yolo_bev_ros.tracking.case import Case
from yolo_bev_ros.tracking.suppression import Suppression
from yolo_bev_ros.tracking.track import Track

MAX_OPEN_ALERTS = 500
MOMENT_S = 10.0
SOUND_AGAIN_AFTER_S = 60.0
"""Whoever turns up after this long may be someone else, and is news in any case."""

Change = tuple[EventKind, Case]


class AlertBook:
    def __init__(self, origin: Origin, next_contact_id: Callable[[], int]) -> None:
        self.cases: dict[str, Case] = {}
        self.open_cases: list[Case] = []
        self.picture_origin = origin
        self._own_origin, self._next_contact_id = origin, next_contact_id
        self._case_of: dict[Track, Case] = {}

    def restore(self, stored: Iterable[tuple[Alert, Datum | None]]) -> list[Case]:
        """Returns those that are open."""
        cases = {alert.id: Case(alert, datum, self._next_contact_id()) for alert, datum in stored}
        self.cases = cases | self.cases
        self._list_open()
        return [case for case in cases.values() if case.alert.is_open]

    def observe(
        self,
        tracks: list[Track],
        suppression: Suppression,
        weather: Weather,
        chip_of: Callable[[FloatArray], tuple[bytes, Box]],
        is_frozen: bool,
    ) -> list[Change]:
        """Takes in one frame's tracks. A frozen picture tells nothing new of where people are, or of what lasts."""
        self._case_of = {track: case for track, case in self._case_of.items() if not track.ended}
        seen = [track for track in tracks if track.is_firmly_seen and track.latest.is_person and not track.ended]
        if is_frozen:
            seen = [track for track in seen if track.was_clear and track not in self._case_of]
        for track in seen:
            if case := self._case_of.get(track):
                case.take_sighting(weather)
        newcomers = [track for track in seen if track.convincing and track not in self._case_of]
        for track in newcomers:
            track.suppressed_because = suppression.reason(track.firm)
        changes = [
            change
            for track, case in self._recognise(newcomers, weather)
            for change in self._resume(track, case, weather)
        ]
        for track in newcomers:
            if track not in self._case_of:
                changes += self._raise(track, weather)
        for _, case in changes:
            assert case.track
            chip_jpeg, chip_box_xyxy = chip_of(case.track.firm.box_xyxy)
            case.alert = replace(case.alert, chip_jpeg=chip_jpeg, chip_box_xyxy=chip_box_xyxy)
        return changes

    def raise_by_hand(self, time_s: float, datum: Datum | None, drill: bool) -> Change:
        if len(self.open_cases) >= MAX_OPEN_ALERTS:
            raise InputError(f"{MAX_OPEN_ALERTS} alerts are open, which is the limit; close some first")
        origin = Origin.DRILL if drill else self._own_origin
        alert = Alert(self._new_id(time_s), origin, AlertState.ACTIVE, time_s, time_s, time_s, None, 1.0, manual=True)
        return self._add(Case(alert, datum, self._next_contact_id()))

    def set_state(self, alert_id: str, state: AlertState) -> list[Change]:
        """Asking again for the state that it has changes nothing, as two officers may press the same button."""
        case = self.case(alert_id)
        was, wanted = case.alert, replace(case.alert, state=state)
        if was.state is state or (was.is_open and state is AlertState.ACTIVE):
            return []
        if not was.is_open and state is AlertState.ACKNOWLEDGED:
            raise InputError(f"alert {alert_id} is closed ({was.state.value}); reopen it first")
        case.alert = wanted
        self._list_open()
        kinds = {AlertState.ACTIVE: EventKind.REOPENED, AlertState.ACKNOWLEDGED: EventKind.ACKNOWLEDGED}
        return [(kinds.get(state, EventKind.CLOSED), case)]

    def case(self, alert_id: str) -> Case:
        if case := self.cases.get(alert_id.strip().lower()):
            return case
        raise InputError(f"there is no alert {alert_id!r}")

    def most_pressing(self) -> Alert | None:
        """Of the open alerts with a position: real before drill, out of sight before in view, then the oldest."""
        placed = (case.alert for case in self.open_cases if case.alert.position)
        return min(placed, key=lambda alert: (alert.origin is Origin.DRILL, alert.in_view), default=None)

    def contact_id_of(self, track: Track) -> int:
        case = self._case_of.get(track)
        return case.contact_id if case else track.id

    def contacts(self, tracks: list[Track]) -> tuple[Contact, ...]:
        """The tracks, and the people with open alerts who are no longer tracked."""
        tracked = [self._contact_of(track) for track in tracks if not track.ended]
        lost = [
            Contact(
                case.contact_id,
                PERSON,
                ContactState.ALERTED,
                case.alert.confidence,
                case.alert.first_seen_s,
                case.alert.last_seen_s,
                case.alert.position,
                alert_id=case.alert.id,
            )
            for case in self.open_cases
            if not case.live_track
        ]
        return (*tracked, *lost)

    def _contact_of(self, track: Track) -> Contact:
        case, latest = self._case_of.get(track), track.latest
        if case:
            state = ContactState.ALERTED if case.alert.is_open else ContactState.MUTED
        elif not latest.is_person:
            state = ContactState.OBJECT
        else:
            state = ContactState.SUPPRESSED if track.suppressed_because else ContactState.TENTATIVE
        return Contact(
            id=case.contact_id if case else track.id,
            class_name=latest.class_name,
            state=state,
            confidence=track.confidence,
            first_seen_s=case.alert.first_seen_s if case else track.first_seen_s,
            last_seen_s=latest.time_s,
            position=latest.position,
            box_xyxy=None if track.missed_frames else tuple(latest.box_xyxy.tolist()),
            camera_bearing_deg=latest.camera_bearing_deg,
            alert_id=case.alert.id if case else None,
            suppressed_because=None if case else track.suppressed_because,
        )

    def _recognise(self, newcomers: list[Track], weather: Weather) -> list[tuple[Track, Case]]:
        """Pairs new tracks with the people whom they probably are, the likeliest first."""
        if not newcomers:
            return []
        muted = [case for case in self._case_of.values() if not case.alert.is_open]
        # A drill or a replay must never swallow a real person.
        cases = [case for case in (*self.open_cases, *muted) if case.alert.origin is self.picture_origin]
        options = [
            (cost, track, case)
            for track in newcomers
            for case in cases
            if not case.is_seen_beside(track) and (cost := _cost_of_being(track, case, weather)) is not None
        ]
        pairs: dict[Track, Case] = {}
        for _, track, case in sorted(options, key=lambda option: option[0]):
            if track not in pairs and case not in pairs.values():
                pairs[track] = case
        return list(pairs.items())

    def _resume(self, track: Track, case: Case, weather: Weather) -> list[Change]:
        mismatch, unseen_s = case.mismatch(track.firm, weather), case.unseen_s(track.firm.time_s)
        # Outside the 95% ellipse it may well be someone else, who must not pass in silence.
        is_news = (unseen_s > SOUND_AGAIN_AFTER_S or mismatch[0] > CHI_SQUARE_95) if mismatch else unseen_s > MOMENT_S
        self._bind(track, case, weather)
        if not (is_news and case.alert.is_open):
            return []
        case.alert = replace(case.alert, state=AlertState.ACTIVE)
        return [(EventKind.RESIGHTED, case)]

    def _raise(self, track: Track, weather: Weather) -> list[Change]:
        if len(self.open_cases) >= MAX_OPEN_ALERTS:
            track.suppressed_because = f"{MAX_OPEN_ALERTS} alerts are open"
        if track.suppressed_because:
            return []
        first_s, now_s = track.first_seen_s, track.firm.time_s
        alert = Alert(self._new_id(now_s), self.picture_origin, AlertState.ACTIVE, first_s, now_s, now_s, None, 0.0)
        case = Case(alert, None, track.id)
        self._bind(track, case, weather)
        return [self._add(case)]

    def _bind(self, track: Track, case: Case, weather: Weather) -> None:
        case.follow(track)
        case.take_sighting(weather)
        self._case_of[track] = case

    def _add(self, case: Case) -> Change:
        self.cases[case.alert.id] = case
        self.open_cases.append(case)
        return EventKind.RAISED, case

    def _list_open(self) -> None:
        self.open_cases = [case for case in self.cases.values() if case.alert.is_open]

    def _new_id(self, time_s: float) -> str:
        if self._own_origin is Origin.REPLAY:  # two replays must be identical
            return hashlib.sha256(f"{time_s:.3f} {len(self.cases)}".encode()).hexdigest()[:8]
        return uuid.uuid4().hex[:8]


def _cost_of_being(track: Track, case: Case, weather: Weather) -> float | None:
    """None if the track is someone else."""
    unseen_s = case.unseen_s(track.firm.time_s)
    # Crew on deck, or a doubtful shape, must not draw the search away from someone who is missing.
    if track.suppressed_because and unseen_s > MOMENT_S:
        return None
    if unseen_s > SOUND_AGAIN_AFTER_S and not track.was_clear and (case.track is None or case.track.was_clear):
        return None
    if mismatch := case.mismatch(track.firm, weather):
        distance, log_size = mismatch
        return distance + log_size if distance < GATE else None
    # With no positions to compare, only a moment's gap makes it the same person; or that of a restart.
    return 100.0 if unseen_s <= (MOMENT_S if case.track else SOUND_AGAIN_AFTER_S) else None
