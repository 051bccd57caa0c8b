from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from scenes import found_at, set_afloat, swimmers, water

from yolo_bev_ros.detection import Detector, cascade, halvings
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings.detection import DetectionSettings

PLACES = [(100, 80), (320, 200), (560, 300)]
CROWD = [(90 + 120 * column, 70 + 130 * row) for row in range(5) for column in range(10)]


def test_each_swimmer_gets_one_box_best_first(detector):
    found = detector.detect_still(swimmers(PLACES))
    assert found_at(found, PLACES) == [1, 1, 1]
    assert found.is_person.sum() == 3
    assert (np.diff(found.scores) <= 0).all()


def test_empty_water_gives_nothing(detector):
    found = detector.detect(water())
    assert len(found) == 0
    assert found.class_names == ("person", "boat", "surfboard", "lifebuoy", "wood", "buoy")


def test_a_higher_min_score_only_drops_boxes(detector):
    image = swimmers(CROWD, 1280, 720)
    everything, sure = detector.detect_still(image, 0.01), detector.detect_still(image, 0.6)
    assert len(everything) > len(sure) > 0
    assert everything.scores.min() >= 0.01
    np.testing.assert_array_equal(everything[everything.scores >= 0.6].boxes_xyxy, sure.boxes_xyxy)


@pytest.mark.parametrize("offset_xy", [(20, 0), (-20, 0), (0, 20), (0, -20), (14, 14), (-14, 14)])
@pytest.mark.parametrize("buoy_x", [300, 305, 311])
def test_a_swimmer_twenty_pixels_from_a_buoy_is_found(detector, buoy_x, offset_xy):
    place = (buoy_x + offset_xy[0], 180 + offset_xy[1])
    image = set_afloat(set_afloat(water(), "buoy", buoy_x, 180, 1, 0.1), "person", *place, 1, 0.1)
    assert found_at(detector.detect_still(image), [place], 0.5, 6) == [1]


def test_a_lifebuoy_does_not_hide_its_holder(detector):
    image = set_afloat(set_afloat(water(), "lifebuoy", 310, 180, 1, 0.04), "person", 298, 180, 1, 0.04)
    assert found_at(detector.detect_still(image), [(298, 180)], 0.4, 15) == [1]


def test_a_still_has_no_budget(detector):
    assert found_at(detector.detect_still(swimmers(CROWD, 1280, 720)), CROWD) == [1] * 50


def test_fifty_people_all_get_a_turn_while_the_camera_moves():
    detector, scene = Detector(DetectionSettings(window_budget=10)), swimmers(CROWD, 1344, 720)
    seen = np.zeros(50, int)
    for shift_px in range(0, 63, 9):
        found = detector.detect(scene[:, shift_px : shift_px + 1280])
        now = found_at(found, np.array(CROWD) - (shift_px, 0))
        assert 0 < sum(now) <= 12  # whole batches of four
        seen += now
    assert seen.min() >= 1


def test_followed_boxes_get_windows_beyond_the_budget(detector):
    follow_xyxy = np.tile(CROWD, 2) + np.array((-13, -8, 13, 8))
    assert found_at(detector.detect(swimmers(CROWD, 1280, 720), follow_xyxy), CROWD) == [1] * 50


def test_a_followed_box_is_looked_at_with_no_lead():
    deaf = Detector(DetectionSettings(min_lead_score=0.999999, precision="fp32"))
    assert len(deaf.detect(swimmers(PLACES))) == 0
    assert found_at(deaf.detect(swimmers(PLACES), np.array([[305, 190, 335, 210]])), PLACES) == [0, 1, 0]


def test_unusable_follow_boxes_do_no_harm(detector):
    boxes = np.array([[np.nan, 0, 5, 5], [-900, -900, -880, -880], [50, 50, 50, 50], [-1e12, -1e12, 1e12, 1e12]])
    assert found_at(detector.detect(swimmers(PLACES), boxes), PLACES) == [1, 1, 1]


@pytest.mark.parametrize(
    "variant",
    [
        pytest.param(lambda image: np.frombuffer(image.tobytes(), np.uint8).reshape(image.shape), id="read-only"),
        pytest.param(lambda image: np.pad(image, ((0, 0), (0, 7), (0, 0)))[:, :-7], id="padded rows"),
        pytest.param(np.asfortranarray, id="column-major"),
        pytest.param(lambda image: cv2.cvtColor(image, cv2.COLOR_BGR2BGRA), id="alpha"),
    ],
)
def test_the_layout_in_memory_changes_nothing(detector, variant):
    image = swimmers(PLACES)
    expected = detector.detect_still(image)
    np.testing.assert_array_equal(detector.detect_still(variant(image)).boxes_xyxy, expected.boxes_xyxy)


def test_a_grey_picture_is_searched(detector):
    grey = cv2.cvtColor(swimmers(PLACES), cv2.COLOR_BGR2GRAY)
    expected = detector.detect_still(cv2.cvtColor(grey, cv2.COLOR_GRAY2BGR))
    assert expected.is_person.any()
    for image in (grey, grey[..., None]):
        np.testing.assert_array_equal(detector.detect_still(image).boxes_xyxy, expected.boxes_xyxy)


@pytest.mark.parametrize("search", ["cascade", "whole", "sliced"])
def test_every_search_takes_any_size(search):
    detector = Detector(DetectionSettings(search=search, slice_side_px=256, precision="fp32"))
    assert found_at(detector.detect_still(swimmers(PLACES, 631, 357)), PLACES) == [1, 1, 1]
    for size_px in ((1, 1), (3, 700), (17, 5)):
        assert len(detector.detect(water(*size_px), min_score=0.6)) == 0


