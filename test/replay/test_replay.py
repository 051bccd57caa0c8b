import csv
import json
import re
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import suppress
from urllib.request import ProxyHandler, build_opener

import av
import cv2
import numpy as np
import pytest
from bags.writing import write_bag
from mcap.reader import make_reader
from messages import flight
from messages.making import compressed, fix, settings_with
from messages.test_autopilots import generic, recorded
from PIL import Image
from rosbags.highlevel import AnyReader
from scripted import ScriptedDetector
from video.making import write_video

from yolo_bev_ros.errors import InputError
from yolo_bev_ros.outputs.bag_writer import BagWriter
from yolo_bev_ros.outputs.video_writer import VideoWriter
from yolo_bev_ros.records import Fix, Frame
from yolo_bev_ros.replay import Replay, results_folder
from yolo_bev_ros.sources.recordings import Recording, open_recording
from yolo_bev_ros.sources.simulator import Scenario, Simulator

COMMAND = [sys.executable, "-m", "yolo_bev_ros.cli", "replay"]
SIMULATOR = Simulator(Scenario(2, "crowd", 2.0, people=2, debris=0, width_px=640, height_px=360, fps=10, person_px=30))
ROWS = recorded(generic)


@pytest.fixture(scope="module")
def simulated_bag(tmp_path_factory):
    with BagWriter(folder := tmp_path_factory.mktemp("simulated") / "flight") as bag:
        for topic, _, time_s, message in SIMULATOR.messages():
            bag.write(topic, time_s, message)
    return folder


def replayed(source, folder, detector=None, settings=None, **options):
    settings = settings or settings_with(position__deck_height_m=flight.DECK_M, search__min_person_px=10)
    with open_recording(source, settings) as recording, Replay(recording, settings, detector) as replay:
        return replay.run(results_folder(recording, folder, options.pop("overwrite", False)), **options)


