"""People found, for labels too loose for IoU: a find is a box whose centre lies in a label.

Each figure is a mean over the sources of the pictures, so that one crowded source does not decide it.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from statistics import fmean

import numpy as np

from yolo_bev_ros.datasets.labels import Labels
from yolo_bev_ros.records import PERSON, Detections, FloatArray
from yolo_bev_ros.records.boxes import centres_of, sizes_of

QUIET_FALSE_PER_PICTURE = 0.1
SLACK_PX = 3.0
MOST_LENGTH_RATIO = 4.0
"""A box that is much longer than a label is not that person, wherever its centre is."""


@dataclass
class _Source:
    pictures: int = 0
    people: int = 0
    scores: list[float] = field(default_factory=list)
    are_finds: list[bool] = field(default_factory=list)
    empty_pictures: int = 0
    scores_on_empty: list[float] = field(default_factory=list)

    def recall(self, least_score: float) -> float:
        return int((np.array(self.are_finds, bool) & (np.array(self.scores) >= least_score)).sum()) / self.people

    def false_per_picture(self, least_score: float) -> float:
        return int((~np.array(self.are_finds, bool) & (np.array(self.scores) >= least_score)).sum()) / self.pictures

    def average_precision(self) -> float:
        finds = np.array(self.are_finds, float)[np.argsort(self.scores)[::-1]]
        precisions = finds.cumsum() / np.arange(1, len(finds) + 1)
        return float(np.maximum.accumulate(precisions[::-1])[::-1] @ finds) / self.people


class CentreScorer:
    """Counts people found and false people, picture by picture. A second box on one person is neither."""

    def __init__(self, alerting_score: float) -> None:
        self._alerting_score = alerting_score
        self._sources: defaultdict[str, _Source] = defaultdict(_Source)

    def add(self, source_name: str, labels: Labels, detections: Detections) -> None:
        """Takes one picture of that source."""
        source, found = self._sources[source_name], detections[detections.is_person]
        found = found[np.argsort(-found.scores, kind="stable")]
        counted = np.array([name == PERSON for name in labels.names], bool) | labels.ignored
        true_xyxy, ignored = labels.boxes_xyxy[counted], labels.ignored[counted]
        centres_xy, sizes_px, unfound = centres_of(true_xyxy), sizes_of(true_xyxy), ~ignored
        source.pictures += 1
        source.people += int(unfound.sum())
        is_empty = not unfound.any()
        source.empty_pictures += is_empty
        for box, score in zip(found.boxes_xyxy, found.scores.tolist(), strict=True):
            offsets_px = np.abs((box[:2] + box[2:]) / 2 - centres_xy)
            fits = (box[2:] - box[:2]).max() < MOST_LENGTH_RATIO * (sizes_px.max(1) + SLACK_PX)
            inside = (offsets_px <= sizes_px / 2 + SLACK_PX).all(1) & (ignored | fits)
            if is_find := bool((inside & unfound).any()):
                unfound[np.where(inside & unfound, offsets_px.sum(1), np.inf).argmin()] = False
            if is_find or not inside.any():
                source.scores.append(score)
                source.are_finds.append(is_find)
                source.scores_on_empty += [score] * is_empty

    def metrics(self) -> dict[str, float | None]:
        """The figures that CENTRE_MEANINGS describes."""
        peopled = [source for source in self._sources.values() if source.people]
        scores, shares = self._false_on_empty()
        quiet_score = _quiet_score(scores, shares) if self._empty_sources else None

        def recall(least_score: float | None) -> float | None:
            return fmean(each.recall(least_score) for each in peopled) if peopled and least_score is not None else None

        false = [source.false_per_picture(self._alerting_score) for source in peopled]
        return {
            "centre_ap": fmean(source.average_precision() for source in peopled) if peopled else None,
            "centre_recall": recall(self._alerting_score),
            "centre_false": fmean(false) if peopled else None,
            "false_on_empty": float(shares[scores >= self._alerting_score].sum()) if self._empty_sources else None,
            "recall_when_quiet": recall(quiet_score),
            "quiet_score": quiet_score,
        }

    @property
    def _empty_sources(self) -> list[_Source]:
        """Those with nobody in any picture; or else, those with some pictures of nobody."""
        some = [source for source in self._sources.values() if source.empty_pictures]
        return [source for source in some if not source.people] or some

    def _false_on_empty(self) -> tuple[FloatArray, FloatArray]:
        """The scores of the boxes on empty pictures, best first, and what each adds to the mean for a picture."""
        sources = self._empty_sources
        rows = [(score, 1 / each.empty_pictures / len(sources)) for each in sources for score in each.scores_on_empty]
        scores, shares = np.reshape(sorted(rows, reverse=True), (-1, 2)).T
        return scores, shares


def _quiet_score(scores: FloatArray, shares: FloatArray) -> float:
    too_many = scores[shares.cumsum() > QUIET_FALSE_PER_PICTURE + 1e-9]
    return float(np.nextafter(too_many[0], np.inf)) if len(too_many) else 0.0
