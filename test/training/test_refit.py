"""Refitting the verifier to empty footage."""

import cv2
import numpy as np
import pytest
from scenes import swimmers, water
from typer.testing import CliRunner

from yolo_bev_ros.cli import build_app
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.outputs.video_writer import VideoWriter
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.training.refit import session
from yolo_bev_ros.training.refit.footage import list_footage, pictures_of
from yolo_bev_ros.training.refit.head import check_nobody_is_lost, fit_correction

PLACES = [(x, y) for x in (80, 240, 400, 560) for y in (70, 180, 290)]


def refit(folder, pictures, monkeypatch):
    monkeypatch.setattr(session, "COMPOSED_SCENES", 6)
    (folder / "footage").mkdir()
    for index, picture in enumerate(pictures):
        cv2.imwrite(str(folder / "footage" / f"{index}.png"), picture)
    arguments = ["train", "--empty", str(folder / "footage"), "--out", str(folder / "run")]
    CliRunner().invoke(build_app(), arguments, catch_exceptions=False)


def readings(rng, count, look):
    """Crops that pass for people, and that share one feature."""
    rows = rng.normal(size=(count, 33)).astype(np.float32)
    rows[:, 0], rows[:, look] = rng.uniform(0.2, 1, count), rows[:, look] + 6
    return rows


def test_the_correction_lowers_unseen_false_people_of_the_same_look_and_keeps_people():
    rng = np.random.default_rng(0)
    correction = fit_correction(readings(rng, 200, 1), [readings(rng, 200, 2)])
    (people,) = check_nobody_is_lost({"people": readings(rng, 200, 2)}, correction)
    false = readings(rng, 200, 1)
    assert people.after == 200 and (false[:, 1:] @ correction[1:] + correction[0]).mean() < -0.2


def test_footage_with_people_in_it_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="would lose people"):
        refit(tmp_path, [swimmers(PLACES), swimmers(PLACES[::-1])], monkeypatch)
    assert not (tmp_path / "run" / "model.yolobev").exists()


def test_a_sea_with_nothing_to_learn_from_is_refused(tmp_path, monkeypatch):
    with pytest.raises(InputError, match="no refit is needed"):
        refit(tmp_path, [water()], monkeypatch)


def test_a_folder_gives_its_bags_videos_and_pictures(tmp_path):
    (bag := tmp_path / "day" / "bag").mkdir(parents=True)
    for path in (bag / "metadata.yaml", bag / "0.mcap", tmp_path / "notes.txt", tmp_path / "a.jpg"):
        path.touch()
    with VideoWriter(tmp_path / "day" / "flight.mp4") as video:
        for index in range(20):
            video.write(np.full((64, 64, 3), index, np.uint8), index / 10)
    assert list_footage([tmp_path]) == [tmp_path / "a.jpg", bag, tmp_path / "day" / "flight.mp4"]
    assert len(list(pictures_of(tmp_path / "day" / "flight.mp4", Settings()))) == 4
    with pytest.raises(InputError, match="no such file"):
        list_footage([tmp_path / "absent"])
