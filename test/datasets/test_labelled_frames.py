import json

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from labelled_sets import write_coco, write_picture

from yolo_bev_ros.datasets.flights import flight_by_name
from yolo_bev_ros.datasets.frames import LabelledFrame
from yolo_bev_ros.datasets.sets import read_sets
from yolo_bev_ros.datasets.split import HeldOut, by_flight, read_split_files, split_at_random, split_by_flight
from yolo_bev_ros.detection.class_names import CLASS_NAMES
from yolo_bev_ros.errors import InputError

BOX = [10, 20, 30, 8]
SIZE = {"width": 80, "height": 60}
MOBDRONE_CLASSES = {1: "person", 2: "boat", 3: "surfboard", 4: "wood", 5: "life_buoy"}


def read(*paths, class_map=""):
    return read_sets(paths, CLASS_NAMES, class_map)


def names_in(frame):
    return [(name, ignored) for *_, name, ignored in frame.boxes]


def test_mobdrone_with_its_several_annotation_files(tmp_path):
    names = ["DJI_0804_0001_30m_1_000000.PNG", "DJI_0804_0001_30m_2_000007.PNG", "DJI_0915_0003_10m_000000.PNG"]
    images = [{"file_name": name, **SIZE} for name in names]
    for name in names:
        write_picture(tmp_path / "images" / name)
    write_coco(tmp_path / "annotations/annotations_3_coco_classes.json", images, [(0, 1, BOX)], {1: "person"})
    boxes = [(0, 1, BOX), (0, 5, BOX), (2, 4, BOX)]
    five = write_coco(tmp_path / "annotations/annotations_5_custom_classes.json", images, boxes, MOBDRONE_CLASSES)
    frames = read(tmp_path).frames
    assert [frame.flight for frame in frames] == ["mobdrone-DJI_0804_0001"] * 2 + ["mobdrone-DJI_0915_0003"]
    assert list(map(names_in, frames)) == [[("person", False), ("lifebuoy", False)], [], [("wood", False)]]
    assert read(five).frames == frames


def test_mobdrone_straight_from_its_videos(tmp_path):
    video = cv2.VideoWriter(str(tmp_path / "DJI_0915_0007_40.mp4"), cv2.VideoWriter.fourcc(*"mp4v"), 29.97, (80, 60))
    for number in range(30):
        video.write(np.full((60, 80, 3), 8 * number, np.uint8))
    video.release()
    images = [{"file_name": f"DJI_0915_0007_40m_{number:06}.PNG", **SIZE} for number in (0, 17, 29, 40)]
    write_coco(tmp_path / "annotations_5_custom_classes.json", images, [(1, 1, BOX)], MOBDRONE_CLASSES)
    *frames, beyond = read(tmp_path).frames
    assert [round(frame.load()[0].max() / 8) for frame in frames] == [0, 17, 29]
    with pytest.raises(InputError, match="frame 40"):
        beyond.load()


def test_seadronessee_is_split_by_flight_not_by_its_own_parts(tmp_path):
    classes = {0: "ignored", 1: "swimmer", 2: "boat", 3: "jetski", 4: "life_saving_appliances", 5: "buoy"}
    for part, first in (("train", 0), ("val", 10), ("test_nogt", 20)):
        sources = [{"drone": "mavic", "folder_name": name, "video": f"{name}.MP4"} for name in ("DJI_0032", "DJI_0038")]
        images = [{"file_name": f"{first + i}.png", "source": source, **SIZE} for i, source in enumerate(sources)]
        for index in range(2):
            write_picture(tmp_path / "images" / part.split("_")[0] / f"{first + index}.jpg")
        boxes = [(image, category, BOX) for image in range(2) for category in classes] * (part != "test_nogt")
        write_coco(tmp_path / "annotations" / f"instances_{part}.json", images, boxes, classes)
    data = read(tmp_path)
    assert data.class_names == CLASS_NAMES
    assert len(data.frames) == 4, "pictures whose labels are withheld are not empty sea"
    labelled = [(name, False) for name in ("person", "boat", "boat", "lifebuoy", "buoy")]
    assert names_in(data.frames[0]) == [("person", True), *labelled]
    split = split_by_flight(data.frames, HeldOut(), (), 0)
    assert {*by_flight(split.train), *by_flight(split.val)} == {"sds-mavic-DJI_0032", "sds-mavic-DJI_0038"}
    assert (len(split.train), len(split.val), len(by_flight(split.val))) == (2, 2, 1)


