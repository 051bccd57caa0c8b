"""The demo's second story: nobody sees the fall, it is reported late, and the drone searches by the guidance."""

import math
import os
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from yolo_bev_ros.geo.earth import range_bearing
from yolo_bev_ros.message_types import Message, serialize, stamp
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.outputs.messages.search import guidance_from
from yolo_bev_ros.records import AlertState
from yolo_bev_ros.ros.demo import NAMESPACE, start_demo_node
from yolo_bev_ros.ros.harness import Harness
from yolo_bev_ros.ros.player import Timed
from yolo_bev_ros.ros.wire import as_rclpy
from yolo_bev_ros.sources.simulator import TRUTH_TOPIC, Scenario, Story
from yolo_bev_ros.sources.simulator.guided import GuidedSimulator
from yolo_bev_ros.sources.simulator.stories import MISSED_S

BATTERY_S, STAY_S, PROGRESS_EVERY_S = 300.0, 15.0, 30.0
SEARCH_PERSON_PX = 34.0
SAME_PLACE_M = 40.0


def run_search_demo(scenario: Scenario, rate: float, parameters: Mapping[str, Any], say: Callable[[str], None]) -> None:
    """One round, with a node of its own: water searched in an earlier round would count in this one."""
    seconds = scenario.seconds or MISSED_S + BATTERY_S
    scenario = replace(scenario, story=Story.MISSING, seconds=seconds, pitch_deg=-90, person_px=SEARCH_PERSON_PX)
    height_m = max(GuidedSimulator(scenario).stage.first_view.height_m, 15)  # The sea is drawn for one height.
    with Harness(NAMESPACE, int(os.environ.get("ROS_DOMAIN_ID") or 0)) as harness:
        flight = {"search.height_m": height_m, "search.endurance_min": BATTERY_S / 60}
        start_demo_node(harness, scenario, {**flight, **parameters})
        say(f"A simulated ship is under way, with a drone looking out ahead of her (seed {scenario.seed}).")
        officer = _Officer(harness, GuidedSimulator(replace(scenario, start_s=time.time())), say)
        harness.player.play(officer.tell(), rate)


class _Officer:
    """Reports the fall, judges each picture by the truth, and narrates."""

    def __init__(self, harness: Harness, simulator: GuidedSimulator, say: Callable[[str], None]) -> None:
        self._harness, self._simulator, self._say = harness, simulator, say
        self._alerts, self._guidance, self._status = map(
            harness.listen, (Output.ALERTS, Output.GUIDANCE, Output.SEARCH_STATUS)
        )
        self._reported_id, self._told_s, self._found_s = "", -math.inf, math.inf
        self._judged: set[str] = set()

    def tell(self) -> Iterator[Timed]:
        """The simulator's messages, until the story has ended."""
        start_s = self._simulator.scenario.start_s
        for topic, _, time_s, message in self._simulator.messages():
            yield topic, time_s, serialize(message)
            while self._guidance:
                self._simulator.hear(guidance_from(self._guidance.pop(0)))
            if topic != TRUTH_TOPIC or time_s < start_s + MISSED_S:
                continue
            self._harness.require_node()
            if not self._reported_id:
                self._say(f"Someone is missed. The officer reports a fall at some time in the last {MISSED_S:.0f} s.")
                self._reported_id = self._harness.call("raise_between", earliest=as_rclpy(stamp(start_s))).alert.id
            elif time_s > self._found_s + STAY_S:
                self._say("The rescue boat takes them aboard, and the officer closes the alert.")
                self._harness.call("close", id=self._reported_id, outcome=AlertState.RESCUED.value)
                return
            for alert in self._alerts[-1].alerts if self._alerts else ():
                if not alert.manual and alert.id not in self._judged:
                    self._judge(alert, time_s)
            self._tell_progress(time_s)
        self._say("The flight is over. The map shows where another battery should be spent.")

    def _judge(self, alert: Message, time_s: float) -> None:
        self._judged.add(alert.id)
        people = self._simulator.truth(time_s).people if alert.position.known else ()
        if not any(each.place and range_bearing(each.place, alert.position)[0] < SAME_PLACE_M for each in people):
            self._say("The picture shows nobody, so the officer closes that alert, and the search goes on.")
            self._harness.call("close", id=alert.id, outcome=AlertState.FALSE_ALARM.value)
        elif self._found_s == math.inf:
            self._say("The drone has found them, and stays overhead. The officer confirms that it is the same person.")
            self._harness.call("same_person", id=alert.id, other_id=self._reported_id)
            self._found_s = time_s

    def _tell_progress(self, time_s: float) -> None:
        status = self._status[-1] if self._status else None
        if status and status.alert_ids and time_s >= self._told_s + PROGRESS_EVERY_S and self._found_s == math.inf:
            self._told_s, chance = time_s, status.routes[0].success_chance
            self._say(
                f"Chance of having found them by now: {status.found_chance:.0%}. Of the route ahead: {chance:.0%}."
            )
