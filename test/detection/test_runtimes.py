import os
import shutil
import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scenes import found_at, swimmers

from yolo_bev_ros.datasets.coco_files import read_coco
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.detection.runtimes import gpu, onnx_runtime
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.model.agreement import Agreement
from yolo_bev_ros.settings.detection import DetectionSettings
from yolo_bev_ros.sources.pictures import read_picture

PLACES = [(100, 80), (320, 200), (560, 300)]
needs_onnxruntime = pytest.mark.skipif(
    onnx_runtime.installed_packages() != ["onnxruntime"], reason="needs the extra `cpu`"
)


def pretend_installed(monkeypatch, folder, package):
    info = folder / f"{package.replace('-', '_')}-1.0.dist-info"
    info.mkdir()
    (info / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {package}\nVersion: 1.0\n")
    monkeypatch.syspath_prepend(folder)


@needs_onnxruntime
def test_both_runtimes_give_the_same_boxes_and_say_who_they_are():
    one, other = (
        Detector(DetectionSettings(runtime=name, precision="fp32", verifier=False))
        for name in ("openvino", "onnxruntime")
    )
    assert (one.runtime, other.runtime) == ("OpenVINO CPU, fp32", "ONNX Runtime CPU, fp32")
    expected, found = one.detect_still(swimmers(PLACES)), other.detect_still(swimmers(PLACES))
    assert found_at(found, PLACES) == [1, 1, 1]
    np.testing.assert_allclose(found.boxes_xyxy, expected.boxes_xyxy, atol=0.05)
    np.testing.assert_allclose(found.scores, expected.scores, atol=1e-3)


@pytest.mark.parametrize("runtime", ["openvino", pytest.param("onnxruntime", marks=needs_onnxruntime)])
def test_int8_finds_the_same_real_people_as_fp32(shared, runtime):
    exact = Detector(DetectionSettings(precision="fp32", verifier=False))
    fast = Detector(DetectionSettings(runtime=runtime, verifier=False))
    if "int8" not in fast.runtime:
        pytest.skip("this machine does not use int8")
    coco, agreement = read_coco(shared / "data/frames/seadronessee-val/annotations.json"), Agreement()
    for image in (read_picture(coco.picture_path(each)) for each in coco.images[::10]):
        agreement.add(exact.detect_still(image), fast.detect_still(image))
    assert agreement.people > 80
    assert (agreement.lost, agreement.added) == (0, 0)


@pytest.mark.skipif(bool(shutil.which("nvidia-smi")), reason="this machine may have a GPU")
@pytest.mark.parametrize("runtime", ["gpu", "cuda", "tensorrt"])
def test_asking_for_a_gpu_and_getting_none_is_an_error(runtime):
    with pytest.raises(InputError, match=f"detection.runtime={runtime}.*(CUDA|TensorRT)"):
        Detector(DetectionSettings(runtime=runtime))


@needs_onnxruntime
@pytest.mark.filterwarnings("ignore:Specified provider")
def test_a_silent_fall_back_to_the_cpu_is_caught(monkeypatch):
    """As when the GPU package is installed but its driver is not."""
    library = onnx_runtime.import_onnxruntime()
    monkeypatch.setattr(library, "get_available_providers", lambda: [gpu.CUDA, onnx_runtime.CPU])
    with pytest.raises(InputError, match="CUDAExecutionProvider did not start"):
        Detector(DetectionSettings(runtime="cuda"))


@needs_onnxruntime
def test_both_onnxruntime_packages_together_are_named_with_the_cure(monkeypatch, tmp_path, caplog):
    pretend_installed(monkeypatch, tmp_path, "onnxruntime-gpu")
    with pytest.raises(InputError, match="pip uninstall -y onnxruntime onnxruntime-gpu"):
        Detector(DetectionSettings(runtime="gpu"))
    assert Detector(DetectionSettings(precision="fp32")).runtime == "OpenVINO CPU, fp32"
    assert "both installed" in caplog.text


@needs_onnxruntime
def test_either_library_serves_without_the_other(monkeypatch):
    with monkeypatch.context() as patch:
        patch.setitem(sys.modules, "openvino", None)
        assert Detector().runtime.startswith("ONNX Runtime CPU")
    monkeypatch.setitem(sys.modules, "onnxruntime", None)
    assert Detector(DetectionSettings(precision="fp32")).runtime.startswith("OpenVINO CPU")
    with pytest.raises(InputError, match="the extra `gpu`"):
        Detector(DetectionSettings(runtime="onnxruntime"))


def test_a_model_without_int8_runs_in_fp32(shipped):
    plain = replace(shipped, graphs={name: shipped.graphs[name] for name in ("lookout", "detector")})
    assert Detector(model=plain).runtime.endswith("fp32")


SEARCH_ON_EVERY_RUNTIME = """
import importlib.util, sys
import numpy as np
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.settings.detection import DetectionSettings
for runtime in filter(importlib.util.find_spec, ("openvino", "onnxruntime")):
    Detector(DetectionSettings(runtime=runtime, precision="fp32")).detect(np.zeros((64, 64, 3), np.uint8))
assert "torch" not in sys.modules
"""
PRINT_NETWORK_EVENTS = """
import sys
sys.addaudithook(lambda event, _: event in ("socket.connect", "socket.getaddrinfo", "socket.sendto") and print(event))
"""


def test_a_run_opens_no_connection_and_leaves_no_identifier(tmp_path):
    # The libraries stay silent by themselves where they see variables such as CI, so those are left out.
    environment = {"HOME": str(tmp_path), "PATH": os.environ["PATH"], "PYTHONPATH": os.pathsep.join(sys.path)}
    command = [sys.executable, "-u", "-c", PRINT_NETWORK_EVENTS + SEARCH_ON_EVERY_RUNTIME]
    trace = tmp_path.with_name(f"{tmp_path.name}.trace")
    if shutil.which("strace"):  # it also sees what native code does
        command = ["strace", "-f", "--seccomp-bpf", "-e", "trace=socket", "-o", str(trace), *command]
    run = subprocess.run(command, env=environment, capture_output=True, text=True, timeout=300, check=False)
    assert (run.returncode, run.stdout) == (0, ""), run.stderr
    assert not trace.exists() or "AF_INET" not in trace.read_text()
    assert list(tmp_path.iterdir()) == []
