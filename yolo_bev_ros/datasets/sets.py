"""Any number of data sets, in any of the layouts, as one list of frames with our class names."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from yolo_bev_ros.datasets.coco_frames import coco_frames, looks_like_coco
from yolo_bev_ros.datasets.files import Tree, set_folder_of
from yolo_bev_ros.datasets.frames import LabelledFrame
from yolo_bev_ros.datasets.yolo_frames import find_class_list, read_class_list, yolo_frames
from yolo_bev_ros.detection.class_names import IGNORE, ClassMap
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import PERSON


@dataclass(frozen=True)
class DataSet:
    frames: list[LabelledFrame]
    class_names: tuple[str, ...]
    """The known classes, then any that the data adds."""
    notes: list[str]


def read_sets(paths: Sequence[Path], known_classes: Sequence[str], class_map: str = "") -> DataSet:
    """Where several files label one picture, as MOBDrone's three do, the one with the most boxes on it counts."""
    notes: list[str] = []
    fullest: dict[tuple[str, int | None], LabelledFrame] = {}
    for path in paths:
        for frame in _read_set(path, notes):
            key = (frame.path, frame.video_frame)
            if key not in fullest or len(frame.boxes) > len(fullest[key].boxes):
                fullest[key] = frame
    theirs = sorted({box[4] for frame in fullest.values() for box in frame.boxes})
    if not all(map(str.strip, theirs)):
        raise InputError("a category that has boxes has no name: give it one in the annotations")
    ours = ClassMap(class_map).meanings(theirs, known_classes)
    added = tuple(sorted(set(ours.values()) - {*known_classes, IGNORE}))
    if added and PERSON not in ours.values():
        raise InputError(
            f"none of the classes {', '.join(theirs)} is known to mean a person in the water: "
            f'say which does, as in --class-map "{added[0]}=person"'
        )
    if renamed := [f"{name} as {meaning}" for name, meaning in ours.items() if name != meaning]:
        notes.append(f"reading {', '.join(renamed)}")
    if added:
        notes.append(f"new classes, which raise no alert: {', '.join(added)}")
    return DataSet([_renamed(frame, ours) for frame in fullest.values()], (*known_classes, *added), notes)


def _renamed(frame: LabelledFrame, ours: dict[str, str]) -> LabelledFrame:
    if all(ours[box[4]] == box[4] != IGNORE for box in frame.boxes):
        return frame
    boxes = []
    for left, top, right, bottom, name, ignored in frame.boxes:
        unsure = ours[name] == IGNORE  # scored as a crowd of people, in which a person is neither right nor wrong
        boxes.append((left, top, right, bottom, PERSON if unsure else ours[name], ignored or unsure))
    return replace(frame, boxes=tuple(boxes))


def _read_set(given: Path, notes: list[str]) -> list[LabelledFrame]:
    path = given.resolve()
    if not path.exists():
        raise InputError(f"{given}: no such file or folder")
    tree = Tree(set_folder_of(path if path.is_dir() else path.parent))
    own_notes: list[str] = []
    if path.is_dir():
        frames = _read_folder(tree, own_notes)
    elif path.suffix.lower() == ".json":
        frames = coco_frames(path, tree, own_notes)
    else:
        frames = yolo_frames(tree, read_class_list(path), own_notes)
    if not frames:
        raise InputError("; ".join([f"{given}: no labelled pictures", *own_notes]))
    notes += own_notes
    return frames


def _read_folder(tree: Tree, notes: list[str]) -> list[LabelledFrame]:
    if coco_files := [path for path in map(Path, tree.with_suffix(".json")) if looks_like_coco(path)]:
        return [frame for path in coco_files for frame in coco_frames(path, tree, notes)]
    if class_list := find_class_list(tree):
        return yolo_frames(tree, read_class_list(class_list), notes)
    raise InputError(f"{tree.root}: it holds neither COCO annotations (.json) nor a YOLO data.yaml or classes.txt")
