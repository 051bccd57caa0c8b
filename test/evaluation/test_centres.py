import numpy as np
import pytest

from yolo_bev_ros.datasets.labels import Labels, areas_px2
from yolo_bev_ros.evaluation.centres import CentreScorer
from yolo_bev_ros.records import Detections


def labels(*lefts_px, ignored=()):
    boxes_xyxy = np.array([(x, 0, x + 40, 40) for x in lefts_px], float).reshape(-1, 4)
    return Labels(boxes_xyxy, ["person"] * len(lefts_px), np.isin(lefts_px, ignored), areas_px2(boxes_xyxy))


def found(*rows, side_px=10):
    """Rows of middle x and score."""
    boxes_xyxy = np.array([(x, 20, x, 20) for x, _ in rows], float).reshape(-1, 4) + np.repeat((-0.5, 0.5), 2) * side_px
    return Detections(boxes_xyxy, np.array([score for _, score in rows]), np.zeros(len(rows), np.int64), ("person",))


def metrics_of(*pictures):
    scorer = CentreScorer(0.55)
    for picture in pictures:
        scorer.add(*picture)
    return scorer.metrics()


def test_a_small_box_in_a_loose_label_is_a_find_and_a_second_one_is_not_false():
    metrics = metrics_of(("a", labels(0, 100), found((20, 0.9), (25, 0.8), (120, 0.7))))
    assert (metrics["centre_ap"], metrics["centre_recall"], metrics["centre_false"]) == (1, 1, 0)


def test_a_huge_box_finds_nobody_and_a_box_on_an_ignored_region_is_not_false():
    huge = metrics_of(("a", labels(0), found((20, 0.9), side_px=400)))
    assert (huge["centre_recall"], huge["centre_false"]) == (0, 1)
    assert metrics_of(("a", labels(0, 100, ignored=[100]), found((120, 0.9), (20, 0.6))))["centre_ap"] == 1


def test_each_source_counts_alike_however_many_people_it_holds():
    crowd = ("crowd", labels(*range(0, 1000, 100)), found())
    assert metrics_of(crowd, ("lone", labels(0), found((20, 0.9))))["centre_recall"] == 0.5


def test_the_quiet_score_allows_one_false_box_in_ten_empty_pictures():
    empty = [("sea", labels(), found(*rows)) for rows in ([(20, 0.9)], [(20, 0.7)], [(20, 0.3)], *[[]] * 7)]
    metrics = metrics_of(("a", labels(0, 100, 200), found((20, 0.8), (120, 0.7), (220, 0.6))), *empty)
    assert metrics["quiet_score"] == pytest.approx(0.7) and metrics["recall_when_quiet"] == pytest.approx(1 / 3)
    assert metrics["false_on_empty"] == pytest.approx(0.2)


def test_without_empty_pictures_nothing_is_called_quiet():
    metrics = metrics_of(("a", labels(0), found((20, 0.9))))
    assert metrics["recall_when_quiet"] is metrics["false_on_empty"] is None
