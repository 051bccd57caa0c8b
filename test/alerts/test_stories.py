"""The seven rules of alerts, in made-up stories. python -m benchmarks.stories runs a thousand more."""

import threading

import pytest
from scripted import Scene, Thing
from stories import Story

from yolo_bev_ros.tracking.tracker import Tracker


@pytest.mark.parametrize("seed", range(40))
def test_no_story_breaks_a_rule(seed, tmp_path):
    assert Story(seed, tmp_path / "log.sqlite3").run().faults == []


@pytest.mark.parametrize("command", ["acknowledge", "select", "history", "situation", "raise_by_hand"])
def test_a_command_waits_until_a_frames_changes_are_whole(monkeypatch, command):
    scene, order, update = Scene([Thing(5, 3)]), [], Tracker.update
    scene.fly(1)
    arguments = () if command in ("situation", "raise_by_hand") else (scene.alerts[0].id,)
    officer = threading.Thread(target=lambda: (getattr(scene.watch, command)(*arguments), order.append("command")))

    def interrupted(*arguments):
        officer.start()
        officer.join(0.1)
        order.append("frame")
        return update(*arguments)

    monkeypatch.setattr(Tracker, "update", interrupted)
    scene.fly(0)
    officer.join()
    assert order == ["frame", "command"]
