"""The particles as a map of probability."""

import cv2
import numpy as np

from yolo_bev_ros.records import LatLon
from yolo_bev_ros.records.search import ProbabilityMap
from yolo_bev_ros.search.plane import place_at
from yolo_bev_ros.search.route import Array

MOST_CELLS, LEAST_CELL_M = 128, 2.0
OUTSIDE_SHARE = 0.003
"""Of the weight, on each side. The last few particles would make the map far coarser."""
BLUR_CELLS = 1.2


def probability_map(origin: LatLon, places_m: Array, weights: Array) -> ProbabilityMap:
    """`weights` sum to 1."""
    (west_m, east_m), (south_m, north_m) = _bounds(places_m.real, weights), _bounds(places_m.imag, weights)
    cell_m = max(max(east_m - west_m, north_m - south_m) / (MOST_CELLS - 5), LEAST_CELL_M)
    corner_m = complex(west_m, south_m) - (2 + 2j) * cell_m
    width, height = int((east_m - west_m) / cell_m) + 5, int((north_m - south_m) / cell_m) + 5
    cells = (places_m - corner_m) / cell_m
    columns, rows = np.floor(cells.real).astype(int), np.floor(cells.imag).astype(int)
    inside = (columns >= 0) & (columns < width) & (rows >= 0) & (rows < height)
    counts = np.bincount((rows * width + columns)[inside], weights[inside], width * height).reshape(height, width)
    smooth = cv2.GaussianBlur(counts, (0, 0), BLUR_CELLS, borderType=cv2.BORDER_REFLECT)
    return ProbabilityMap(place_at(origin, corner_m), cell_m, np.asarray(smooth, np.float64))


def likelier_shares(probabilities: Array) -> Array:
    """For each cell, the sum of those that are likelier. The cells under 0.95 are the 95% region."""
    order = np.argsort(-probabilities.ravel(), kind="stable")
    shares = np.empty(probabilities.size)
    shares[order] = probabilities.ravel()[order].cumsum()
    return np.asarray(shares.reshape(probabilities.shape) - probabilities)


def _bounds(values_m: Array, weights: Array) -> tuple[float, float]:
    order = values_m.argsort()
    least, most = order[np.searchsorted(weights[order].cumsum(), (OUTSIDE_SHARE, 1 - OUTSIDE_SHARE))]
    return float(values_m[least]), float(values_m[most])
