"""Ten minutes of drawn, empty thermal sea through the watch: python -m benchmarks.thermal [SEED]"""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))
from watch.test_thermal import drawn, watched

if __name__ == "__main__":
    watch = watched(drawn(600, seed=int(sys.argv[1]) if sys.argv[1:] else 101))
    print(f"{len(watch.alerts())} alerts, {len(watch.possible_contacts())} possible contacts")
