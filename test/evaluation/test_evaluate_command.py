"""From a simulated bag, through the shipped model, to the table, the JSON and the page."""

import json
from dataclasses import replace
from itertools import takewhile
from unittest.mock import patch

import cv2
import pytest
from scripted import ScriptedDetector
from typer.testing import CliRunner

from benchmarks.browser import CHROMIUM, chromium
from yolo_bev_ros.cli import build_app
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.evaluation.flights import evaluate_recording
from yolo_bev_ros.message_types import header, make
from yolo_bev_ros.outputs.bag_writer import BagWriter
from yolo_bev_ros.outputs.video_writer import VideoWriter
from yolo_bev_ros.records import Origin
from yolo_bev_ros.sources.simulator import Scenario, Simulator, Story
from yolo_bev_ros.watch import Watch

SCENARIO = Scenario(
    1, Story.CROWD, 3, people=2, debris=0, width_px=640, height_px=360, fps=10, person_px=32, sea_state=0
)
SIMULATOR = Simulator(SCENARIO)
TRUTHS = list(SIMULATOR.truths())
FOUND_IN_BAG = []
MARKUP = "<img src=x onerror=alert(1)>[red]"


@pytest.fixture(scope="module")
def bag(tmp_path_factory):
    """With each person's tracker too."""
    folder = tmp_path_factory.mktemp("flight") / "bag"
    with BagWriter(folder) as writer:
        for topic, _, time_s, message in SIMULATOR.messages():
            writer.write(topic, time_s, message)
            for index, person in enumerate(SIMULATOR.truth(time_s).people if topic == "fix" else ()):
                place = {"latitude": person.place[0], "longitude": person.place[1]}
                writer.write(
                    f"dummy{index}/fix", time_s, make("sensor_msgs/msg/NavSatFix", header=header(time_s), **place)
                )
    return folder


class Recalling(ScriptedDetector):
    """Gives again what the real model found in the bag, which spares every other test of that bag a search."""

    def __init__(self, _):
        self.class_names, self._found = FOUND_IN_BAG[0].class_names, iter(FOUND_IN_BAG)

    def detect(self, *_):
        return next(self._found)


@pytest.fixture(scope="module")
def by_topic(bag, tmp_path_factory):
    class Remembering(Detector):
        def detect(self, *arguments):
            FOUND_IN_BAG.append(super().detect(*arguments))
            return FOUND_IN_BAG[-1]

    with patch("yolo_bev_ros.watch.detectors.Detector", Remembering):
        return evaluate(tmp_path_factory.mktemp("out"), bag, "--min", "people_found=2", "--max", "false_alerts=0")


@pytest.fixture
def searched_bag(bag, by_topic):
    with patch("yolo_bev_ros.watch.detectors.Detector", Recalling):
        yield bag


def evaluate(folder, *arguments):
    arguments = ["evaluate", *arguments, "--json", folder / "out.json", "--html", folder / "out.html"]
    ran = CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)
    return ran, json.loads((folder / "out.json").read_text()), folder / "out.html"


def coco_file(folder, step, first_frame=0, scale=1.0):
    images, notes = [], []
    for index, truth in list(enumerate(TRUTHS))[::step]:
        name = f"frame_{index + first_frame:04}.png"
        images.append({"id": 500 - index, "file_name": name, "width": round(640 * scale), "height": round(360 * scale)})
        for person in (each for each in truth.people if each.box_xyxy):
            left, top, right, bottom = (scale * value for value in person.box_xyxy)
            box = [left, top, right - left, bottom - top]
            notes.append({"image_id": 500 - index, "category_id": 9, "bbox": box, "track_id": person.id + MARKUP})
    content = {"images": images, "annotations": notes, "categories": [{"id": 9, "name": "Swimmer"}]}
    (folder / "annotations.json").write_text(json.dumps(content))
    return folder / "annotations.json"


