"""How well a stern camera 15 m up places a person 60 m away. Simulated, from the true boxes.

The ship's GPS, compass and motion sensor have their errors, and the camera's own angles are exact.
"""

import argparse
import sys
from pathlib import Path

import numpy as np

sys.path.append(str(Path(__file__).resolve().parents[1] / "test"))
from several_cameras import is_inside, overboard, people_at_the_end, run

from yolo_bev_ros.geo.earth import offset_m

RUNS, FALL_S, SHIP_RUNS_M = 40, 6.0, 63.5
"""The person falls 4 m ahead of the camera and 7 m to one side."""

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--angle-sigma", type=float, help="for fixed.angle_sigma_deg")
    sigma_deg = parser.parse_args().angle_sigma
    rows_m, inside = [], 0
    for seed in range(3000, 3000 + RUNS):
        speed_mps = overboard(seed, drones=0, people=1).lead.stage.ship.speed_mps
        several = overboard(seed, drones=0, people=1, seconds=FALL_S + SHIP_RUNS_M / speed_mps)
        (alert,) = run(several, settings=sigma_deg and {"cameras.stern.fixed.angle_sigma_deg": sigma_deg}).alerts()
        (place,) = people_at_the_end(several)
        gps_m = several.lead.sensors.ship_gps(several.lead.frame_times_s[-1] - several.scenario.start_s)[:2]
        error_m = np.array(offset_m(place, alert.position))
        rows_m.append(np.linalg.norm((error_m, gps_m, error_m - gps_m), axis=1))
        inside += is_inside(alert, place)
    for name, errors_m in zip(("the alert", "her GPS alone", "the rest"), np.transpose(rows_m), strict=True):
        print(f"{name}: median {np.median(errors_m):.1f} m, and {(errors_m <= 3).sum()} of {RUNS} within 3 m")
    print(f"{inside} inside the ellipse")
