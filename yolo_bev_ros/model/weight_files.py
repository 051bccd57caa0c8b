"""A folder of trained weights: lookout.safetensors and detector.safetensors."""

from pathlib import Path

from safetensors import SafetensorError
from safetensors.torch import load_file

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.model.lookout import Lookout
from yolo_bev_ros.model.yolo_bev import ANCHORS_PER_CELL, BOX_FIELDS, YoloBev

SHIPPED_WEIGHTS = Path(__file__).with_name("weights")


def load_networks(folder: Path = SHIPPED_WEIGHTS) -> tuple[Lookout, YoloBev]:
    """Ready for inference. The detector's width and number of classes are those of the weights."""
    path = folder / "lookout.safetensors"
    try:
        lookout = Lookout()
        lookout.load_state_dict(load_file(path))
        path = folder / "detector.safetensors"
        weights = load_file(path)
        class_count = len(weights["heads.0.bias"]) // ANCHORS_PER_CELL - BOX_FIELDS
        detector = YoloBev(len(weights["backbone.0.0.0.weight"]), class_count)
        detector.load_state_dict(weights)
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except (SafetensorError, KeyError, RuntimeError) as error:
        raise InputError(f"{path}: damaged, or the weights of another network ({str(error)[:200]})") from None
    return lookout.eval(), detector.eval()
