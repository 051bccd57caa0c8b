"""yolo-bev export"""

from functools import partial
from pathlib import Path
from typing import Annotated

import typer

from yolo_bev_ros.cli.training_options import needing_torch
from yolo_bev_ros.errors import InputError


def export(
    out: Annotated[Path, typer.Option(help="The model file to write; its name ends in .yolobev.")],
    weights: Annotated[
        Path | None,
        typer.Option(help="A folder with lookout.safetensors and detector.safetensors. Unset, the shipped weights."),
    ] = None,
    precision: Annotated[
        str | None, typer.Option(help="fp32, fp16 or int8. Unset, fp32; with --calibrate, int8.")
    ] = None,
    calibrate: Annotated[
        Path | None,
        typer.Option(help="int8 is calibrated and checked on these pictures: a folder, or COCO annotations."),
    ] = None,
    distil: Annotated[
        bool, typer.Option("--distil", help="With --calibrate: spend a few minutes to make each window cheaper.")
    ] = False,
) -> None:
    """Turn trained weights into a model file, checked against torch. Needs the extra `train`."""
    from yolo_bev_ros.detection.model_file import SUFFIX, write_model
    from yolo_bev_ros.sources.pictures import read_picture

    if out.suffix != SUFFIX:
        raise InputError(f"--out {out}: a model file's name ends in {SUFFIX}")
    with needing_torch():
        from yolo_bev_ros.model.export import check_precision, checked_model
        from yolo_bev_ros.model.weight_files import SHIPPED_WEIGHTS, load_networks

    chosen = check_precision(precision or ("int8" if calibrate else "fp32"))
    if (chosen == "int8") != bool(calibrate):
        raise InputError("int8, and only int8, takes --calibrate with pictures of your own sea")
    if distil and not calibrate:
        raise InputError("--distil needs --calibrate with pictures of your own sea")
    pictures = [partial(read_picture, path) for path in _pictures(calibrate)] if calibrate else []
    model, check = checked_model(*load_networks(weights or SHIPPED_WEIGHTS), chosen, pictures, distil)
    out.parent.mkdir(parents=True, exist_ok=True)
    write_model(model, out)
    print(f"Wrote {out}: {check}.")


def _pictures(source: Path) -> list[Path]:
    from yolo_bev_ros.batch.inputs import list_coco_inputs, list_inputs
    from yolo_bev_ros.datasets.coco_files import read_coco

    inputs = list_coco_inputs(read_coco(source)) if source.suffix.lower() == ".json" else list_inputs([source])
    if pictures := [each.path for each in inputs.files if each.is_picture]:
        return pictures
    raise InputError(f"{source}: no pictures to calibrate on")
