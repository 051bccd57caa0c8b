"""The model file: a zip archive of manifest.json and ONNX graphs. docs/detection.md describes the format."""

import hashlib
import json
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Literal

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, PositiveFloat, PositiveInt, ValidationError

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import PERSON

FORMAT_VERSION = 1
SUFFIX = ".yolobev"
SHIPPED_MODEL = Path(__file__).with_name(f"shipped{SUFFIX}")
MAX_MODEL_BYTES = 1 << 30
MANIFEST_NAME = "manifest.json"
LOOKOUT, DETECTOR = "lookout", "detector"
LOOKOUT_INT8, WINDOWS_INT8 = "lookout.int8", "windows.int8"


def check_class_names(names: tuple[str, ...]) -> tuple[str, ...]:
    if PERSON not in names or "" in names or len(set(names)) < len(names):
        raise InputError(f'each class needs a name of its own, and one must be "{PERSON}"')
    return names


class HeadLevel(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    stride_px: PositiveInt
    anchors_px: tuple[tuple[PositiveFloat, PositiveFloat], ...] = Field(min_length=1)


class VerifierHead(BaseModel):
    """A linear correction to the verifier's logit, fitted to a user's own sea."""

    model_config = ConfigDict(frozen=True, allow_inf_nan=False)

    network_sha256: str
    weights: tuple[float, ...]
    bias: float


class Manifest(BaseModel):
    """Unknown keys and archive members are ignored, so that a release can add some without a new version."""

    model_config = ConfigDict(frozen=True)

    format: Literal["yolo-bev-model"] = "yolo-bev-model"
    version: PositiveInt = FORMAT_VERSION
    class_names: Annotated[tuple[str, ...], AfterValidator(check_class_names)]
    levels: tuple[HeadLevel, ...] = Field(min_length=1)
    """The detector's heads, in the order of its output."""
    verifier_head: VerifierHead | None = None


@dataclass(frozen=True)
class Model:
    manifest: Manifest
    graphs: Mapping[str, bytes]
    """ONNX graphs: LOOKOUT and DETECTOR, and optionally the int8 pair that stands in for them in the cascade."""


def read_model(path: Path) -> Model:
    try:
        with zipfile.ZipFile(path) as archive:
            if sum(member.file_size for member in archive.infolist()) > MAX_MODEL_BYTES:
                raise InputError(f"{path}: a model may unpack to {MAX_MODEL_BYTES >> 20} MB at most")
            manifest = _parse_manifest(path, archive.read(MANIFEST_NAME))
            optional = [name for name in (LOOKOUT_INT8, WINDOWS_INT8) if f"{name}.onnx" in archive.namelist()]
            return Model(manifest, {name: archive.read(f"{name}.onnx") for name in (LOOKOUT, DETECTOR, *optional)})
    except InputError:
        raise
    except OSError as error:
        raise InputError(f"{path}: cannot read the model file: {error.strerror or error}") from error
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError, RuntimeError) as error:
        raise InputError(f"{path}: damaged, or not a model file from `yolo-bev export` ({error})") from error


def version_of(path: Path) -> str:
    """Names a model's file so that no other can be taken for it."""
    return f"{path.name} (SHA-256 {hashlib.sha256(path.read_bytes()).hexdigest()[:16]})"


def write_model(model: Model, path: Path) -> None:
    """The same model gives the same bytes, and an interrupted write leaves any earlier file whole."""
    members = {MANIFEST_NAME: model.manifest.model_dump_json(exclude_none=True).encode()}
    members |= {f"{name}.onnx": graph for name, graph in sorted(model.graphs.items())}
    unfinished = path.with_name(f"{path.name}.partial")
    with zipfile.ZipFile(unfinished, "w") as archive:
        for name, content in members.items():
            archive.writestr(zipfile.ZipInfo(name), content)
    unfinished.replace(path)


def _parse_manifest(path: Path, text: bytes) -> Manifest:
    fields = json.loads(text)
    version = fields.get("version") if isinstance(fields, dict) else None
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise InputError(
            f"{path}: the model's format is version {version}, and this release reads up to {FORMAT_VERSION}: "
            "upgrade yolo_bev_ros"
        )
    try:
        return Manifest.model_validate(fields)
    except ValidationError as error:
        fault = error.errors()[0]
        raise InputError(f"{path}: {MANIFEST_NAME}: {'.'.join(map(str, fault['loc']))}: {fault['msg']}") from error
