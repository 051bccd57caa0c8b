import json
import tracemalloc

import numpy as np
import pytest
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from yolo_bev_ros.datasets.coco_files import read_coco
from yolo_bev_ros.datasets.labels import Labels
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.evaluation.boxes import BoxScorer
from yolo_bev_ros.evaluation.coco_sets import evaluate_pictures, evaluate_results
from yolo_bev_ros.evaluation.gallery import MOST_EXAMPLES, Gallery
from yolo_bev_ros.evaluation.metrics import Threshold, box_metrics
from yolo_bev_ros.records import Detections

STATS = {"ap": 0, "ap50": 1, "ap75": 2, "ap_small": 3, "ap_medium": 4, "ap_large": 5}
STATS |= {"ar": 8, "ar_small": 9, "ar_medium": 10, "ar_large": 11}
CATEGORIES = {7: "Swimmer", 3: "boat", 12: "jetski", 40: "never labelled"}


def pycocotools_metrics(annotations, results, category_id=None):
    truth = COCO(str(annotations))
    scorer = COCOeval(truth, truth.loadRes(str(results)), "bbox")
    scorer.params.catIds = [category_id] if category_id else scorer.params.catIds
    scorer.evaluate(), scorer.accumulate(), scorer.summarize()
    return {name: None if scorer.stats[index] < 0 else scorer.stats[index] for name, index in STATS.items()}


def random_set(folder, seed):
    """Crowded, with crowds, equal scores, equal overlaps, sizes on the borders and over 100 boxes in a picture."""
    rng, notes, results = np.random.default_rng(seed), [], []
    image_ids = rng.permutation(200)[:14].tolist()
    for image_id in image_ids[1:]:
        for _ in range(rng.integers(0, 12)):
            box = [*rng.integers(0, 12, 2).tolist(), *[int(rng.choice((10, 12, 30, 32, 34, 96, 110)))] * 2]
            note = {"image_id": image_id, "category_id": int(rng.choice((7, 7, 3, 12))), "bbox": box}
            area = box[2] * box[3] * rng.choice((1, 0.7))
            notes.append(note | {"id": len(notes) + 1, "area": area, "iscrowd": int(rng.random() < 0.15)})
            for _ in range(rng.integers(0, 3)):
                results.append(note | {"bbox": (box + rng.integers(-2, 3, 4) * rng.integers(2)).tolist()})
    for image_id, count in zip(image_ids, (3, 300, 8, 8), strict=False):
        for box in rng.uniform(1, 120, (count, 4)).tolist():
            results.append({"image_id": image_id, "category_id": int(rng.choice((7, 7, 3, 40))), "bbox": box})
    content = {
        "info": {},
        "images": [{"id": each, "file_name": f"{each}.jpg"} for each in image_ids],
        "categories": [{"id": each, "name": name} for each, name in CATEGORIES.items()],
        "annotations": notes,
    }
    (folder / "annotations.json").write_text(json.dumps(content))
    (folder / "results.json").write_text(json.dumps([each | {"score": round(rng.random(), 1)} for each in results]))
    return folder / "annotations.json", folder / "results.json"


@pytest.mark.parametrize("seed", range(8))
def test_scores_equal_those_of_pycocotools(tmp_path, seed):
    annotations, results = random_set(tmp_path, seed)
    metrics = evaluate_results(read_coco(annotations), results).metrics
    for suffix, category_id in (("", None), (".person", 7), (".jetski", 12)):
        expected = pycocotools_metrics(annotations, results, category_id)
        assert {name: metrics[name + suffix] for name in STATS} == pytest.approx(expected, abs=1e-9)


