"""yolo-bev detect"""

import sys
from pathlib import Path
from typing import Annotated

import typer

from yolo_bev_ros.cli.options import Assignments, ModelFile, Params, Runtime, Search, option_for, settings_from


def detect(
    paths: Annotated[
        list[Path] | None,
        typer.Argument(help="Pictures, videos, and folders of them.", metavar="PATH...", readable=False),
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="A folder, or the results' file name ending in .json. Unset, a new detections/.")
    ] = None,
    coco: Annotated[
        Path | None,
        typer.Option(help="Annotations whose ids the results keep, with scores down to 0.01. PATH is then optional."),
    ] = None,
    pictures: Annotated[bool, typer.Option(help="Write annotated pictures and videos.")] = True,
    min_score: Annotated[float | None, option_for("detection.min_score", "--min-score")] = None,
    model: ModelFile = None,
    search: Search = None,
    runtime: Runtime = None,
    params: Params = None,
    assignments: Assignments = None,
) -> None:
    """Find people in pictures and videos; write annotated copies and COCO-format results."""
    from yolo_bev_ros.batch.job import detect_files
    from yolo_bev_ros.cli.progress import progress_bar

    flags = {"min_score": min_score, "model": model, "search": search, "runtime": runtime}
    settings = settings_from(params, assignments, {f"detection.{name}": value for name, value in flags.items()})
    with progress_bar() as bar:
        task = bar.add_task("detect", total=None)
        summary = detect_files(
            paths or [],
            settings,
            out,
            coco,
            pictures,
            lambda warning: print(f"warning: {warning}", file=sys.stderr),
            lambda done, total: bar.update(task, completed=done, total=total),
        )
    print(summary)
    if summary.problem_count:
        raise typer.Exit(1)
