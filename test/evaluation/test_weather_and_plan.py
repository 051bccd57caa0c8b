import json
import math

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from labelled_sets import scene, write_drawn_set
from typer.testing import CliRunner

from yolo_bev_ros.cli import build_app
from yolo_bev_ros.datasets.labels import Labels
from yolo_bev_ros.datasets.weather import KINDS, DrawnWeather, parse_weathers
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.evaluation.flight_plan import highest_flight, needed_length_px
from yolo_bev_ros.evaluation.recall_by_size import SHIPPED_RECALL, SizeClass, count_found, no_people_yet, read_recall
from yolo_bev_ros.geo.calibration import from_field_of_view
from yolo_bev_ros.records import Detections
from yolo_bev_ros.sources.simulator.camera import Lens, View


def run(*arguments):
    return CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)


@pytest.mark.parametrize("kind", KINDS)
def test_each_weather_is_graded_and_seeded_on_any_size(kind):
    image, weathers = scene(0)[0][:301, :403], parse_weathers([f"{kind}:all"])
    before, damage = image.copy(), [cv2.norm(weather.over(image, 1), image) for weather in weathers]
    assert 0 < damage[0] < damage[1] < damage[2]
    assert np.array_equal(weathers[1].over(image, 1), weathers[1].over(image, 1))
    assert np.array_equal(image, before)
    assert weathers[2].over(image[:1, :3], 0).shape == (1, 3, 3)


def test_moderate_haze_and_dusk_by_hand():
    grey = np.full((64, 64, 3), 128, np.uint8)
    assert (DrawnWeather("haze", "moderate").over(grey, 0) == round(0.4 * 128 + 0.6 * 205)).all()
    dusk = DrawnWeather("dusk", "moderate").over(grey, 0)
    assert (dusk.mean(), dusk.std()) == pytest.approx((255 * (128 / 255) ** 2.5, 4), abs=0.7)


def test_weather_names():
    assert list(map(str, parse_weathers(["Haze, rain:heavy", "haze"]))) == ["haze:moderate", "rain:heavy"]
    assert len(parse_weathers(["all"])) == 22
    for text in ("fog", "haze:2", "", "clear:heavy"):
        with pytest.raises(InputError, match="--weather"):
            parse_weathers([text])


def test_one_box_finds_one_person_and_only_if_it_is_sure():
    boxes = np.array([[0, 0, 10, 10], [1, 0, 11, 10], [50, 0, 80, 9], [90, 0, 95, 5]], float)
    labels = Labels(boxes, ["person"] * 4, np.array([False, False, False, True]), np.ones(4))
    sizes = no_people_yet()
    count_found(sizes, labels, Detections(boxes[[0, 2]], np.array([0.9, 0.5]), np.zeros(2, int), ("person",)), 0.55)
    assert [(size.from_px, size.people, size.found) for size in sizes if size.people] == [(9, 2, 1), (26, 1, 0)]


def test_evaluate_holds_thresholds_in_every_weather_and_feeds_plan(tmp_path):
    report = tmp_path / "report.json"
    options = ["--weather", "haze:light,dark:heavy", "--shrink", 2, "--min", "recall.person=0.6", "--json", report]
    assert run("evaluate", write_drawn_set(tmp_path / "set", 2), *options).exit_code == 1
    summary = json.loads(report.read_text())
    recalls = {weather: metrics["recall.person"] for weather, metrics in summary["by_weather"].items()}
    assert (
        min(recalls["clear"], recalls["haze:light"]) > 0.6 > recalls["dark:heavy"] == summary["thresholds"][0]["value"]
    )
    assert sum(size.people for size in read_recall(report)["clear"]) == 2 * summary["metrics"]["labels.person"]
    assert run("plan", "--fov", 70, "--measured", report).output.count("not reached") == 3, "too few people to tell"
    with pytest.raises(InputError, match="no figures for rain"):
        run("plan", "--fov", 70, "--measured", report, "--weather", "rain")


@pytest.mark.parametrize(
    ("found", "needed_px"),
    [((10, 80, 90, 90), 15), ((80, 50, 90, 90), 25), ((10, 50, 90, 60), 25), ((10, 20, 30, 40), None)],
)
def test_the_needed_length_never_skips_a_size_that_fails(found, needed_px):
    sizes = [SizeClass(from_px=10 * index, people=100, found=count) for index, count in enumerate(found)]
    assert needed_length_px(sizes, 0.7) == needed_px


@given(st.floats(10, 100), st.floats(-90, -25), st.floats(8, 40))
def test_from_the_planned_height_the_simulators_camera_sees_what_was_promised(fov_deg, pitch_deg, needed_px):
    lens = from_field_of_view(fov_deg, 1920, 1080)
    flight = highest_flight(lens, pitch_deg, 1.0, needed_px)
    view = View(Lens(1920, 1080, lens.fx_px), np.zeros(2), flight.height_m, 0.0, pitch_deg)
    middle_m = view.places((960, 540))
    assert math.dist(*view.pixels(middle_m + np.array([(0, -0.5), (0, 0.5)]))) == pytest.approx(needed_px, rel=0.01)
    assert math.dist(*view.places([(0, 540), (1920, 540)])) == pytest.approx(flight.sweep_width_m)


def test_plan_for_the_shipped_model():
    def height_m(*options):
        return int(next(line for line in run("plan", *options).output.splitlines() if "clear" in line).split()[2])

    assert list(read_recall(SHIPPED_RECALL)) == list(map(str, parse_weathers(["all"])))
    assert height_m("--fov", 70, "--size", "3840x2160") == pytest.approx(2 * height_m("--fov", 70), abs=1)
    with pytest.raises(InputError, match="--fov"):
        run("plan")
