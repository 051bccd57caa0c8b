"""yolo-bev export"""

from pathlib import Path
from typing import Annotated

import typer

from yolo_bev_ros.errors import InputError


def export(
    out: Annotated[Path, typer.Option(help="The model file to write; its name ends in .yolobev.")],
    weights: Annotated[
        Path | None,
        typer.Option(help="A folder with lookout.safetensors and detector.safetensors. Unset, the shipped weights."),
    ] = None,
    classes: Annotated[
        str | None, typer.Option(help="The class names in order, with commas between. Unset, those shipped.")
    ] = None,
    calibrate: Annotated[
        Path | None,
        typer.Option(help="Adds int8, calibrated and checked on these pictures: a folder, or COCO annotations."),
    ] = None,
) -> None:
    """Turn trained weights into a model file, checked against torch. Needs the extra `train`."""
    from yolo_bev_ros.detection.model_file import SUFFIX, write_model

    if out.suffix != SUFFIX:
        raise InputError(f"--out {out}: a model file's name ends in {SUFFIX}")
    pictures = _pictures(calibrate) if calibrate else []
    try:
        import torch

        from yolo_bev_ros.model.export import fp32_model, with_int8
        from yolo_bev_ros.model.weight_files import SHIPPED_WEIGHTS, load_networks
        from yolo_bev_ros.model.yolo_bev import CLASS_NAMES
    except ModuleNotFoundError as error:
        raise InputError(f'export needs {error.name}: install the extra `train` (pip install ".[train]")') from None

    torch.set_num_threads(1)  # the work is thousands of tiny steps, for which threads only wait on each other
    networks = load_networks(weights or SHIPPED_WEIGHTS)
    model = fp32_model(*networks, [name.strip() for name in classes.split(",")] if classes else CLASS_NAMES)
    out.parent.mkdir(parents=True, exist_ok=True)
    if pictures:
        model, agreement = with_int8(model, *networks, pictures)
        print(f"On pictures kept out of the calibration: {agreement}.")
    write_model(model, out)
    print(f"Wrote {out}: {', '.join(model.graphs)}.")


def _pictures(source: Path) -> list[Path]:
    from yolo_bev_ros.batch.inputs import list_coco_inputs, list_inputs
    from yolo_bev_ros.evaluation.coco_files import read_coco

    inputs = list_coco_inputs(read_coco(source)) if source.suffix.lower() == ".json" else list_inputs([source])
    if pictures := [each.path for each in inputs.files if each.is_picture]:
        return pictures
    raise InputError(f"{source}: no pictures to calibrate on")
