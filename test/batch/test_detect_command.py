import json
import sys
from functools import cache
from pathlib import Path

import av
import cv2
import numpy as np
import pytest
from PIL import Image as Pillow
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval
from scenes import swimmers, water

from yolo_bev_ros import cli
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.outputs.video_writer import VideoWriter

started_once = cache(Detector)


@pytest.fixture
def detect(tmp_path, monkeypatch, capsys):
    """Runs the command in a scratch folder; gives its status and all that it printed."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("yolo_bev_ros.batch.job.Detector", started_once)

    def run(*arguments, precision="fp32"):  # fp32 starts sooner
        monkeypatch.setattr(sys, "argv", ["yolo-bev", "detect", f"--set=detection.precision={precision}", *arguments])
        with pytest.raises(SystemExit) as ended:
            cli.main()
        return ended.value.code, " ".join("".join(capsys.readouterr()).split())

    return run


def save(name, *places_xy):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_bytes(cv2.imencode(Path(name).suffix, swimmers(places_xy))[1].tobytes())


def people(results_name, key):
    """The centres of the sure boxes, to the nearest 50 pixels."""
    sure = [each for each in json.loads(Path(results_name).read_text()) if each["score"] > 0.6]
    return [
        (each[key], *(round((each["bbox"][i] + each["bbox"][i + 2] / 2) / 50) * 50 for i in (0, 1))) for each in sure
    ]


def annotations(images, categories=((7, "Swimmer"), (3, "boat"))):
    content = {"images": images, "categories": [{"id": number, "name": name} for number, name in categories]}
    Path("labels.json").write_text(json.dumps(content))


def test_inputs_of_one_name_each_get_their_own_picture(detect):
    save("a/frame.jpg", (100, 100))
    save("a/frame.PNG", (200, 100))
    save("b/sjø 1/frame.jpg", (300, 200))
    Path("a/notes.txt").write_text("calm")
    Path("a/._frame.jpg").write_text("left by macOS")
    status, output = detect("a", "b", "a/frame.jpg")
    assert (status, "3/3" in output, "OpenVINO CPU" in output) == (0, True, True)
    assert people("detections/results.json", "file_name") == [
        ("a/frame.PNG", 200, 100),
        ("a/frame.jpg", 100, 100),
        ("b/sjø 1/frame.jpg", 300, 200),
    ]
    drawn = sorted(str(path.relative_to("detections/annotated")) for path in Path("detections").rglob("*.jpg"))
    assert drawn == ["a/frame.jpg", "a/frame_2.jpg", "b/sjø 1/frame.jpg"]
    assert cv2.absdiff(cv2.imread("detections/annotated/a/frame_2.jpg"), cv2.imread("a/frame.jpg")).max() > 100
    assert len(COCO("detections/results_images.json").loadRes("detections/results.json").anns) >= 3

    assert detect(".")[0] == 0
    assert len(people("detections_2/results.json", "file_name")) == 3


def test_unreadable_files_are_named_and_the_rest_go_on(detect):
    save("in/z.jpg", (100, 100))
    Path("in/cut.jpg").write_bytes(Path("in/z.jpg").read_bytes()[:2000])
    Path("in/empty.png").touch()
    Path("in/text.mp4").write_text("no video")
    Pillow.new("1", (13_000, 13_000)).save("in/huge.png")
    status, output = detect("in", "absent.jpg", "--out", "out")
    assert status == 1
    for part in ("cut.jpg", "empty.png", "text.mp4", "absent.jpg: no such file", "160 megapixels", "problems: 5"):
        assert part in output
    assert people("out/results.json", "file_name") == [("in/z.jpg", 100, 100)]


def test_a_video_gives_results_by_frame_and_an_annotated_video(detect):
    with VideoWriter(Path("flight.mp4")) as writer:
        for index, image in enumerate((swimmers([(100, 100)]), water(), swimmers([(300, 200)]))):
            writer.write(image, index / 30)
    Path("flight.srt").write_text("1\nnot needed, and not readable", "utf-16")
    status, output = detect("flight.mp4", "--out", "found.json")
    assert (status, "3/3" in output) == (0, True)
    assert people("found.json", "frame_no") == [(0, 100, 100), (2, 300, 200)]
    with av.open("found_annotated/flight.mp4") as video:
        assert len(list(video.decode(video=0))) == 3


@pytest.mark.parametrize("paths", [["pictures"], []])
def test_coco_ids_are_kept_and_low_scores_written(detect, paths):
    save("pictures/one/1.png", (100, 100))
    save("pictures/two/1.png", (300, 200))
    folder = "" if paths else "pictures/"
    annotations([{"id": 90, "file_name": f"{folder}two\\1.png"}, {"id": "x", "file_name": f"{folder}one/1.png"}])
    assert detect(*paths, "--coco", "labels.json", "--out", "results.json", "--no-pictures")[0] == 0
    assert people("results.json", "image_id") == [(90, 300, 200), ("x", 100, 100)]
    assert {category for category, *_ in people("results.json", "category_id")} == {7}
    results = json.loads(Path("results.json").read_text())
    assert 0.01 <= min(each["score"] for each in results) < 0.25
    assert sorted(path.name for path in Path().iterdir()) == ["labels.json", "pictures", "results.json"]


def test_pictures_and_annotations_that_do_not_match_are_named(detect):
    for name in ("one/1.png", "one/extra.png", "one/small.png"):
        save(f"pictures/{name}", (100, 100))
    images = [{"id": 1, "file_name": "two/1.png"}, {"id": 2, "file_name": "one/1.png"}]
    annotations([*images, {"id": 3, "file_name": "small.png", "width": 1280, "height": 720}])
    status, output = detect("pictures", "--coco", "labels.json", "--out", "results.json")
    assert status == 1
    for part in ("extra.png: no single image", "two/1.png: in labels.json", "annotations say 1280 x 720"):
        assert part in output
    assert people("results.json", "image_id") == [(2, 100, 100)]


@pytest.mark.parametrize(("size_px", "place"), [((640, 360), (100, 50)), ((360, 640), (300, 100))])
def test_a_turned_photograph_is_read_the_way_it_was_labelled(detect, size_px, place):
    exif = Pillow.Exif()
    exif[0x112] = 6
    Pillow.fromarray(np.ascontiguousarray(swimmers([(100, 50)])[..., ::-1])).save("turned.jpg", exif=exif, quality=95)
    annotations([{"id": 1, "file_name": "turned.jpg", "width": size_px[0], "height": size_px[1]}])
    assert detect("--coco", "labels.json", "--out", "results.json")[0] == 0
    assert people("results.json", "image_id") == [(1, *place)]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--coco", "labels.json", "--out", "labels.json"], "not overwritten"),
        (["annotated", "--out", "."], "holds inputs"),
        (["1.jpg", "--out", "."], "not from an earlier run"),
        (["1.jpg", "--out", "1.jpg"], "expected a folder"),
        (["1.jpg", "--search", "fast"], "'cascade', 'whole' or 'sliced'"),
        (["absent"], "absent: no such file"),
        ([], "name a picture"),
    ],
)
def test_a_wrong_command_changes_no_file(detect, arguments, message):
    save("1.jpg", (100, 100))
    save("annotated/1.jpg", (200, 100))
    annotations([{"id": 1, "file_name": "1.jpg"}])
    before = {path: path.read_bytes() for path in Path().rglob("*.*")}
    status, output = detect(*arguments)
    assert (status, message in output) == (2, True)
    assert {path: path.read_bytes() for path in Path().rglob("*.*")} == before


def test_results_on_a_real_test_flight_score_well_in_pycocotools(detect, shared):
    truth = COCO(labels := shared / "data/frames/seadronessee-val/annotations.json")
    images = [image for image in truth.dataset["images"] if "Z30_DJI003" in image["group"]][::5]
    paths = [str(labels.parent / image["file_name"]) for image in images]
    assert detect(*paths, "--coco", str(labels), "--out", "results.json", "--no-pictures", precision="auto")[0] == 0
    scorer = COCOeval(truth, truth.loadRes("results.json"), "bbox")
    scorer.params.imgIds, scorer.params.catIds = [image["id"] for image in images], [1]
    scorer.evaluate()
    scorer.accumulate()
    scorer.summarize()
    assert scorer.stats[1] > 0.85
