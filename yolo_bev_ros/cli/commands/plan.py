"""yolo-bev plan"""

import math
from pathlib import Path
from typing import Annotated

import typer

from yolo_bev_ros.cli.options import size_px
from yolo_bev_ros.errors import InputError


def plan(
    fov: Annotated[
        float | None, typer.Option(help="The horizontal field of view in degrees.", min=0.5, max=150)
    ] = None,
    size: Annotated[
        str | None,
        typer.Option(metavar="WIDTHxHEIGHT", help="Of the video that reaches the ship. Unset, 1920x1080."),
    ] = None,
    calibration: Annotated[Path | None, typer.Option(help="A ROS calibration YAML, in place of --fov.")] = None,
    pitch: Annotated[float, typer.Option(help="Degrees; -90 is straight down.", min=-90, max=-10)] = -90.0,
    weather: Annotated[
        list[str] | None, typer.Option(help="Such as haze or dusk:heavy; or all. Repeatable. Unset, the moderate ones.")
    ] = None,
    recall: Annotated[float, typer.Option(help="The share of people to find in one frame.", min=0.05, max=1)] = 0.8,
    person_length: Annotated[float, typer.Option(help="How much of a swimmer shows, in metres.", min=0.2, max=3)] = 0.9,
    measured: Annotated[
        Path | None, typer.Option(help="For your own model: the JSON of `evaluate --weather all --shrink ...`.")
    ] = None,
) -> None:
    """Say how high to fly with a camera, and how wide a strip it then sweeps, from measured recall."""
    from yolo_bev_ros.datasets.weather import CLEAR, KINDS, parse_weathers
    from yolo_bev_ros.evaluation.flight_plan import plan_table
    from yolo_bev_ros.evaluation.recall_by_size import SHIPPED_RECALL, read_recall
    from yolo_bev_ros.evaluation.tables import print_notes_and_tables
    from yolo_bev_ros.geo.calibration import from_field_of_view, read_calibration_file, scaled_to

    if not all(map(math.isfinite, (fov or 1, pitch, recall, person_length))):
        raise InputError("--fov, --pitch, --recall and --person-length take numbers")
    if calibration and not fov:
        lens = read_calibration_file(calibration)
        lens = scaled_to(lens, *size_px(size)) if size else lens
    elif fov and not calibration:
        lens = from_field_of_view(fov, *size_px(size or "1920x1080"))
    else:
        raise InputError("describe the camera with either --fov DEGREES or --calibration FILE")
    counts = read_recall(measured or SHIPPED_RECALL)
    names = [str(each) for each in parse_weathers(weather or [str(CLEAR), *KINDS])]
    if unmeasured := [name for name in names if weather and name not in counts]:
        raise InputError(f"{measured} has no figures for {unmeasured[0]}, only for {', '.join(counts)}")
    chosen = {name: counts[name] for name in (names if weather or not measured else counts)}
    print_notes_and_tables([], [plan_table(lens, pitch, person_length, recall, chosen)])
    print(
        f"\nHeights are above the sea, for a swimmer who shows {person_length:g} m. Legal ceilings still apply.\n"
        "Bad weather was drawn onto real frames; true haze also thickens with distance, so stay below these heights."
    )
