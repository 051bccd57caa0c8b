"""A simulated bag of several cameras, through simulate, replay and evaluate."""

from scripted import ScriptedDetector

from yolo_bev_ros.cli.commands.simulate import simulate
from yolo_bev_ros.evaluation.trials import TruthOptions, evaluate_trial
from yolo_bev_ros.replay import Replay
from yolo_bev_ros.settings import load_settings
from yolo_bev_ros.sources.recordings import open_recording


def test_replay_and_evaluate_take_the_bag_that_simulate_writes(tmp_path, monkeypatch):
    bag = tmp_path / "bag"
    simulate(bag, 1, 2, "crowd", debris=0, size="320x180", fps=4, height=30, drones=2, stern_camera=True)
    settings = load_settings(bag / "cameras.yaml", {"cameras.absent.camera.delay_s": 0, "search.min_person_px": 4})
    monkeypatch.setattr("yolo_bev_ros.watch.detectors.detector_for", lambda _: ScriptedDetector())

    with open_recording(bag, settings) as recording, Replay(recording, settings) as replay:
        summary = replay.run(tmp_path / "results")
        placed = [camera.id for camera in replay.watch.situation().cameras if camera.pose]
    assert summary.frames == 24 and placed == ["drone1", "drone2", "stern"]
    assert any("left out: camera absent" in note for note in summary.notes)

    with open_recording(bag, settings) as recording:
        evaluation = evaluate_trial(recording, TruthOptions(), settings)
    assert evaluation.simulated and "covers 24 of 24 frames" in evaluation.about["truth"]
