"""Fits a correction to the verifier's logit that lowers false people and leaves real ones as they were."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from yolo_bev_ros.detection.verifier.core import corrected
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import FloatArray
from yolo_bev_ros.training.probe import Loss, Standardised, cross_entropy
from yolo_bev_ros.training.refit.examples import Readings

KEEPING_WEIGHT, DECAY = 20.0, 0.5
MARGIN = 1.0
"""False people are pushed this far below even odds, as a good score from the search would lift them again."""
SAFETY = 1.0
"""People are fitted this far above the level at which the correction starts, for the sake of those never seen."""
MOST_SHARE_LOST = 0.02


class Change(NamedTuple):
    """How many of some crops pass for people."""

    name: str
    crops: int
    before: int
    after: int


def fit_correction(false_people: Readings, people: Sequence[Readings]) -> FloatArray:
    """A bias, then a weight for each feature. Each group of people counts as much as any other."""
    everyone = np.concatenate(people)
    scale = Standardised(np.concatenate((everyone, false_people))[:, 1:])
    false, real = scale.rows(false_people[:, 1:]), scale.rows(everyone[:, 1:])
    shares = np.concatenate([np.full(len(group), KEEPING_WEIGHT / len(group) / len(people)) for group in people])

    def loss(weights: FloatArray) -> Loss:
        value, gradient = cross_entropy(false, weights, False, false_people[:, 0] + MARGIN)
        shortfalls = np.minimum(real @ weights - SAFETY, 0)
        return value + shares @ shortfalls**2, gradient + 2 * (shares * shortfalls) @ real

    return scale.fit(loss, DECAY)


def change_in(name: str, readings: Readings, correction: FloatArray) -> Change:
    """What the correction does to these crops."""
    before, after = readings[:, 0], corrected(readings, correction)
    return Change(name, len(readings), int((before > 0).sum()), int((after > 0).sum()))


def check_nobody_is_lost(held_out: Mapping[str, Readings], correction: FloatArray) -> list[Change]:
    """The change in each group of people that the fit never saw. An InputError if one of them suffers."""
    changes = [change_in(name, readings, correction) for name, readings in held_out.items()]
    for change in changes:
        if change.before - change.after > MOST_SHARE_LOST * change.before:
            raise InputError(
                f"the refitted verifier would lose people, so no model is written: of the {change.name}, it passes "
                f"{change.after} where it passed {change.before}. Is someone in the water in the footage?"
            )
    return changes
