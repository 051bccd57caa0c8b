"""How often two drones and a stern camera give one alert for each of three people. Simulated, from the true boxes.

With --late, all that one camera sees arrives in bursts, 1 to 4 s apart and up to 2 s later still. The cameras take
turns at that, and in every other run the late one is on another machine.
"""

import argparse
import random
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))
from several_cameras import in_bursts, is_inside, overboard, people_at_the_end, run, run_late

from yolo_bev_ros.records import Alert
from yolo_bev_ros.sources.simulator.cameras import SeveralCameras


def alerts_with_a_late_camera(several: SeveralCameras) -> list[Alert]:
    seed = several.scenario.seed
    chance, name = random.Random(seed), list(several.cameras)[seed % 3]
    late_s = {name: in_bursts(chance.uniform(1, 4), chance.uniform(0, 2))}
    with TemporaryDirectory() as folder, run_late(several, Path(folder), late_s, [name] * (seed % 2)) as watch:
        return watch.alerts()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", type=int, nargs="?", default=100)
    parser.add_argument("--late", action="store_true")
    options, counts, outside = parser.parse_args(), Counter(), 0
    for seed in range(1000, 1000 + options.runs):
        several = overboard(seed)
        alerts = alerts_with_a_late_camera(several) if options.late else run(several).alerts()
        counts[len(alerts)] += 1
        outside += sum(not any(is_inside(alert, place) for alert in alerts) for place in people_at_the_end(several))
        print(
            f"seed {seed}: runs by number of alerts {dict(counts)}; {outside} people outside every ellipse", flush=True
        )
