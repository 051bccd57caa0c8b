"""yolo-bev ablate"""

from pathlib import Path
from typing import Annotated

import typer

from yolo_bev_ros.cli import training_options as shared
from yolo_bev_ros.cli.training_options import USUAL, checked
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.model.architecture import Architecture
from yolo_bev_ros.training.recipe import Recipe


def ablate(
    data: shared.Data,
    out: shared.Out = Path("ablation"),
    searches: Annotated[
        str, typer.Option(help="cascade: windows, behind the shipped lookout. whole: 640 pixels, as in the paper.")
    ] = "cascade",
    val: shared.Validation = None,
    split_by: shared.SplitBy = "flight",
    class_map: shared.ClassMapText = "",
    drawn_share: shared.DrawnShare = USUAL.drawn_share,
    steps: shared.Steps = USUAL.steps,
    pixels: shared.Pixels = USUAL.pixels,
    rate: shared.Rate = USUAL.rate,
    seed: shared.Seed = USUAL.seed,
    round_steps: shared.RoundSteps = USUAL.round_steps,
    device: shared.Device = "auto",
    width: shared.Width = None,
    activation: shared.Activation = None,
) -> None:
    """Train the paper's four rows from scratch and compare them: YOLOv5, with PAN+, with C2fSESA, with RGSPP."""
    from yolo_bev_ros.cli.progress import progress_bar
    from yolo_bev_ros.detection.class_names import CLASS_NAMES
    from yolo_bev_ros.evaluation.tables import print_notes_and_tables

    with shared.needing_torch():
        from yolo_bev_ros.training.ablation import run_ablation
        from yolo_bev_ros.training.processes import join_processes
        from yolo_bev_ros.training.run_folder import RunFolder
        from yolo_bev_ros.training.session import Session

    architecture = checked(Architecture, width=width, activation=activation)
    schedule = {"steps": steps, "pixels": pixels, "rate": rate, "seed": seed, "round_steps": round_steps}
    recipe = checked(Recipe, scratch=architecture, searches=searches, drawn_share=drawn_share, **schedule)
    split, class_names = shared.read_and_split(data, CLASS_NAMES, class_map, split_by, val, seed)
    if not split.val and not split.test:
        raise InputError("no frames are held out to compare the rows on: add a flight, or use --split random")
    with join_processes(device) as processes:
        if processes.is_first:
            print_notes_and_tables(split.notes, [shared.split_table(split, each_flight=False)])
        with progress_bar() as bar:
            bar.console.quiet = not processes.is_first
            table = run_ablation(Session(recipe, split, RunFolder(out), processes, bar), class_names)
        if processes.is_first:
            print_notes_and_tables([], [table])
