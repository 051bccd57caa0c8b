"""The map of where the missing may be, as GeoJSON."""

import json
from typing import Any

import numpy as np

from yolo_bev_ros.notation import iso_time
from yolo_bev_ros.outputs.exports.fields import DEGREE_DECIMALS, marked
from yolo_bev_ros.records import LatLon, Situation
from yolo_bev_ros.search.heat_map import likelier_shares
from yolo_bev_ros.search.plane import places_at

LISTED_SHARE = 0.98


def probability_geojson(situation: Situation) -> str:
    """A square for each of the likeliest cells. With nobody missing there are none."""
    search, features = situation.search, []
    if grid := search.map:
        shares = likelier_shares(grid.probabilities)
        for row, column in np.argwhere((shares < LISTED_SHARE) & (grid.probabilities > 0)).tolist():
            corners = places_at(grid.south_west, (complex(column, row) + np.array((0, 1, 1 + 1j, 1j, 0))) * grid.cell_m)
            values = {"probability": grid.probabilities[row, column], "likelier": shares[row, column]}
            properties = {name: float(f"{value:.4g}") for name, value in values.items()}
            features.append({"type": "Feature", "geometry": _polygon(corners), "properties": properties})
    origin = situation.selected.origin if situation.selected else situation.origin
    document = {
        "type": "FeatureCollection",
        "name": marked("Where the missing may be", origin),
        "time": iso_time(situation.time_s),
        "alert_ids": search.missing,
        "found_chance": search.found_chance and round(search.found_chance, 3),
        "features": features,
    }
    return json.dumps(document, allow_nan=False) + "\n"


def _polygon(corners: tuple[LatLon, ...]) -> dict[str, Any]:
    """A cell that straddles the antimeridian is cut off there, lest a map draw it round the world."""
    west_deg = corners[0].longitude_deg
    ring = [
        (longitude_deg if abs(longitude_deg - west_deg) < 180 else 180 * round(west_deg / 180), latitude_deg)
        for latitude_deg, longitude_deg in corners
    ]
    return {"type": "Polygon", "coordinates": [np.round(ring, DEGREE_DECIMALS).tolist()]}
