"""`yolo-bev detect` from end to end."""

import time
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path

from yolo_bev_ros.batch.destination import Destination, prepare_destination
from yolo_bev_ros.batch.inputs import Inputs, list_coco_inputs, list_inputs
from yolo_bev_ros.batch.results import ResultsWriter
from yolo_bev_ros.batch.run import Batch
from yolo_bev_ros.datasets.coco_files import CocoFile, CocoId, read_coco
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.detection.boxes import LOWEST_SCORE
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import PERSON
from yolo_bev_ros.settings import Settings


@dataclass(frozen=True)
class Summary:
    picture_count: int
    box_counts: Counter[str]
    problem_count: int
    elapsed_s: float
    runtime: str
    destination: Destination

    def __str__(self) -> str:
        counts = {PERSON: 0} | dict(self.box_counts.most_common())
        lines = [
            f"pictures: {self.picture_count} in {self.elapsed_s:.1f} s on {self.runtime}",
            f"boxes: {', '.join(f'{count} {name}' for name, count in counts.items())}",
            f"results: {self.destination.results}",
            f"annotated: {self.destination.pictures}" if self.destination.pictures else "",
            f"problems: {self.problem_count}, named above" if self.problem_count else "",
        ]
        return "\n".join(filter(None, lines))


def detect_files(
    paths: Sequence[Path],
    settings: Settings,
    out: Path | None = None,
    coco_path: Path | None = None,
    draw: bool = True,
    on_warning: Callable[[str], None] = print,
    on_progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    coco = read_coco(coco_path) if coco_path else None
    inputs = _inputs(paths, coco)
    detector = Detector(settings.detection)
    category_ids = _category_ids(detector.class_names, coco, on_warning)
    destination = prepare_destination(out, inputs.files, with_index=coco is None, draw=draw)
    for problem in inputs.problems:
        on_warning(problem)
    min_score = settings.detection.min_score
    written_score = LOWEST_SCORE if coco and "min_score" not in settings.detection.model_fields_set else min_score
    started_s = time.perf_counter()
    with ResultsWriter(destination, category_ids, min_score) as results:
        batch = Batch(detector, settings, written_score, results, on_warning, on_progress)
        batch.run(inputs.files, destination.pictures)
    elapsed_s, problem_count = time.perf_counter() - started_s, len(inputs.problems) + batch.problem_count
    return Summary(results.picture_count, results.counts, problem_count, elapsed_s, detector.runtime, destination)


def _inputs(paths: Sequence[Path], coco: CocoFile | None) -> Inputs:
    if not paths and not coco:
        raise InputError("name a picture, a video or a folder to search, or give --coco")
    inputs = list_coco_inputs(coco, paths) if coco else list_inputs(paths)
    if not inputs.files:
        raise InputError("; ".join(inputs.problems) or "the annotations list no images")
    if coco and not any(each.path.exists() for each in inputs.files):
        raise InputError(f"{inputs.files[0].path} and the other pictures of {coco.path} are missing: name their folder")
    return inputs


def _category_ids(
    class_names: tuple[str, ...], coco: CocoFile | None, on_warning: Callable[[str], None]
) -> dict[str, CocoId]:
    if coco is None:
        return {name: number for number, name in enumerate(class_names, 1)}
    category_ids = coco.category_of_class(class_names)
    if not category_ids:
        raise InputError(f"{coco.path}: no category is named as one of the model's classes: {', '.join(class_names)}")
    if missing := [name for name in class_names if name not in category_ids]:
        on_warning(f"{coco.path} has no category for {', '.join(missing)}: such boxes are left out of the results")
    return category_ids
