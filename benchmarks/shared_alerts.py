"""How often two drones and a stern camera give one alert for each of three people. Simulated, from the true boxes.

python -m benchmarks.shared_alerts [RUNS]
"""

import sys
from collections import Counter
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))
from several_cameras import is_inside, overboard, people_at_the_end, run

if __name__ == "__main__":
    counts, outside = Counter(), 0
    for seed in range(1000, 1000 + int(sys.argv[1] if sys.argv[1:] else 100)):
        several = overboard(seed)
        alerts = run(several).alerts()
        counts[len(alerts)] += 1
        outside += sum(not any(is_inside(alert, place) for alert in alerts) for place in people_at_the_end(several))
        print(
            f"seed {seed}: runs by number of alerts {dict(counts)}; {outside} people outside every ellipse", flush=True
        )
