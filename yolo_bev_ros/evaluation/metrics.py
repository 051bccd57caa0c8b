"""Every metric by name, and limits on them. A value of None means that it could not be measured."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from difflib import get_close_matches

import numpy as np
from numpy.typing import ArrayLike

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.evaluation.boxes import ANY_SIZE, IOU_50, IOU_75, LARGE, MEDIUM, SMALL, BoxScorer, ClassScores
from yolo_bev_ros.evaluation.ship import ERROR_M, IN_VIEW, INSIDE, SAMPLE_FIELDS, ShipScorer
from yolo_bev_ros.records import PERSON

Metrics = dict[str, float | None]

BOX_MEANINGS = {
    "ap": "AP over IoU 0.5 to 0.95",
    "ap50": "AP at IoU 0.5",
    "ap75": "AP at IoU 0.75",
    "ap_small": "AP, objects under 32 x 32 pixels",
    "ap_medium": "AP, objects up to 96 x 96 pixels",
    "ap_large": "AP, larger objects",
    "ar": "AR over IoU 0.5 to 0.95",
    "ar_small": "AR, objects under 32 x 32 pixels",
    "ar_medium": "AR, objects up to 96 x 96 pixels",
    "ar_large": "AR, larger objects",
    "precision": "Share of boxes that are right",
    "recall": "Share of labels that are found",
    "false_per_frame": "False boxes per labelled frame",
    "labels": "Labelled objects",
}
"""Each is also given for one class, as in ap50.person."""
CENTRE_MEANINGS = {
    "centre_ap": "AP, where a find is a box centred in a label",
    "centre_recall": "Share of people found well enough to alert",
    "centre_false": "Such boxes on nobody, per picture",
    "false_on_empty": "Such boxes on a picture of nobody",
    "recall_when_quiet": "Share of people found at the quiet score",
    "quiet_score": "Leaves 0.1 false boxes on a picture of nobody",
}
SHIP_MEANINGS = {
    "people": "People in the truth",
    "people_found": "People who raised an alert",
    "people_missed": "People who raised none",
    "found_share": "Share of people who raised an alert",
    "alerted_share": "Share of their time in view under an alert",
    "time_to_alert_s": "From coming into view to the alert, median",
    "time_to_alert_max_s": "From coming into view to the alert, longest",
    "alerts": "Alerts raised",
    "duplicate_alerts": "Further alerts for someone already found",
    "false_alerts": "Alerts on nobody",
    "unjudged_alerts": "Alerts of which the truth says nothing",
    "false_alerts_per_hour": "False alerts per hour watched",
    "watched_s": "Time watched, with truth",
    "position_error_m": "Position error in view, median",
    "position_error_p95_m": "Position error in view, 95th percentile",
    "drift_error_m": "Position error out of sight, median",
    "ellipse_coverage": "Share of true places inside the 95% ellipse",
    "identity_switches": "Times that another alert took over a person",
}
SPEED_MEANINGS = {
    "frames": "Frames",
    "frames_per_second": "From pixels to boxes",
    "replay_frames_per_second": "With reading, tracking and scoring",
}
MEANINGS = BOX_MEANINGS | CENTRE_MEANINGS | SHIP_MEANINGS | SPEED_MEANINGS


def box_metrics(scorer: BoxScorer) -> Metrics:
    if not scorer.pictures:
        return {}
    classes = scorer.scores()
    # As in COCO, a class that nobody labelled stays out of the totals. False people always count.
    counted = [scores for name, scores in classes.items() if scores.labelled or name == PERSON]
    metrics = _over_classes(counted, scorer.pictures)
    for class_name in sorted({PERSON, *classes}, key=lambda name: (name != PERSON, name)):
        own = _over_classes([classes[class_name]] if class_name in classes else [], scorer.pictures)
        metrics |= {f"{name}.{class_name}": value for name, value in own.items()}
    return metrics


def _over_classes(classes: Sequence[ClassScores], pictures: int) -> Metrics:
    metrics: Metrics = {
        "ap50": _mean([scores.precisions[ANY_SIZE, IOU_50] for scores in classes]),
        "ap75": _mean([scores.precisions[ANY_SIZE, IOU_75] for scores in classes]),
    }
    for suffix, size in (("", ANY_SIZE), ("_small", SMALL), ("_medium", MEDIUM), ("_large", LARGE)):
        metrics[f"ap{suffix}"] = _mean([scores.precisions[size] for scores in classes])
        metrics[f"ar{suffix}"] = _mean([scores.recalls[size] for scores in classes])
    right, false = sum(scores.right for scores in classes), sum(scores.false for scores in classes)
    labelled = sum(scores.labelled for scores in classes)
    metrics |= {"precision": _ratio(right, right + false), "recall": _ratio(right, labelled)}
    metrics |= {"false_per_frame": false / pictures, "labels": labelled}
    return {name: metrics[name] for name in BOX_MEANINGS}


def ship_metrics(*flights: ShipScorer) -> Metrics:
    """Of one finished flight, or of several together."""
    people = [person for flight in flights for person in flight.people.values()]
    alerts = [judged for flight in flights for judged in flight.alerts.values()]
    verdicts, watched_s = Counter(judged.verdict for judged in alerts), sum(flight.watched_s for flight in flights)
    found = sum(bool(person.alert_ids) for person in people)
    waits_s = [person.time_to_alert_s for person in people if person.time_to_alert_s is not None]
    samples = np.concatenate([[], *(judged.samples for judged in alerts)]).reshape(-1, len(SAMPLE_FIELDS))
    in_view = samples[:, IN_VIEW] > 0
    sightings = sum(flight.sightings for flight in flights)
    metrics: Metrics = {
        "alerted_share": _ratio(sum(flight.alerted_sightings for flight in flights), sightings),
        "alerts": len(alerts),
        "false_alerts": verdicts["false"],
        "unjudged_alerts": verdicts["unjudged"],
        "false_alerts_per_hour": _ratio(3600 * verdicts["false"], watched_s),
        "watched_s": watched_s,
        "position_error_m": _percentile(samples[in_view, ERROR_M], 50),
        "position_error_p95_m": _percentile(samples[in_view, ERROR_M], 95),
        "drift_error_m": _percentile(samples[~in_view, ERROR_M], 50),
        "ellipse_coverage": _mean(samples[:, INSIDE]),
    }
    if all(flight.people_have_ids for flight in flights):
        metrics |= {
            "people": len(people),
            "people_found": found,
            "people_missed": len(people) - found,
            "found_share": _ratio(found, len(people)),
            "time_to_alert_s": _percentile(waits_s, 50),
            "time_to_alert_max_s": _percentile(waits_s, 100),
            "duplicate_alerts": verdicts["duplicate"],
            "identity_switches": sum(person.identity_switches for person in people),
        }
    return {name: metrics.get(name) for name in SHIP_MEANINGS}


def _ratio(part: float, whole: float) -> float | None:
    return part / whole if whole else None


def _mean(values: ArrayLike) -> float | None:
    known = np.asarray(values, float)[~np.isnan(values)]
    return float(known.mean()) if known.size else None


def _percentile(values: ArrayLike, percent: float) -> float | None:
    return float(np.percentile(np.asarray(values, float), percent)) if np.size(values) else None


def shown(value: float | None) -> str:
    if value is None:
        return "not measured"
    return str(value) if isinstance(value, int) else f"{value:.{3 if abs(value) < 10 else 1}f}"


@dataclass(frozen=True)
class Threshold:
    metric: str
    limit: float
    at_least: bool

    @classmethod
    def parse(cls, text: str, at_least: bool) -> "Threshold":
        """From NAME=NUMBER."""
        metric, _, number = (part.strip() for part in text.lower().rpartition("="))
        try:
            limit = float(number.removesuffix("%")) / (100 if number.endswith("%") else 1)
        except ValueError:
            limit = math.nan
        if not metric or not math.isfinite(limit):
            raise InputError(f"threshold {text}: expected NAME=NUMBER, such as ap50.person=0.85")
        name, of_a_class, _ = metric.partition(".")
        if name not in (BOX_MEANINGS if of_a_class else MEANINGS):
            alike = "".join(f" (did you mean {other}?)" for other in get_close_matches(name, MEANINGS, 1))
            raise InputError(f"threshold {text}: no such metric{alike}; there are {', '.join(MEANINGS)}")
        return cls(metric, limit, at_least)

    def met_by(self, metrics: Mapping[str, float | None]) -> bool:
        """What was not measured meets nothing."""
        value = metrics.get(self.metric)
        return value is not None and (value >= self.limit if self.at_least else value <= self.limit)

    def __str__(self) -> str:
        return f"{self.metric} {'>=' if self.at_least else '<='} {self.limit:g}"
