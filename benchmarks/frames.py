"""The real frames, split by flight: python -m benchmarks.frames prints the annotation file of each split.

They are prepared once from ../shared/data/frames, into the user's cache folder.
"""

import json
import os
from collections import defaultdict
from pathlib import Path
from tempfile import mkdtemp
from typing import Any

import cv2
import numpy as np

SHARED = Path(__file__).resolve().parents[2] / "shared"
FRAMES = SHARED / "data" / "frames"
CACHE = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "yolo_bev_ros" / "frames-1"
SPLITS = ("train", "val", "test", "test-3x")
HEIGHT_FACTOR = 3
WIDTH_PX, HEIGHT_PX = 1920, 1080

Coco = dict[str, list[dict[str, Any]]]


def prepared_split(name: str) -> Path:
    """The COCO annotations of one of SPLITS. Images keep their keys (group, clip, frame_no, meta), boxes theirs."""
    if not CACHE.exists():
        if not FRAMES.is_dir():
            raise SystemExit(f"this benchmark needs the real frames in {FRAMES}")
        CACHE.parent.mkdir(parents=True, exist_ok=True)
        folder = Path(mkdtemp(dir=CACHE.parent))
        splits = _split_by_flight(folder)
        splits["test-3x"] = _from_higher(splits["test"], folder)
        for split, coco in splits.items():
            (folder / f"{split}.json").write_text(json.dumps(coco))
        if not CACHE.exists():
            folder.rename(CACHE)
    return CACHE / f"{name}.json"


def _split_by_flight(folder: Path) -> dict[str, Coco]:
    listed = json.loads((FRAMES / "splits.json").read_text())
    split_of = {flight: split for split, flights in listed.items() for flight in flights}
    splits: dict[str, Coco] = defaultdict(lambda: {"images": [], "annotations": []})
    for path in sorted(FRAMES.glob("*/annotations.json")):
        coco = json.loads(path.read_text())
        boxes = _by_image(coco)
        for image in coco["images"]:
            split, file = splits[split_of.get(image["group"], "train")], path.parent / image["file_name"]
            size_px = image["width"], image["height"]
            if path.parent.name == "mobdrone":  # its files were squeezed to squares
                size_px = tuple(image["source_size"])
                restored = cv2.resize(cv2.imread(str(file)), size_px, interpolation=cv2.INTER_CUBIC)
                file = Path(file.name)
                cv2.imwrite(str(folder / file), restored, (cv2.IMWRITE_JPEG_QUALITY, 95))
            split["categories"] = coco["categories"]
            _add_image(split, {**image, "file_name": str(file), "width": size_px[0], "height": size_px[1]})
            _add_boxes(split, boxes[image["id"]], image, (0, 0, *size_px))
    return splits


def _from_higher(coco: Coco, folder: Path) -> Coco:
    """Nine frames of a flight tiled into one: people a third as long, and nine times as many."""
    higher: Coco = {"images": [], "annotations": [], "categories": coco["categories"]}
    boxes, width_px, height_px = _by_image(coco), WIDTH_PX // HEIGHT_FACTOR, HEIGHT_PX // HEIGHT_FACTOR
    for flight in sorted({image["group"] for image in coco["images"]}):
        images = [image for image in coco["images"] if image["group"] == flight]
        count = len(images) // HEIGHT_FACTOR**2
        for first in range(count):
            canvas, name = np.zeros((HEIGHT_PX, WIDTH_PX, 3), np.uint8), f"higher-{len(higher['images']) + 1}.jpg"
            _add_image(higher, {"file_name": name, "width": WIDTH_PX, "height": HEIGHT_PX, "group": flight})
            for (row, column), image in zip(
                np.ndindex(HEIGHT_FACTOR, HEIGHT_FACTOR), images[first::count], strict=False
            ):
                left, top, pixels = column * width_px, row * height_px, cv2.imread(str(folder / image["file_name"]))
                tile = cv2.resize(pixels, (width_px, height_px), interpolation=cv2.INTER_AREA)
                canvas[top : top + height_px, left : left + width_px] = tile
                _add_boxes(higher, boxes[image["id"]], image, (left, top, width_px, height_px))
            cv2.imwrite(str(folder / name), canvas, (cv2.IMWRITE_JPEG_QUALITY, 92))
    return higher


def _by_image(coco: Coco) -> dict[int, list[dict[str, Any]]]:
    boxes = defaultdict(list)
    for box in coco["annotations"]:
        boxes[box["image_id"]].append(box)
    return boxes


def _add_image(coco: Coco, image: dict[str, Any]) -> None:
    coco["images"].append({**image, "id": len(coco["images"]) + 1})


def _add_boxes(coco: Coco, boxes: list[dict[str, Any]], source: dict[str, Any], place_xywh: tuple[int, ...]) -> None:
    """To the latest image, in which the source image now fills the given place."""
    across, down = place_xywh[2] / source["width"], place_xywh[3] / source["height"]
    for box in boxes:
        x, y, width, height = box["bbox"]
        bbox = [place_xywh[0] + x * across, place_xywh[1] + y * down, width * across, height * down]
        ids = {"id": len(coco["annotations"]) + 1, "image_id": len(coco["images"])}
        coco["annotations"].append({**box, **ids, "bbox": bbox, "area": bbox[2] * bbox[3]})


if __name__ == "__main__":
    for split in SPLITS:
        print(prepared_split(split))
