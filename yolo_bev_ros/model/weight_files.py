"""A folder of trained weights: lookout.safetensors and detector.safetensors."""

from pathlib import Path

from pydantic import BaseModel, ValidationError
from safetensors import SafetensorError, safe_open
from safetensors.torch import load_file, save

from yolo_bev_ros.detection.class_names import CLASS_NAMES
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.model.architecture import Architecture
from yolo_bev_ros.model.lookout import Lookout
from yolo_bev_ros.model.yolo_bev import YoloBev

SHIPPED_WEIGHTS = Path(__file__).with_name("weights")
METADATA_KEY = "yolo-bev"


class _Description(BaseModel):
    """Kept in the detector's metadata. A file with none is described by the defaults."""

    architecture: Architecture = Architecture()
    class_names: tuple[str, ...] = CLASS_NAMES


def load_networks(folder: Path = SHIPPED_WEIGHTS) -> tuple[Lookout, YoloBev]:
    """Ready for inference."""
    path = folder / "lookout.safetensors"
    try:
        lookout = Lookout()
        lookout.load_state_dict(load_file(path))
        path = folder / "detector.safetensors"
        with safe_open(path, "pt") as file:
            described = _Description.model_validate_json((file.metadata() or {}).get(METADATA_KEY, "{}"))
        detector = YoloBev(described.architecture, described.class_names)
        detector.load_state_dict(load_file(path))
    except FileNotFoundError:
        raise InputError(f"{path}: no such file") from None
    except (SafetensorError, ValidationError, RuntimeError) as error:
        raise InputError(f"{path}: damaged, or the weights of another network ({str(error)[:200]})") from None
    return lookout.eval(), detector.eval()


def save_networks(folder: Path, lookout: Lookout, detector: YoloBev) -> None:
    described = _Description(architecture=detector.architecture, class_names=detector.class_names).model_dump_json()
    for name, network, metadata in (("lookout", lookout, None), ("detector", detector, {METADATA_KEY: described})):
        weights = {key: tensor.contiguous().cpu() for key, tensor in network.state_dict().items()}
        (folder / f"{name}.safetensors").write_bytes(save(weights, metadata))
