"""Holds a watch to the seven rules of docs/alerts.md, knowing what each box really was."""

import math
from collections import Counter, defaultdict

import numpy as np
from scipy.optimize import linear_sum_assignment
from scripted import place

from yolo_bev_ros.geo.earth import mahalanobis_squared
from yolo_bev_ros.records import AlertState, ContactState, Origin
from yolo_bev_ros.records.places import CHI_SQUARE_95

CLEARLY_SEEN_S, CLEARLY_SEEN_FRAMES = 1.0, 6
CROSSING_M = 4.0
"""Two things that have been this close to each other may have changed places, for all that a camera can tell."""


class Judge:
    def __init__(self, scene, actors):
        self.faults, self.rescued, self.counts = [], set(), Counter()
        self._scene, self._actors = scene, actors
        self._frames_in_a_row, self._clearly_seen, self._closed = Counter(), set(), set()
        self._owners, self._crossed = {}, defaultdict(set)
        self._states, self._pictures, self._possibles, self._by_hand = {}, {}, set(), set()
        self._selected, self._start_s = None, scene.steady_s

    def are_one(self, alert_id, other_id):
        return alert_id in self._owners and self._owners[alert_id] is self._owners.get(other_id)

    def note_a_restart(self):
        self._frames_in_a_row.clear()

    def obey(self, alert, is_selection=False):
        """Notes what the operator has done: the only way in which an alert may change its state."""
        self.counts["commands"] += 1
        self._possibles.discard(alert.id)
        self._selected = alert.id if is_selection else self._selected
        if alert.state is AlertState.JOINED and self._selected == alert.id:
            self._selected = alert.joined_to
        if not alert.is_open and self._selected == alert.id:
            self._selected = None
        if alert.state.has_sounded:
            self._states[alert.id] = alert.state
        if alert.manual:
            self._by_hand.add(alert.id)
        if alert.state in (AlertState.RESCUED, AlertState.FALSE_ALARM) and (owner := self._owners.get(alert.id)):
            self._closed |= {owner, *self._crossed[owner]}
            self.rescued |= {owner} if alert.state is AlertState.RESCUED else set()

    def check_a_frame(self, result, up):
        contacts = {contact.id: contact for contact in result.contacts}
        contact_of = dict(zip(result.detections.scores.tolist(), result.contact_ids, strict=True))
        self._note_crossings()
        for actor in self._actors:
            contact = contacts.get(contact_of.get(actor.thing.score)) if actor in up else None
            self._frames_in_a_row[actor] = self._frames_in_a_row[actor] + 1 if actor.thing.score in contact_of else 0
            if self._frames_in_a_row[actor] >= max(CLEARLY_SEEN_FRAMES, CLEARLY_SEEN_S * self._scene.rate_hz):
                self._clearly_seen.add(actor)
            if contact and contact.state is ContactState.SUPPRESSED:
                self._fault(6, f"suppressed with nothing to go on: {contact.suppressed_because}")
            if contact and contact.alert_id:
                self._check_owner(contact, actor)

    def check_the_register(self):
        watch = self._scene.watch
        alerts = watch.alerts()
        self._check_everyone_is_covered([alert for alert in alerts if alert.is_open and not alert.manual])
        self._check_states(alerts)
        self._check_selection([alert for alert in alerts if alert.is_open])
        possibles = {each.id for each in watch.possible_contacts()}
        absorbed = {each.id for each in watch.possible_contacts(dismissed=True) if each.note.startswith("Turned out")}
        if self._possibles - possibles - absorbed - {alert.id for alert in alerts}:
            self._fault(5, "a possible contact has gone without anyone looking at it")
        self._possibles = possibles
        for alert in alerts:
            if alert.manual and alert.camera_id is not None:
                self._fault(3, "a camera has moved an alert that was raised by hand")
            if (
                alert.is_open
                and not 0 <= alert.updated_s - alert.first_seen_s <= self._scene.steady_s - self._start_s + 2
            ):
                self._fault("time", "an alert is older than the story, or from the future")
            if alert.position and max(map(abs, alert.position.lat_lon)) < 1:
                self._fault(7, "an alert is at 0, 0")
            is_new = not alert.joined and alert.chip_jpeg != self._pictures.setdefault(alert.id, alert.chip_jpeg)
            if is_new and self._pictures.pop(alert.id) not in [seen.chip_jpeg for seen in watch.sightings(alert.id)]:
                self._fault(3, "a picture has been overwritten")
        self.counts["people"] = sum(actor.is_person for actor in self._clearly_seen)
        self.counts["alerts on people"] = sum(owner.is_person for owner in self._owners.values())

    def _note_crossings(self):
        for number, actor in enumerate(self._actors):
            for other in self._actors[:number]:
                if math.dist(*((each.thing.east_m, each.thing.north_m) for each in (actor, other))) < CROSSING_M:
                    self._crossed[actor].add(other), self._crossed[other].add(actor)

    def _check_owner(self, contact, actor):
        owner = self._owners.setdefault(contact.alert_id, actor)
        if owner is actor:
            return
        if actor in self._crossed[owner]:
            self.counts["changes of place at a crossing"] += 1
            self._owners[contact.alert_id] = actor
        else:
            self._fault(4 if contact.state is ContactState.MUTED else 2, "an alert has passed to something else")

    def _check_everyone_is_covered(self, alerts):
        people = [actor for actor in self._actors if actor.is_person and actor in self._clearly_seen - self._closed]
        if not people:
            return
        places = [place(person.thing.east_m, person.thing.north_m) for person in people]
        holds = np.array([[self._holds(alert, at) for alert in alerts] for at in places], bool).reshape(len(people), -1)
        if holds[linear_sum_assignment(holds, maximize=True)].sum() < len(people):
            lacks = "an alert" if len(alerts) < len(people) else "an ellipse"
            self._fault(1, f"someone who was clearly seen lacks {lacks} of their own")

    def _holds(self, alert, at):
        if alert.position is None:
            return "fix" not in self._scene.telemetry
        return mahalanobis_squared(alert.position, at) < CHI_SQUARE_95

    def _check_states(self, alerts):
        states = {alert.id: alert.state for alert in alerts}
        if any(states.get(alert_id) is not state for alert_id, state in self._states.items()):
            self._fault(7, "an alert has changed its state, or gone, without the operator")
        if any(state is not AlertState.ACTIVE for alert_id, state in states.items() if alert_id not in self._states):
            self._fault(7, "a new alert is not sounding")
        if any(alert.origin is not Origin.LIVE and alert.id not in self._by_hand for alert in alerts):
            self._fault(7, "a real alert is marked as a test")
        self._states = states

    def _check_selection(self, open_alerts):
        selected = [alert for alert in open_alerts if alert.selected]
        placed = [alert for alert in open_alerts if alert.position]
        if len(selected) != bool(placed):
            self._fault("selection", f"{len(selected)} alerts are selected")
        elif selected and selected[0].is_test and not all(alert.is_test for alert in placed):
            self._fault("selection", "a drill is selected before a real alert")
        elif selected and self._selected not in (None, selected[0].id):
            self._fault("selection", "it has moved by itself")
        self._selected = selected[0].id if selected and not selected[0].is_test else None

    def _fault(self, rule, what):
        if (text := f"rule {rule}: {what}") not in [known for _, known in self.faults]:
            self.faults.append((self._scene.frames, text))
