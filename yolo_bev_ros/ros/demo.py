"""The simulator, flown through the real node: someone falls overboard, the alarm sounds, and a boat picks them up."""

import itertools
import os
import time
from collections.abc import Callable, Iterator, Mapping
from dataclasses import replace
from typing import Any

from yolo_bev_ros.message_types import serialize
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.records import AlertState
from yolo_bev_ros.ros.harness import Harness
from yolo_bev_ros.ros.player import Timed
from yolo_bev_ros.sources.simulator import ANTENNA_HEIGHT_M, DECK_HEIGHT_M, TRUTH_TOPIC, Scenario, Simulator

# Under a namespace of its own, the simulated drone cannot feed a real node on the same machine.
NAMESPACE = "/demo"
SIMULATED_SHIP = {"position.deck_height_m": DECK_HEIGHT_M, "position.ship_antenna_height_m": ANTENNA_HEIGHT_M}


def run_demo(
    scenario: Scenario, rounds: int, rate: float, parameters: Mapping[str, Any], say: Callable[[str], None]
) -> None:
    """With 0 rounds it goes on for ever. The node's own log, with its alerts, goes to the terminal."""
    with Harness(NAMESPACE, int(os.environ.get("ROS_DOMAIN_ID") or 0)) as harness:
        start_demo_node(harness, scenario, parameters)
        story = _Story(harness, say)
        for number in range(rounds) if rounds else itertools.count():
            say(f"A simulated ship is under way, with a drone watching her side (seed {scenario.seed + number}).")
            harness.player.play(
                story.tell(Simulator(replace(scenario, seed=scenario.seed + number, start_s=time.time()))), rate
            )
        say("The demo is over.")


def start_demo_node(harness: Harness, scenario: Scenario, parameters: Mapping[str, Any]) -> None:
    """Returns once the node listens to the simulator's topics."""
    harness.environment["RCUTILS_CONSOLE_OUTPUT_FORMAT"] = "node: {message}"
    first_second = Simulator(replace(scenario, seconds=1, fps=1)).messages()
    types = {topic: type_name for topic, type_name, _, _ in first_second}
    for topic, type_name in types.items():
        harness.player.advertise(topic, type_name)
    settings = {
        "console.enabled": True,
        "search.goal_for_tests": True,
        **SIMULATED_SHIP,
        **parameters,
        "node.origin": "simulation",
    }
    harness.start_node(settings, show_log=True)
    harness.player.wait_for_listeners(5)


class _Story:
    """Narrates what really happens, and does the one thing that the officer would do: report the rescue."""

    def __init__(self, harness: Harness, say: Callable[[str], None]) -> None:
        self._harness, self._say = harness, say
        self._open_alerts = harness.listen(Output.ALERTS)

    def tell(self, simulator: Simulator) -> Iterator[Timed]:
        in_the_water = 0
        for topic, type_name, time_s, message in simulator.messages():
            self._harness.player.advertise(topic, type_name)
            yield topic, time_s, serialize(message)
            if topic == TRUTH_TOPIC:
                self._harness.require_node()
                before, in_the_water = in_the_water, len(simulator.truth(time_s).people)
                if in_the_water > before:
                    self._say("Someone has fallen overboard.")
                elif before and not in_the_water:
                    self._report_rescue()

    def _report_rescue(self) -> None:
        self._say("The rescue boat has taken everyone aboard, and the officer closes the alert.")
        for alert in self._open_alerts[-1].alerts:
            if not alert.manual:
                self._harness.call("close", id=alert.id, outcome=AlertState.RESCUED.value)
        del self._open_alerts[:-1]