@pytest.mark.parametrize("layout", ["{kind}/{part}", "{part}/{kind}", "{part}"])
@pytest.mark.parametrize(
    ("list_name", "text"),
    [
        ("data.yaml", "names: [Boat, Swimmer]"),
        ("sea.yml", "\ufeffnames:\r\n  1: swimmer\r\n  0: boat\r\n"),
        ("classes.txt", "boat\nswimmer \n\n"),
    ],
)
def test_yolo_folders(tmp_path, layout, list_name, text):
    (tmp_path / list_name).write_text(text)
    for part in ("train", "valid"):
        labels = tmp_path / layout.format(kind="labels", part=part)
        for number in (1, 2):
            write_picture(tmp_path / layout.format(kind="images", part=part) / f"{number}.jpg")
        labels.mkdir(parents=True, exist_ok=True)
        (labels / "1.txt").write_text("1 0.5 0.5 0.25 0.1\r\n\r\n0\t0.1 0.1 0.3 0.1 0.2 0.5\n")
    write_picture(tmp_path / "unlabelled" / "1.jpg")
    split = split_by_flight(read(tmp_path).frames, HeldOut(), (), 0)
    assert [[len(frame.boxes) for frame in part] for part in (split.train, split.val)] == [[2, 0], [2, 0]]
    _, labels = split.train[0].load()
    assert labels.names == ["person", "boat"]
    assert labels.boxes_xyxy == pytest.approx(np.array([[30, 27, 50, 33], [8, 6, 24, 30]]))


@pytest.mark.parametrize(
    "line", ["0 40 30 10 10", "3 .5 .5 .1 .1", "0 .5 .5 .1", "0 .5 nan .1 .1", "0 .5 .5 -.1 .1", "x"]
)
def test_a_bad_yolo_line_is_named(tmp_path, line):
    (tmp_path / "classes.txt").write_text("person")
    write_picture(tmp_path / "a.jpg")
    (tmp_path / "a.txt").write_text(f"0 .5 .5 .1 .1\n{line}")
    with pytest.raises(InputError, match=r"a\.txt: line 2"):
        read(tmp_path)


def test_class_names_must_say_who_is_a_person(tmp_path):
    write_picture(tmp_path / "a.jpg")
    boxes = [(0, "x", BOX), (0, 70, BOX), (0, 0, BOX)]
    write_coco(tmp_path / "a.json", [{"file_name": "a.jpg"}], boxes, {"x": "MOB", 70: "kayak", 0: "gull"})
    with pytest.raises(InputError, match="--class-map"):
        read(tmp_path)
    with pytest.raises(InputError, match="no class 'mop'"):
        read(tmp_path, class_map="mop=person")
    data = read(tmp_path, class_map="mob=Person, gull=ignore")
    assert data.class_names == (*CLASS_NAMES, "kayak")
    assert names_in(data.frames[0]) == [("person", False), ("kayak", False), ("person", True)]


def test_missing_pictures_are_counted_and_damaged_annotations_refused(tmp_path):
    write_picture(tmp_path / "a.jpg")
    path = write_coco(tmp_path / "annotations.json", [{"file_name": "a.jpg"}, {"file_name": "b.jpg"}], [], {})
    data = read(tmp_path)
    assert len(data.frames) == 1
    assert "1 of 2 pictures are missing, such as b.jpg" in data.notes[0]
    path.write_text(path.read_text()[:5])
    with pytest.raises(InputError, match="not a COCO"):
        read(tmp_path)


def test_a_missing_picture_is_not_taken_from_another_set(tmp_path):
    write_picture(tmp_path / "one" / "images" / "5.jpg")
    write_coco(tmp_path / "one" / "annotations.json", [{"file_name": "5.jpg"}], [], {})
    write_coco(tmp_path / "two" / "annotations.json", [{"file_name": "5.jpg"}], [(0, 1, BOX)], {1: "person"})
    assert [frame.boxes for frame in read(tmp_path).frames] == [()]


