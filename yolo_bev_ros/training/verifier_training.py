"""Makes the verifier: fits a probe to what DETR's backbone sees in labelled crops. It needs no GPU."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

import numpy as np
import torch
from numpy.random import Generator
from numpy.typing import NDArray

from yolo_bev_ros.datasets.frames import LabelledFrame
from yolo_bev_ros.detection.runtimes import thread_count
from yolo_bev_ros.detection.runtimes.openvino_cpu import OpenVinoNetwork
from yolo_bev_ros.detection.verifier.core import NETWORK_FILE, PEOPLE_FILE
from yolo_bev_ros.detection.verifier.crops import cut_crop
from yolo_bev_ros.model.detr import Backbone
from yolo_bev_ros.model.detr_transformer import Transformer
from yolo_bev_ros.model.torch_runtime import as_planes
from yolo_bev_ros.model.verifier_export import FEATURES, Judge, backbone_graph, with_judge
from yolo_bev_ros.records import PERSON, Image
from yolo_bev_ros.settings.detection import DetectionSettings
from yolo_bev_ros.training.augmentation import in_any_conditions
from yolo_bev_ros.training.probe import Standardised, cross_entropy
from yolo_bev_ros.training.verifier_examples import ExampleCutter

CROPS_PER_BATCH, CALIBRATION_BATCHES = 100, 2
DECAY = 0.3
"""Strong, as a freer probe learns our few people and our renderer, and does worse on other seas."""
PEOPLE_KEPT = 300


def make_verifier(
    backbone: Backbone,
    transformer: Transformer,
    cutter: ExampleCutter,
    batches: int,
    held_out: Sequence[LabelledFrame],
    folder: Path,
    progress: Callable[[], object],
) -> None:
    """Writes the int8 graph, and what it reads in some people, by which a refit is fitted and checked."""
    rng = np.random.default_rng(0)
    torch.manual_seed(0)
    samples = [crop for _ in range(min(CALIBRATION_BATCHES, batches)) for crop in _batch(rng, cutter)[0]]
    graph = backbone_graph(backbone, samples)
    network, features, labels = _reader(graph.SerializeToString()), [], []
    people: list[Image] = []
    for _ in range(batches):
        crops, is_person = _batch(rng, cutter)
        features.append(network(crops)[:, :FEATURES].copy())
        labels.append(is_person)
        people += list(crops[is_person][: PEOPLE_KEPT - len(people)])
        progress()
    all_features, is_person = np.concatenate(features), np.concatenate(labels)
    scale = Standardised(all_features)
    rows = scale.rows(all_features)
    judge = Judge(transformer, scale.fit(lambda weights: cross_entropy(rows, weights, is_person), DECAY))
    judge.drop_idle_queries(torch.from_numpy(network(people)[:, None]))
    (folder / NETWORK_FILE).write_bytes(whole := with_judge(graph, judge))
    read = _reader(whole)
    fitting, unseen = read(people), read(crop for frame in held_out for crop in _people_in(frame))
    np.savez_compressed(folder / PEOPLE_FILE, fitting=fitting.astype(np.float16), held_out=unseen.astype(np.float16))


def _reader(graph: bytes) -> Callable[[Iterable[Image]], NDArray[np.float32]]:
    network = OpenVinoNetwork(graph, thread_count(DetectionSettings()))
    return lambda crops: np.array([cells[0] for cells in network(crops)], np.float32)


def _batch(rng: Generator, cutter: ExampleCutter) -> tuple[Image, NDArray[np.bool_]]:
    """Crops with sure labels, of which half are in other weather and through another camera."""
    crops, is_person, is_certain = cutter.cut(rng, CROPS_PER_BATCH)
    crops[::2] = (255 * in_any_conditions(as_planes(crops[::2]))).round().byte().permute(0, 2, 3, 1).flip(3)
    return crops[is_certain].numpy(), is_person[is_certain].numpy()


def _people_in(frame: LabelledFrame) -> list[Image]:
    """Each person in four orientations."""
    image, labels = frame.load()
    crops = [cut_crop(image, box) for box in labels.boxes_xyxy[np.isin(labels.names, PERSON) & ~labels.ignored]]
    return [np.ascontiguousarray(np.rot90(crop, turns)) for crop in crops for turns in range(4)]