def contents(folder):
    return {str(path.relative_to(folder)): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_the_command_finds_the_people_tells_the_plotter_and_matches_a_second_replay(simulated_bag, tmp_path):
    with socket.socket(socket.AF_INET, socket.SOCK_DGRAM) as plotter:
        plotter.bind(("127.0.0.1", 0))
        plotter.settimeout(5)
        options = ["--out", tmp_path / "a", "--video", "--nmea", f"udp://127.0.0.1:{plotter.getsockname()[1]}"]
        done = subprocess.run([*COMMAND, simulated_bag, *options], capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        assert re.match(rb"\$IIMOB,\w*,T,", plotter.recv(4096))
    assert "20/20" in done.stderr and "image: /camera/image" in done.stderr and done.stdout.count("TEST MOB") == 2
    alerts = list(csv.DictReader((tmp_path / "a/alerts.csv").read_text().splitlines()))
    for person in (
        each for each in SIMULATOR.truth(SIMULATOR.frame_times_s[-1]).objects if each.class_name == "person"
    ):
        latitude, longitude = person.place
        ranges_m = [
            flight.GEOD.inv(longitude, latitude, float(a["longitude"]), float(a["latitude"]))[2] for a in alerts
        ]
        assert any(range_m < float(a["semi_major_95_m"]) for range_m, a in zip(ranges_m, alerts, strict=True))
    replayed(simulated_bag, tmp_path / "b", settings=settings_with(), video=True)
    assert contents(tmp_path / "a") == contents(tmp_path / "b")
    assert not (tmp_path / "state").exists()


def test_the_results_open_in_other_readers(tmp_path):
    out = tmp_path / "out"
    summary = replayed(write_bag(tmp_path, "ros1_lz4", ROWS), out, flight.RedSpotFinder(), video=True)
    assert (summary.frames, summary.warnings) == (25, [])
    assert all("TEST" in path.read_text() for path in out.iterdir() if path.stem in ("alerts", "tracks", "search_plan"))
    person, drone = (
        each["geometry"]["coordinates"] for each in json.loads((out / "tracks.geojson").read_text())["features"]
    )
    assert flight.error_m(person[-1][::-1]) < 0.3 and drone[-1][::-1] == pytest.approx(flight.lat_lon(2.0), abs=1e-7)
    with av.open(out / "annotated.mp4") as video:
        assert [frame.time for frame in video.decode()] == pytest.approx([step / 10 for step in range(25)], abs=1e-3)
    with (out / "bag/bag.mcap").open("rb") as file:
        topics = [channel.topic for _, channel, _ in make_reader(file, validate_crcs=True).iter_messages()]
    assert topics.count("/mob/detections") == 25
    assert {"/mob/markers", "/mob/annotated/compressed", "/tf_static", "/mob/datum"} <= set(topics)
    with AnyReader([out / "bag"]) as reader:  # It has only the definitions in the bag.
        last = {each.topic: reader.deserialize(data, each.msgtype) for each, _, data in reader.messages()}
    assert last["/mob/alert"].is_test and last["/mob/alerts"].alerts[0].id == summary.alerts[0].id


def test_a_video_with_no_telemetry_alerts_without_a_position_and_says_why(tmp_path):
    with VideoWriter(tmp_path / "clip.mp4") as video:
        for step in range(30):
            video.write(flight.picture(step / 30)[:-1, :-1].copy(), step / 30)
    summary = replayed(tmp_path / "clip.mp4", tmp_path / "out", flight.RedSpotFinder())
    assert [alert.position for alert in summary.alerts] == [None]
    assert "fix, 100% of the time: no fix yet: alerts have no position" in summary.warnings
    assert "lat=" not in (tmp_path / "out/alerts.gpx").read_text() + (tmp_path / "out/tracks.gpx").read_text()


def test_a_clock_set_past_the_end_of_ros_time_still_gives_results(tmp_path):
    path = write_video(tmp_path / "a.mp4", 3, metadata={"creation_time": "2040-06-01T12:00:00Z"})
    assert replayed(path, tmp_path / "out", flight.RedSpotFinder()).frames == 3


def test_a_still_gives_its_people_as_tracks(tmp_path):
    tags = Image.Exif()
    tags[0x8825] = {1: "N", 2: (50, 0, 0), 3: "W", 4: (4, 0, 0)}
    picture = cv2.cvtColor(SIMULATOR.picture(SIMULATOR.frame_times_s[0]), cv2.COLOR_BGR2RGB)
    Image.fromarray(picture).save(tmp_path / "still.jpg", exif=tags, quality=95)
    summary = replayed(tmp_path / "still.jpg", tmp_path / "out")
    assert sum(line.startswith("person") and "50.000000, -4.000000" in line for line in summary.findings) >= 2
    assert "one picture raises no alert" in summary.warnings[0]


def test_a_bag_cut_short_and_a_gap_in_its_frames_are_reported(tmp_path):
    path = write_bag(tmp_path, "mcap", ROWS[:50] + recorded(generic, 1_800_000_009.0)[50:])
    path.write_bytes(path.read_bytes()[:-1_000_000])
    summary = replayed(path, tmp_path / "out", flight.RedSpotFinder())
    warnings = " ".join(json.loads((tmp_path / "out/summary.json").read_text())["warnings"])
    assert summary.frames == 22 and "flight.mcap was cut short" in warnings and "no frames for 9 s" in warnings


def test_ctrl_c_keeps_what_was_found(tmp_path):
    def interrupt(result):
        if result.frame.time_s > ROWS[0][1] + 1.45:
            raise KeyboardInterrupt

    summary = replayed(write_bag(tmp_path, "mcap", ROWS), tmp_path / "out", flight.RedSpotFinder(), on_frame=interrupt)
    assert summary.interrupted and summary.frames == 16
    assert summary.alerts[0].id in (tmp_path / "out/alerts.gpx").read_text()
    assert (tmp_path / "out/bag/metadata.yaml").exists()


def test_a_failed_model_is_not_an_empty_sea(tmp_path):
    class Broken(flight.RedSpotFinder):
        def detect(self, image, follow_xyxy, step_s):
            raise RuntimeError("out of memory")

    summary = replayed(write_bag(tmp_path, "mcap", ROWS), tmp_path / "out", Broken())
    assert summary.model_failed and "model, 100% of the time: failed: out of memory" in summary.warnings


def test_an_attitude_that_may_be_the_cameras_is_pointed_out(tmp_path):
    rows = [(topic.replace("/camera/attitude", "/imu"), *rest) for topic, *rest in ROWS[:20]]
    summary = replayed(write_bag(tmp_path, "mcap", rows), tmp_path / "out", flight.RedSpotFinder())
    assert summary.warnings[0].startswith("/imu is taken for the airframe's attitude")


def test_a_stream_is_replayed_until_it_ends_and_its_address_is_kept_secret(tmp_path):
    def serve(server):
        with server, server.accept()[0] as client, av.open(client.makefile("wb", 0), "w", "mpegts") as link:
            video = link.add_stream("h264", 10, {"tune": "zerolatency", "g": "5"}, width=400, height=300)
            for step in range(25):
                link.mux(video.encode(av.VideoFrame.from_ndarray(flight.picture(step / 10), "bgr24")))
                time.sleep(0.1)

    server = socket.create_server(("127.0.0.1", 0))
    address = f"tcp://pilot:hunter2@127.0.0.1:{server.getsockname()[1]}"
    threading.Thread(target=serve, args=[server], daemon=True).start()
    summary = replayed(address, tmp_path / "out", flight.RedSpotFinder(), settings_with(video__give_up_s=4))
    assert summary.alerts and "gave up" in summary.warnings[0]
    assert not any(b"hunter2" in content for content in contents(tmp_path / "out").values())


def test_a_rate_holds_the_replay_back(tmp_path):
    bag, started_s = write_bag(tmp_path, "mcap", ROWS[:30]), time.monotonic()
    replayed(bag, tmp_path / "out", flight.RedSpotFinder(), rate=0.5)
    assert time.monotonic() - started_s >= 0.99


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([("/fix", 1, fix(1))], r"(?s)no image topic.*/fix  sensor_msgs/msg/NavSatFix  1 messages"),
        ([("/eo", 1, compressed(b"junk"))], "no frame can be read.*not a JPEG"),
    ],
)
def test_a_bag_with_nothing_to_see_fails_and_writes_nothing(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        replayed(write_bag(tmp_path, "mcap", rows), tmp_path / "out", flight.RedSpotFinder())
    assert not (tmp_path / "out").exists()


def test_results_replace_nothing_unasked_and_never_the_recording(tmp_path, monkeypatch):
    bag, out, finder = write_bag(tmp_path, "sqlite", ROWS), tmp_path / "out", flight.RedSpotFinder()
    replayed(bag, out, finder, video=True)
    (out / "notes.txt").write_text("mine")
    for source, folder, overwrite, cause in [
        (bag, out, False, "--overwrite"),
        (bag, bag / "results", True, "inside the bag"),
        (bag / "metadata.yaml", bag, True, "inside the bag"),
        (out / "annotated.mp4", out, True, "the recording itself"),
        (bag, out / "notes.txt", True, "is a file"),
    ]:
        with pytest.raises(InputError, match=cause):
            replayed(source, folder, finder, overwrite=overwrite)
    replayed(bag, out, finder, overwrite=True)
    assert (out / "notes.txt").exists() and not (out / "annotated.mp4").exists()
    monkeypatch.chdir(bag)
    for name in ("flight_replay", "flight_replay_2"):
        replayed(".", None, finder)
        assert (tmp_path / name / "alerts.csv").exists()


def test_the_console_stays_up_after_the_recording_until_told_to_stop(simulated_bag, tmp_path):
    options = ["--out", tmp_path / "out", "--console", "--rate", "0", "--set", "console.port=0"]
    with subprocess.Popen([*COMMAND, simulated_bag, *options], stdout=subprocess.PIPE, text=True) as process:
        try:
            url = process.stdout.readline().removeprefix("console: ").strip()
            assert any("until Ctrl-C" in line for line in process.stdout)
            assert url.startswith("http://127.0.0.1:")
            assert b"<html" in build_opener(ProxyHandler({})).open(url, timeout=30).read().lower()
        finally:
            process.send_signal(signal.SIGTERM)
            with suppress(subprocess.TimeoutExpired):
                process.wait(30)
            process.kill()
        assert process.wait() == 0


def test_a_camera_that_dies_early_in_a_long_recording_is_named(tmp_path):
    fixes = [Fix(1e9 + second, 54, 7) for second in range(600)]
    frames = [Frame(1e9 + tenth / 10, np.full((90, 160, 3), 20 * tenth, np.uint8)) for tenth in range(10)]
    recording = Recording("bag", None, "flight", [fixes[0], *frames, *fixes[1:]], 10)
    with Replay(recording, settings_with(), ScriptedDetector()) as replay:
        assert "camera: no frames in the last 598 s of the recording" in replay.run(tmp_path).warnings
