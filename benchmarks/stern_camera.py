"""How well a stern camera 15 m up places a person 60 m away: python -m benchmarks.stern_camera

Simulated, from the true boxes, with the errors of the ship's GPS, compass and motion sensor.
"""

import statistics
import sys
from pathlib import Path

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))
from several_cameras import is_inside, overboard, people_at_the_end, run, worst_error_m

RUNS, FALL_S, SHIP_RUNS_M = 40, 6.0, 63.5
"""The person falls 4 m ahead of the camera and 7 m to one side."""

if __name__ == "__main__":
    errors_m, inside = [], 0
    for seed in range(3000, 3000 + RUNS):
        speed_mps = overboard(seed, drones=0, people=1).lead.stage.ship.speed_mps
        several = overboard(seed, drones=0, people=1, seconds=FALL_S + SHIP_RUNS_M / speed_mps)
        alerts, (place,) = run(several).alerts(), people_at_the_end(several)
        errors_m.append(worst_error_m(alerts, [place]))
        inside += any(is_inside(alert, place) for alert in alerts)
    within = sum(error_m <= 3 for error_m in errors_m)
    print(f"median {statistics.median(errors_m):.1f} m; of {RUNS}, {within} within 3 m and {inside} inside the ellipse")
