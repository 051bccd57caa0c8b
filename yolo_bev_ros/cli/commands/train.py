"""yolo-bev train"""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from yolo_bev_ros.cli import training_options as shared
from yolo_bev_ros.cli.options import Params, settings_from
from yolo_bev_ros.cli.training_options import ARCHITECTURE, USUAL, checked, in_panel
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.model.architecture import Architecture
from yolo_bev_ros.training.recipe import Recipe

if TYPE_CHECKING:
    from yolo_bev_ros.training.run_folder import RunFolder
    from yolo_bev_ros.training.session import Results

PART_NAMES = {"val": "validation", "test": "test"}


def train(
    data: Annotated[list[Path] | None, typer.Argument(help=shared.DATA_HELP)] = None,
    empty: Annotated[
        list[Path] | None,
        typer.Option(help="Video, bags or pictures with nobody in the water: refit only the verifier. Repeatable."),
    ] = None,
    out: shared.Out = Path("run"),
    start: Annotated[
        Path | None, typer.Option("--from", help="An earlier run's folder to start from. Unset, the shipped weights.")
    ] = None,
    scratch: Annotated[bool, typer.Option("--scratch", help="Start from random weights.")] = False,
    networks: Annotated[str, typer.Option(help="Which to train: both, detector or lookout.")] = USUAL.networks,
    searches: Annotated[
        str, typer.Option(help="Which to train for: all, cascade, or whole as in the paper.")
    ] = USUAL.searches,
    precision: Annotated[str, typer.Option(help="Of the model file: int8, fp16 or fp32.")] = "int8",
    test: Annotated[bool, typer.Option("--test", help="Score the test flights too, once the recipe is final.")] = False,
    dry_run: Annotated[bool, in_panel("Data", "List the flights and their split, and stop.", "--dry-run")] = False,
    val: shared.Validation = None,
    split_by: shared.SplitBy = "flight",
    class_map: shared.ClassMapText = "",
    drawn_share: shared.DrawnShare = USUAL.drawn_share,
    weather: Annotated[
        list[str] | None,
        in_panel("Data", "Also train and score in this drawn weather, as in `evaluate`.", metavar="KIND[:STRENGTH]"),
    ] = None,
    steps: shared.Steps = USUAL.steps,
    pixels: shared.Pixels = USUAL.pixels,
    rate: shared.Rate = USUAL.rate,
    seed: shared.Seed = USUAL.seed,
    round_steps: shared.RoundSteps = USUAL.round_steps,
    device: shared.Device = "auto",
    width: shared.Width = None,
    pan_plus: Annotated[bool | None, in_panel(ARCHITECTURE, "A fourth, finer head. On by default.")] = None,
    c2f_sesa: Annotated[bool | None, in_panel(ARCHITECTURE, "C2fSESA blocks in place of C3. On by default.")] = None,
    pooling: Annotated[str | None, in_panel(ARCHITECTURE, "rgspp, the default; sppf, simsppf or sppfcspc.")] = None,
    activation: shared.Activation = None,
    params: Params = None,
) -> None:
    """Train on your own frames, and write a model file for the node. Needs the extra `train`, except with --empty."""
    if empty:
        from yolo_bev_ros.cli.refit import refit

        if scratch or dry_run:
            raise InputError("--empty refits the verifier of a trained model: leave out --scratch and --dry-run")
        refit(empty, data or [], class_map, start, out, settings_from(params, None))
        return
    if not data or params:
        raise InputError("give labelled data sets, or footage with --empty; --params goes only with --empty")
    from yolo_bev_ros.cli.progress import progress_bar
    from yolo_bev_ros.datasets.weather import CLEAR, parse_weathers
    from yolo_bev_ros.evaluation.tables import print_notes_and_tables

    with shared.needing_torch():
        from yolo_bev_ros.model.export import check_precision
        from yolo_bev_ros.model.weight_files import SHIPPED_WEIGHTS, load_networks
        from yolo_bev_ros.training.processes import join_processes
        from yolo_bev_ros.training.run_folder import RunFolder
        from yolo_bev_ros.training.session import Session
        from yolo_bev_ros.training.start import starting_networks

    switches = {"pan_plus": pan_plus, "c2f_sesa": c2f_sesa, "pooling": pooling, "activation": activation}
    architecture = checked(Architecture, width=width, **switches)
    if architecture.model_fields_set and not scratch:
        raise InputError("trained weights fix the architecture: add --scratch to choose another")
    schedule = {"steps": steps, "pixels": pixels, "rate": rate, "seed": seed, "round_steps": round_steps}
    weathers = [str(each) for each in parse_weathers(weather) if each != CLEAR] if weather else []
    choices = {"networks": networks, "searches": searches, "drawn_share": drawn_share, "weathers": weathers}
    recipe = checked(Recipe, scratch=architecture if scratch else None, **schedule, **choices)
    file_precision, (lookout, detector) = check_precision(precision), load_networks(start or SHIPPED_WEIGHTS)
    split, class_names = shared.read_and_split(data, detector.class_names, class_map, split_by, val, seed)
    with join_processes(device) as processes:
        if processes.is_first:
            print_notes_and_tables(split.notes, [shared.split_table(split, each_flight=dry_run)])
        if dry_run:
            return
        with progress_bar() as bar:
            bar.console.quiet = not processes.is_first
            session = Session(recipe, split, RunFolder(out), processes, bar)
            parts = ("val", "test") if test or split_by == "random" else ("val",)
            results = session.train(starting_networks(recipe, lookout, detector, class_names), parts)
            if not processes.is_first:
                return
            session.export(results, parts, file_precision)
    _report(results, session.folder)


def _report(results: "Results", folder: "RunFolder") -> None:
    from yolo_bev_ros.evaluation.tables import print_notes_and_tables
    from yolo_bev_ros.training.scoring import ALL_FLIGHTS, comparison, figure, verdict

    print_notes_and_tables(results.notes, [])
    for name, after in results.after.items():
        before, (part, _, weather) = results.before.get(name, {}), name.partition(" ")
        print_notes_and_tables(
            [], [comparison(f"People on the {PART_NAMES[part]} frames {weather}".strip(), before, after)]
        )
        if before:
            print(verdict(before, after))
        served = figure(results.model_file[name][ALL_FLIGHTS]["ap50.person"])
        print(f"The model file, as the node runs it ({results.runtime}), has a person AP50 of {served}.")
    print(f"\nCurves: {folder.curves_file}\nModel: {folder.model_file} (--model FILE, or the setting detection.model)")