def test_real_frames_score_as_pycocotools_scores_the_same_boxes(shared, tmp_path):
    from yolo_bev_ros.datasets.coco_files import coco_results
    from yolo_bev_ros.detection import Detector
    from yolo_bev_ros.sources.pictures import read_picture

    folder = shared / "data/frames/seadronessee-val"
    content = json.loads((folder / "annotations.json").read_text())
    content["images"] = [image for image in content["images"] if "Z30" in image["group"]][::25]
    kept = {image["id"] for image in content["images"]}
    content |= {"info": {}, "annotations": [each for each in content["annotations"] if each["image_id"] in kept]}
    (annotations := tmp_path / "annotations.json").write_text(json.dumps(content))
    coco, detector, folders, results = read_coco(annotations), Detector(), [folder, folder / "images"], []
    for image in coco.images:
        found = detector.detect_still(read_picture(coco.picture_path(image, folders)), 0.01)
        results += coco_results(found, image.id, coco.category_of_class(detector.class_names))
    (tmp_path / "results.json").write_text(json.dumps(results))
    metrics = evaluate_pictures(coco, folders=folders, detector=detector).metrics
    expected = pycocotools_metrics(annotations, tmp_path / "results.json")
    assert {name: metrics[name] for name in STATS} == pytest.approx(expected, abs=2e-3)
    assert metrics["ap50.person"] > 0.5 and metrics["frames_per_second"] > 0


def one_picture():
    """Of three people one is found, one only faintly, and one not; one box is false and one is on a crowd."""
    true = np.array([(0, 0, 10, 10), (20, 0, 30, 10), (40, 0, 50, 10), (100, 100, 200, 200)], float)
    found = np.array([true[0], (70, 0, 80, 10), (120, 120, 130, 130), true[1]])
    labels = Labels(true, ["person"] * 4, np.array([False, False, False, True]), np.full(4, 100.0))
    return labels, Detections(found, np.array([0.9, 0.8, 0.7, 0.1]), np.zeros(4, np.int64), ("person",))


def test_precision_recall_and_mistakes_are_at_the_working_score():
    scorer = BoxScorer(0.25)
    mistakes = scorer.add(*one_picture())
    assert mistakes.missed.tolist() == [False, True, True, False]
    assert mistakes.false.tolist() == [False, True, False, False]
    metrics = box_metrics(scorer)
    assert [metrics[name] for name in ("precision", "recall", "false_per_frame", "labels")] == [0.5, 1 / 3, 1, 3]


def test_a_long_recording_costs_a_few_bytes_a_box():
    scorer, gallery, picture = BoxScorer(0.25), Gallery(), np.zeros((200, 200, 3), np.uint8)

    def add(scenes):
        for scene in scenes:
            gallery.add(scene, "", lambda: picture, *one_picture(), scorer.add(*one_picture()))

    add(range(100))
    tracemalloc.start()
    add(range(100, 1100))
    kept_bytes, _ = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert kept_bytes < 4000 * 60 and len(gallery.missed) == len(gallery.false) == MOST_EXAMPLES


@pytest.mark.parametrize(
    "results, cause",
    [
        ('{"annotations": []}', "not a list"),
        ('[{"image_id": 999, "category_id": 7, "bbox": [0, 0, 1, 1], "score": 1}]', "no image with the id 999"),
        ('[{"image_id": 1, "category_id": 7, "bbox": [0, 0, 1], "score": 1}]', "0.bbox"),
    ],
)
def test_results_of_another_set_or_form_are_refused(tmp_path, results, cause):
    annotations, path = random_set(tmp_path, 0)
    path.write_text(results)
    with pytest.raises(InputError, match=cause):
        evaluate_results(read_coco(annotations), path)


def test_thresholds():
    metrics = {"ap50.person": 0.9, "false_alerts": 0, "position_error_m": None}
    assert Threshold.parse("AP50.person = 90%", at_least=True).met_by(metrics)
    assert not Threshold.parse("ap50.person=0.91", at_least=True).met_by(metrics)
    assert Threshold.parse("false_alerts=0", at_least=False).met_by(metrics)
    for unmeasured in ("position_error_m=99", "ap.boat=1"):
        assert not Threshold.parse(unmeasured, at_least=False).met_by(metrics)
    for wrong in ("ap50", "ap50=nan", "ap5=1", "people.boat=1"):
        with pytest.raises(InputError):
            Threshold.parse(wrong, at_least=True)