def test_a_swimmer_on_the_edge_of_a_slice_is_found_once():
    places = [(250, 60), (256, 160), (192, 300), (448, 104)]
    detector = Detector(DetectionSettings(search="sliced", slice_side_px=256, whole_side_px=64))
    assert found_at(detector.detect_still(swimmers(places)), places, within_px=20) == [1] * 4


def test_boxes_stay_inside_the_picture(detector):
    found = detector.detect_still(swimmers([(100, 80)])[:, 96:], 0.01)
    assert found.is_person.any()
    assert found.boxes_xyxy.min() == 0


def test_the_corners_of_a_large_photograph_are_searched(detector):
    places = [(40, 40), (5430, 3600), (2700, 1824)]
    assert found_at(detector.detect_still(swimmers(places, 5472, 3648)), places) == [1, 1, 1]


@pytest.mark.parametrize(
    ("image", "message"),
    [
        (None, "NoneType"),
        (np.zeros((9, 9, 3), np.float32), "float32"),
        (np.zeros((3, 90, 90), np.uint8), "shape"),
        (np.zeros((0, 90, 3), np.uint8), "shape"),
        (np.broadcast_to(np.uint8(0), (20_000, 20_000, 3)), "160 megapixels"),
        (np.broadcast_to(np.uint8(0), (10, 40_000, 3)), "32000 pixels a side"),
    ],
)
def test_what_is_no_usable_picture_is_refused(detector, image, message):
    with pytest.raises(InputError, match=message):
        detector.detect(image)


def test_threads_may_share_a_detector(detector):
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda place: detector.detect_still(swimmers([place])), PLACES * 4))
    assert [found_at(found, PLACES) for found in results] == np.eye(3).tolist() * 4


@pytest.mark.parametrize(("step_s", "reads"), [(1 / 30, 2), (0.1, 6), (0.0, 6)])
def test_a_fast_video_reads_each_thing_ten_times_a_second_and_shows_it_in_every_frame(monkeypatch, step_s, reads):
    cuts, cut_window = [], halvings.cut_window
    monkeypatch.setattr(halvings, "cut_window", lambda *place: cuts.append(place) or cut_window(*place))
    detector, picture = Detector(), swimmers(PLACES[1:2])
    for frame in range(6):
        found = detector.detect(np.roll(picture, 8 * frame, axis=1), step_s=step_s)
        assert found_at(found, np.add(PLACES[1:2], (8 * frame, 0))) == [1]
    assert len(cuts) == reads
    assert not detector.detect(swimmers([]), step_s=step_s).is_person.any()


@pytest.mark.parametrize(("step_s", "at_first"), [(1 / 30, 8), (0.2, 12)])
def test_a_fast_video_has_half_the_budget_and_still_gets_round_to_everyone(step_s, at_first):
    places = [(80 + 140 * column, 80 + 140 * row) for column in range(4) for row in range(3)]
    detector, picture, seen = Detector(), swimmers(places, height_px=440), []
    for _ in range(4):
        seen.append(np.array(found_at(detector.detect(picture, step_s=step_s), places)) > 0)
    assert seen[0].sum() == at_first
    assert np.any(seen, axis=0).all()


@pytest.mark.parametrize("px_per_frame", [3, 15, 20, 30, 45, 90])
def test_at_any_speed_each_box_of_a_fast_video_stays_on_its_own_swimmer(detector, px_per_frame):
    places = np.array([(60, 100), (90, 100), (100, 334)])
    picture = swimmers(places)
    for shift_px in range(0, 6 * px_per_frame, px_per_frame):
        found = detector.detect(np.roll(picture, shift_px, axis=1), step_s=1 / 60 if shift_px else 1)
        assert found_at(found, np.add(places, (shift_px, 0))) == [1, 1, 1]


def test_a_large_thing_is_carried_like_a_small_one(detector, monkeypatch):
    picture = set_afloat(water(1280, 720), "boat", 600, 360, 1, 0.03)
    first = detector.detect(picture)[:1]
    monkeypatch.delattr(cascade, "find_leads")
    carried = detector.detect(np.roll(picture, 24, axis=1), step_s=1 / 30)[:1]
    assert np.ptp(first.boxes_xyxy[0, ::2]) > 100
    np.testing.assert_allclose(carried.boxes_xyxy - first.boxes_xyxy, [(24, 0, 24, 0)], atol=12)


def test_a_fast_video_finds_a_newcomer_within_a_tenth_of_a_second_and_may_change_its_size(detector):
    detector.detect(water())
    found = [detector.detect(swimmers(PLACES), step_s=1 / 60) for _ in range(6)]
    assert found_at(found[-1], PLACES) == [1, 1, 1]
    assert found_at(detector.detect(swimmers(PLACES[:1], 200, 130), step_s=1 / 60), PLACES) == [1, 0, 0]


def test_looking_ahead_changes_no_result_and_spares_the_lookout(monkeypatch):
    detector, picture = Detector(), swimmers(PLACES)
    expected = detector.detect(picture)
    detector.look_ahead(picture)
    detector.look_ahead(water())
    monkeypatch.delattr(cascade, "find_leads")
    assert np.array_equal(detector.detect(picture).boxes_xyxy, expected.boxes_xyxy)


def test_looking_ahead_changes_no_result_of_a_fast_video(detector):
    def scores(look_ahead):
        for frame, step_s in enumerate((1, 0.04, 0.04, 0.04, 0.2, 0.04)):
            look_ahead(image := np.roll(swimmers(PLACES), 5 * frame, axis=1))
            yield detector.detect(image, step_s=step_s).scores.tolist()

    assert list(scores(detector.look_ahead)) == list(scores(lambda _: None))
