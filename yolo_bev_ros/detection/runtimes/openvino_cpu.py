"""Networks on the CPU, through OpenVINO."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import lru_cache
from typing import Any

from yolo_bev_ros.detection.runtimes.network import Cells
from yolo_bev_ros.detection.usage_statistics import switch_off_usage_statistics
from yolo_bev_ros.records import Image

SHAPES_KEPT = 8


class OpenVinoNetwork:
    def __init__(self, graph: bytes, threads: int):
        switch_off_usage_statistics()
        import openvino

        self._core = openvino.Core()
        self._model = self._core.read_model(graph)
        self._threads = threads
        self._for_shape = lru_cache(SHAPES_KEPT)(self._compile)

    def __call__(self, images: Iterable[Image]) -> Iterator[Cells]:
        running: deque[tuple[Any, list[Any]]] = deque()
        for image in images:
            compiled, idle = self._for_shape(image.shape)
            request = idle.pop() if idle else compiled.create_infer_request()
            request.start_async(image[None], share_inputs=True)
            running.append((request, idle))
            if len(running) > 4 * self._threads:
                yield _finish(*running.popleft())
        while running:
            yield _finish(*running.popleft())

    def _compile(self, shape: tuple[int, ...]) -> tuple[Any, list[Any]]:
        model = self._model.clone()
        model.reshape([1, *shape])
        options = {
            "NUM_STREAMS": self._threads,
            "INFERENCE_NUM_THREADS": self._threads,
            "ENABLE_CPU_PINNING": False,
            "INFERENCE_PRECISION_HINT": "f32",
        }
        return self._core.compile_model(model, "CPU", options), []


def _finish(request: Any, idle: list[Any]) -> Cells:
    request.wait()
    cells = request.get_output_tensor().data[0].copy()
    idle.append(request)
    return cells
