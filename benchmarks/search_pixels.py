"""The closed loop with drawn pixels and the real model: python -m benchmarks.search_pixels [RUNS]

Simulated: the demo's search story, at 640 x 360 and 3 frames a second, with a battery of three minutes.
"""

import sys

import numpy as np

from yolo_bev_ros.geo.earth import mahalanobis_squared, range_bearing
from yolo_bev_ros.records import Frame, Origin
from yolo_bev_ros.records.places import CHI_SQUARE_95
from yolo_bev_ros.settings import load_settings
from yolo_bev_ros.sources.simulator import ANTENNA_HEIGHT_M, DECK_HEIGHT_M, Scenario, Story
from yolo_bev_ros.sources.simulator.guided import GuidedSimulator
from yolo_bev_ros.sources.simulator.stories import MISSED_S
from yolo_bev_ros.watch import Watch

BATTERY_S, STAY_S = 180, 20
CAMERA = {"width_px": 640, "height_px": 360, "fps": 3, "pitch_deg": -90, "horizontal_fov_deg": 55, "person_px": 34}


def run(seed):
    """The stated chance; whether the ellipse held them; when they were found; the share of frames that kept them."""
    scenario = Scenario(seed, Story.MISSING, MISSED_S + BATTERY_S, report_weather=True, **CAMERA)
    simulator, reported_s = GuidedSimulator(scenario), scenario.start_s + MISSED_S
    values = {"position.deck_height_m": DECK_HEIGHT_M, "position.ship_antenna_height_m": ANTENNA_HEIGHT_M}
    values |= {"search.endurance_min": BATTERY_S / 60}
    stated = inside = found_s = None
    heard_s, framed = 0.0, []
    with Watch(load_settings(None, values), Origin.REPLAY) as watch:
        for record in simulator.records(draw=False):
            if not isinstance(record, Frame):
                watch.feed(record)
            elif (time_s := record.time_s) > reported_s - 2:  # The drone sees nobody before that.
                watch.process(Frame(time_s, simulator.picture(time_s)))
                (person,) = simulator.truth(time_s).people
                if time_s >= reported_s and stated is None:
                    inside = mahalanobis_squared(watch.raise_between(scenario.start_s).position, person.place)
                    stated = watch.search_plan().success_chance
                seen = [alert.position for alert in watch.alerts() if alert.in_view and alert.position]
                if found_s is None and any(range_bearing(each, person.place)[0] < 20 for each in seen):
                    found_s, heard_s = time_s, 0.0
                if time_s - heard_s > 0.99:
                    heard_s = time_s
                    simulator.hear(watch.situation().search.guidance[0])
                if found_s:
                    flown_s = time_s - scenario.start_s
                    framed.append(simulator.stage.view(flown_s).shows(simulator.stage.floaters[0].course(flown_s)[0]))
                    if time_s > found_s + STAY_S:
                        break
    return stated, inside < CHI_SQUARE_95, found_s and found_s - reported_s, np.mean(framed) if framed else None


if __name__ == "__main__":
    rows = []
    for seed in range(int(sys.argv[1]) if len(sys.argv) > 1 else 10):
        rows.append(run(seed))
        print(seed, *rows[-1], flush=True)
    stated, inside, found_s, framed = zip(*rows, strict=True)
    found = [each is not None for each in found_s]
    print(f"stated {np.mean(stated):.0%}; found {sum(found)} of {len(rows)}; inside the ellipse {sum(inside)}")
    print(f"in the picture after being found: {np.mean([each for each in framed if each is not None]):.0%}")
