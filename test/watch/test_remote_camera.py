"""A camera's own watch and the ship's, joined by the queue and the JSON that DDS carries."""

import random

import pytest
from scripted import START_S, Thing, place
from several_cameras import Ship, drone, is_inside

from yolo_bev_ros.records import Level
from yolo_bev_ros.watch.remote import CameraUpdate
from yolo_bev_ros.watch.update_queue import MOST_UNDER_WAY, UpdateQueue


class Link:
    """The far camera's clock is an hour behind the ship's."""

    def __init__(self, near, far_people):
        self.far = drone(*far_people, settings={"link.to_ship": True}, time_s=START_S - 3600, fix_error_m=(2, 1))
        self.ship = Ship({"cameras.far.link.remote": True}, near=near)
        self.queue, self.taken, self.loss, self.random = UpdateQueue(), 0, 0.0, random.Random(0)

    def step(self):
        watch = self.far.watch
        self.far.fly(0.2)
        self.ship.watch.tick(self.far.time_s + 3600)
        self.queue.add(update := watch.update_of(""))
        for sequence, follows, each in [(0, 0, update), *self.queue.take_due(watch.steady_s)]:
            if self.random.random() >= self.loss:
                is_next, arrived = (
                    follows <= self.taken < sequence,
                    CameraUpdate.model_validate_json(each.model_dump_json()),
                )
                self.ship.watch.take_update("far", arrived, 1, watch.steady_s, is_next)
                self.taken = sequence if is_next else self.taken
                self.queue.confirm(self.taken, watch.steady_s)

    def fly(self, seconds):
        return self.ship.fly(seconds, self.step)


def test_a_person_seen_from_two_machines_is_one_alert():
    link = Link(drone((0, 0)), [(0, 0)])
    (alert,) = link.fly(3)
    assert {seen.camera_id for seen in link.ship.watch.sightings(alert.id)} == {"near", "far"}
    assert not link.far.alerts


def test_a_cut_link_is_a_named_fault_and_what_was_seen_meanwhile_arrives_with_its_own_time():
    link = Link(drone(drone_m=(500, 0)), [])
    link.fly(1)
    link.loss = 1.0
    link.fly(5)
    link.far.things = [Thing(3, 4)]
    link.fly(1)
    link.far.things, seen_s = [], link.far.time_s + 3600
    assert not link.fly(12)
    assert link.ship.check("far: link").level is Level.ERROR

    link.loss = 0.2
    (alert,) = link.fly(12)
    assert alert.camera_id == "far" and alert.chip_jpeg and not alert.in_view and is_inside(alert, place(3, 4))
    assert alert.last_seen_s == pytest.approx(seen_s, abs=1)
    assert link.ship.check("far: link").level is Level.OK


def late_updates(ship, far, seconds, late_s):
    """After one that is prompt, and so tells the ship of the far clock."""
    far.fly(0.2)
    ship.watch.tick(far.time_s)
    ship.watch.take_update("far", far.watch.update_of(""), 1, far.time_s, True)
    for _ in range(round(seconds * 5)):
        far.fly(0.2)
        ship.watch.tick(far.time_s + late_s)
        ship.watch.take_update("far", far.watch.update_of(""), 1, far.time_s, True)


def test_a_late_link_is_not_called_cut_and_two_people_who_touch_are_still_two():
    far, ship = drone((0, 0), (1.1, 0), settings={"link.to_ship": True}), Ship({"cameras.far.link.remote": True})
    late_updates(ship, far, 5, late_s=4)
    assert len(ship.watch.alerts()) == 2
    assert (ship.check("far: link").level, ship.check("far: link").message) == (Level.WARN, "its reports are 4 s late")


def test_a_ship_that_is_slow_to_answer_is_sent_one_copy_a_second():
    queue, far = UpdateQueue(), drone((0, 0), settings={"link.to_ship": True})
    far.fly(0.2)
    for count in range(MOST_UNDER_WAY):
        queue.add(far.watch.update_of("").model_copy(update={"time_s": count}))
    assert [len(queue.take_due(now_s)) for now_s in (0, 0.5, 1.1, 2.2)] == [MOST_UNDER_WAY, 0, 1, 1]
    queue.confirm(1, 2.3)
    assert [sequence for sequence, *_ in queue.take_due(2.3)] == [2, 3]
