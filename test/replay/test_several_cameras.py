"""A simulated bag of several cameras, through simulate, replay and evaluate."""

import json

from ros.flying import run_cli


def test_replay_and_evaluate_take_the_bag_that_simulate_writes(tmp_path):
    bag, story = tmp_path / "bag", ("--story", "crowd", "--seed", 1, "--debris", 0, "--sea-state", 0)
    sizes = ("--size", "640x360", "--fps", 5, "--seconds", 2)
    assert not run_cli("simulate", "--out", bag, "--drones", 2, "--stern-camera", *story, *sizes).returncode
    options = ("--params", bag / "cameras.yaml", "--set", "cameras.absent.camera.delay_s=0")

    replayed = run_cli("replay", bag, "--out", tmp_path / "results", *options)
    assert not replayed.returncode, replayed.stderr
    assert "30 frames" in replayed.stdout and "TEST MOB" in replayed.stdout
    assert "left out: camera absent" in replayed.stderr and "stern: fix" not in replayed.stderr

    evaluated = run_cli("evaluate", bag, "--json", tmp_path / "figures.json", *options)
    assert not evaluated.returncode, evaluated.stderr
    metrics = json.loads((tmp_path / "figures.json").read_text())["metrics"]
    assert (metrics["frames"], metrics["people_found"], metrics["false_alerts"]) == (30, 1, 0)
