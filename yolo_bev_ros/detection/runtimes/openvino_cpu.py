"""Networks on the CPU, through OpenVINO."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from yolo_bev_ros.detection.network import SHAPES_KEPT, Cells, batches
from yolo_bev_ros.detection.usage_statistics import switch_off_usage_statistics
from yolo_bev_ros.records import Image

QUEUED_PER_STREAM = 4


class Compiled(NamedTuple):
    model: Any
    idle_requests: list[Any]


class OpenVinoNetwork:
    """Each thread takes whole batches. Threads that share one wait for each other after every layer,
    which is ruinous as soon as another program wants one of the cores."""

    def __init__(self, graph: bytes | Path, threads: int):
        switch_off_usage_statistics()
        import openvino

        core = openvino.Core()
        self.streams = threads
        self._for_shape = lru_cache(SHAPES_KEPT)(partial(_compile, core, core.read_model(graph), threads))

    def __call__(self, images: Iterable[Image]) -> Iterator[Cells]:
        running: deque[tuple[Any, Compiled, int]] = deque()
        try:
            for batch, count in batches(images):
                compiled = self._for_shape(batch.shape)
                idle = compiled.idle_requests
                request = idle.pop() if idle else compiled.model.create_infer_request()
                request.start_async(batch, share_inputs=True)
                running.append((request, compiled, count))
                if len(running) >= QUEUED_PER_STREAM * self.streams:
                    yield from _finish(*running.popleft())
            while running:
                yield from _finish(*running.popleft())
        except RuntimeError:
            self._for_shape.cache_clear()  # a compiled model that has failed once may fail on every later frame
            raise
        finally:
            for request, *_ in running:  # they are still reading the caller's memory
                with suppress(RuntimeError):
                    request.wait()


def _compile(core: Any, any_shape: Any, threads: int, shape: tuple[int, ...]) -> Compiled:
    model = any_shape.clone()
    model.reshape(list(shape))
    options = {
        "NUM_STREAMS": threads,
        "INFERENCE_NUM_THREADS": threads,
        "ENABLE_CPU_PINNING": False,
        "INFERENCE_PRECISION_HINT": "f32",  # or some CPUs would quietly use 16 bits
    }
    return Compiled(core.compile_model(model, "CPU", options), [])


def _finish(request: Any, compiled: Compiled, count: int) -> Cells:
    request.wait()
    cells = request.get_output_tensor(0).data[:count].copy()
    compiled.idle_requests.append(request)
    return cells
