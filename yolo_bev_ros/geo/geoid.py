"""Sea level above the ellipsoid, from a half-degree copy of EGM96 (NGA and NASA; public domain)."""

from functools import cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

GRID_FILE = Path(__file__).with_name("egm96.npz")
STEP_DEG = 0.5


@cache
def _grid_dm() -> NDArray[np.int16]:
    """Rows from 90 S to 90 N, columns from 180 W to 180 E."""
    with np.load(GRID_FILE) as archive:
        return archive["height_dm"]


def geoid_height_m(latitude_deg: float, longitude_deg: float) -> float:
    row, north = divmod(min(latitude_deg + 90, 180 - 1e-9) / STEP_DEG, 1)
    column, east = divmod(min((longitude_deg + 180) % 360, 360 - 1e-9) / STEP_DEG, 1)
    cell_dm = _grid_dm()[int(row) : int(row) + 2, int(column) : int(column) + 2]
    return float(np.array((1 - north, north)) @ cell_dm @ np.array((1 - east, east))) / 10
