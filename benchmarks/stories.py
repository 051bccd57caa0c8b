"""Made-up stories with scripted boxes, held to the seven rules of alerts: python -m benchmarks.stories"""

import argparse
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))
from stories import Story


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    parser.add_argument("--first-seed", type=int, default=10_000, help="the rules were chosen on lower seeds")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    for seed in range(options.first_seed, options.first_seed + options.runs):
        with TemporaryDirectory() as folder:
            story = Story(seed, Path(folder) / "incidents.sqlite3")
            judge = story.run()
        counts.update(judge.counts, stories=1)
        counts["stories that broke a rule"] += bool(judge.faults)
        if judge.faults:
            print(f"seed {seed}, {story.scene.rate_hz:.0f} fps, {story.scene.telemetry}: {judge.faults}", flush=True)
    print(dict(counts))


if __name__ == "__main__":
    main()