def csv_files(folder, ahead_s=0):
    options = []
    for index in range(2):
        rows = [
            f"{truth.time_s + ahead_s},{truth.people[index].place[0]},{truth.people[index].place[1]}"
            for truth in TRUTHS
        ]
        (folder / f"dummy{index}.csv").write_text("\n".join(["time,lat,lon", *rows]))
        options += ["--truth", folder / f"dummy{index}.csv"]
    return options


def test_a_simulated_bag_is_scored_against_its_own_truth(by_topic):
    ran, summary, _ = by_topic
    metrics = summary["metrics"]
    assert ran.exit_code == 0 and summary["passed"] and summary["simulated"] and "Simulated" in ran.stdout
    assert (metrics["frames"], metrics["people"], metrics["ellipse_coverage"]) == (30, 2, 1)
    assert metrics["ap50.person"] > 0.8 and 0 < metrics["time_to_alert_s"] < 2 and metrics["position_error_m"] < 8


def test_scoring_changes_nothing_that_the_watch_does():
    records = list(takewhile(lambda record: record.time_s < SCENARIO.start_s + 1.5, SIMULATOR.records()))
    with Watch(origin=Origin.REPLAY) as watch:
        alerted = [{each.alert_id for each in result.contacts} - {None} for result in watch.run(records)]
    judged = evaluate_recording(records, SIMULATOR.truth).ship.alerts
    first_frames = {alert_id: next(i for i, ids in enumerate(alerted) if alert_id in ids) for alert_id in alerted[-1]}
    assert first_frames and first_frames == {
        key: SIMULATOR.frame_times_s.index(each.raised_s) for key, each in judged.items()
    }


@pytest.mark.parametrize("kind", ["csv", "topics"])
def test_gps_tracks_give_the_position_error_that_the_truth_topic_gives(searched_bag, by_topic, tmp_path, kind):
    options = [*csv_files(tmp_path, 18), "--truth-offset", 18]
    options = options if kind == "csv" else ["--truth-topic", "dummy0/fix", "--truth-topic", "/dummy1/fix"]
    ran, summary, _ = evaluate(tmp_path, searched_bag, *options, "--min", "ap50=0")
    assert summary["metrics"]["people_found"] == 2
    assert summary["metrics"]["position_error_m"] == pytest.approx(by_topic[1]["metrics"]["position_error_m"], abs=0.05)
    assert ran.exit_code == 1 and summary["thresholds"] == [{"rule": "ap50 >= 0", "value": None, "met": False}]


def test_boxes_on_shrunken_frames_numbered_from_one_score_as_the_truth_topic_does(searched_bag, by_topic, tmp_path):
    _, summary, _ = evaluate(
        tmp_path, searched_bag, "--truth", coco_file(tmp_path, 1, 1, scale=0.5), "--first-frame", 1
    )
    for name in ("ap.person", "people_found", "time_to_alert_s"):
        assert summary["metrics"][name] == pytest.approx(by_topic[1]["metrics"][name])


def test_a_video_is_scored_against_sparse_boxes_and_the_page_shows_it(tmp_path):
    with VideoWriter(tmp_path / "flight.mp4") as video:
        for time_s in SIMULATOR.frame_times_s:
            video.write(SIMULATOR.picture(time_s), time_s)
    content = json.loads(coco_file(tmp_path, 5).read_text())
    content["annotations"][0]["bbox"][:2] = [2, 2]  # one miss and one false box
    (tmp_path / "annotations.json").write_text(json.dumps(content))
    _, summary, page_file = evaluate(tmp_path, tmp_path / "flight.mp4", "--truth", tmp_path / "annotations.json")
    assert summary["metrics"]["people_found"] == 2 and summary["metrics"]["position_error_m"] is None
    if not CHROMIUM:
        pytest.skip("needs Chromium")
    with chromium() as browser:
        page, asked = browser.new_page(), []
        page.on("request", lambda request: asked.append(request.url))
        page.goto(page_file.as_uri())
        assert [url for url in asked if not url.startswith("data:")] == [page_file.as_uri()]
        expected = (MARKUP, "has no box", "False boxes", "A selection of", "2 of 2 people found", "frame by frame")
        assert all(text in page.inner_text("body") for text in expected)
        widths = page.evaluate("[...document.images].map(image => image.naturalWidth)")
        assert len(widths) >= 4 and all(widths) and page.locator("svg polyline").count() >= 3


