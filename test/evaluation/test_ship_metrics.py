"""Flights written out by hand, so that every figure can be worked out on paper."""

from dataclasses import dataclass

import numpy as np
import pytest

from yolo_bev_ros.evaluation.metrics import ship_metrics
from yolo_bev_ros.evaluation.ship import ShipScorer
from yolo_bev_ros.geo.earth import displaced, position_at
from yolo_bev_ros.records import (
    Alert,
    AlertState,
    Contact,
    ContactState,
    Detections,
    Frame,
    FrameResult,
    LatLon,
    Origin,
    Situation,
)
from yolo_bev_ros.sources.simulator import TrueObject, TruthFrame

HOME = LatLon(54, 179.9999)
FOOTPRINT = tuple(displaced(HOME, east, north) for east, north in ((-200, -50), (200, -50), (200, 50), (-200, 50)))


def box_at(east_m):
    return 10.0 * east_m, 100.0, 10.0 * east_m + 20, 120.0


@dataclass
class Seen:
    """A contact, from one second to another, which alerts at alerts_s. Its position is error_m too far north."""

    id: int
    east_m: float
    from_s: float
    alerts_s: float
    until_s: float = 99
    error_m: float = 3
    sigma_m: float = 2

    def position(self):
        return position_at(displaced(HOME, self.east_m, self.error_m), np.eye(2) * self.sigma_m**2)

    def contact(self, time_s):
        alert_id = f"{self.id:08x}" if time_s >= self.alerts_s else None
        state = ContactState.ALERTED if alert_id else ContactState.TENTATIVE
        box = box_at(self.east_m) if time_s < self.until_s else None
        return Contact(self.id, "person", state, 0.9, self.from_s, time_s, self.position(), box, alert_id=alert_id)

    def alert(self, time_s):
        times_s = (self.from_s, time_s, time_s)
        return Alert(
            f"{self.id:08x}",
            Origin.REPLAY,
            AlertState.ACTIVE,
            *times_s,
            self.position(),
            0.9,
            in_view=time_s < self.until_s,
        )


def person(name, east_m, boxed=True, ignored=False):
    return TrueObject(name, "person", box_at(east_m) if boxed else None, displaced(HOME, east_m, 0), ignored)


def flown(seen, people_at, has_boxes=True, seconds=10):
    scorer = ShipScorer()
    for time_s in np.arange(4 * seconds + 1) / 4:
        contacts = tuple(each.contact(time_s) for each in seen if time_s >= each.from_s)
        alerts = tuple(each.alert(time_s) for each in seen if time_s >= each.alerts_s)
        result = FrameResult(Frame(time_s, None), Detections.empty(), (), contacts, None)
        situation = Situation(time_s, Origin.REPLAY, alerts, contacts, None, None, FOOTPRINT, True, False, (), None, ())
        people = people_at(time_s)
        scorer.add(result, situation, None if people is None else TruthFrame(time_s, tuple(people), has_boxes))
    scorer.finish()
    return scorer


def assert_metrics(scorer, **expected):
    metrics = ship_metrics(scorer)
    assert {name: metrics[name] for name in expected} == pytest.approx(expected, abs=1e-3)


def test_one_found_one_missed_and_one_false_alert():
    scorer = flown(
        [Seen(1, 0, from_s=2.25, alerts_s=2.75), Seen(2, 80, from_s=5, alerts_s=6)],
        lambda time_s: [person("a", 0, boxed=time_s >= 2), person("b", 40)],
    )
    assert_metrics(scorer, people=2, people_found=1, people_missed=1, found_share=0.5, time_to_alert_s=0.75)
    assert_metrics(scorer, false_alerts=1, false_alerts_per_hour=360, duplicate_alerts=0, identity_switches=0)
    assert_metrics(scorer, position_error_m=3, ellipse_coverage=1, drift_error_m=None)


def test_an_ellipse_that_is_too_small_does_not_cover():
    scorer = flown([Seen(1, 0, 0, 1, until_s=5, error_m=5, sigma_m=2)], lambda _: [person("a", 0)])
    assert_metrics(scorer, ellipse_coverage=0, position_error_m=5, drift_error_m=5)


@pytest.mark.parametrize("first_until_s, switches", [(4, 1), (99, 0)])
def test_a_second_alert_on_one_person_is_a_duplicate(first_until_s, switches):
    scorer = flown([Seen(1, 0, 0, 1, first_until_s), Seen(2, 0.3, 5, 6)], lambda _: [person("a", 0)])
    assert_metrics(
        scorer, people_found=1, duplicate_alerts=1, false_alerts=0, identity_switches=switches, time_to_alert_s=1
    )


def test_one_alert_does_not_find_two_people_side_by_side():
    scorer = flown([Seen(1, 0, 0, 1)], lambda _: [person("a", 0), person("b", 1)])
    assert_metrics(scorer, people_found=1, people_missed=1)


def test_a_false_alert_stays_false_when_someone_later_drifts_under_it():
    scorer = flown([Seen(1, 0, 0, 1)], lambda time_s: [person("a", 0)] if time_s > 6 else [])
    assert_metrics(scorer, false_alerts=1, people_found=0)


def test_sparse_labels_hide_no_false_alert():
    seen = [Seen(1, 0, 0.5, 1), Seen(2, 50, 1, 2, until_s=3)]
    scorer = flown(seen, lambda time_s: [person("a", 0)] if time_s % 5 == 0 else None)
    assert_metrics(scorer, people_found=1, false_alerts=1, watched_s=10)


def test_alerts_outside_the_truth_or_on_ignored_regions_are_unjudged():
    seen = [Seen(1, 0, 0, 1, until_s=2), Seen(2, 50, 5, 6)]
    scorer = flown(seen, lambda time_s: [person("crowd", 50, ignored=True)] if time_s >= 4 else None)
    assert_metrics(scorer, people=0, false_alerts=0, unjudged_alerts=2, watched_s=6)


def test_labels_without_ids_count_no_people_but_still_judge_alerts():
    scorer = flown([Seen(1, 0, 0, 1), Seen(2, 50, 0, 1)], lambda _: [person("", 0), person("", 20)])
    assert_metrics(scorer, people=None, people_found=None, false_alerts=1, alerted_share=37 / 82)


def test_a_gps_track_judges_by_distance():
    seen = [Seen(1, 0, 2, 3, error_m=12), Seen(2, 20, 5, 6), Seen(3, 100, 0, 1)]
    scorer = flown(seen, lambda _: [person("dummy", 0, boxed=False)], has_boxes=False)
    assert_metrics(scorer, people_found=1, time_to_alert_s=3, position_error_m=12, ellipse_coverage=0, false_alerts=2)


def test_a_dummy_that_never_came_into_view_is_missed():
    scorer = flown([], lambda _: [person("dummy", 500, boxed=False)], has_boxes=False)
    assert_metrics(scorer, people_missed=1, time_to_alert_s=None, position_error_m=None)
    assert scorer.people["dummy"].first_in_view_s is None


def test_flights_add_up():
    flights = [flown([Seen(1, 0, 0, wait_s)], lambda _: [person("a", 0)]) for wait_s in (0.5, 1, 4)]
    metrics = ship_metrics(*flights)
    assert [metrics[name] for name in ("people_found", "time_to_alert_s", "time_to_alert_max_s", "watched_s")] == [
        3,
        1,
        4,
        30,
    ]
