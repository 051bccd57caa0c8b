"""Runs the verifier's network, and the head that a model file may add to it."""

import hashlib
import logging
import threading
from collections.abc import Iterable
from functools import cached_property, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from yolo_bev_ros.detection.boxes import checked
from yolo_bev_ros.detection.model_file import VerifierHead
from yolo_bev_ros.detection.network import Network
from yolo_bev_ros.detection.runtimes import RUNTIMES, thread_count
from yolo_bev_ros.detection.runtimes.openvino_cpu import OpenVinoNetwork
from yolo_bev_ros.records import FloatArray, Image
from yolo_bev_ros.settings.detection import DetectionSettings

SHIPPED_VERIFIER = Path(__file__).with_name("shipped")
NETWORK_FILE, PEOPLE_FILE = "network.onnx", "people.npz"

logger = logging.getLogger(__name__)
_lock = threading.Lock()


@lru_cache(2)
def _network(path: Path, runtime_key: str, threads: int) -> Network:
    """One copy serves every camera in the process, and another its stills."""
    if runtime_key == "openvino":
        return OpenVinoNetwork(path, threads)  # from bytes, loading takes 65 MB more
    return RUNTIMES[runtime_key].load(path.read_bytes(), threads, False)


def corrected(readings: NDArray[np.float32], weights: FloatArray) -> FloatArray:
    """The logits with a head's correction: a bias, then a weight for each feature. It only ever lowers them."""
    return readings[:, 0] + np.minimum(weights[0] + readings[:, 1:] @ weights[1:], 0)


class Verifier:
    """Says how much each crop looks like a person in the water. It loads at its first use, and threads may share it."""

    def __init__(self, settings: DetectionSettings, head: VerifierHead | None = None) -> None:
        self.folder = settings.verifier_folder or SHIPPED_VERIFIER
        self._settings, self._head = settings, head

    def logits(self, crops: Iterable[Image], threads: int | None = None) -> FloatArray:
        """For each crop, the logarithm of the odds that it shows a person in the water."""
        if not len(readings := self.read(crops, threads)):
            return np.empty(0)
        return readings[:, 0].astype(float) if self._weights is None else corrected(readings, self._weights)

    def read(self, crops: Iterable[Image], threads: int | None = None) -> NDArray[np.float32]:
        """For each crop, the network's own logit and then its features: what a head is fitted to."""
        # It stays on the CPU beside a GPU too: there the CPU is idle, and the frames keep the GPU to themselves.
        runtime_key = "onnxruntime" if self._settings.runtime == "onnxruntime" else "openvino"
        with _lock:
            network = _network(self.folder / NETWORK_FILE, runtime_key, threads or thread_count(self._settings))
            return np.array([checked(cells[0]) for cells in network(crops)], np.float32)

    @cached_property
    def sha256(self) -> str:
        """Of the network's file. A head fits only the network that it was fitted to."""
        return hashlib.sha256((self.folder / NETWORK_FILE).read_bytes()).hexdigest()

    @cached_property
    def _weights(self) -> FloatArray | None:
        if self._head and self._head.network_sha256 != self.sha256:
            logger.warning("the model's verifier head is for another verifier, and is left out: `train --empty` again")
            return None
        return np.array((self._head.bias, *self._head.weights)) if self._head else None
