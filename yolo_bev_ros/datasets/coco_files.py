"""COCO annotation files, and boxes in the form of COCO's results."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, AliasPath, BaseModel, ConfigDict, Field

from yolo_bev_ros.datasets.json_files import read_json
from yolo_bev_ros.detection.class_names import SYNONYMS, plain, usual_meanings
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Detections

CocoId = int | str
MAX_PX = 1e9
Offset = Annotated[float, Field(ge=-MAX_PX, le=MAX_PX)]
Size = Annotated[float, Field(ge=0, le=MAX_PX)]
CocoBox = tuple[Offset, Offset, Size, Size]
"""Left, top, width and height."""


def _checked_file_name(name: str) -> str:
    if "\0" in name or len(name) > 1000 or any(len(part.encode()) > 255 for part in re.split(r"[/\\]", name)):
        raise ValueError("no file can have this name")
    return name


class Entry(BaseModel):
    model_config = ConfigDict(frozen=True, allow_inf_nan=False)


class CocoImage(Entry):
    """Any other keys, such as frame_no, are in model_extra."""

    model_config = ConfigDict(extra="allow")

    id: CocoId
    file_name: Annotated[str, AfterValidator(_checked_file_name)]
    width: int | None = Field(None, ge=0, le=MAX_PX)
    height: int | None = Field(None, ge=0, le=MAX_PX)

    @property
    def path(self) -> Path:
        return Path(self.file_name.replace("\\", "/"))


class CocoCategory(Entry):
    id: CocoId
    name: str


class CocoAnnotation(Entry):
    image_id: CocoId
    category_id: CocoId
    bbox: CocoBox
    area: float | None = None
    iscrowd: bool | None = False
    track_id: CocoId | None = Field(
        None, validation_alias=AliasChoices("track_id", "instance_id", AliasPath("attributes", "track_id"))
    )
    """CocoVID and CVAT keep it under the other two names."""


class _Content(Entry):
    images: list[CocoImage]
    categories: list[CocoCategory]
    annotations: list[CocoAnnotation] = []  # a test set has none


@dataclass(frozen=True)
class CocoFile:
    path: Path
    images: list[CocoImage]
    categories: list[CocoCategory]
    annotations: list[CocoAnnotation]

    def picture_path(self, image: CocoImage, folders: Iterable[Path] = ()) -> Path:
        """Where the picture is: under one of the folders or, given none, where data sets usually keep it.

        If it is in none of those places, the path that is returned does not exist.
        """
        home, split = self.path.parent, self.path.stem.rpartition("_")[2]
        beside = home.absolute().parent
        usual = [home, home / "images", beside / "images" / split, beside / split, beside / "images"]
        name, folders = image.path, list(folders)
        places = [folder / name for folder in folders or usual] + [folder / name.name for folder in folders]
        return next((place for place in places if place.is_file()), places[0])

    def class_of_category(self, class_names: Iterable[str]) -> dict[CocoId, str]:
        """The class that each category means, by name. Categories that mean none of them are left out."""
        meanings = usual_meanings(class_names)
        return {each.id: meanings[plain(each.name)] for each in self.categories if plain(each.name) in meanings}

    def category_of_class(self, class_names: Iterable[str]) -> dict[str, CocoId]:
        """The closest category for each class. Classes that the file has no category for are left out."""
        used = {annotation.category_id for annotation in self.annotations}
        # Roboflow adds an unused parent category, often with the name of a real one.
        ids = {plain(each.name): each.id for each in sorted(self.categories, key=lambda each: each.id in used)}
        found = {}
        for name in class_names:
            fitting = [ids[word] for word in (plain(name), *SYNONYMS.get(name, ())) if word in ids]
            if fitting:
                found[name] = fitting[0]
        return found


def read_coco(path: Path) -> CocoFile:
    content = read_json(path, _Content, "a COCO annotation file")
    image_ids = _unique_ids(path, "image", [image.id for image in content.images])
    category_ids = _unique_ids(path, "category", [category.id for category in content.categories])
    for index, annotation in enumerate(content.annotations):
        if annotation.image_id not in image_ids:
            raise InputError(f"{path}: annotations.{index}: no image has the id {annotation.image_id!r}")
        if annotation.category_id not in category_ids:
            raise InputError(f"{path}: annotations.{index}: no category has the id {annotation.category_id!r}")
    return CocoFile(path, content.images, content.categories, content.annotations)


def coco_results(found: Detections, image_id: CocoId, category_ids: Mapping[str, CocoId]) -> list[dict[str, Any]]:
    """Entries of a COCO results file, for the boxes whose class has a category."""
    return [
        {
            "image_id": image_id,
            "category_id": category_ids[name],
            "bbox": [round(value, 2) for value in (left, top, right - left, bottom - top)],
            "score": round(score, 5),
        }
        for (left, top, right, bottom), name, score in zip(
            found.boxes_xyxy.tolist(), found.names, found.scores.tolist(), strict=True
        )
        if name in category_ids
    ]


def _unique_ids(path: Path, kind: str, ids: list[CocoId]) -> set[CocoId]:
    if repeated := [each for each, count in Counter(ids).items() if count > 1]:
        raise InputError(f"{path}: more than one {kind} has the id {repeated[0]!r}")
    return set(ids)
