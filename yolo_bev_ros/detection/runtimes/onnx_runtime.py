"""Networks through ONNX Runtime, on the CPU."""

from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import lru_cache, partial
from importlib import metadata
from typing import Any

from yolo_bev_ros.detection.network import SHAPES_KEPT, Cells, batches
from yolo_bev_ros.detection.usage_statistics import switch_off_usage_statistics
from yolo_bev_ros.records import Image

CPU = "CPUExecutionProvider"
PACKAGES = ("onnxruntime", "onnxruntime-gpu")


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
    """Each thread takes whole batches, and none spins while it waits."""

    def __init__(self, graph: bytes, threads: int):
        self.streams = threads
        self._for_shape = lru_cache(SHAPES_KEPT)(partial(open_session, import_onnxruntime(), graph))
        self._pool = ThreadPoolExecutor(threads, "onnxruntime")

    def __call__(self, images: Iterable[Image]) -> Iterator[Cells]:
        running: deque[Future[Cells]] = deque()
        for batch, count in batches(images):
            running.append(self._pool.submit(_run, self._for_shape(batch.shape), batch, count))
            if len(running) >= 4 * self.streams:
                yield from running.popleft().result()
        for future in running:
            yield from future.result()


def _run(session: Any, batch: Image, count: int) -> Cells:
    return session.run(None, {"images": batch})[0][:count]


def open_session(onnxruntime: Any, graph: bytes, shape: tuple[int, ...], providers: Sequence[Any] = (CPU,)) -> Any:
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    options.log_severity_level = 3
    sides = shape[1:3] if shape[-1] == 3 else shape[2:]  # other people's models take [batch, 3, row, column]
    for name, size in zip(("batch", "height", "width"), (shape[0], *sides), strict=True):
        options.add_free_dimension_override_by_name(name, size)
    return onnxruntime.InferenceSession(graph, options, providers)
