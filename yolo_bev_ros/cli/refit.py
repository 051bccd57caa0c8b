"""yolo-bev train --empty"""

from functools import partial
from pathlib import Path

from yolo_bev_ros.cli.progress import progress_bar
from yolo_bev_ros.datasets.sets import read_sets
from yolo_bev_ros.detection.model_file import SHIPPED_MODEL, SUFFIX, read_model, write_model
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.evaluation.tables import Table, print_notes_and_tables
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.training.refit.footage import list_footage
from yolo_bev_ros.training.refit.session import refit_verifier

MODEL_NAME = f"model{SUFFIX}"


def refit(
    empty: list[Path], data: list[Path], class_map: str, start: Path | None, out: Path, settings: Settings
) -> None:
    """Writes a copy of the starting model, with a verifier head fitted to the footage."""
    if (written := out / MODEL_NAME).exists():
        raise InputError(f"{written} exists, and is not overwritten: choose another --out")
    model = read_model(start / MODEL_NAME if start and start.is_dir() else start or SHIPPED_MODEL)
    footage = list_footage(empty)
    labelled = read_sets(data, model.manifest.class_names, class_map).frames if data else []
    out.mkdir(parents=True, exist_ok=True)
    with progress_bar() as bar:
        advance = partial(bar.advance, bar.add_task("read", total=len(footage) + len(labelled)))
        model, changes = refit_verifier(model, footage, labelled, settings, advance)
    write_model(model, written)
    rows = [tuple(map(str, change)) for change in changes]
    print_notes_and_tables([], [Table("Taken for people", ("what", "crops", "before", "after"), rows, (1, 2, 3))])
    print(f"\nModel: {written} (--model FILE, or the setting detection.model)")
