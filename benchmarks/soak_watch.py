"""Tracking and the log through a simulated 12-hour watch of scripted detections: python -m benchmarks.soak_watch

A drone flies a creeping line over glints and whitecaps, and meets someone every ten minutes. The officer acknowledges
each alert, closes it after 20 minutes, and dismisses possible contacts. Only a new alert on the person is a find.
The clutter's scores are made up, so false alerts test the logic alone.
"""

import argparse
import sys
import time
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import psutil

from yolo_bev_ros.records import AlertState, EventKind, Frame, FrameResult

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))
from scripted import Scene, Thing, metres_between, place

SPEED_MPS, LEG_S, LANE_M = 6.0, 1500, 40.0
REACH_M = (25.0, 14.0)
GLINTS_PER_S, GLINT_SCORES = 3, (0.3, 0.95)
WHITECAPS_PER_S, WHITECAP_SCORES, WHITECAP_LIFE_S = 1, (0.3, 0.6), (1, 5)
PASS_S = 20.0
PERSON_EVERY_S, CLOSED_AFTER_S, NEAR_M = 600, 1200, 3.0


class Soak:
    def __init__(self, fps: int, log_file: Path, seed: int = 0) -> None:
        self.scene = scene = Scene(settings={"alerts.log_file": log_file}, noise=1, rate_hz=fps, ship_m=(0, -200))
        scene.flushes, scene.random = False, np.random.default_rng(seed)
        self.counts: Counter[str] = Counter()
        self.frame_cpu_s: list[float] = []
        self._person, self._whitecaps = Thing(0, 1000), dict[float, Thing]()
        self._is_found = False
        self._closings: dict[str, tuple[float, AlertState]] = {}
        self._process, scene.watch.process = scene.watch.process, self._timed

    def fly_a_second(self, second: int) -> None:
        scene, random = self.scene, self.scene.random
        leg, into_leg_s = divmod(second, LEG_S)
        scene.ship_velocity_mps = east_mps, _ = SPEED_MPS * (-1) ** leg, 0
        scene.velocity_mps = (0, LANE_M / 10) if into_leg_s >= LEG_S - 10 else (east_mps, 0)
        if second % PERSON_EVERY_S == 100:
            self._person = Thing(scene.drone_m[0] + 10 * east_mps, scene.drone_m[1] + random.uniform(-10, 10))
            self.counts["people"] += 1
            self._is_found = False
        self._whitecaps = {end_s: thing for end_s, thing in self._whitecaps.items() if end_s > second}
        for thing in self._scattered(WHITECAPS_PER_S, WHITECAP_SCORES):
            self._whitecaps[second + random.uniform(*WHITECAP_LIFE_S)] = thing
        for _ in range(scene.rate_hz):
            for thing in self._whitecaps.values():
                thing.score = random.uniform(*WHITECAP_SCORES)
            glints = self._scattered(GLINTS_PER_S / scene.rate_hz, GLINT_SCORES)
            scene.things = [self._person, *self._whitecaps.values(), *glints]
            scene.fly(1 / scene.rate_hz)
        scene.watch.flush()
        self._act_as_the_officer(second)

    def _scattered(self, mean_count: float, scores: tuple[float, float]) -> list[Thing]:
        random, count = self.scene.random, self.scene.random.poisson(mean_count)
        places_m = self.scene.drone_m + random.uniform(-1, 1, (count, 2)) * REACH_M
        return [Thing(*place_m, random.uniform(*scores)) for place_m in places_m]

    def _act_as_the_officer(self, second: int) -> None:
        watch, events = self.scene.watch, self.scene.events
        for alert in [event.alert for event in events if event.kind is EventKind.RAISED]:
            miss_m = metres_between(alert.position, place(self._person.east_m, self._person.north_m))
            is_real = miss_m < NEAR_M and not self._is_found
            self.counts["people found" if is_real else "false alerts"] += 1
            self._is_found |= is_real
            watch.acknowledge(alert.id)
            outcome = AlertState.RESCUED if is_real else AlertState.FALSE_ALARM
            self._closings[alert.id] = second + (CLOSED_AFTER_S if is_real else 10), outcome
        for alert_id in [alert_id for alert_id, (due_s, _) in self._closings.items() if due_s <= second]:
            closed = watch.close_alert(alert_id, self._closings.pop(alert_id)[1])
            # The drone passes everyone within seconds, so a later sighting is of something that took the alert over.
            self.counts["takeovers"] += closed.last_seen_s - closed.first_seen_s > PASS_S
        for possible in watch.possible_contacts() if second % 60 == 0 else ():
            self.counts["possible contacts"] += 1
            watch.dismiss_possible(possible.id)
        events.clear()

    def _timed(self, frame: Frame) -> FrameResult:
        started_s = time.thread_time()
        result = self._process(frame)
        self.frame_cpu_s.append(time.thread_time() - started_s)
        return result


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--hours", type=int, default=12)
    parser.add_argument("--fps", type=int, default=2)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    with TemporaryDirectory() as folder:
        soak = Soak(options.fps, Path(folder) / "incidents.sqlite3", options.seed)
        print("hour  memory MB  CPU ms a frame, median and 99%  log MB  searched outlines")
        for hour in range(options.hours):
            for second in range(3600 * hour, 3600 * (hour + 1)):
                soak.fly_a_second(second)
            median_ms, worst_ms = 1000 * np.percentile(soak.frame_cpu_s, (50, 99))
            soak.frame_cpu_s.clear()
            log_mb = sum(file.stat().st_size for file in Path(folder).iterdir()) / 1e6
            memory_mb, outlines = psutil.Process().memory_info().rss / 1e6, len(soak.scene.watch.searched_water())
            print(f"{hour + 1:4} {memory_mb:10.1f} {median_ms:23.2f} {worst_ms:7.2f} {log_mb:7.1f} {outlines:18}")
        before, started_s = [(alert.id, alert.state) for alert in soak.scene.alerts], time.process_time()
        soak.scene.start()
        reopening_ms = 1000 * (time.process_time() - started_s)
        whole = before == [(alert.id, alert.state) for alert in soak.scene.alerts]
    print(f"{dict(soak.counts)}; {soak.counts['false alerts'] / options.hours:.2f} false alerts an hour")
    pictures_mb = sum(len(alert.chip_jpeg) for alert in soak.scene.alerts) / 1e6
    print(f"the alerts' pictures, which stay in memory, take {pictures_mb:.1f} MB")
    print(f"a new watch on the log took {reopening_ms:.0f} ms of CPU; all {len(before)} alerts are back: {whole}")


if __name__ == "__main__":
    main()