@pytest.mark.parametrize(
    ("stem", "folders", "flight"),
    [
        ("harbour_000123", ["images", "train"], "harbour"),
        ("harbour-frame-7_jpg.rf.0a1b2c", ["valid", "images"], "harbour"),
        ("DJI_0017", ["images", "monday"], "monday"),
        ("frame_0001", ["train2017"], "sea/train"),
        ("DJI_0012_mp4-31_jpg.rf.ff", ["train"], "DJI_0012_mp4"),
        ("DJI_0804_0012_50m_1_000331_PNG.rf.ff", ["test"], "mobdrone-DJI_0804_0012"),
    ],
)
def test_flights_from_names(stem, folders, flight):
    assert flight_by_name(stem, folders, "sea", "train") == flight


def frame_of(flight, people=1, part=None):
    return LabelledFrame("", str(flight), ((0, 0, 9, 9, "person", False),) * people, part)


@given(
    st.lists(st.tuples(st.integers(0, 6), st.integers(0, 3), st.sampled_from([None, "train", "val", "test"]))),
    st.integers(0, 9),
)
def test_no_flight_is_ever_parted_and_no_frame_lost(rows, seed):
    split = split_by_flight([frame_of(*row) for row in rows], HeldOut(test=["0"]), (), seed)
    train, val, test = (set(by_flight(part)) for part in split.parts.values())
    assert not (train & val or train & test or val & test or "0" in train | val)
    assert sum(map(len, split.parts.values())) == len(rows)


def test_a_validation_file_given_alone_is_trained_on():
    split = split_by_flight([frame_of(index, part="val") for index in range(10)], HeldOut(), (), 0)
    assert (len(split.train), len(split.val)) == (9, 1)


def test_the_random_split_is_8_1_1_and_spares_listed_test_flights():
    split = split_at_random([frame_of(index % 11) for index in range(110)], HeldOut(test=["10"]), 3)
    assert [len(part) for part in split.parts.values()] == [80, 10, 10]
    assert "10" not in by_flight(split.train + split.val + split.test)
    with pytest.raises(InputError, match="no such flight"):
        split_by_flight([frame_of("10")], HeldOut(test=["10"]), ["1*"], 0)


@pytest.mark.parametrize("typed", ["Monday", " monday ", "monday.", "\uff4donday"])
def test_a_mistyped_test_flight_is_not_trained_on(typed):
    frames = [frame_of(flight) for flight in ("monday", "tuesday", "friday")]
    with pytest.raises(InputError, match="is called 'monday'"):
        split_by_flight(frames, HeldOut(test=[typed]), (), 0)
    with pytest.raises(InputError, match="is called 'monday'"):
        split_at_random(frames, HeldOut(test=[typed]), 0)
    assert "not in this data: sunday" in split_by_flight(frames, HeldOut(test=["sunday", "monday"]), (), 0).notes[0]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("classes.txt", "boat\n\nperson", "class 1 has no name"),
        ("classes.txt", "", "names no class"),
        ("data.yaml", "names:\n  0:\n  1: person", "class 0 has no name"),
        ("data.yaml", "names:\n\t0: person", "line 2: not YAML"),
    ],
)
def test_a_doubtful_class_list_is_refused(tmp_path, name, text, message):
    (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message):
        read(tmp_path)


def test_the_real_frames_keep_to_their_split_even_in_part(shared):
    root = shared / "data" / "frames"
    listed = json.loads((root / "splits.json").read_text())
    split = split_by_flight(read(root).frames, read_split_files([root]), (), 0)
    assert [len(part) for part in split.parts.values()] == [303, 45, 184]
    assert set(by_flight(split.test)) == set(listed["test"])
    part = split_by_flight(read(root / "mobdrone").frames, read_split_files([root / "mobdrone"]), (), 0)
    assert not set(by_flight(part.train)) & {*listed["test"], *listed["val"]}
    assert part.train[0].load()[0].shape == (1012, 1920, 3), "squeezed frames get their shape back"
