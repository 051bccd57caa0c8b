"""yolo-bev rebuild"""

import math
from pathlib import Path
from typing import Annotated

import typer

from yolo_bev_ros.cli import training_options as shared
from yolo_bev_ros.errors import InputError

SCENES_FOR_CASCADE, SCENES_FOR_VERIFIER, VERIFIER_BATCHES = 5500, 500, 80


def rebuild(
    data: shared.Data,
    out: Annotated[Path, typer.Option(help="A new folder for the result.")],
    cascade: Annotated[bool, typer.Option("--cascade", help="Train the lookout and YOLO-BEV instead.")] = False,
    photographs: Annotated[
        Path | None, typer.Option(help="A folder of pictures of anything but people, for shores and litter.")
    ] = None,
    detr: Annotated[
        Path | None, typer.Option(help="DETR's model.safetensors. Unset, it is fetched from the Hugging Face hub.")
    ] = None,
    effort: Annotated[float, typer.Option(help="The share of the full run's work.", min=1e-8, max=100)] = 1.0,
    device: shared.Device = "auto",
) -> None:
    """Build the verifier again from DETR's weights, as the shipped one was. Needs the extra `train`."""
    import numpy as np

    from yolo_bev_ros.batch.inputs import list_inputs
    from yolo_bev_ros.cli.progress import progress_bar
    from yolo_bev_ros.datasets.split import count_people
    from yolo_bev_ros.sources.pictures import read_picture
    from yolo_bev_ros.training.scenes import Scene

    if out.exists() and any(out.iterdir()):
        raise InputError(f"{out}: the folder is not empty; choose a new one")
    with shared.needing_torch():
        from yolo_bev_ros.model.weight_files import load_networks, save_networks
        from yolo_bev_ros.training.processes import join_processes
        from yolo_bev_ros.training.rebuilding import load_detr, train_cascade
        from yolo_bev_ros.training.scene_bank import fill_bank
        from yolo_bev_ros.training.verifier_examples import ExampleCutter
        from yolo_bev_ros.training.verifier_training import make_verifier

        networks, pretrained = load_networks(), None if cascade else load_detr(detr)
    split, _ = shared.read_and_split(data, networks[1].class_names, "", "flight", None, 0)
    if not count_people(split.train) or not count_people(split.val):
        raise InputError("the data needs labelled people in a training flight, and in a validation flight")
    listed = list_inputs([photographs] if photographs else [])
    if listed.problems:
        raise InputError(listed.problems[0])
    clutter = [Scene(read_picture(each.path), np.empty((0, 4)), np.empty(0, np.int64)) for each in listed.files]
    scenes = (SCENES_FOR_CASCADE if cascade else SCENES_FOR_VERIFIER) * min(effort, 1) ** 0.5
    bank = fill_bank(split.train, clutter, networks, math.ceil(scenes))
    out.mkdir(parents=True, exist_ok=True)
    with join_processes(device) as processes, progress_bar() as bar:
        if pretrained:
            batches = math.ceil(VERIFIER_BATCHES * effort)
            task = bar.add_task("crops", total=batches)
            make_verifier(*pretrained, ExampleCutter(bank), batches, split.val, out, lambda: bar.advance(task))
        else:
            train_cascade(networks, bank, processes, effort, bar)
            save_networks(out, *networks)
    print(f"Wrote {out}, for {'`yolo-bev export --weights`' if cascade else 'the setting detection.verifier_folder'}.")
