import json

import pytest

from yolo_bev_ros.datasets.coco_files import read_coco
from yolo_bev_ros.errors import InputError

BOX = {"image_id": 1, "category_id": 1, "bbox": [1, 2, 3, 4]}
CLEAN = {
    "images": [{"id": 1, "file_name": "sjø.jpg"}],
    "categories": [{"id": 1, "name": "person"}],
    "annotations": [BOX],
}


def saved(path, encoding="utf-8", **changes):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps(CLEAN | changes, ensure_ascii=False), encoding)
    return path


def test_a_byte_order_mark_is_read_and_utf16_explained(tmp_path):
    assert read_coco(saved(tmp_path / "a.json", "utf-8-sig")).images[0].file_name == "sjø.jpg"
    with pytest.raises(InputError, match="UTF-8"):
        read_coco(saved(tmp_path / "a.json", "utf-16"))


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"images": [{"id": 1}]}, "images.0.file_name: Field required"),
        ({"images": CLEAN["images"] * 2}, "more than one image has the id 1"),
        ({"annotations": [BOX | {"image_id": 5}]}, "no image has the id 5"),
        ({"annotations": [BOX | {"category_id": 5}]}, "no category has the id 5"),
        ({"annotations": [BOX | {"bbox": [1, 2, -3, 4]}]}, "annotations.0.bbox"),
        ({"annotations": [BOX | {"bbox": [1e308, 2, 1e308, 4]}]}, "annotations.0.bbox"),
        ({"images": [{"id": 1, "file_name": "a" * 300}]}, "no file can have this name"),
        ({"images": [{"id": 1, "file_name": "a\0.jpg"}]}, "no file can have this name"),
    ],
)
def test_a_fault_is_named_with_its_place(tmp_path, changes, message):
    with pytest.raises(InputError, match=message):
        read_coco(saved(tmp_path / "a.json", **changes))


@pytest.mark.parametrize("spelling", [{"track_id": 4}, {"instance_id": 4}, {"attributes": {"track_id": 4}}])
def test_track_ids_are_read_as_each_tool_writes_them(tmp_path, spelling):
    assert read_coco(saved(tmp_path / "a.json", annotations=[BOX | spelling])).annotations[0].track_id == 4


def test_categories_are_matched_by_name(tmp_path):
    names = ("Swimmer", "swimmer", "jetski", "boat", "life_buoy", "ignored")
    coco = read_coco(saved(tmp_path / "a.json", categories=[{"id": i, "name": name} for i, name in enumerate(names)]))
    classes = ("person", "boat", "lifebuoy", "wood")
    assert coco.category_of_class(classes) == {"person": 1, "boat": 3, "lifebuoy": 4}
    assert coco.class_of_category(classes) == {0: "person", 1: "person", 2: "boat", 3: "boat", 4: "lifebuoy"}


@pytest.mark.parametrize("folder", ["annotations", "annotations/images", "images/val", "val"])
def test_pictures_are_found_where_data_sets_keep_them(tmp_path, folder):
    coco = read_coco(saved(tmp_path / "annotations/instances_val.json"))
    (tmp_path / folder).mkdir(parents=True, exist_ok=True)
    (tmp_path / folder / "sjø.jpg").touch()
    assert coco.picture_path(coco.images[0]) == tmp_path / folder / "sjø.jpg"
