"""Small data sets for the tests of training, drawn by the simulator."""

import json
from functools import cache

import cv2
import numpy as np

from yolo_bev_ros.training.drawn import draw_scene
from yolo_bev_ros.training.scenes import CLUTTER_NAME

WATER = np.full((60, 80, 3), 70, np.uint8)


def write_picture(path, image=WATER):
    path.parent.mkdir(parents=True, exist_ok=True)
    assert cv2.imwrite(str(path), image)


def write_coco(path, images, boxes, categories):
    """Images are dicts without an id; boxes are (index of the image, category id, bbox)."""
    path.parent.mkdir(parents=True, exist_ok=True)
    content = {
        "images": [{"id": index, **image} for index, image in enumerate(images)],
        "annotations": [{"image_id": image, "category_id": category, "bbox": bbox} for image, category, bbox in boxes],
        "categories": [{"id": category, "name": name} for category, name in categories.items()],
    }
    path.write_text(json.dumps(content))
    return path


scene = cache(draw_scene)


def write_drawn_set(folder, flights=3, renamed=None):
    """One frame for each flight, with category ids that are neither small nor in order."""
    images, boxes, ids = [], [], {}
    for index in range(flights):
        image, labels = scene(index)
        write_picture(folder / f"{index}.png", image)
        images.append({"file_name": f"{index}.png", "width": 960, "height": 540, "group": f"flight-{index}"})
        for (left, top, right, bottom), name in zip(labels.boxes_xyxy.tolist(), labels.names, strict=True):
            if name == CLUTTER_NAME:
                continue
            category = ids.setdefault((renamed or {}).get(name, name), 9000 - 7 * len(ids))
            boxes.append((index, category, [left, top, right - left, bottom - top]))
    return write_coco(folder / "annotations.json", images, boxes, {id_: name for name, id_ in ids.items()})
