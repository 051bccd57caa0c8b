import csv
import json
import os
import socket
import subprocess
import sys
import time

import pytest
import torch
from labelled_sets import scene, write_drawn_set
from safetensors.torch import load_file
from typer.testing import CliRunner

from yolo_bev_ros.cli import build_app
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.model.weight_files import SHIPPED_WEIGHTS
from yolo_bev_ros.settings.detection import DetectionSettings

SHORT = ["--pixels", "20000", "--drawn-share", "0", "--searches", "cascade"]
CLI = ["-m", "yolo_bev_ros.cli"]


def run(*arguments):
    return CliRunner().invoke(build_app(), list(map(str, arguments)), catch_exceptions=False)


def weights_in(folder):
    return [load_file(folder / f"{name}.safetensors") for name in ("lookout", "detector")]


def are_equal(one, other):
    return [all(torch.equal(a[key], b[key]) for key in a) for a, b in zip(one, other, strict=True)]


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    return write_drawn_set(tmp_path_factory.mktemp("set"), renamed={"person": "swimmer", "boat": "tender"})


def test_a_killed_run_resumes_to_the_same_weights_and_ends_with_a_model_file(data, tmp_path):
    command = ["train", str(data), *SHORT, "--steps", "12", "--round-steps", "3", "--drawn-share", "0.3"]
    command += ["--weather", "dark:heavy", "--out"]
    whole, killed = tmp_path / "whole", tmp_path / "killed"
    threads = {**os.environ, "OMP_NUM_THREADS": str(torch.get_num_threads())}
    with subprocess.Popen([sys.executable, *CLI, *command, killed], env=threads) as process:
        while not (killed / "checkpoint.pt").exists() and process.poll() is None:
            time.sleep(0.02)
        process.kill()
    assert not (killed / "detector.safetensors").exists()
    assert "resuming from step" in run(*command, killed).output
    output = run(*command, whole).output
    assert are_equal(weights_in(killed), weights_in(whole)) == [True, True]
    assert are_equal(weights_in(whole), weights_in(SHIPPED_WEIGHTS)) == [False, False]

    assert "People on the validation frames in dark:heavy" in output
    before = json.loads((whole / "results.json").read_text())["before"]
    assert before["val in dark:heavy"]["all flights"]["recall.person"] < before["val"]["all flights"]["recall.person"]
    assert "the model file is fp32, not int8: too few people" in output
    detector = Detector(DetectionSettings(model=killed / "model.yolobev"))
    assert detector.class_names[-1] == "tender"
    assert detector.detect_still(scene(5)[0], 0.6).is_person.sum() >= 3
    with (killed / "curves.csv").open() as curves:
        assert [row["step"] for row in csv.DictReader(curves)] == ["0", "3", "6", "9", "12"]
    assert (killed / "curves.html").read_text().count("<svg") == 2
    with pytest.raises(InputError, match="holds a run with other seed"):
        run(*command, killed, "--seed", 1)


def test_two_processes_under_torchrun_learn_from_both_batches(data, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--master-addr=127.0.0.1", f"--master-port={port}"]
    command = ["train", str(data), *SHORT, "--steps", "2", "--round-steps", "1", "--precision", "fp32", "--out"]
    done = subprocess.run(
        [sys.executable, *torchrun, *CLI, *command, tmp_path / "two"],
        env={**os.environ, "GLOO_SOCKET_IFNAME": "lo"},
        capture_output=True,
        text=True,
        timeout=600,
    )
    assert done.returncode == 0, done.stderr
    assert done.stdout.count("Model:") == done.stderr.count("step 2 of 2") == 1
    run(*command, tmp_path / "one")
    two, one = (torch.load(tmp_path / name / "checkpoint.pt")["rows"][1]["detector_loss"] for name in ("two", "one"))
    assert abs(two - one) > 0.01, "the first process has the same batch in both, so the second's must have counted"


def test_the_ablation_has_the_papers_four_rows(data, tmp_path):
    output = run("ablate", data, *SHORT, "--steps", 1, "--width", 8, "--out", tmp_path).output
    rows = json.loads((tmp_path / "ablation.json").read_text())["rows"]
    switches = [json.loads((tmp_path / name / "run.json").read_text())["scratch"] for name in rows]
    assert [(each["pan_plus"], each["c2f_sesa"], each["pooling"]) for each in switches] == [
        (False, False, "sppf"),
        (True, False, "sppf"),
        (True, True, "sppf"),
        (True, True, "rgspp"),
    ]
    assert all(f"{row['parameters']:,}" in output for row in rows.values())


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--steps", 0], "--steps 0"),
        (["--rate", "nan"], "--rate nan"),
        (["--weather", "fog"], "--weather fog"),
        (["--width", 32], "add --scratch"),
        (["--scratch", "--pooling", "spp"], "--pooling spp"),
        (["--precision", "int4"], "--precision int4"),
        (["--class-map", "swimmer=boat,tender=boat"], "no labelled person"),
        ([], "not empty"),
    ],
)
def test_bad_options_are_refused_before_anything_is_written(data, tmp_path, options, message):
    (tmp_path / "mine.txt").write_text("keep")
    with pytest.raises(InputError, match=message):
        run("train", data, "--out", tmp_path, *options)
    assert [path.name for path in tmp_path.iterdir()] == ["mine.txt"]
