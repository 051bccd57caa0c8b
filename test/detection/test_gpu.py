"""The GPU's graphs and bindings. They run on ONNX Runtime's CPU provider, and also on a GPU where there is one."""

import shutil
import sys

import numpy as np
import pytest
from scenes import found_at, swimmers

from yolo_bev_ros.datasets.coco_files import read_coco
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.detection.network import Networks
from yolo_bev_ros.detection.pyramid import scan_in_bands
from yolo_bev_ros.detection.runtimes import gpu, onnx_runtime
from yolo_bev_ros.model.agreement import Agreement
from yolo_bev_ros.settings.detection import DetectionSettings
from yolo_bev_ros.sources.pictures import read_picture

PLACES = [(100, 80), (320, 200), (560, 300)]
HAS_GPU = onnx_runtime.installed_packages() == ["onnxruntime-gpu"] and shutil.which("nvidia-smi")

pytestmark = pytest.mark.skipif(len(onnx_runtime.installed_packages()) != 1, reason="needs the extra `cpu` or `gpu`")


@pytest.fixture(scope="module", params=[onnx_runtime.CPU, *[gpu.CUDA] * bool(HAS_GPU)])
def provider(request):
    return request.param


@pytest.fixture(scope="module")
def in_fp16(provider, shipped):
    lookout = gpu.GpuScanner(provider, shipped.graphs["lookout"], half=True)
    detector = gpu.GpuNetwork(provider, shipped.graphs["detector"], half=True)
    return Detector(DetectionSettings(verifier=False), shipped, Networks(lookout, detector, "fp16"))


def test_batches_keep_their_order_and_drop_their_padding(provider, shipped):
    rng = np.random.default_rng(0)
    images = [rng.integers(0, 255, shape, np.uint8) for shape in [(96, 96, 3)] * 35 + [(600, 640, 3), (96, 96, 3)]]
    answers = list(gpu.GpuNetwork(provider, shipped.graphs["lookout"], half=False)(iter(images)))
    on_cpu = onnx_runtime.ThreadedNetwork(shipped.graphs["lookout"], 2)
    for answer, image in zip(answers, images, strict=True):
        np.testing.assert_allclose(answer, next(on_cpu([image])), atol=0.02)


@pytest.mark.parametrize(("size_px", "levels"), [((631, 357), 3), ((17, 70), 2), ((5, 5), 1), ((3, 90), 0)])
def test_a_frame_shrunk_on_the_gpu_gives_the_same_cells(provider, shipped, size_px, levels):
    image = np.ascontiguousarray(swimmers(PLACES)[: size_px[1], : size_px[0]]) & 0xF0  # so that no mean is rounded
    image.flags.writeable = False
    grids = gpu.GpuScanner(provider, shipped.graphs["lookout"], half=False)(image)
    expected = scan_in_bands(onnx_runtime.ThreadedNetwork(shipped.graphs["lookout"], 1), image)
    assert len(grids) == len(expected) == levels
    for grid, on_cpu, tolerance in zip(grids, expected, (0.02, 0.02, 0.5), strict=False):
        np.testing.assert_allclose(grid, on_cpu, atol=tolerance)


def test_each_frame_gets_its_own_answer_from_the_bound_memory(in_fp16):
    assert [found_at(in_fp16.detect_still(swimmers([place])), PLACES) for place in PLACES] == np.eye(3).tolist()


def test_fp16_finds_the_same_real_people_as_fp32(shared, in_fp16):
    exact, agreement = Detector(DetectionSettings(precision="fp32", verifier=False)), Agreement()
    coco = read_coco(shared / "data/frames/seadronessee-val/annotations.json")
    for image in (read_picture(coco.picture_path(each)) for each in coco.images[::40]):
        agreement.add(exact.detect_still(image), in_fp16.detect_still(image))
    assert agreement.people > 15
    assert (agreement.lost, agreement.added) == (0, 0)


def test_pips_tensorrt_is_loaded_for_its_own_provider_only_and_may_be_absent(shipped, tmp_path, monkeypatch):
    providers = [gpu.TENSORRT, gpu.CUDA]
    monkeypatch.setattr(onnx_runtime.import_onnxruntime(), "get_available_providers", lambda: providers)
    gpu.GpuNetwork(gpu.TENSORRT, shipped.graphs["lookout"], half=True)
    (tmp_path / "tensorrt_libs.py").write_text("raise OSError('it was loaded')")
    monkeypatch.syspath_prepend(tmp_path)
    monkeypatch.delitem(sys.modules, "tensorrt_libs", raising=False)
    gpu.GpuNetwork(gpu.CUDA, shipped.graphs["lookout"], half=True)
    with pytest.raises(OSError, match="it was loaded"):
        gpu.GpuNetwork(gpu.TENSORRT, shipped.graphs["lookout"], half=True)