def test_the_page_maps_the_flight(by_topic):
    page = by_topic[2].read_text()
    assert all(text in page for text in ("Map", "Position error", "true track", "<polygon", "Every threshold is met"))
    assert ">person-1</text>" in page and ">person-2</text>" in page


def test_a_coco_set_needs_all_its_pictures(tmp_path):
    coco_file(tmp_path, 10)
    (tmp_path / "images").mkdir()
    for index in (0, 10, 20):
        with pytest.raises(InputError, match="pictures are missing"):
            evaluate(tmp_path, tmp_path)
        cv2.imwrite(str(tmp_path / f"images/frame_{index:04}.png"), SIMULATOR.picture(TRUTHS[index].time_s))
    ran, summary, _ = evaluate(tmp_path, tmp_path, "--min", "recall.person=0.8", "--max", "false_alerts=9")
    assert [each["met"] for each in summary["thresholds"]] == [True, False] and ran.exit_code == 1


def test_truth_for_another_time_is_an_error_and_not_a_clean_score(searched_bag, tmp_path):
    with pytest.raises(InputError, match=r"from 2026-06-01 13:00:00 UTC.*covers no frame.*2026-06-01 12:00:00 UTC"):
        evaluate(tmp_path, searched_bag, *csv_files(tmp_path, 3600))


def test_a_wrong_truth_topic_lists_what_is_there(searched_bag, tmp_path):
    with pytest.raises(InputError, match="/truth  vision_msgs"):
        evaluate(tmp_path, searched_bag, "--truth-topic", "labels")


def test_only_an_earlier_report_is_overwritten(bag, by_topic, tmp_path):
    for earlier in by_topic[2].parent.iterdir():
        (tmp_path / earlier.name).write_bytes(earlier.read_bytes())
    (results := tmp_path / "results.json").write_text("[]")
    assert evaluate(tmp_path, coco_file(tmp_path, 10), "--results", results)[1]["metrics"]["ap"] == 0
    labels = coco_file(tmp_path, 10).replace(tmp_path / "out.json")
    before = labels.read_bytes()
    with pytest.raises(InputError, match="not overwritten"):
        evaluate(tmp_path, bag, "--truth", labels)
    assert labels.read_bytes() == before


def test_a_failed_model_is_not_scored_as_a_quiet_sea():
    class Failing(ScriptedDetector):
        def detect(self, *_):
            raise RuntimeError("out of memory")

    empty_sea = Simulator(replace(SCENARIO, people=0))
    with pytest.raises(InputError, match="out of memory"):
        evaluate_recording(empty_sea.records(), empty_sea.truth, detector=Failing())


def test_with_nobody_in_the_water_every_alert_is_false(searched_bag, tmp_path):
    ran, summary, _ = evaluate(tmp_path, searched_bag, "--nobody", "--max", "false_alerts_per_hour=1")
    assert summary["metrics"]["false_alerts_per_hour"] == pytest.approx(2 * 3600 / 2.9) and ran.exit_code == 1
    assert "2 false in 3 s" in ran.stdout


def test_one_path_for_both_reports_is_refused(bag, tmp_path):
    arguments = ["evaluate", str(bag), "--json", str(tmp_path / "out"), "--html", f"{tmp_path}/./out"]
    with pytest.raises(InputError, match="a file of its own"):
        CliRunner().invoke(build_app(), arguments, catch_exceptions=False)
