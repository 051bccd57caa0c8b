"""Makes the shipped networks again, from the training flights and the hub's DETR."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from rich.progress import Progress
from safetensors import SafetensorError
from safetensors.torch import load_file

from yolo_bev_ros.datasets.frames import LabelledFrame
from yolo_bev_ros.detection.verifier import Verifier
from yolo_bev_ros.detection.verifier.core import NETWORK_FILE, PEOPLE_FILE
from yolo_bev_ros.detection.verifier.crops import cut_crop
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.model.detr import HUB_NAME, Detr, from_hub
from yolo_bev_ros.model.lookout import Lookout
from yolo_bev_ros.model.verifier_export import verifier_graph
from yolo_bev_ros.model.verifier_network import VerifierNetwork
from yolo_bev_ros.model.weight_files import save_networks
from yolo_bev_ros.model.yolo_bev import YoloBev
from yolo_bev_ros.records import PERSON, Image
from yolo_bev_ros.settings.detection import DetectionSettings
from yolo_bev_ros.training.cascade_training import train_for_recall
from yolo_bev_ros.training.processes import Processes
from yolo_bev_ros.training.recipe import Recipe
from yolo_bev_ros.training.scene_bank import SceneBank
from yolo_bev_ros.training.verifier_examples import ExampleCutter
from yolo_bev_ros.training.verifier_training import train_verifier

RECIPES = {
    "lookout": Recipe(steps=10_000, pixels=5_000_000, rate=2e-3),
    "detector": Recipe(steps=5_000, pixels=4_000_000, rate=1.5e-3),
    "verifier": Recipe(steps=3_000, pixels=192 * 128**2, rate=5e-5),
}
CALIBRATION_CROPS, CROPS_FOR_PEOPLE = 256, 1500


def load_detr(path: Path | None) -> Detr:
    """From a copy of the hub's model.safetensors, or else from the hub."""
    if path is None:
        from huggingface_hub import hf_hub_download

        path = Path(hf_hub_download(HUB_NAME, "model.safetensors"))
    try:
        return from_hub(load_file(path))
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise InputError(f"{path}: not the weights of {HUB_NAME} ({str(error)[:200]})") from None


@dataclass(frozen=True)
class Rebuild:
    """One run. `effort` scales the work of each recipe, so that a small one can be tried without a GPU."""

    bank: SceneBank
    processes: Processes
    workers: int
    effort: float
    bar: Progress

    def cascade(self, networks: tuple[Lookout, YoloBev], folder: Path) -> None:
        """Trains the lookout and YOLO-BEV further, and writes their weights."""
        for name, network in zip(("lookout", "detector"), networks, strict=True):
            recipe, report = self._begin(name)
            train_for_recall(network, self.bank, recipe, self.processes, self.workers, report)  # type: ignore[arg-type]
        save_networks(folder, *networks)

    def verifier(self, detr: Detr, held_out: Sequence[LabelledFrame], folder: Path) -> None:
        """Trains the verifier, and writes its folder."""
        cutter, (recipe, report) = ExampleCutter(self.bank), self._begin("verifier")
        network = train_verifier(detr, cutter, recipe, self.processes.device, self.workers, report)
        write_verifier(network, cutter, held_out, folder, min(self.effort**0.25, 1))

    def _begin(self, name: str) -> tuple[Recipe, Callable[[float], object]]:
        torch.manual_seed(0)
        full, share = RECIPES[name], self.effort**0.5
        recipe = full.model_copy(update={"steps": int(full.steps * share) + 1, "pixels": int(full.pixels * share)})
        task = self.bar.add_task(name, total=recipe.steps)
        return recipe, lambda loss: self.bar.update(task, advance=1, description=f"{name}, loss {loss:.2f}")


def write_verifier(
    network: VerifierNetwork, cutter: ExampleCutter, held_out: Sequence[LabelledFrame], folder: Path, share: float = 1
) -> None:
    """The int8 graph, and what it reads in some people, by which a refit is fitted and checked."""
    examples = cutter.cut(np.random.default_rng(0), int(share * CROPS_FOR_PEOPLE))
    crops = examples.crops.numpy()
    folder.mkdir(parents=True, exist_ok=True)
    (folder / NETWORK_FILE).write_bytes(verifier_graph(network, list(crops[: int(share * CALIBRATION_CROPS)])))
    verifier = Verifier(DetectionSettings(verifier_folder=folder))
    fitting = verifier.read(crops[examples.is_person.numpy()]).astype(np.float16)
    unseen = verifier.read(crop for frame in held_out for crop in _people_in(frame)).astype(np.float16)
    np.savez_compressed(folder / PEOPLE_FILE, fitting=fitting, held_out=unseen)


def _people_in(frame: LabelledFrame) -> list[Image]:
    """Each person in four orientations."""
    image, labels = frame.load()
    crops = [cut_crop(image, box) for box in labels.boxes_xyxy[np.isin(labels.names, PERSON) & ~labels.ignored]]
    return [np.ascontiguousarray(np.rot90(crop, turns)) for crop in crops for turns in range(4)]
