"""The libraries that run the networks, and the choice between them."""

import logging
import os
import platform
from collections.abc import Callable
from functools import partial
from typing import Literal, NamedTuple, TypeVar

from yolo_bev_ros.detection.model_file import DETECTOR, LOOKOUT, LOOKOUT_INT8, WINDOWS_INT8, Model
from yolo_bev_ros.detection.network import Network, Networks, Scanner
from yolo_bev_ros.detection.pyramid import scan_in_bands
from yolo_bev_ros.detection.runtimes import gpu, onnx_runtime
from yolo_bev_ros.detection.runtimes.openvino_cpu import OpenVinoNetwork
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings.detection import DetectionSettings

MAX_DEFAULT_THREADS = 8

Started = TypeVar("Started")

logger = logging.getLogger(__name__)


class Runtime(NamedTuple):
    name: str
    fast_precision: Literal["int8", "fp16", "fp32"]
    load: Callable[[bytes, int, bool], Network]
    """From a graph, a number of threads, and whether to compute in fp16."""
    load_lookout: Callable[[bytes, int, bool], Scanner]


def _on_cpu(name: str, network: Callable[[bytes, int], Network]) -> Runtime:
    return Runtime(
        name,
        "int8" if platform.machine().lower() in ("x86_64", "amd64") else "fp32",
        lambda graph, threads, _: network(graph, threads),
        lambda graph, threads, _: partial(scan_in_bands, network(graph, threads)),
    )


def _on_gpu(name: str, provider: str) -> Runtime:
    return Runtime(
        name,
        "fp16",
        lambda graph, _, half: gpu.GpuNetwork(provider, graph, half),
        lambda graph, _, half: gpu.GpuScanner(provider, graph, half),
    )


RUNTIMES = {
    "tensorrt": _on_gpu("TensorRT", gpu.TENSORRT),
    "cuda": _on_gpu("CUDA", gpu.CUDA),
    "openvino": _on_cpu("OpenVINO CPU", OpenVinoNetwork),
    "onnxruntime": _on_cpu("ONNX Runtime CPU", onnx_runtime.ThreadedNetwork),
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
            started = start(RUNTIMES[key], thread_count(settings))
        except Exception as error:  # each library has its own classes of error
            failures.append(f"{RUNTIMES[key].name}: {_explained(error)}")
        else:
            if failures:
                logger.warning("running on %s, for want of %s", RUNTIMES[key].name, "; ".join(failures))
            return started
    subject = settings.model or "the shipped model"
    raise InputError(f"cannot run {subject} with detection.runtime={settings.runtime}. {'; '.join(failures)}")


def thread_count(settings: DetectionSettings) -> int:
    """How many CPU threads a network gets."""
    return settings.threads or min(_usable_cores(), MAX_DEFAULT_THREADS)


def _candidates(choice: str) -> list[str]:
    if choice == "gpu":
        return ["tensorrt", "cuda"]
    if choice == "auto":
        return list(RUNTIMES) if "onnxruntime-gpu" in onnx_runtime.installed_packages() else ["openvino", "onnxruntime"]
    return [choice]


def _load(model: Model, runtime: Runtime, threads: int, settings: DetectionSettings) -> Networks:
    precision = runtime.fast_precision if settings.precision == "auto" else "fp32"
    # The int8 networks are calibrated and checked for the cascade only.
    has_int8 = settings.search == "cascade" and {LOOKOUT_INT8, WINDOWS_INT8} <= model.graphs.keys()
    if precision == "int8" and not has_int8:
        precision = "fp32"
    lookout, detector = (LOOKOUT_INT8, WINDOWS_INT8) if precision == "int8" else (LOOKOUT, DETECTOR)
    return Networks(
        runtime.load_lookout(model.graphs[lookout], threads, precision == "fp16"),
        runtime.load(model.graphs[detector], threads, precision == "fp16"),
        f"{runtime.name}, {precision}",
        runtime.load(model.graphs[lookout], 1, precision == "fp16"),
    )


def _usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def _explained(error: Exception) -> str:
    if isinstance(error, ModuleNotFoundError) and error.name == "onnxruntime":
        return "ONNX Runtime is not installed (the extra `gpu` adds it for a GPU, `cpu` for the CPU)"
    return " ".join(str(error).split())[-300:]
