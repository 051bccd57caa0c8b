"""yolo-bev evaluate"""

import json
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from yolo_bev_ros.cli.options import (
    Assignments,
    Autopilot,
    FixTopic,
    ImageTopic,
    ModelFile,
    Params,
    Runtime,
    Search,
    settings_from,
)
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings import Settings

if TYPE_CHECKING:
    from yolo_bev_ros.evaluation.outcome import Evaluation
    from yolo_bev_ros.evaluation.trials import TruthOptions

THRESHOLD_FAILED_STATUS = 1


def _for_recordings(flag: str, help_text: str, **more: Any) -> Any:
    return typer.Option(flag, help=help_text, rich_help_panel="Ground truth of a recording", **more)


def evaluate(
    source: Annotated[Path, typer.Argument(help="A bag, a video file, or the annotations of a COCO set.")],
    at_least: Annotated[
        list[str] | None, typer.Option("--min", metavar="METRIC=X", help="Exit with 1 if it is less. Repeatable.")
    ] = None,
    at_most: Annotated[
        list[str] | None, typer.Option("--max", metavar="METRIC=X", help="Exit with 1 if it is more. Repeatable.")
    ] = None,
    json_file: Annotated[Path | None, typer.Option("--json", help="Write every figure here.")] = None,
    html_file: Annotated[Path | None, typer.Option("--html", help="Write the report here, as one file.")] = None,
    images: Annotated[list[Path] | None, typer.Option(help="A COCO set's pictures, if not beside it.")] = None,
    results: Annotated[Path | None, typer.Option(help="Score this COCO results file, and run no model.")] = None,
    weather: Annotated[
        list[str] | None,
        typer.Option(
            metavar="KIND[:STRENGTH]",
            help="Degrade a COCO set: haze, dusk, dark, glare, rain, blur, compression or all; "
            "light, moderate, heavy or all. Repeatable.",
        ),
    ] = None,
    shrink: Annotated[
        list[float] | None,
        typer.Option(
            help="Add a COCO set to the recall by size as from this many times the height. Repeatable.", min=1.1, max=16
        ),
    ] = None,
    truth: Annotated[
        list[Path] | None, _for_recordings("--truth", "COCO boxes, or a dummy's GPX or CSV track (one for each dummy).")
    ] = None,
    truth_topic: Annotated[
        list[str] | None, _for_recordings("--truth-topic", "Detection2DArray, or a dummy's NavSatFix. Unset, by name.")
    ] = None,
    nobody: Annotated[bool, _for_recordings("--nobody", "Nobody is in the water: count false alerts.")] = False,
    truth_offset: Annotated[float, _for_recordings("--truth-offset", "Seconds by which its clock is ahead.")] = 0.0,
    utc_offset: Annotated[
        float | None, _for_recordings("--utc-offset", "Hours ahead of UTC, for times with no zone.", min=-12, max=14)
    ] = None,
    first_frame: Annotated[int, _for_recordings("--first-frame", "The labels' number for the first frame.")] = 0,
    from_s: Annotated[float | None, _for_recordings("--from", "The second at which the dummy is in the water.")] = None,
    until_s: Annotated[float | None, _for_recordings("--until", "The second at which it is taken out.")] = None,
    match_radius: Annotated[
        float, _for_recordings("--match-radius", "An alert this many metres from a GPS track is on it.", min=0.1)
    ] = 30.0,
    autopilot: Autopilot = None,
    image_topic: ImageTopic = None,
    fix_topic: FixTopic = None,
    model: ModelFile = None,
    search: Search = None,
    runtime: Runtime = None,
    params: Params = None,
    assignments: Assignments = None,
) -> None:
    """Score a recording or a COCO set against ground truth: boxes, alerts, positions and speed."""
    from yolo_bev_ros.evaluation.metrics import Threshold
    from yolo_bev_ros.evaluation.report import check_output, html_report, print_tables
    from yolo_bev_ros.evaluation.trials import TruthOptions

    flags = {
        **{"inputs.autopilot": autopilot, "inputs.image_topic": image_topic, "inputs.fix_topic": fix_topic},
        **{"detection.model": model, "detection.search": search, "detection.runtime": runtime},
    }
    settings = settings_from(params, assignments, flags)
    thresholds = [Threshold.parse(text, at_least=True) for text in at_least or ()]
    thresholds += [Threshold.parse(text, at_least=False) for text in at_most or ()]
    for path in filter(None, (json_file, html_file)):
        check_output(path)
    if json_file and html_file and json_file.resolve() == html_file.resolve():
        raise InputError(f"--json and --html both name {json_file}: give each a file of its own")
    options = TruthOptions(
        truth or (), truth_topic or (), truth_offset, utc_offset, first_frame, from_s, until_s, match_radius, nobody
    )
    evaluation = _run(source, options, images or [], results, settings, weather or [], shrink or [])
    summary = evaluation.as_json(thresholds)
    if json_file:
        json_file.write_text(json.dumps(summary, indent=2) + "\n", encoding="utf-8")
    if html_file:
        html_file.write_text(html_report(evaluation, thresholds), encoding="utf-8")
    print_tables(evaluation, thresholds)
    if not summary["passed"]:
        raise typer.Exit(THRESHOLD_FAILED_STATUS)


def _run(
    source: Path,
    options: "TruthOptions",
    images: list[Path],
    results: Path | None,
    settings: Settings,
    weather_names: list[str],
    shrinks: list[float],
) -> "Evaluation":
    from yolo_bev_ros.cli.progress import progress_bar
    from yolo_bev_ros.datasets.coco_files import read_coco
    from yolo_bev_ros.datasets.weather import CLEAR, parse_weathers
    from yolo_bev_ros.evaluation.coco_sets import annotations_of, evaluate_pictures, evaluate_results
    from yolo_bev_ros.evaluation.trials import TruthOptions, evaluate_trial
    from yolo_bev_ros.sources.recordings import open_recording

    bar, weathers = progress_bar(), parse_weathers(weather_names) if weather_names else []
    if (weathers or shrinks) and (results or not annotations_of(source)):
        raise InputError("--weather and --shrink go with a COCO set, and need the model, not --results")
    if (annotations := annotations_of(source)) is None:
        if images or results:
            raise InputError(f"--images and --results go with a COCO annotation file, and {source} is not one")
        with open_recording(source, settings) as recording, bar:
            advance = partial(bar.advance, bar.add_task("evaluate", total=recording.frame_count))
            return evaluate_trial(recording, options, settings, advance)
    if options != TruthOptions():
        raise InputError(f"{annotations} is its own ground truth; the truth options go with a bag or a video")
    coco = read_coco(annotations)
    with bar:
        advance = partial(bar.advance, bar.add_task("evaluate", total=len(coco.images) * len({CLEAR, *weathers})))
        if results:
            return evaluate_results(coco, results, settings, images, advance)
        return evaluate_pictures(
            coco, settings, images, progress=advance, weathers=weathers, shrinks=sorted(set(shrinks))
        )
