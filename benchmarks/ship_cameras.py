"""Two drones and a stern camera through the real node, in real time: python -m benchmarks.ship_cameras [--split]

The pictures are small drawn thermal ones. With --split, drone2 has a node in another network namespace, and the link
to it is cut in a last run. Chromium counts the alerts on the console.
"""

import argparse
import itertools
import os
import subprocess
import sys
import time
from contextlib import ExitStack
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))
from faults.namespaces import in_a_network_of_its_own, namespace
from faults.test_networks import Radio
from ros.ship_cameras import SMALL_THERMAL, overboard, play, rows_of

from benchmarks.browser import chromium
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.ros.harness import Harness

DOMAIN, FIRST_SEED, BETWEEN_RUNS_S = 42, 2000, 12.0


def trial(runs: int, split: bool) -> None:
    parameters = overboard(0, 0.0).parameters | SMALL_THERMAL
    with ExitStack() as parts:
        # First, as Fast DDS looks for interfaces only once.
        radio = Radio(parts.enter_context(namespace("-n"))) if split else None
        ship = parts.enter_context(Harness(domain=DOMAIN if split else None, default_dds=split))
        if split:
            far = parts.enter_context(Harness("/drone2", DOMAIN, default_dds=True))
            far.launcher = radio.enter
            shared = {name: value for name, value in parameters.items() if not name.startswith(("cameras", "hull"))}
            far.start_node(shared | {"link.to_ship": True})
        ship.start_node(parameters | {"cameras.drone2.link.remote": split, "console.enabled": True, "console.port": 0})
        page = parts.enter_context(chromium()).new_page()
        page.goto(ship.log.partition("console: ")[2].split()[0])
        lists = ship.listen(Output.ALERTS)
        first_rows = itertools.islice(rows_of(overboard(0, 0.0)), 100)
        ship.connect({topic: message.__msgtype__ for _, topic, message in first_rows})
        for seed in range(FIRST_SEED, FIRST_SEED + runs):
            start_s = time.time() + BETWEEN_RUNS_S
            play(ship, list(rows_of(overboard(seed, start_s))))
            time.sleep(5)  # for any track that still waits for proof
            alerts = lists[-1].alerts
            cameras = [
                {each.camera_id for each in ship.call("get_sightings", id=alert.id).sightings} for alert in alerts
            ]
            shown = page.evaluate("import('./static/state.js').then(({ state }) => state.alerts.length)")
            print(f"seed {seed}: {len(alerts)} alerts, {shown} on the console, seen by {cameras}", flush=True)
            for alert in alerts:
                ship.call("close", id=alert.id, outcome="rescued")
        if split:
            cut_the_link(ship, radio, lists)


def cut_the_link(ship: Harness, radio: Radio, lists: list) -> None:
    """The far drone's pictures are published on its own side, and it alone sees three people, while the link is cut."""
    radio.loss = 1.0
    ship.wait_for(lambda: ship.check("drone2: link").level)
    print(ship.check("drone2: link").message)
    script = f"import runpy; runpy.run_path({__file__!r})['fly_far_drone']()"
    subprocess.run([*radio.enter, sys.executable, "-c", script], check=True)
    print(f"{len(lists[-1].alerts)} alerts while the link is cut")
    radio.loss, restored_s = 0.1, time.monotonic()
    ship.wait_for(lambda: len(lists[-1].alerts) >= 3)
    print(
        f"{len(lists[-1].alerts)} alerts {time.monotonic() - restored_s:.1f} s after it is back, losing 10% of packets"
    )


def fly_far_drone() -> None:
    with Harness(domain=DOMAIN, default_dds=True) as harness:
        rows = [row for row in rows_of(overboard(0, time.time() + BETWEEN_RUNS_S, 12)) if row[1].startswith("drone2")]
        harness.connect({topic: message.__msgtype__ for _, topic, message in rows})
        play(harness, rows)


def split_trial() -> None:
    trial(int(os.environ["RUNS"]), split=True)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--split", action="store_true")
    options = parser.parse_args()
    os.environ["RUNS"] = str(options.runs)
    in_a_network_of_its_own(split_trial) if options.split else trial(options.runs, split=False)
