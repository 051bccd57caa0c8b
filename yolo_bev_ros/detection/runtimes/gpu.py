"""Networks on an NVIDIA GPU, through ONNX Runtime's CUDA or TensorRT provider."""

import hashlib
import os
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from yolo_bev_ros.detection.network import SHAPES_KEPT, Cells, Grid, batches
from yolo_bev_ros.detection.pyramid import as_grid, level_sizes_px
from yolo_bev_ros.detection.runtimes.onnx_runtime import CPU, import_onnxruntime, open_session
from yolo_bev_ros.records import Image

CUDA, TENSORRT = "CUDAExecutionProvider", "TensorrtExecutionProvider"
WINDOWS_PER_BATCH = 32
CUDA_OPTIONS = {
    "cudnn_conv_algo_search": "HEURISTIC",  # the default tries every algorithm, which takes seconds at each start
    "use_tf32": "0",  # or fp32 would keep no more digits than fp16
}


class GpuNetwork:
    """Windows go in batches of one size, so that one engine serves every frame."""

    streams = 1

    def __init__(self, provider: str, graph: bytes, half: bool):
        _prepare(provider)
        self._for_shape = lru_cache(SHAPES_KEPT)(lambda shape, dtype: BoundGraph(provider, graph, half, shape, dtype))

    def __call__(self, images: Iterable[Image]) -> Iterator[Cells]:
        for batch, count in batches(images, WINDOWS_PER_BATCH):
            yield from self._for_shape(batch.shape, batch.dtype).run(batch)[0][:count]


class GpuScanner:
    """The frame goes up once, as bytes, and is shrunk there. Only the lookout's cells come back."""

    def __init__(self, provider: str, graph: bytes, half: bool):
        _prepare(provider)
        from yolo_bev_ros.detection.runtimes.gpu_graphs import over_the_pyramid

        def bound(*sizes_px: tuple[int, int]) -> BoundGraph:
            pyramid = over_the_pyramid(graph, list(sizes_px))
            return BoundGraph(provider, pyramid, half, (1, *sizes_px[0], 3), np.dtype(np.uint8))

        self._for_sizes = lru_cache(SHAPES_KEPT)(bound)

    def __call__(self, image: Image) -> list[Grid]:
        if not (sizes_px := level_sizes_px(*image.shape[:2])):
            return []
        frame = np.ascontiguousarray(image[None, : sizes_px[0][0], : sizes_px[0][1]])
        answers = self._for_sizes(*sizes_px).run(frame)
        return [as_grid(cells, width_px) for cells, (_, width_px) in zip(answers, sizes_px, strict=True)]


class BoundGraph:
    """A graph for one shape, whose input and outputs keep their places in the GPU's memory."""

    def __init__(self, provider: str, graph: bytes, half: bool, shape: tuple[int, ...], dtype: "np.dtype[Any]"):
        from yolo_bev_ros.detection.runtimes.gpu_graphs import in_half_precision

        onnxruntime, device = import_onnxruntime(), "cpu" if provider == CPU else "cuda"
        providers: list[Any] = [(provider, CUDA_OPTIONS if provider == CUDA else {})]
        if provider == TENSORRT:  # it lowers the precision itself, and leaves to CUDA what it cannot run
            providers = [(TENSORRT, _tensorrt_options(graph, half, shape)), (CUDA, CUDA_OPTIONS)]
        elif half:
            graph = in_half_precision(graph)
        self._session = open_session(onnxruntime, graph, shape, providers)
        # A provider that fails only logs it, and hands the work to the CPU: both at the start and in a later run.
        self._session.disable_fallback()
        if self._session.get_providers()[0] != provider:
            raise RuntimeError(f"{provider} did not start: check the NVIDIA driver and its libraries")
        self._input = onnxruntime.OrtValue.ortvalue_from_shape_and_type(shape, dtype.type, device)
        self._binding = self._session.io_binding()
        self._binding.bind_ortvalue_input("images", self._input)
        for output in self._session.get_outputs():
            self._binding.bind_output(output.name, device)

    def run(self, batch: Image) -> list[Cells]:
        self._input.update_inplace(batch)
        self._binding.synchronize_inputs()
        self._session.run_with_iobinding(self._binding)
        return list(self._binding.copy_outputs_to_cpu())


def _prepare(provider: str) -> None:
    onnxruntime = import_onnxruntime()
    if provider not in onnxruntime.get_available_providers():
        raise RuntimeError(f"this ONNX Runtime has no {provider}: it needs the package onnxruntime-gpu instead")
    if provider != CPU and hasattr(onnxruntime, "preload_dlls"):
        onnxruntime.preload_dlls()  # finds CUDA and cuDNN where pip put them
    if provider == TENSORRT:
        with suppress(ModuleNotFoundError):  # the system may have its own, as on a Jetson
            import_module("tensorrt_libs")  # loads pip's libraries, which are on no search path


def _tensorrt_options(graph: bytes, half: bool, shape: tuple[int, ...]) -> dict[str, Any]:
    """TensorRT names an engine by the graph's structure alone, so other weights or shapes need another folder."""
    name = "-".join((hashlib.sha256(graph).hexdigest()[:16], *map(str, shape), "fp16" if half else "fp32"))
    folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "yolo_bev_ros" / "tensorrt" / name
    folder.mkdir(parents=True, exist_ok=True)
    return {"trt_fp16_enable": half, "trt_engine_cache_enable": True, "trt_engine_cache_path": str(folder)}
