import threading

import numpy as np
import pytest
from scripted import Scene, Thing, place

from yolo_bev_ros.alerts import clip_folder
from yolo_bev_ros.alerts.journal import default_log_file
from yolo_bev_ros.datasets.sets import read_sets
from yolo_bev_ros.detection.class_names import CLASS_NAMES
from yolo_bev_ros.records import AlertState, Level
from yolo_bev_ros.training.data.alerts import export_alerts


def filming(things=(), budget_mb=500):
    return Scene(list(things), {"alerts.video_budget_mb": budget_mb}, rate_hz=5)


def film(scene, seconds):
    """The scene runs faster than real time, so the recorder would skip frames."""
    for _ in range(round(seconds * scene.rate_hz)):
        scene.fly(0)
        scene.watch.clip_recorder.flush()


def test_video_spans_the_alert_outlasts_a_restart_and_is_harvested_whole(tmp_path):
    scene = filming()
    film(scene, 12)
    assert not scene.watch.clip_folder.path.exists()
    scene.things += [Thing(5, 0), Thing(-10, 5)]
    film(scene, 23)
    person, foam = sorted(scene.alerts, key=lambda alert: -alert.position.longitude_deg)
    scene.watch.close_alert(person.id, AlertState.RESCUED)
    scene.watch.close_alert(foam.id, AlertState.FALSE_ALARM)
    scene.watch.close()
    scene.start()
    offsets_s = [frame.offset_s for frame in scene.watch.clip_folder.frames(person.id)]
    assert (offsets_s[0], offsets_s[-1]) == pytest.approx((-10, 20), abs=0.21) and max(np.diff(offsets_s)) < 0.21
    assert len(list(scene.watch.clip_folder.path.glob("*.jpg"))) <= 153

    export_alerts([default_log_file("")], tmp_path / "set")
    loaded = [frame.load() for frame in read_sets([tmp_path / "set"], CLASS_NAMES).frames]
    assert [image.shape for image, _ in loaded] == [(540, 960, 3)] * 10
    assert sorted(labels.ignored.tolist() for _, labels in loaded) == [[False, True]] * 5 + [[True]] * 5
    for _, labels in loaded:  # beside the false alarm, the person is ignored and not taught as water
        assert labels.boxes_xyxy[0] == pytest.approx(scene.box_of(scene.things[0])[:4], abs=0.5)


def test_the_oldest_video_makes_way_also_after_a_restart():
    scene, alerts = filming(budget_mb=2), []
    for _ in range(2):
        film(scene, 0.4)
        alerts.append(scene.watch.raise_by_hand(place=place(0, 0)))
        film(scene, 0.8)
        assert scene.watch.clip_folder.frames(alerts[-1].id)
        scene.watch.close()
        scene.start()
    folder = scene.watch.clip_folder
    assert 1e6 < sum(file.stat().st_size for file in folder.path.iterdir()) <= 2e6 and not folder.frames(alerts[0].id)


def test_a_full_disk_is_left_to_the_log(monkeypatch):
    monkeypatch.setattr(clip_folder, "SPARE_BYTES", 1 << 60)
    scene = filming([Thing(0, 0)])
    film(scene, 2)
    assert scene.alerts and "MB left" in scene.check("alert video").message
    assert scene.check("incident log").level is Level.OK and not any(scene.watch.clip_folder.path.iterdir())


def test_a_hung_disk_holds_up_no_frame_or_command(monkeypatch):
    released = threading.Event()
    monkeypatch.setattr(clip_folder.ClipFolder, "_write", lambda *_: released.wait())
    scene = filming([Thing(0, 0)])
    scene.fly(13)
    assert scene.watch.acknowledge(scene.alerts[0].id) and "does not answer" in scene.check("alert video").message
    released.set()
