"""What `train` and `ablate` share: their options, and the reading and splitting of their data."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, TypeVar

import typer
from pydantic import BaseModel, ValidationError

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.training.recipe import FINE_TUNING_RATES, SCRATCH_RATE, Recipe

if TYPE_CHECKING:
    from yolo_bev_ros.datasets.split import Split
    from yolo_bev_ros.evaluation.tables import Table

Options = TypeVar("Options", bound=BaseModel)

USUAL = Recipe()
_USUAL_RATES = " and ".join(f"{rate} for the {name}" for name, rate in FINE_TUNING_RATES.items())
ARCHITECTURE = "Architecture, from scratch"


def in_panel(panel: str, help_text: str, *flags: str, **more: Any) -> Any:
    return typer.Option(*flags, help=help_text, rich_help_panel=panel, **more)


DATA_HELP = "Data sets: COCO, YOLO, MOBDrone or SeaDronesSee folders, or one's .json or .yaml."
Data = Annotated[list[Path], typer.Argument(help=DATA_HELP)]
Out = Annotated[Path, typer.Option(help="The run's folder. The same command resumes a run that was stopped.")]
Validation = Annotated[
    list[str] | None, in_panel("Data", "A flight to validate on; * matches anything. Repeatable.", "--val")
]
SplitBy = Annotated[str, in_panel("Data", "flight, or random: the paper's 8:1:1 by frame, which flatters.", "--split")]
ClassMapText = Annotated[str, in_panel("Data", 'Such as "mob=person, dinghy=boat, bird=ignore".', "--class-map")]
DrawnShare = Annotated[float, in_panel("Data", "The share of simulator scenes mixed in.")]
Steps = Annotated[int, in_panel("Schedule", "Optimiser steps.")]
Pixels = Annotated[int, in_panel("Schedule", "The batch, in pixels for each network and process.")]
Rate = Annotated[
    float | None,
    in_panel("Schedule", f"The peak learning rate. Unset, {_USUAL_RATES}; from scratch, {SCRATCH_RATE}."),
]
Seed = Annotated[int, in_panel("Schedule", "The same seed gives the same split, and on a CPU the same weights.")]
RoundSteps = Annotated[int, in_panel("Schedule", "Steps between checkpoints, and between fresh draws of frames.")]
Device = Annotated[str, in_panel("Schedule", "auto, cpu or cuda. For several, start it with torchrun.")]
Width = Annotated[int | None, in_panel(ARCHITECTURE, "16 is ours and the default; 32 is the paper's.")]
Activation = Annotated[str | None, in_panel(ARCHITECTURE, "relu, the default, or silu as in the paper.")]


@contextmanager
def needing_torch() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        raise InputError(f'this needs {error.name}: install the extra `train` (pip install ".[train]")') from None


def checked(kind: type[Options], **values: Any) -> Options:
    """Each value is that of the option of its name; None means not given."""
    try:
        return kind(**{name: value for name, value in values.items() if value is not None})
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"--{str(fault['loc'][0]).replace('_', '-')} {fault['input']}: {fault['msg']}") from None


def read_and_split(
    data: list[Path], known_classes: Sequence[str], class_map: str, split_by: str, val: list[str] | None, seed: int
) -> tuple["Split", tuple[str, ...]]:
    """Also the known classes, followed by any that the data adds."""
    from yolo_bev_ros.datasets.sets import read_sets
    from yolo_bev_ros.datasets.split import read_split_files, split_at_random, split_by_flight

    if split_by not in ("flight", "random"):
        raise InputError(f"--split {split_by}: choose flight or random")
    if split_by == "random" and val:
        raise InputError("--val names flights, so it cannot go with --split random")
    data_set, listed = read_sets(data, known_classes, class_map), read_split_files(data)
    if split_by == "random":
        split = split_at_random(data_set.frames, listed, seed)
    else:
        split = split_by_flight(data_set.frames, listed, val or (), seed)
    split.notes[:0] = data_set.notes
    return split, data_set.class_names


def split_table(split: "Split", each_flight: bool) -> "Table":
    from yolo_bev_ros.datasets.split import by_flight, count_people
    from yolo_bev_ros.evaluation.tables import Table

    rows = [
        (part, name, str(len(own)), str(sum(not frame.boxes for frame in own)), str(count_people(own)))
        for part, frames in split.parts.items()
        for name, own in (by_flight(frames) if each_flight else {str(len(by_flight(frames))): frames}).items()
    ]
    return Table(
        "Split", ("part", "flight" if each_flight else "flights", "frames", "empty", "people"), rows, (2, 3, 4)
    )
