"""Makes up a story from a seed, and flies it through a real watch while `Judge` holds it to the rules of alerts.

People fall in, dive, drift, cross and sink, among debris that the detector takes for people. The drone hovers, passes,
slews and zooms with any subset of its telemetry. Clocks step, the watch restarts and the operator acts at any moment.
"""

import math
from dataclasses import dataclass

import numpy as np
from scripted import Scene, Thing, place
from story_judge import Judge

from yolo_bev_ros.records import AlertState

TELEMETRY = ("fix", "height", "attitude", "lens")
ACCELERATION_MPS2 = 5.0
SECONDS, APART_M, AREA_M = 36, 8.0, 45.0
"""Things appear this far from all others. Nearer, and a moment after another sank, no camera could tell them apart."""


@dataclass(eq=False)
class Actor:
    thing: Thing
    is_person: bool
    gone_s: float
    dive_every_s: float
    dive_s: float

    def is_up(self, elapsed_s):
        return elapsed_s < self.gone_s and elapsed_s % self.dive_every_s >= self.dive_s


class Story:
    def __init__(self, seed, log_file):
        self.random = random = np.random.default_rng(seed)
        some = tuple(name for name in TELEMETRY if random.random() < 0.6)
        telemetry = (TELEMETRY, ("fix",), some)[random.choice(3, p=(0.4, 0.25, 0.35))]
        self.scene = Scene(
            settings={"alerts.log_file": log_file},
            telemetry=telemetry,
            rate_hz=float(random.choice((2, 5, 5, 10))),
            noise=random.uniform(0, 0.6),
            yaw_bias_deg=random.uniform(-6, 6),
            pitch_deg=float(random.choice((-90, -90, -65))),
            tells_zoom=True,
            steady_s=1000.0,
            host_offset_s=float(random.choice((0, 0, 3e7))),
            flushes=False,
            seed=seed,
        )
        self.actors, self.elapsed_s = [], 0.0
        self.judge = Judge(self.scene, self.actors)
        self._current_mps = random.uniform(-0.25, 0.25, 2)
        self._wanted_mps, self._slew_degps, self._zoom_per_s = np.zeros(2), 0.0, 0.0

    def run(self):
        """Returns the judge, whose `faults` are the rules that were broken."""
        happenings = (
            self._fall,
            self._debris,
            self._cross,
            self._manoeuvre,
            self._step_clock,
            self._restart,
            self._act,
        )
        chances = (0.12, 0.06, 0.03, 0.2, 0.04, 0.04, 0.3)
        self._fall()
        for _ in range(SECONDS):
            for happening, chance in zip(happenings, chances, strict=True):
                if self.random.random() < chance:
                    happening()
            for _ in range(round(self.scene.rate_hz)):
                self._frame()
            self.judge.check_the_register()
        self.scene.watch.close()
        return self.judge

    def _frame(self):
        scene, step_s = self.scene, 1 / self.scene.rate_hz
        self.elapsed_s += step_s
        change_mps, most_mps = self._wanted_mps - scene.velocity_mps, ACCELERATION_MPS2 * step_s
        scene.velocity_mps = scene.velocity_mps + change_mps * most_mps / max(np.hypot(*change_mps), most_mps)
        scene.yaw_deg += self._slew_degps * step_s
        scene.zoom = min(max(scene.zoom + self._zoom_per_s * step_s, 1.0), 1.8)
        up = [actor for actor in self.actors if actor.is_up(self.elapsed_s) and actor not in self.judge.rescued]
        scene.things = [actor.thing for actor in up]
        self._drift([actor for actor in self.actors if actor not in up], step_s)
        self.judge.check_a_frame(scene.fly(0), up)

    @staticmethod
    def _drift(actors, seconds):
        for thing in (actor.thing for actor in actors):
            thing.east_m += thing.velocity_mps[0] * seconds
            thing.north_m += thing.velocity_mps[1] * seconds

    def _add(self, is_person, life_s, place_m=None, swim_mps=None):
        random = self.random
        place_m = self.scene.drone_m + random.uniform(-22, 22, 2) if place_m is None else place_m
        if all(math.dist(place_m, (other.thing.east_m, other.thing.north_m)) >= APART_M for other in self.actors):
            swim_mps = random.uniform(-0.15, 0.15, 2) if swim_mps is None else swim_mps
            thing = Thing(*place_m, random.uniform(0.82, 0.97), random.uniform(0.7, 1.8), self._current_mps + swim_mps)
            dives = (random.uniform(5, 12), random.uniform(0.3, 3)) if random.random() < 0.6 else (math.inf, 0)
            self.actors.append(Actor(thing, is_person, self.elapsed_s + life_s, *dives))

    def _fall(self):
        self._add(True, self.random.choice((math.inf, self.random.uniform(2, 20))))

    def _debris(self):
        self._add(False, self.random.choice((0.3, 1, 3, math.inf)))

    def _cross(self):
        """Someone swims past someone else, at a metre or two."""
        other, angle = self.random.choice(self.actors).thing, self.random.uniform(0, 2 * math.pi)
        start_m = np.add((other.east_m, other.north_m), np.multiply(APART_M + 0.1, (math.cos(angle), math.sin(angle))))
        heading = angle + math.pi + self.random.uniform(-0.25, 0.25)
        self._add(True, math.inf, start_m, np.multiply(0.5, (math.cos(heading), math.sin(heading))))

    def _manoeuvre(self):
        scene, random = self.scene, self.random
        towards_m = random.uniform(-AREA_M, AREA_M, 2) - scene.drone_m
        speed_mps = random.choice((0, 0, 4, 8, 14))
        self._wanted_mps = towards_m / np.hypot(*towards_m) * speed_mps
        self._slew_degps = random.choice((0, 0, 0, -15, 30))
        self._zoom_per_s = random.choice((0, 0, 0, 0.3, -0.3))

    def _step_clock(self):
        step_s, scene = self.random.choice((-86_400, -120, 7, 120, 3600)), self.scene
        is_drones = self.random.random() < 0.5
        scene.time_s += step_s * is_drones
        scene.host_offset_s += self.random.choice((0, -step_s)) if is_drones else step_s

    def _restart(self):
        scene, away_s = self.scene, self.random.uniform(2, 20)
        scene.watch.flush()
        old, self.elapsed_s = scene.watch, self.elapsed_s + away_s
        if self.random.random() < 0.5:
            old.close()
        else:
            old.history(old.alerts()[0].id) if old.alerts() else None  # waits for what a crash would leave on the disk
        scene.time_s, scene.steady_s = scene.time_s + away_s, scene.steady_s + away_s
        self._drift(self.actors, away_s)
        scene.start()
        self.judge.note_a_restart()

    def _act(self):
        """The operator is never wrong about who is who, but may close an alert whose person is still in the water."""
        watch, random, judge = self.scene.watch, self.random, self.judge
        alerts, possibles, choice = watch.alerts(), watch.possible_contacts(), random.random()
        if choice < 0.1:
            judge.obey(watch.raise_by_hand(random.random() < 0.3, place=place(*random.uniform(-AREA_M, AREA_M, 2))))
        elif choice < 0.25 and possibles:
            command = (watch.dismiss_possible, watch.raise_possible)[random.integers(2)]
            judge.obey(command(random.choice(possibles).id))
        elif alerts and not (alert := random.choice(alerts)).is_open:
            judge.obey(watch.undo(alert.id))
        elif alerts and (same := [other for other in alert.may_be if judge.are_one(alert.id, other)]):
            judge.obey(watch.same_person(alert.id, same[0]))
        elif alerts and choice < 0.5:
            outcome = (AlertState.RESCUED, AlertState.FALSE_ALARM)[random.integers(2)]
            judge.obey(watch.close_alert(alert.id, outcome))
        elif alerts and choice < 0.7 and alert.position and not alert.is_test:
            judge.obey(watch.select(alert.id), is_selection=True)
        elif alerts:
            judge.obey((watch.acknowledge, watch.someone_else, watch.undo)[random.integers(3)](alert.id))
