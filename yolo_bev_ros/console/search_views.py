"""The search as the page shows it."""

from itertools import groupby

import numpy as np

from yolo_bev_ros.console import views
from yolo_bev_ros.records.search import ProbabilityMap, SearchState
from yolo_bev_ros.search.heat_map import likelier_shares

BAND_SHARES = (0.5, 0.8, 0.95)
"""A few plain bands stay legible in the night palette, where a smooth ramp would not."""


def search(state: SearchState) -> views.View:
    """The map, the chance so far, the routes of further drones, and the officer's orders."""
    chance = state.found_chance
    return {
        "map": _bands(state.map) if state.map else None,
        "found": None if chance is None else f"Chance of having found them by now: {views.percent(chance)}",
        "other_routes": [views.outline(plan.waypoints) for plan in state.plans[1:]],
        "orders": state.orders._asdict(),
    }


def _bands(grid: ProbabilityMap) -> views.View:
    """For each band, its runs of cells as (row, first column, count)."""
    bands: list[list[tuple[int, int, int]]] = [[] for _ in BAND_SHARES]
    for row, levels in enumerate(np.searchsorted(BAND_SHARES, likelier_shares(grid.probabilities)).tolist()):
        column = 0
        for level, run in groupby(levels):
            count = len(list(run))
            if level < len(bands):
                bands[level].append((row, column, count))
            column += count
    return {"south_west": views.outline([grid.south_west])[0], "cell_m": round(grid.cell_m, 2), "bands": bands}
