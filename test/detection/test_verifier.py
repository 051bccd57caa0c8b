"""The shipped verifier, on stills."""

from dataclasses import replace

import numpy as np
import pytest
from scenes import found_at, swimmers, water

from yolo_bev_ros.datasets.sets import read_sets
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.detection.model_file import SHIPPED_MODEL, VerifierHead, read_model, write_model
from yolo_bev_ros.detection.verifier import Verifier
from yolo_bev_ros.detection.verifier.crops import cut_crop
from yolo_bev_ros.detection.verifier.stills import verified
from yolo_bev_ros.evaluation.centres import CentreScorer
from yolo_bev_ros.records import Detections
from yolo_bev_ros.settings.detection import DetectionSettings

PLACE = (100, 80)
PICTURE = swimmers([PLACE])
ON_SWIMMER, ON_WATER = np.array((86.0, 68, 114, 92)), np.array((300.0, 200, 328, 224))


def boxes(*rows, class_id=0):
    """Rows of a box and its score."""
    boxes_xyxy, scores = map(np.array, zip(*rows, strict=True))
    return Detections(boxes_xyxy, scores, np.full(len(rows), class_id), ("person", "boat"))


@pytest.mark.parametrize("runtime", ["openvino", "onnxruntime"])
def test_it_lifts_a_swimmer_and_lowers_water_on_each_runtime(runtime):
    pytest.importorskip(runtime)
    found = verified(PICTURE, boxes((ON_WATER, 0.7), (ON_SWIMMER, 0.4)), Verifier(DetectionSettings(runtime=runtime)))
    assert found.scores[0] < 0.3 and found.scores[1] > 0.55


def test_it_lifts_no_second_box_on_one_person_and_leaves_other_classes_alone(detector):
    found = verified(PICTURE, boxes((ON_SWIMMER, 0.6), (ON_SWIMMER + 3, 0.1)), detector.verifier)
    assert found.scores[0] > 0.6 and found.scores[1] <= 0.1
    assert verified(PICTURE, boxes((ON_WATER, 0.7), class_id=1), detector.verifier).scores == [0.7]


@pytest.mark.parametrize("box_xyxy", [(0, 0, 0, 0), (0, 0, 640, 360), (639, 359, 640, 360), (-50, -50, 5000, 1)])
def test_any_box_gives_a_crop(box_xyxy):
    assert cut_crop(water(), np.array(box_xyxy, float)).shape == (128, 128, 3)


def test_beyond_the_frame_a_crop_is_plain():
    crop = cut_crop(PICTURE[: PLACE[1] + 4], ON_SWIMMER)
    assert len(np.unique(crop[72:].reshape(-1, 3), axis=0)) == 1
    assert (crop[:68] == cut_crop(PICTURE, ON_SWIMMER)[:68]).all()


def test_a_broken_verifier_leaves_the_scores_of_the_search_and_says_so(tmp_path, caplog):
    (tmp_path / "network.onnx").write_bytes(b"not a network")
    broken, off = (Detector(DetectionSettings(**each)) for each in ({"verifier_folder": tmp_path}, {"verifier": False}))
    found = broken.detect_still(PICTURE)
    assert found.scores.tolist() == off.detect_still(PICTURE).scores.tolist() and found_at(found, [PLACE]) == [1]
    assert "the verifier failed" in caplog.text


@pytest.mark.parametrize("fits", [True, False])
def test_a_head_travels_in_the_model_file_and_applies_only_to_its_own_network(detector, tmp_path, caplog, fits):
    crops, model = [cut_crop(PICTURE, ON_SWIMMER)], read_model(SHIPPED_MODEL)
    (reading,) = detector.verifier.read(crops)
    head = VerifierHead(network_sha256=detector.verifier.sha256 * fits, weights=(0.0,) * len(reading[1:]), bias=-3)
    write_model(replace(model, manifest=model.manifest.model_copy(update={"verifier_head": head})), tmp_path / "m")
    refitted = Verifier(DetectionSettings(), read_model(tmp_path / "m").manifest.verifier_head)
    assert refitted.logits(crops) == pytest.approx(reading[0] - 3 * fits)
    assert ("another verifier" in caplog.text) != fits


def test_real_swimmers_in_wakes_are_found_better_with_it(shared, detector):
    frames = read_sets([shared / "data" / "northsea" / "wakes"], detector.class_names).frames[::5]
    scorers = {detector: CentreScorer(0.55), Detector(DetectionSettings(verifier=False)): CentreScorer(0.55)}
    for image, labels in (frame.load() for frame in frames):
        for each, scorer in scorers.items():
            scorer.add("", labels, each.detect_still(image))
    with_it, without = (scorer.metrics() for scorer in scorers.values())
    assert with_it["centre_recall"] > without["centre_recall"] and with_it["centre_false"] <= without["centre_false"]
