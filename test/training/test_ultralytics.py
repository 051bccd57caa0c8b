"""The layouts are tried on tiny graphs that really look: each cell of 8 pixels scores by how red and how blue it is."""

import io
import json

import numpy as np
import onnx
import pytest
import torch

from yolo_bev_ros.detection import Detector
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.evaluation.boxes import overlaps
from yolo_bev_ros.settings.detection import DetectionSettings
from yolo_bev_ros.sources.pictures import read_picture

pytestmark = pytest.mark.filterwarnings("ignore")


class ColourSpotter(torch.nn.Module):
    """Its first class is red and its second blue; any others are never seen."""

    def __init__(self, layout, class_count):
        super().__init__()
        self.layout, self.class_count = layout, class_count

    def forward(self, images):
        red, green, blue = torch.nn.functional.avg_pool2d(images, 8).unbind(1)
        ones = torch.ones_like(red)
        x, y = (ones.cumsum(axis) * 8 - 4 for axis in (2, 1))
        scores = [(red - green).relu(), (blue - green).relu(), *[0 * ones] * self.class_count][: self.class_count]
        if self.layout == "v8":
            return torch.stack((x, y, 8 * ones, 8 * ones, *scores), 1).flatten(2)
        if self.layout == "v5":
            return torch.stack((x, y, 8 * ones, 8 * ones, 0.9 * ones, *scores), 3).flatten(1, 2)
        best, class_id = torch.stack(scores).max(0)
        rows = torch.stack((x - 4, y - 4, x + 4, y + 4, best, class_id.float()), 3).flatten(1, 2)
        return rows[:, best.flatten().topk(300).indices]


def export(folder, layout, names, size=(320, 320), dynamic=False, **metadata):
    file, axes = io.BytesIO(), {"images": {0: "batch", 2: "height", 3: "width"}} if dynamic else None
    example = (torch.zeros(1, 3, *size),)
    torch.onnx.export(
        ColourSpotter(layout, len(names)), example, file, input_names=["images"], dynamic_axes=axes, dynamo=False
    )
    model = onnx.load_from_string(file.getvalue())
    onnx.helper.set_model_props(model, {"stride": "32", "names": str(dict(enumerate(names))), **metadata})
    onnx.save(model, folder / "theirs.onnx")
    return folder / "theirs.onnx"


def sea(height_px, width_px, red_xyxy, blue_xyxy):
    image = np.full((height_px, width_px, 3), 60, np.uint8)
    for (left, top, right, bottom), colour in ((red_xyxy, (0, 0, 255)), (blue_xyxy, (255, 0, 0))):
        image[top:bottom, left:right] = colour
    return image


@pytest.mark.parametrize("runtime", ["openvino", "onnxruntime"])
@pytest.mark.parametrize(
    ("layout", "names", "metadata", "told"),
    [
        ("v5", ["person"], {}, "v5"),
        ("v5", ["Swimmer", "jetski", *(f"thing {index}" for index in range(78))], {}, "v5"),
        ("v8", ["person", "boat"], {"task": "detect", "end2end": "False"}, "v8/11"),
        ("e2e", ["person", "boat"], {"task": "detect", "end2end": "True"}, "end-to-end"),
        ("e2e", ["person"], {"task": "detect", "end2end": "False", "args": "{'nms': True}"}, "end-to-end"),
    ],
)
def test_each_layout_whole_and_sliced(tmp_path, runtime, layout, names, metadata, told):
    path = export(tmp_path, layout, names, **metadata)
    cases = {"whole": ([400, 32, 416, 48], [64, 160, 80, 176]), "sliced": ([600, 32, 608, 40], [64, 160, 72, 168])}
    for search, (red, blue) in cases.items():
        detector = Detector(DetectionSettings(model=path, search=search, runtime=runtime, verifier=False))
        found = detector.detect_still(sea(320, 640, red, blue), 0.8)
        expected = {"person": red, "boat": blue} if len(names) > 1 else {"person": red}
        assert dict(zip(found.names, found.boxes_xyxy.round().tolist(), strict=True)) == expected
        assert detector.runtime.endswith(f"YOLO {told}, {search}")


@pytest.mark.parametrize("runtime", ["openvino", "onnxruntime"])
@pytest.mark.parametrize("shape", [{"dynamic": True}, {"size": (224, 352)}])
def test_any_input_size_with_a_class_map(tmp_path, runtime, shape):
    path, red = export(tmp_path, "v8", ["mob", "gull"], **shape), [96, 32, 104, 40]
    with pytest.raises(InputError, match=r"detection\.class_map"):
        Detector(DetectionSettings(model=path))
    detector = Detector(DetectionSettings(model=path, runtime=runtime, class_map="mob=person, gull=ignore"))
    found = detector.detect(sea(224, 160, red, [8, 8, 16, 16]), min_score=0.8)
    assert (found.names, found.boxes_xyxy.round().tolist()) == (["person"], [red])
    assert "sliced" in detector.runtime
    assert not detector.detect(np.zeros((1, 1, 3), np.uint8))


@pytest.mark.parametrize(
    ("metadata", "message"),
    [
        ({"task": "segment"}, "plain detection"),
        ({"head": "RTDETRDecoder"}, "RT-DETR"),
        ({"names": "{0: 'person'}"}, "no known layout"),
        ({"names": "{0: person"}, "damaged"),
    ],
)
def test_what_would_be_misread_is_refused(tmp_path, metadata, message):
    path = export(tmp_path, "v8", ["person", "boat"])
    model = onnx.load(path)
    onnx.helper.set_model_props(model, {"names": "{0: 'person', 1: 'boat'}", **metadata})
    onnx.save(model, path)
    with pytest.raises(InputError, match=message):
        Detector(DetectionSettings(model=path))
    path.write_bytes(path.read_bytes()[:200])
    with pytest.raises(InputError, match="damaged"):
        Detector(DetectionSettings(model=path))


def test_a_real_export_finds_real_swimmers(shared):
    folder = shared / "data" / "frames" / "seadronessee-extra"
    coco = json.loads((folder / "annotations.json").read_text())
    people = [each for each in coco["annotations"] if (each["image_id"], each["category_id"]) == (1, 1)]
    true_xyxy = np.array([[x, y, x + width, y + height] for x, y, width, height in (each["bbox"] for each in people)])
    detector = Detector(DetectionSettings(model=shared / "peers" / "yolo11n.onnx"))
    found = detector.detect_still(read_picture(folder / coco["images"][0]["file_name"]))
    best_ious = overlaps(found.boxes_xyxy[found.is_person], true_xyxy, np.zeros(len(people), bool)).max(0)
    assert np.mean(best_ious > 0.5) >= 0.8
