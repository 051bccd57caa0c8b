"""Scores a COCO set of pictures: by running the detector on them, or from a results file."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np

from yolo_bev_ros.datasets.coco_files import CocoBox, CocoFile, CocoId, CocoImage, Entry
from yolo_bev_ros.datasets.coco_labels import CocoLabels, corners_xyxy
from yolo_bev_ros.datasets.json_files import read_json
from yolo_bev_ros.datasets.weather import CLEAR, DrawnWeather
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.detection.boxes import LOWEST_SCORE
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.evaluation.boxes import BoxScorer
from yolo_bev_ros.evaluation.centres import CentreScorer
from yolo_bev_ros.evaluation.metrics import box_metrics
from yolo_bev_ros.evaluation.outcome import Evaluation
from yolo_bev_ros.evaluation.recall_by_size import count_found, no_people_yet
from yolo_bev_ros.evaluation.timing import Stopwatch
from yolo_bev_ros.records import PERSON, Detections, Image
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.sources.pictures import read_picture
from yolo_bev_ros.sources.read_ahead import read_ahead

USUAL_NAMES = ("annotations.json", "_annotations.coco.json")

Progress = Callable[[], object]
"""Called after each picture."""


class _Result(Entry):
    image_id: CocoId
    category_id: CocoId
    bbox: CocoBox
    score: float


class _Searched(NamedTuple):
    image: CocoImage
    picture: Callable[[], Image]
    """Called only for the gallery."""
    found: Detections
    from_higher: Sequence[tuple[float, Detections]] = ()
    """The scale of each reduced copy, and what was found in it."""


def annotations_of(source: Path) -> Path | None:
    """The COCO file that is meant by a file or by its folder; None if the source is something else."""
    if source.is_dir():
        return next((source / name for name in USUAL_NAMES if (source / name).is_file()), None)
    return source if source.suffix.lower() == ".json" else None


def evaluate_pictures(
    coco: CocoFile,
    settings: Settings | None = None,
    folders: Sequence[Path] = (),
    detector: Detector | None = None,
    progress: Progress = lambda: None,
    weathers: Sequence[DrawnWeather] = (),
    shrinks: Sequence[float] = (),
) -> Evaluation:
    """Every picture must be readable, since a score over some of them would pass for the score of all.

    Given weathers, the result is that of the first, with a summary of each and of clear weather. Each of the shrinks
    adds the pictures once more to the recall by size, reduced as from that many times the height.
    """
    settings = settings or Settings()
    if absent := [image for image in coco.images if not coco.picture_path(image, folders).is_file()]:
        raise InputError(
            f"{len(absent)} of {len(coco.images)} pictures are missing, such as "
            f"{coco.picture_path(absent[0], folders)}; give their folder with --images"
        )
    detector, stopwatch = detector or Detector(settings.detection), Stopwatch()
    labels = CocoLabels.for_model(coco, detector.class_names)
    has_category = np.array([name in labels.names.values() for name in detector.class_names])

    def search(weather: DrawnWeather) -> Iterator[_Searched]:
        pictures = _in_weather(coco, folders, weather, shrinks)
        for image, picture, reduced in read_ahead(pictures, is_picture=lambda _: True):
            with stopwatch.timing(picture):
                found = detector.detect_still(picture, LOWEST_SCORE)
            from_higher = [
                (each.shape[1] / picture.shape[1], detector.detect_still(each, settings.alerts.neutral_score))
                for each in reduced
            ]
            yield _Searched(image, partial(np.asarray, picture), found[has_category[found.class_ids]], from_higher)

    def score(weather: DrawnWeather) -> Evaluation:
        return _score(labels, search(weather), settings, progress, weather)

    evaluation = score(weathers[0] if weathers else CLEAR)
    for weather in dict.fromkeys((CLEAR, *weathers)) if weathers else ():
        own = evaluation if weather == weathers[0] else score(weather)
        evaluation.by_weather[str(weather)] = own.metrics
        evaluation.recall_by_size |= own.recall_by_size
    if weathers:
        evaluation.about["weather"] = f"{weathers[0]}, drawn onto the pictures" if weathers[0] != CLEAR else "clear"
    evaluation.metrics["frames_per_second"] = stopwatch.frames_per_second
    evaluation.about["runtime"] = detector.runtime
    evaluation.notes += labels.notes
    return evaluation


def evaluate_results(
    coco: CocoFile,
    results_file: Path,
    settings: Settings | None = None,
    folders: Sequence[Path] = (),
    progress: Progress = lambda: None,
) -> Evaluation:
    """Any detector's results, with the annotation file's own ids. The pictures only illustrate the report."""
    labels = CocoLabels(coco, {category: name for name, category in coco.category_of_class([PERSON]).items()})
    class_ids = {category: index for index, category in enumerate(labels.names)}
    results = _read_results(results_file, coco)

    def look_up(image: CocoImage) -> _Searched:
        own = results[image.id]
        found = Detections(
            corners_xyxy([each.bbox for each in own]),
            np.array([each.score for each in own], float),
            np.array([class_ids[each.category_id] for each in own], np.int64),
            tuple(labels.names.values()),
        )
        return _Searched(image, cache(partial(_picture, coco, image, folders)), found)

    evaluation = _score(labels, map(look_up, _by_id(coco)), settings or Settings(), progress)
    evaluation.about["results"] = results_file.name
    return evaluation


def _score(
    labels: CocoLabels,
    searched: Iterable[_Searched],
    settings: Settings,
    progress: Progress,
    weather: DrawnWeather = CLEAR,
) -> Evaluation:
    if not labels.coco.images:
        raise InputError(f"{labels.coco.path} lists no pictures")
    evaluation = Evaluation(BoxScorer(settings.detection.min_score), about={"source": str(labels.coco.path)})
    sizes = evaluation.recall_by_size[str(weather)] = no_people_yet()
    centres = CentreScorer(settings.alerts.neutral_score)
    for image, picture, found, from_higher in searched:
        true, source = labels.of(image), (image.model_extra or {}).get("source")
        centres.add(source if isinstance(source, str) else "", true, found)
        for scale, seen in ((1.0, found), *from_higher):
            count_found(sizes, replace(true, boxes_xyxy=true.boxes_xyxy * scale), seen, settings.alerts.neutral_score)
        mistakes = evaluation.boxes.add(true, found)
        with suppress(InputError, OSError):
            evaluation.gallery.add(image.id, image.file_name, picture, true, found, mistakes)
        progress()
    evaluation.metrics = box_metrics(evaluation.boxes) | centres.metrics() | {"frames": len(labels.coco.images)}
    return evaluation


def _by_id(coco: CocoFile) -> list[CocoImage]:
    """That is how COCO ranks boxes of equal score."""
    return sorted(coco.images, key=lambda image: (isinstance(image.id, str), image.id))


def _picture(coco: CocoFile, image: CocoImage, folders: Sequence[Path]) -> Image:
    return read_picture(coco.picture_path(image, folders), (image.width, image.height))


def _in_weather(
    coco: CocoFile, folders: Sequence[Path], weather: DrawnWeather, shrinks: Sequence[float]
) -> Iterator[tuple[CocoImage, Image, list[Image]]]:
    """Each picture, and its copies that were reduced before the weather was drawn."""
    for seed, image in enumerate(_by_id(coco)):
        clear = _picture(coco, image, folders)
        sizes_px = ([math.ceil(side_px / shrink) for side_px in clear.shape[1::-1]] for shrink in shrinks)
        reduced = (cv2.resize(clear, size_px, interpolation=cv2.INTER_AREA) for size_px in sizes_px)
        yield image, weather.over(clear, seed), [weather.over(each, seed) for each in reduced]


def _read_results(path: Path, coco: CocoFile) -> defaultdict[CocoId, list[_Result]]:
    results = read_json(path, list[_Result], "a list of COCO results")
    image_ids, category_ids = {each.id for each in coco.images}, {each.id for each in coco.categories}
    by_image = defaultdict(list)
    for index, result in enumerate(results):
        for kind, own_id, known in (
            ("image", result.image_id, image_ids),
            ("category", result.category_id, category_ids),
        ):
            if own_id not in known:
                raise InputError(f"{path}: result {index}: {coco.path.name} has no {kind} with the id {own_id!r}")
        by_image[result.image_id].append(result)
    return by_image
