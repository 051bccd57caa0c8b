"""Two drones and a stern camera through the real node, in real time: python -m benchmarks.ship_cameras [--split]

The pictures are small drawn thermal ones. With --split, drone2 has a node in another network namespace, and the link
to it is cut in a last run. Chromium counts the alerts on the console. A run takes half a minute, so --jobs shares the
runs between several ships, each in a network of its own.
"""

import argparse
import itertools
import subprocess
import sys
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))
from faults.namespaces import namespace, start_in_a_network_of_its_own
from faults.test_networks import Radio
from ros.ship_cameras import SMALL_THERMAL, overboard, play, rows_of

from benchmarks.browser import chromium
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.ros.harness import Harness

DOMAIN, PEOPLE, LEAD_S = 42, 3, 0.5
SKIPPED_S = 3.0
"""Of the six before the first person falls."""
LAST_WAIT_S = 8.0
"""So that no track lasts into the next run. An alert that comes even later than this counts against that run."""


def trial(seeds: range, split: bool, cuts_the_link: bool) -> None:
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
        console = {"console.enabled": True, "console.port": 0, "console.video_fps": 0.5}
        ship.start_node(parameters | console | {"cameras.drone2.link.remote": split})
        page = parts.enter_context(chromium()).new_page()
        page.goto(ship.log.partition("console: ")[2].split()[0])
        lists = ship.listen(Output.ALERTS)
        ship.connect(topic_types())
        for seed in seeds:
            start_s = time.time() + LEAD_S
            play(ship, (row for row in rows_of(overboard(seed, start_s - SKIPPED_S)) if row[0] >= start_s))
            time.sleep(LAST_WAIT_S)
            alerts = lists[-1].alerts
            shown = page.evaluate("import('./static/state.js').then(({ state }) => state.alerts.length)")
            cameras = [
                sorted({each.camera_id for each in ship.call("get_sightings", id=alert.id).sightings})
                for alert in alerts
            ]
            following = sum(alert.last_seen.sec >= start_s for alert in alerts)
            is_right = len(alerts) == shown == PEOPLE and all(alert.first_seen.sec >= start_s for alert in alerts)
            verdict = "too few" if min(following, shown) < PEOPLE else "one each" if is_right else "too many"
            print(f"seed {seed}: {verdict}: {len(alerts)} alerts, {shown} on the console, by {cameras}", flush=True)
            for alert in alerts:
                ship.call("close", id=alert.id, outcome="rescued")
        if cuts_the_link:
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
        harness.connect({topic: kind for topic, kind in topic_types().items() if topic.startswith("drone2")})
        play(harness, (row for row in rows_of(overboard(0, time.time() + LEAD_S, 12)) if row[1].startswith("drone2")))


def topic_types() -> dict[str, str]:
    return {topic: message.__msgtype__ for _, topic, message in itertools.islice(rows_of(overboard(0, 0.0)), 100)}


def verdicts_of_one_ship(seeds: range, split: bool, cuts_the_link: bool) -> Counter[str]:
    """Passes its lines on as they come."""
    verdicts: Counter[str] = Counter()
    with start_in_a_network_of_its_own(trial, seeds, split, cuts_the_link, stdout=subprocess.PIPE) as ship:
        for line in ship.stdout:
            print(line, end="", flush=True)
            verdicts.update(line.split(": ")[1:2] if line.startswith("seed") else ())
    return verdicts + Counter({"not run": len(seeds) - verdicts.total()})


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--jobs", type=int, default=1)
    parser.add_argument("--first-seed", type=int, default=3000)
    parser.add_argument("--split", action="store_true")
    options = parser.parse_args()
    all_seeds = range(options.first_seed, options.first_seed + options.runs)
    with ThreadPoolExecutor(options.jobs) as pool:
        ships = [
            pool.submit(verdicts_of_one_ship, all_seeds[job :: options.jobs], options.split, options.split and not job)
            for job in range(options.jobs)
        ]
    print(f"Of {options.runs} runs: {dict(sum((ship.result() for ship in ships), Counter()))}")
