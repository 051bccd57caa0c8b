"""From empty footage to a model whose verifier knows that sea."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from yolo_bev_ros.datasets.frames import LabelledFrame
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.detection.model_file import Model, VerifierHead
from yolo_bev_ros.detection.verifier import Verifier
from yolo_bev_ros.detection.verifier.core import PEOPLE_FILE
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.training.refit.examples import ExampleCollector
from yolo_bev_ros.training.refit.footage import pictures_of
from yolo_bev_ros.training.refit.head import MARGIN, Change, change_in, check_nobody_is_lost, fit_correction

LEAST_FALSE_PEOPLE, COMPOSED_SCENES = 10, 80


def refit_verifier(
    model: Model,
    footage: Sequence[Path],
    labelled: Sequence[LabelledFrame],
    settings: Settings,
    progress: Callable[[], object] = lambda: None,
) -> tuple[Model, list[Change]]:
    """The model with a new verifier head, and what that changes. An InputError if it would lose people."""
    verifier = Verifier(settings.detection)
    examples = ExampleCollector(Detector(settings.detection.model_copy(update={"verifier": False}), model), verifier)
    for path in footage:
        for image in pictures_of(path, settings):
            examples.add(image)
        progress()
    for frame in labelled:
        examples.add(*frame.load())
        progress()
    false_people = examples.false_people
    if sum(reading[0] > -MARGIN for reading in false_people) < LEAST_FALSE_PEOPLE:
        raise InputError(
            f"next to nothing in these {examples.pictures} pictures looks like a person: no refit is needed"
        )
    own = {"people pasted onto your water": examples.pasted_people(COMPOSED_SCENES)}
    if len(examples.people) > 1:
        own["people in your labelled pictures"] = np.array(examples.people)
    with np.load(verifier.folder / PEOPLE_FILE) as known:
        fitting, unseen = known["fitting"].astype(np.float32), known["held_out"].astype(np.float32)
    correction = fit_correction(false_people, [fitting, *(readings[::2] for readings in own.values())])
    held_out = {"real people of other seas": unseen, **{name: readings[1::2] for name, readings in own.items()}}
    held_out["simulated swimmers"] = examples.simulated_people(COMPOSED_SCENES // 3)
    changes = [change_in("false people in your footage", false_people, correction)]
    changes += check_nobody_is_lost(held_out, correction)
    head = VerifierHead(network_sha256=verifier.sha256, bias=correction[0], weights=tuple(correction[1:]))
    return replace(model, manifest=model.manifest.model_copy(update={"verifier_head": head})), changes
