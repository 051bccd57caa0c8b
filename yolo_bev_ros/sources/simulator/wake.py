"""White water that lasts: the ship's wake, and the foam that a scenario may keep round everything afloat."""

import numpy as np

from yolo_bev_ros.records import FloatArray
from yolo_bev_ros.sources.simulator.stories import Stage

SHED_EVERY_S, WAKE_LIFE_S = 0.7, 25.0
SOURCES = ((-19.0, 0.0, 15.0, 0.85), (10.0, -5.0, 7.0, 0.9), (10.0, 5.0, 7.0, 0.9))
"""The screw and both bow waves: metres ahead and to starboard, the side of a patch, and its strength when fresh."""
SPREAD_PER_S = 0.03
SURROUNDING_M, SURROUNDING_STRENGTH = 9.0, 1.3


def foam_patches(stage: Stage, time_s: float) -> FloatArray:
    """Rows of east, north and side in metres, strength, and a number that keeps each patch its own shape."""
    ship, newest = stage.ship, int(time_s // SHED_EVERY_S)
    numbers = np.arange(newest - int(WAKE_LIFE_S / SHED_EVERY_S) + 1, newest + 1)
    ages_s = time_s - numbers * SHED_EVERY_S
    astern_m = ages_s[:, None] * (ship.place_m(0) - ship.place_m(1) + stage.weather.current_mps)
    tables = [
        np.column_stack(
            (
                ship.place_m(time_s, ahead_m, starboard_m) + astern_m,
                side_m * (1 + SPREAD_PER_S * ages_s),
                strength * np.minimum(ages_s / SHED_EVERY_S, 1) * (1 - ages_s / WAKE_LIFE_S),
                numbers * len(SOURCES) + index,
            )
        )
        for index, (ahead_m, starboard_m, side_m, strength) in enumerate(SOURCES)
    ]
    if stage.scenario.white_water:
        tables += [
            np.array([(*each.course(time_s)[0], SURROUNDING_M, SURROUNDING_STRENGTH, each.look)])
            for each in stage.floaters + stage.clutter
        ]
    return np.vstack(tables)
