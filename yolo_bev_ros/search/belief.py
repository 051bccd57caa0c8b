"""Keeps a cloud for each missing person up to date."""

from collections.abc import Sequence

import numpy as np

from yolo_bev_ros.geo.earth import range_bearing
from yolo_bev_ros.records import Alert, Datum, LatLon
from yolo_bev_ros.records.search import ProbabilityMap
from yolo_bev_ros.search.cloud import Cloud
from yolo_bev_ros.search.drift import drifts_of, predict_with
from yolo_bev_ros.search.heat_map import probability_map
from yolo_bev_ros.search.inputs import SearchInputs
from yolo_bev_ros.search.plane import vector_m
from yolo_bev_ros.search.route import Targets

SAME_SEARCH_M = 50_000.0
SEARCHED_CHANCE = 0.02
"""Until this much has been searched, the ellipse needs no correction."""


class Belief:
    """A cloud follows from a datum, the drift and the looks, so it is simply made anew when either of those changes."""

    def __init__(self) -> None:
        self.clouds: dict[str, Cloud] = {}
        self.widenings: dict[Datum, float] = {}
        """For each missing person's datum, what to multiply their predicted covariance by."""
        self._looks_added = 0

    def update(self, inputs: SearchInputs) -> None:
        """Takes in the looks since the last call."""
        new_looks = inputs.looks[max(len(inputs.looks) - (inputs.looks_added - self._looks_added), 0) :]
        clouds, widenings = {}, {}
        for alert, datum, unseen_since_s, weather in inputs.missing:
            cloud, drifts = self.clouds.get(alert.id), drifts_of(datum, weather)
            if cloud and (cloud.datum, cloud.unseen_since_s) == (datum, unseen_since_s) and cloud.has_drifts(drifts):
                cloud.add_looks(new_looks)
            else:
                cloud = Cloud(datum, drifts, unseen_since_s)
                cloud.add_looks(inputs.looks)
            clouds[alert.id] = cloud
            if cloud.found_chance > SEARCHED_CHANCE:
                widenings[datum] = cloud.widening(predict_with(datum, inputs.time_s, drifts), inputs.time_s)
        self.clouds, self.widenings, self._looks_added = clouds, widenings, inputs.looks_added

    def searched_with(self, alert: Alert, inputs: SearchInputs) -> dict[str, Cloud]:
        """The missing who share a search with that alert. Tests never draw a drone away from real people."""
        return {
            other.id: self.clouds[other.id]
            for other, datum, *_ in inputs.missing
            if other.origin is alert.origin
            and alert.position
            and (other.id == alert.id or range_bearing(alert.position, datum.position)[0] < SAME_SEARCH_M)
        }


def targets_of(clouds: Sequence[Cloud], part: slice, origin: LatLon, time_s: float) -> Targets:
    """Those clouds' particles by turns, no more in all than one has. Each person weighs the same, and all weigh 1."""
    chosen = np.arange(len(clouds[0].weights))[part]
    chosen = chosen[: len(chosen) // len(clouds)]
    columns = [
        (
            cloud.places_m(time_s, chosen) + vector_m(origin, cloud.origin),
            cloud.velocities_mps[chosen],
            cloud.weights[chosen] / cloud.weights[chosen].sum() / len(clouds),
            cloud.visibilities[chosen],
        )
        for cloud in clouds
    ]
    return Targets(*(np.stack(each, 1).ravel() for each in zip(*columns, strict=True)))


def map_of(clouds: Sequence[Cloud], time_s: float) -> ProbabilityMap:
    """Of those people together."""
    targets = targets_of(clouds, slice(None), clouds[0].origin, time_s)
    return probability_map(clouds[0].origin, targets.places_m, targets.weights)
