"""Makes the shipped networks again, from the training flights and the hub's DETR."""

import os
from pathlib import Path

import torch
from rich.progress import Progress
from safetensors import SafetensorError
from safetensors.torch import load_file

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.model.detr import HUB_NAME, Backbone, backbone_from_hub
from yolo_bev_ros.model.detr_transformer import Transformer, transformer_from_hub
from yolo_bev_ros.model.lookout import Lookout
from yolo_bev_ros.model.verifier_export import SIDE_CELLS
from yolo_bev_ros.model.yolo_bev import YoloBev
from yolo_bev_ros.training.cascade_training import train_for_recall
from yolo_bev_ros.training.processes import Processes
from yolo_bev_ros.training.recipe import Recipe
from yolo_bev_ros.training.scene_bank import SceneBank

CPU_RECIPES = {
    "lookout": Recipe(steps=3_000, pixels=400_000, rate=5e-4),
    "detector": Recipe(steps=11_000, pixels=200_000, rate=3e-4),
}
GPU_RECIPES = {
    "lookout": Recipe(steps=10_000, pixels=5_000_000, rate=2e-3),
    "detector": Recipe(steps=5_000, pixels=4_000_000, rate=1.5e-3),
}


def load_detr(path: Path | None) -> tuple[Backbone, Transformer]:
    """From a copy of the hub's model.safetensors, or else from the hub."""
    if path is None:
        from huggingface_hub import hf_hub_download

        path = Path(hf_hub_download(HUB_NAME, "model.safetensors"))
    try:
        weights = load_file(path)
        return backbone_from_hub(weights), transformer_from_hub(weights, SIDE_CELLS)
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise InputError(f"{path}: not the weights of {HUB_NAME} ({str(error)[:200]})") from None


def train_cascade(
    networks: tuple[Lookout, YoloBev], bank: SceneBank, processes: Processes, effort: float, bar: Progress
) -> None:
    """Trains the lookout and YOLO-BEV further, in place. `effort` scales the work of each recipe."""
    workers, share = len(os.sched_getaffinity(0)) // 3, effort**0.5

    def train(name: str, network: Lookout | YoloBev) -> None:
        torch.manual_seed(0)
        full = (CPU_RECIPES if processes.device.type == "cpu" else GPU_RECIPES)[name]
        recipe = full.model_copy(update={"steps": int(full.steps * share) + 1, "pixels": int(full.pixels * share)})
        task = bar.add_task(name, total=recipe.steps)

        def report(loss: float) -> None:
            bar.update(task, advance=1, description=f"{name}, loss {loss:.2f}")

        train_for_recall(network, bank, recipe, processes, workers, report)

    train("lookout", networks[0])
    train("detector", networks[1])
