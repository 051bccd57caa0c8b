"""The networks that a run starts from."""

from collections.abc import Sequence

import torch

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.model.lookout import Lookout
from yolo_bev_ros.model.yolo_bev import ANCHORS_PER_CELL, YoloBev
from yolo_bev_ros.training.recipe import Recipe

NEW_CLASS_LOGIT = -5.0


def starting_networks(
    recipe: Recipe, lookout: Lookout, detector: YoloBev, class_names: Sequence[str]
) -> tuple[Lookout, YoloBev]:
    """The given ones, except those that the recipe trains from scratch. class_names start with the detector's own."""
    torch.manual_seed(recipe.seed)
    if recipe.scratch and recipe.trains("lookout"):
        lookout = Lookout()
    if recipe.scratch and recipe.trains("detector"):
        detector = YoloBev(recipe.scratch, class_names)
    elif len(class_names) > len(detector.class_names):
        if not recipe.trains("detector"):
            raise InputError("the data adds classes, which only the detector can learn: train both networks")
        detector = _with_more_classes(detector, class_names)
    return lookout.eval(), detector.eval()


def _with_more_classes(detector: YoloBev, class_names: Sequence[str]) -> YoloBev:
    """It finds exactly what it found before, and as yet nothing of the new classes."""
    larger = YoloBev(detector.architecture, class_names)
    state = detector.state_dict()
    for name, fresh in larger.state_dict().items():
        if name.startswith("heads."):
            known = state[name].unflatten(0, (ANCHORS_PER_CELL, -1))
            grown = torch.full_like(fresh, NEW_CLASS_LOGIT if name.endswith("bias") else 0)
            grown.unflatten(0, (ANCHORS_PER_CELL, -1))[:, : known.shape[1]] = known
            state[name] = grown
    larger.load_state_dict(state)
    return larger
