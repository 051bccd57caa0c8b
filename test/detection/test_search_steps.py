from functools import partial

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from yolo_bev_ros.detection import leads, pyramid
from yolo_bev_ros.detection.boxes import decode
from yolo_bev_ros.detection.cascade import windows_for
from yolo_bev_ros.detection.halvings import Halvings
from yolo_bev_ros.detection.merging import merged
from yolo_bev_ros.detection.runtimes.openvino_cpu import OpenVinoNetwork
from yolo_bev_ros.detection.window_scheduler import WindowScheduler
from yolo_bev_ros.detection.windows import WINDOW_PX, Windows
from yolo_bev_ros.records import Detections
from yolo_bev_ros.records.boxes import points_in_boxes

POINTS = arrays(float, st.tuples(st.integers(0, 12), st.just(2)), elements=st.integers(0, 20))


def boxes(*rows):
    table = np.array(rows, float)
    return Detections(table[:, :4], table[:, 4], table[:, 5].astype(np.int64), ("person", "lifebuoy"))


@given(POINTS, POINTS, st.integers(0, 8))
def test_neighbours_are_those_of_comparing_every_pair(points, centres, reach):
    expected = np.argwhere((np.abs(centres[:, None] - points) < reach).all(2)).tolist()
    assert sorted(np.column_stack(points_in_boxes(points, centres, np.full_like(centres, reach))).tolist()) == expected


@given(st.integers(1, 3000), st.integers(1, 4000), st.integers(1, 16))
def test_bands_give_each_cell_once_and_clear_of_their_cuts(rows, columns, streams):
    height_px, cell_rows = 4 * rows, -(-rows // 4)
    bands, owned = pyramid.bands(height_px, 4 * columns, streams), []
    for band in bands:
        top = band.rows_px.start // 16
        owned += range(top + band.own_cells.start, top + band.own_cells.stop)
        assert band.rows_px.start == 0 or band.own_cells.start >= 3
        assert band.rows_px.stop == height_px or 16 * (top + band.own_cells.stop + 2) <= band.rows_px.stop < height_px
    assert owned == list(range(cell_rows))
    assert len({band.rows_px.stop - band.rows_px.start for band in bands}) == 1


def test_bands_change_no_lead(shipped, monkeypatch):
    monkeypatch.setattr(leads, "FAINTEST_SCORE", 1e-30)
    image = np.random.default_rng(0).integers(60, 120, (1083, 203, 3), np.uint8)
    networks = (OpenVinoNetwork(shipped.graphs["lookout"], streams) for streams in (1, 4))
    whole, banded = (leads.find_leads(image, partial(pyramid.scan_in_bands, network)) for network in networks)
    assert len(whole.scores) > 68 * 13
    np.testing.assert_allclose(banded.centres_xy, whole.centres_xy, atol=0.01)
    np.testing.assert_allclose(banded.scores, whole.scores, atol=1e-5)


def test_a_strong_cell_gets_a_window_only_if_none_covers_it():
    centres_xy = np.array([(100.0, 100), (103, 100), (120, 100), (100, 130)])
    scores = np.array((0.99, 0.95, 0.9, 0.55))
    found = leads.Leads(centres_xy, np.full(4, 10.0), scores, np.arange(4) == 0, np.full(4, 16.0))
    windows, _ = windows_for(found, 0.5, np.empty((0, 4)))
    assert windows.centres_xy.tolist() == [[100, 100], [120, 100]]


@pytest.mark.parametrize("zoom", [0.06, 0.1, 0.2, 0.3, 0.5, 1, 3])
def test_a_window_is_centred_and_magnified(zoom):
    image = np.zeros((1083, 1921, 3), np.uint8)
    half_px = round(10 / zoom)
    image[700 - half_px : 700 + half_px, 1500 - half_px : 1500 + half_px] = 255
    brightness = Halvings(image).window(np.array((1500.0, 700.0)), zoom)[..., 0] / 255
    assert brightness.sum() == pytest.approx((2 * half_px * zoom) ** 2, rel=0.03)
    for axis in (0, 1):
        assert np.average(np.arange(WINDOW_PX) + 0.5, weights=brightness.sum(axis)) == pytest.approx(48, abs=0.1)


def test_a_wide_window_on_a_sliver_of_a_picture_is_cut():
    assert (Halvings(np.full((3, 4000, 3), 80, np.uint8)).window(np.array((2000.0, 1.0)), 0.03) == 80).all()


def test_a_faint_lead_is_not_starved_by_ever_new_stronger_glints():
    rng, scheduler, looked = np.random.default_rng(0), WindowScheduler(8), []
    for frame in range(60):
        swimmer_xy = (500.0 + 5 * frame, 500.0)
        centres_xy = np.vstack((rng.uniform(0, (1920, 1080), (40, 2)), swimmer_xy))
        chosen = scheduler.choose(Windows(centres_xy, np.ones(41)), np.zeros(41, bool))
        assert len(chosen) == 8
        looked += [frame] * (list(swimmer_xy) in chosen.centres_xy.tolist())
    assert np.diff([-1, *looked, 60]).max() <= 8


@given(st.sampled_from((1, 3, 8, 12, 30)), st.integers(0, 50))
def test_leads_get_their_budget_or_a_third_of_it_beside_many_followed(budget, followed):
    windows, scheduler = Windows(np.arange(200.0).reshape(100, 2) * 100, np.ones(100)), WindowScheduler(budget)
    counts = np.array([len(scheduler.choose(windows, np.arange(100) < followed)) for _ in range(120)])
    assert counts.min() >= followed
    assert (counts - followed).mean() >= 0.9 * max(budget - followed, budget / 3)
    assert (counts - followed).mean() <= max(budget - followed, budget / 3) + (3 if followed else 0.3)
    assert budget < 4 or not (counts[counts > followed] % 4).any()


def test_an_answer_that_is_no_number_does_not_pass_for_an_empty_sea(shipped):
    with pytest.raises(ValueError, match="not a number"):
        leads.find_leads(np.zeros((32, 32, 3), np.uint8), lambda _: [np.full((2, 2, 4), np.nan, np.float32)])
    with pytest.raises(ValueError, match="not a number"):
        decode([np.full((765, 33), np.nan, np.float32)], (96, 96), shipped.manifest)


def test_boxes_on_one_thing_merge_but_a_person_and_a_float_do_not():
    found = merged(boxes((0, 0, 20, 20, 0.8, 0), (2, 0, 22, 20, 0.8, 0), (0, 0, 20, 20, 0.9, 1)))
    assert found.names == ["lifebuoy", "person"]
    np.testing.assert_allclose(found.boxes_xyxy, [(0, 0, 20, 20), (1, 0, 21, 20)])


def test_a_box_on_the_torso_is_no_second_person_but_a_neighbour_is():
    found = merged(boxes((0, 0, 40, 20, 0.9, 0), (25, 3, 39, 17, 0.8, 0), (30, 10, 70, 30, 0.7, 0)))
    assert found.scores.tolist() == [0.9, pytest.approx(0.064), 0.7]


def test_a_crowd_too_large_to_compare_at_once_merges_alike():
    places = [(30 * x, 30 * y) for x, y in np.ndindex(51, 31)]
    found = merged(boxes(*((x + i, y, x + 20 + i, y + 20, 0.9 - i / 10, 0) for x, y in places for i in range(3))))
    assert found.scores.tolist() == [0.9] * len(places)
