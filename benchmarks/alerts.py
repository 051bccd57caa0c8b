"""Alerting in the simulator, with the shipped model and default thresholds. All its figures are simulated.

python -m benchmarks.alerts drops|rescues|empty|debris|revisits [--runs N] [--first-seed N] [--fps F] [--bare]
"""

import argparse
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from yolo_bev_ros.detection import Detector
from yolo_bev_ros.evaluation.metrics import ship_metrics
from yolo_bev_ros.evaluation.ship import ShipScorer
from yolo_bev_ros.geo.earth import mahalanobis_squared, range_bearing
from yolo_bev_ros.records import Fix, Frame, FrameResult, Origin, Situation
from yolo_bev_ros.records.places import CHI_SQUARE_95
from yolo_bev_ros.settings import Settings, load_settings
from yolo_bev_ros.sources.simulator import Scenario, Simulator, Story
from yolo_bev_ros.watch import Watch

LEAST_DROP_S, LONGEST_DROP_S = 5.0, 15.0
"""A drop ends early once its person has had an alert for two seconds."""
RUNS = {"drops": 100, "rescues": 10, "empty": 20, "debris": 20, "revisits": 40}
EMPTY_SEA_S = 30.0
UNSEEN_S = 600.0


def flown(
    simulator: Simulator, settings: Settings, detector: Detector, bare: bool = False
) -> Iterator[tuple[FrameResult, Situation]]:
    """`bare` leaves the watch only the pictures and a fix with no altitude."""
    records = simulator.records()
    if bare:
        kept = (record for record in records if isinstance(record, Frame | Fix))
        records = (replace(record, altitude_m=None) if isinstance(record, Fix) else record for record in kept)
    with Watch(settings, Origin.REPLAY, detector) as watch:
        for result in watch.run(records):
            yield result, watch.situation()


def score(scenarios: list[Scenario], settings: Settings, detector: Detector, bare: bool) -> None:
    flights, possibles = [], 0
    for scenario in scenarios:
        simulator, scorer = Simulator(scenario), ShipScorer()
        for result, situation in flown(simulator, settings, detector, bare):
            scorer.add(result, situation, simulator.truth(result.frame.time_s))
            is_found = any(judged.verdict == "found" for judged in scorer.alerts.values())
            if scenario.story is Story.DROP and is_found and result.frame.time_s - scenario.start_s >= LEAST_DROP_S:
                break
        scorer.finish()
        flights.append(scorer)
        possibles += len(situation.possible_contacts)
        verdicts = [judged.verdict for judged in scorer.alerts.values()]
        if verdicts != ["found"] * scenario.people:
            print(f"seed {scenario.seed}: alerts {verdicts}", flush=True)
    for name, value in (ship_metrics(*flights) | {"possible_contacts": possibles}).items():
        if value is not None:
            print(f"{name:24} {value:.4g}")


def revisit(scenario: Scenario, settings: Settings, detector: Detector) -> tuple[bool, bool, float, float]:
    """Inside the ellipse after the gap, found again as "may be" them, the miss, and the semi-major axis."""
    simulator, scorer = Simulator(scenario), ShipScorer()
    predicted, previous_s = None, float("inf")
    for result, situation in flown(simulator, settings, detector):
        time_s, truth = result.frame.time_s, simulator.truth(result.frame.time_s)
        scorer.add(result, situation, truth)
        if time_s - previous_s > UNSEEN_S / 2 and situation.alerts:
            predicted = situation.alerts[0], truth.people[0].place
        previous_s = time_s
    scorer.finish()
    if predicted is None or (position := predicted[0].position) is None or predicted[0].in_view:
        return False, False, np.nan, np.nan
    alert, place = predicted
    is_named = any(alert.id in later.may_be for later in situation.alerts)
    inside = mahalanobis_squared(position, place) < CHI_SQUARE_95
    return inside, is_named, range_bearing(position, place)[0], position.ellipse_95[0]


def revisits(seeds: range, fps: float, settings: Settings, detector: Detector) -> None:
    print("wind and current  runs  inside      may be  median miss m  median semi-major m")
    for reported in (False, True):
        story = {"story": Story.REVISIT, "fps": fps, "unseen_s": UNSEEN_S, "skip_unseen": True, "debris": 0}
        scenarios = [Scenario(seed, report_weather=reported, **story) for seed in seeds[reported::2]]
        runs = np.array([revisit(scenario, settings, detector) for scenario in scenarios])
        (inside, same), (miss_m, axis_m) = runs[:, :2].sum(0), np.nanmedian(runs[:, 2:], 0)
        label = "given" if reported else "unknown"
        print(f"{label:16} {len(runs):5} {inside:7.0f} {same:11.0f} {miss_m:14.0f} {axis_m:20.0f}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("trial", choices=RUNS)
    parser.add_argument("--runs", type=int, help=f"by default {RUNS}")
    parser.add_argument("--first-seed", type=int, default=400, help="the rules were chosen on 0 to 299, and from 1000")
    parser.add_argument("--fps", type=float, default=10.0)
    parser.add_argument("--threads", type=int, default=0)
    parser.add_argument("--bare", action="store_true", help="only the pictures and a fix")
    parser.add_argument("--clutter", type=int, default=3, help="birds, weed and litter in each drop or rescue")
    parser.add_argument("--white-water", action="store_true", help="thick foam round everything afloat in those")
    options = parser.parse_args()
    cast = {"fps": options.fps, "clutter": options.clutter, "white_water": options.white_water}
    runs = options.runs or RUNS[options.trial]
    seeds = range(options.first_seed, options.first_seed + runs)
    settings = load_settings(None, {"detection.threads": options.threads})
    detector = Detector(settings.detection)
    if options.trial == "revisits":
        revisits(seeds, options.fps, settings, detector)
    elif options.trial == "drops":
        score(
            [Scenario(seed, Story.DROP, LONGEST_DROP_S, **cast) for seed in seeds],
            settings,
            detector,
            options.bare,
        )
    elif options.trial == "rescues":
        score([Scenario(seed, Story.OVERBOARD, **cast) for seed in seeds], settings, detector, options.bare)
    else:
        afloat = cast if options.trial == "debris" else {"debris": 0, "fps": options.fps}
        empty = {"seconds": EMPTY_SEA_S, "people": 0, **afloat}
        score([Scenario(seed, Story.SEARCH, **empty) for seed in seeds], settings, detector, options.bare)


if __name__ == "__main__":
    main()
