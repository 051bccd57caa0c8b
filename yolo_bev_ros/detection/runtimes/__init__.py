"""The libraries that run the networks, and the choice between them."""

import logging
import os
import platform
from collections.abc import Callable
from typing import NamedTuple, TypeVar

from yolo_bev_ros.detection.model_file import DETECTOR, LOOKOUT, LOOKOUT_INT8, WINDOWS_INT8, Model
from yolo_bev_ros.detection.runtimes import onnx_runtime
from yolo_bev_ros.detection.runtimes.network import Network, Networks
from yolo_bev_ros.detection.runtimes.openvino_cpu import OpenVinoNetwork
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings.detection import DetectionSettings

MAX_DEFAULT_THREADS = 8

Started = TypeVar("Started")

logger = logging.getLogger(__name__)


class Runtime(NamedTuple):
    name: str
    load: Callable[[bytes, int], Network]
    gains_from_int8: bool


_ON_X86 = platform.machine().lower() in ("x86_64", "amd64")
RUNTIMES = {
    "tensorrt": Runtime("TensorRT", lambda graph, _: onnx_runtime.BatchedNetwork(graph, onnx_runtime.TENSORRT), False),
    "cuda": Runtime("CUDA", lambda graph, _: onnx_runtime.BatchedNetwork(graph, onnx_runtime.CUDA), False),
    "openvino": Runtime("OpenVINO CPU", OpenVinoNetwork, _ON_X86),
    "onnxruntime": Runtime("ONNX Runtime CPU", onnx_runtime.ThreadedNetwork, _ON_X86),
}
"""Fastest first."""


def start_networks(model: Model, settings: DetectionSettings, try_out: Callable[[Networks], None]) -> Networks:
    """The networks on the first allowed runtime for which try_out raises nothing."""

    def started(runtime: Runtime, threads: int) -> Networks:
        networks = _load(model, runtime, threads, settings)
        try_out(networks)
        return networks

    return on_first_runtime(settings, started)


def on_first_runtime(settings: DetectionSettings, start: Callable[[Runtime, int], Started]) -> Started:
    """What start gives for the first allowed runtime, and number of threads, for which it raises nothing."""
    failures = []
    for key in _candidates(settings.runtime):
        try:
            started = start(RUNTIMES[key], settings.threads or min(_usable_cores(), MAX_DEFAULT_THREADS))
        except Exception as error:  # each library has its own classes of error
            failures.append(f"{RUNTIMES[key].name}: {_explained(error)}")
        else:
            if failures:
                logger.warning("running on %s, for want of %s", RUNTIMES[key].name, "; ".join(failures))
            return started
    subject = settings.model or "the shipped model"
    raise InputError(f"cannot run {subject} with detection.runtime={settings.runtime}. {'; '.join(failures)}")


def _candidates(choice: str) -> list[str]:
    if choice == "gpu":
        return ["tensorrt", "cuda"]
    if choice == "auto":
        return list(RUNTIMES) if "onnxruntime-gpu" in onnx_runtime.installed_packages() else ["openvino", "onnxruntime"]
    return [choice]


def _load(model: Model, runtime: Runtime, threads: int, settings: DetectionSettings) -> Networks:
    # The int8 networks are calibrated and checked for the cascade only.
    wants_int8 = runtime.gains_from_int8 and settings.precision == "auto" and settings.search == "cascade"
    int8 = wants_int8 and {LOOKOUT_INT8, WINDOWS_INT8} <= model.graphs.keys()
    lookout, detector = (LOOKOUT_INT8, WINDOWS_INT8) if int8 else (LOOKOUT, DETECTOR)
    return Networks(
        runtime.load(model.graphs[lookout], threads),
        runtime.load(model.graphs[detector], threads),
        f"{runtime.name}, {'int8' if int8 else 'fp32'}",
    )


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _explained(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name == "onnxruntime":
        return "ONNX Runtime is not installed (the extra `gpu` adds it for a GPU, `cpu` for the CPU)"
    return " ".join(str(error).split())[-300:]
