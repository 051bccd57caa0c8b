"""Person AP50 on real flights that the model never trained on: python -m benchmarks.accuracy [NAME=VALUE...]

The settings are those of detection, such as precision=fp32 or search=sliced. In int8, it is also compared with fp32.
"""

import sys
from collections import defaultdict
from collections.abc import Iterator

from benchmarks.frames import prepared_split
from yolo_bev_ros.cli.options import settings_from
from yolo_bev_ros.datasets.coco_files import read_coco
from yolo_bev_ros.datasets.coco_labels import CocoLabels
from yolo_bev_ros.datasets.labels import Labels
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.detection.boxes import LOWEST_SCORE
from yolo_bev_ros.evaluation.boxes import BoxScorer
from yolo_bev_ros.evaluation.metrics import box_metrics, shown
from yolo_bev_ros.model.agreement import SURE_SCORE, Agreement
from yolo_bev_ros.records import Image
from yolo_bev_ros.sources.pictures import read_picture

ALL = "all"
COLUMNS = ("labels", "ap50", "recall", "false_per_frame")


def labelled_frames(split: str, class_names: tuple[str, ...]) -> Iterator[tuple[str, Image, Labels]]:
    """Each with the name of its flight."""
    coco = read_coco(prepared_split(split))
    labels = CocoLabels.for_model(coco, class_names)
    for image in coco.images:
        yield image.model_extra["group"], read_picture(coco.picture_path(image)), labels.of(image)


def report(split: str, detector: Detector, exact: Detector | None) -> None:
    scorers: dict[str, BoxScorer] = defaultdict(lambda: BoxScorer(SURE_SCORE))
    exact_scorer, agreement = BoxScorer(SURE_SCORE), Agreement()
    for flight, image, labels in labelled_frames(split, detector.class_names):
        found = detector.detect_still(image, LOWEST_SCORE)
        for name in (ALL, flight):
            scorers[name].add(labels, found)
        if exact:
            exact_found = exact.detect_still(image, LOWEST_SCORE)
            exact_scorer.add(labels, exact_found)
            agreement.add(exact_found, found)
    for name, scorer in (scorers | ({f"{ALL}, in fp32": exact_scorer} if exact else {})).items():
        metrics = box_metrics(scorer)
        figures = "".join(f"{shown(metrics[f'{column}.person']):>17}" for column in COLUMNS)
        print(f"{split:8}{name:38}{scorer.pictures:7}{figures}")
    print(f"{split:8}{agreement}\n" if exact else "", flush=True)


def main() -> None:
    settings = settings_from(None, [f"detection.{assignment}" for assignment in sys.argv[1:]]).detection
    detector = Detector(settings)
    exact = Detector(settings.model_copy(update={"precision": "fp32"})) if "int8" in detector.runtime else None
    print(f"{settings.search} on {detector.runtime}; people only; recall and false boxes at a score of {SURE_SCORE}")
    print(f"{'':46}{'frames':>7}{''.join(f'{column:>17}' for column in COLUMNS)}")
    for split in ("test", "test-3x", "val"):
        report(split, detector, exact)
    if exact:
        agreement = Agreement()
        for _, image, _ in labelled_frames("train", detector.class_names):
            agreement.add(*(each.detect_still(image, LOWEST_SCORE) for each in (exact, detector)))
        print(f"{'train':8}{agreement}")


if __name__ == "__main__":
    main()
