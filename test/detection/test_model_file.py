import json
import zipfile
from dataclasses import replace

import pytest

from yolo_bev_ros.detection import Detector, model_file
from yolo_bev_ros.detection.model_file import SHIPPED_MODEL, read_model, write_model
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings.detection import DetectionSettings

VERSION_1 = {
    "format": "yolo-bev-model",
    "version": 1,
    "class_names": ["raft", "person"],
    "levels": [{"stride_px": 8, "anchors_px": [[5, 6], [9, 7]]}],
}


def archive(folder, manifest, members=("lookout.onnx", "detector.onnx")):
    with zipfile.ZipFile(path := folder / "model.yolobev", "w", zipfile.ZIP_DEFLATED) as file:
        file.writestr("manifest.json", json.dumps(manifest))
        for name in members:
            file.writestr(name, name)
    return path


def test_version_1_opens_whatever_was_added_to_it(tmp_path):
    model = read_model(archive(tmp_path, VERSION_1 | {"later": 1}, ("lookout.onnx", "detector.onnx", "later.onnx")))
    assert model.manifest.class_names == ("raft", "person")
    assert model.manifest.levels[0].anchors_px == ((5, 6), (9, 7))
    assert model.graphs == {"lookout": b"lookout.onnx", "detector": b"detector.onnx"}


def test_writing_gives_the_same_bytes_again(shipped, tmp_path):
    write_model(shipped, tmp_path / "copy.yolobev")
    assert (tmp_path / "copy.yolobev").read_bytes() == SHIPPED_MODEL.read_bytes()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"version": 2, "levels": "rearranged"}, "version 2.*upgrade"),
        ({"class_names": ["boat"]}, 'one must be "person"'),
        ({"levels": []}, "levels"),
        ({"levels": [{"stride_px": 4, "anchors_px": [[1e999, 5]]}]}, "finite"),
        ({"format": "other"}, "format"),
    ],
)
def test_a_wrong_manifest_is_explained(tmp_path, change, message):
    with pytest.raises(InputError, match=message):
        read_model(archive(tmp_path, VERSION_1 | change))


@pytest.mark.parametrize(
    "damage",
    [
        pytest.param(lambda content: b"", id="empty"),
        pytest.param(lambda content: content[:5_000_000], id="cut short"),
        pytest.param(lambda content: content[:99_999] + bytes([content[99_999] ^ 1]) + content[100_000:], id="one bit"),
    ],
)
def test_a_damaged_file_is_refused(tmp_path, damage):
    (path := tmp_path / "bad.yolobev").write_bytes(damage(SHIPPED_MODEL.read_bytes()))
    with pytest.raises(InputError, match=r"bad\.yolobev: damaged"):
        Detector(DetectionSettings(model=path))


def test_a_missing_file_or_graph_is_named(tmp_path):
    with pytest.raises(InputError, match=r"absent\.yolobev.*No such file"):
        read_model(tmp_path / "absent.yolobev")
    with pytest.raises(InputError, match=r"detector\.onnx"):
        read_model(archive(tmp_path, VERSION_1, ["lookout.onnx"]))


def test_a_file_past_the_limit_is_not_unpacked(monkeypatch):
    monkeypatch.setattr(model_file, "MAX_MODEL_BYTES", 1 << 20)
    with pytest.raises(InputError, match="1 MB at most"):
        read_model(SHIPPED_MODEL)


def test_graphs_that_cannot_run_or_do_not_fit_the_manifest_fail_at_the_start(shipped, tmp_path):
    with pytest.raises(InputError, match=r"cannot run .*model\.yolobev"):
        Detector(DetectionSettings(model=archive(tmp_path, VERSION_1)))
    for names in (("person", "boat"), ("person", "a", "b", "c")):
        misnamed = replace(shipped, manifest=shipped.manifest.model_copy(update={"class_names": names}))
        with pytest.raises(InputError, match="manifest"):
            Detector(DetectionSettings(precision="fp32", runtime="openvino"), misnamed)
