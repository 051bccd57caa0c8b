"""Networks through ONNX Runtime: on the CPU, or on an NVIDIA GPU with CUDA or TensorRT."""

import hashlib
import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache, partial
from importlib import metadata
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import numpy as np

from yolo_bev_ros.detection.runtimes.network import SHAPES_KEPT, Cells
from yolo_bev_ros.detection.usage_statistics import switch_off_usage_statistics
from yolo_bev_ros.records import Image

CPU, CUDA, TENSORRT = "CPUExecutionProvider", "CUDAExecutionProvider", "TensorrtExecutionProvider"
PACKAGES = ("onnxruntime", "onnxruntime-gpu")
GPU_BATCH_PIXELS = 32 * 96 * 96
MAX_GPU_BATCH = 32


def installed_packages() -> list[str]:
    return [name for name in PACKAGES if any(metadata.distributions(name=name))]


def import_onnxruntime() -> Any:
    if len(installed_packages()) > 1:
        raise RuntimeError(
            "onnxruntime and onnxruntime-gpu are both installed, and they overwrite each other's files: run "
            "`pip uninstall -y onnxruntime onnxruntime-gpu`, then install the one that you want"
        )
    switch_off_usage_statistics()
    import onnxruntime

    return onnxruntime


class ThreadedNetwork:
    """For the CPU: each thread takes whole images, and none spins while it waits."""

    def __init__(self, graph: bytes, threads: int):
        self.streams = threads
        self._for_shape = lru_cache(SHAPES_KEPT)(partial(_open_session, import_onnxruntime(), graph, CPU))
        self._pool = ThreadPoolExecutor(threads, "onnxruntime")

    def __call__(self, images: Iterable[Image]) -> Iterator[Cells]:
        running: deque[Future[Any]] = deque()
        for image in images:
            running.append(self._pool.submit(self._for_shape((1, *image.shape)).run, None, {"images": image[None]}))
            if len(running) >= 4 * self.streams:
                yield running.popleft().result()[0][0]
        for future in running:
            yield future.result()[0][0]


class BatchedNetwork:
    """For a GPU: images go in batches, padded to one size for each shape, so that one engine serves every frame."""

    streams = 1

    def __init__(self, graph: bytes, provider: str):
        onnxruntime = import_onnxruntime()
        if provider not in onnxruntime.get_available_providers():
            raise RuntimeError(f"this ONNX Runtime has no {provider}: it needs the package onnxruntime-gpu instead")
        if provider != CPU and hasattr(onnxruntime, "preload_dlls"):
            onnxruntime.preload_dlls()  # finds CUDA and cuDNN where pip put them
        self._for_shape = lru_cache(SHAPES_KEPT)(partial(_open_session, onnxruntime, graph, provider))

    def __call__(self, images: Iterable[Image]) -> Iterator[Cells]:
        for shape, alike in groupby(images, key=np.shape):
            size = 1 if _is_planar(shape) else min(max(1, GPU_BATCH_PIXELS // (shape[0] * shape[1])), MAX_GPU_BATCH)
            while some := list(islice(alike, size)):
                batch = some[0][None] if size == 1 else np.stack(some + some[-1:] * (size - len(some)))
                yield from self._for_shape(batch.shape).run(None, {"images": batch})[0][: len(some)]


def _is_planar(shape: tuple[int, ...]) -> bool:
    """Other people's models take [3, row, column], one image at a time."""
    return shape[-1] != 3


def _open_session(onnxruntime: Any, graph: bytes, provider: str, shape: tuple[int, ...]) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    sides = shape[2:] if _is_planar(shape) else shape[1:3]
    for name, size in zip(("batch", "height", "width"), (shape[0], *sides), strict=True):
        options.add_free_dimension_override_by_name(name, size)
    providers: list[Any] = [(TENSORRT, _engine_cache(graph, shape)), CUDA] if provider == TENSORRT else [provider]
    session = onnxruntime.InferenceSession(graph, options, providers)
    # A provider that fails only logs it, and hands the work to the CPU: both at the start and in a later run.
    session.disable_fallback()
    if session.get_providers()[0] != provider:
        raise RuntimeError(f"{provider} did not start: check the NVIDIA driver and its libraries")
    return session


def _engine_cache(graph: bytes, shape: tuple[int, ...]) -> dict[str, Any]:
    """TensorRT names an engine by the graph's structure alone, so other weights or shapes need another folder."""
    name = "-".join((hashlib.sha256(graph).hexdigest()[:16], *map(str, shape)))
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "yolo_bev_ros" / "tensorrt" / name
    folder.mkdir(parents=True, exist_ok=True)
    return {"trt_engine_cache_enable": True, "trt_engine_cache_path": str(folder)}
