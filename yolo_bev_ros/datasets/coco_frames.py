"""Frames from COCO annotations, which is also how MOBDrone and SeaDronesSee come."""

import os
from collections import defaultdict
from pathlib import Path

from yolo_bev_ros.datasets.coco_files import CocoFile, CocoId, CocoImage, read_coco
from yolo_bev_ros.datasets.files import Tree, set_folder_of, stem_of
from yolo_bev_ros.datasets.flights import MOBDRONE_NAME, flight_by_name, part_named_in, stated_flight
from yolo_bev_ros.datasets.frames import Box, LabelledFrame
from yolo_bev_ros.datasets.json_files import MAX_FILE_BYTES
from yolo_bev_ros.errors import InputError

SQUEEZE_TOLERANCE = 0.02


def looks_like_coco(path: Path) -> bool:
    """By its name too, so that a damaged annotation file is reported and not passed over."""
    if "annotations" in path.name or "instances" in path.name:
        return True
    with path.open("rb") as file:
        content = file.read(MAX_FILE_BYTES)
    return b'"images"' in content and b'"file_name"' in content


def coco_frames(path: Path, tree: Tree, notes: list[str]) -> list[LabelledFrame]:
    coco = read_coco(path)
    part = part_named_in(*tree.folders_to(str(path)), path.stem)
    if part == "test" and not coco.annotations:
        notes.append(f"{path}: left out, as a test set whose labels are withheld")
        return []
    boxes, frames, missing = _boxes_by_image(coco), [], []
    own_folder = f"{set_folder_of(path.parent)}{os.sep}"
    for image in coco.images:
        picture, video_frame = _locate(coco, image, tree, own_folder, part)
        if not picture:
            missing.append(image.file_name)
            continue
        fields = image.model_extra or {}
        flight = stated_flight(fields, f"{tree.root.name}/{path.stem}") or flight_by_name(
            stem_of(image.file_name), tree.folders_to(picture), tree.root.name, part
        )
        size_px = (image.width, image.height)
        frames.append(
            LabelledFrame(
                picture, flight, tuple(boxes[image.id]), part, size_px, _true_size_px(image), False, video_frame
            )
        )
    if missing:
        notes.append(f"{path}: {len(missing)} of {len(coco.images)} pictures are missing, such as {missing[0]}")
    return frames


def _boxes_by_image(coco: CocoFile) -> dict[CocoId, list[Box]]:
    names = {category.id: category.name for category in coco.categories}
    boxes: dict[CocoId, list[Box]] = defaultdict(list)
    for each in coco.annotations:
        left, top, width, height = each.bbox
        boxes[each.image_id].append(
            (left, top, left + width, top + height, names[each.category_id], bool(each.iscrowd))
        )
    return boxes


def _locate(
    coco: CocoFile, image: CocoImage, tree: Tree, own_folder: str, part: str | None
) -> tuple[str | None, int | None]:
    """By the name without its suffix: SeaDronesSee's annotations say .png where its small edition has .jpg."""
    stem = stem_of(image.file_name)
    alike = [path for path in tree.pictures_by_stem.get(stem, ()) if path.startswith(own_folder)]
    if not alike and (mobdrone := MOBDRONE_NAME.fullmatch(stem)):
        # One of MOBDrone's videos lacks the "m" after its altitude.
        for clip in (mobdrone["clip"], mobdrone["clip"].replace("m", "")):
            if clip in tree.videos_by_stem:
                return tree.videos_by_stem[clip][0], int(mobdrone["frame"])
    is_plain_name = "/" not in image.file_name and "\\" not in image.file_name
    if len(alike) == 1 and is_plain_name and part_named_in(*tree.folders_to(alike[0])) in (None, part):
        return alike[0], None
    if (usual := coco.picture_path(image)).is_file():
        return os.path.normpath(usual), None
    folders = Path(image.file_name.replace("\\", "/")).parent.name
    fitting = [path for path in alike if part is None or part_named_in(*tree.folders_to(path)) in (None, part)]
    if len(alike) > 1 and folders:
        fitting = [path for path in fitting if Path(path).parent.name == folders]
    if len(fitting) > 1:
        raise InputError(f"{coco.path}: {image.file_name} could be {fitting[0]} or {fitting[1]}")
    return (fitting[0] if fitting else None), None


def _true_size_px(image: CocoImage) -> tuple[int, int] | None:
    """A picture that was merely reduced, or cut out of its source, stays as it is."""
    fields = image.model_extra or {}
    match fields.get("source_size"):
        case [int(width), int(height)] if image.width and image.height and "crop" not in fields:
            if 0 < min(width, height) <= max(width, height) <= 8192:
                squeeze = width * image.height / (height * image.width)
                return (width, height) if abs(squeeze - 1) > SQUEEZE_TOLERANCE or width < image.width else None
    return None
