"""All that one evaluation found."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from yolo_bev_ros.evaluation.boxes import BoxScorer
from yolo_bev_ros.evaluation.gallery import Gallery
from yolo_bev_ros.evaluation.metrics import Metrics, Threshold
from yolo_bev_ros.evaluation.recall_by_size import SizeClass
from yolo_bev_ros.evaluation.ship import JudgedAlert, ShipScorer
from yolo_bev_ros.records import LatLon

FORMAT = "yolo-bev evaluation"
JSON_VERSION = 1
MOST_TRAIL_POINTS = 1000


class Trail:
    """A path for the map, which thins itself as it grows."""

    def __init__(self) -> None:
        self.places: list[LatLon] = []
        self._offered, self._stride = 0, 1

    def add(self, place: LatLon) -> None:
        if self._offered % self._stride == 0:
            self.places.append(place)
        self._offered += 1
        if len(self.places) > MOST_TRAIL_POINTS:
            self.places, self._stride = self.places[::2], 2 * self._stride


@dataclass
class Evaluation:
    boxes: BoxScorer
    ship: ShipScorer | None = None
    """None for pictures that are not a recording."""
    metrics: Metrics = field(default_factory=dict)
    gallery: Gallery = field(default_factory=Gallery)
    trails: dict[tuple[str, str], Trail] = field(default_factory=dict)
    """By kind (drone, ship or person) and id."""
    start_s: float = 0.0
    end_s: float = 0.0
    simulated: bool = False
    about: dict[str, str] = field(default_factory=dict)
    """What was scored, against what, and with what."""
    notes: list[str] = field(default_factory=list)
    by_weather: dict[str, Metrics] = field(default_factory=dict)
    recall_by_size: dict[str, list[SizeClass]] = field(default_factory=dict)
    """By weather."""

    def worst_for(self, threshold: Threshold) -> Metrics:
        """A threshold must hold in every weather that was tried."""
        sign = 1 if threshold.at_least else -1
        return min(
            self.by_weather.values() or [self.metrics],
            key=lambda metrics: (threshold.met_by(metrics), sign * (metrics.get(threshold.metric) or 0)),
        )

    def as_json(self, thresholds: Sequence[Threshold] = ()) -> dict[str, Any]:
        """Times are seconds from the first frame."""
        people, alerts = (self.ship.people.values(), self.ship.alerts.values()) if self.ship else ((), ())
        return {
            "format": FORMAT,
            "version": JSON_VERSION,
            "about": self.about,
            "simulated": self.simulated,
            "passed": all(threshold.met_by(self.worst_for(threshold)) for threshold in thresholds),
            "thresholds": [
                {"rule": str(each), "value": worst.get(each.metric), "met": each.met_by(worst)}
                for each, worst in zip(thresholds, map(self.worst_for, thresholds), strict=True)
            ],
            "metrics": self.metrics,
            "by_weather": self.by_weather,
            "recall_by_size": {name: [dict(size) for size in own] for name, own in self.recall_by_size.items()},
            "people": [
                {
                    "id": person.id,
                    "first_in_view_s": None
                    if person.first_in_view_s is None
                    else person.first_in_view_s - self.start_s,
                    "time_to_alert_s": person.time_to_alert_s,
                    "alerts": person.alert_ids,
                    "identity_switches": person.identity_switches,
                }
                for person in people
            ],
            "alerts": [self._alert_json(judged) for judged in alerts],
            "notes": self.notes,
        }

    def _alert_json(self, judged: JudgedAlert) -> dict[str, Any]:
        position = judged.alert.position
        return {
            "id": judged.alert.id,
            "raised_s": judged.raised_s - self.start_s,
            "verdict": judged.verdict,
            "person": judged.person_id,
            "latitude_deg": position and position.latitude_deg,
            "longitude_deg": position and position.longitude_deg,
        }
