"""Each parser, and where it is cheap also what uses its result: a value that is let through does its harm there."""

import io
import math
import shutil
import sqlite3
import zipfile
from collections.abc import Callable, Iterable
from contextlib import closing
from dataclasses import astuple
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
from messages.making import COMPRESSED, IMAGE, settings_with
from scripted import Scene, ScriptedDetector, Thing

from fuzz import samples
from yolo_bev_ros.console.commands import parse_command
from yolo_bev_ros.console.station import Station
from yolo_bev_ros.datasets.coco_files import read_coco
from yolo_bev_ros.datasets.coco_labels import CocoLabels, FrameLabels
from yolo_bev_ros.datasets.gps_tracks import read_tracks
from yolo_bev_ros.datasets.sets import read_sets
from yolo_bev_ros.detection.model_file import read_model
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.evaluation.coco_sets import evaluate_results
from yolo_bev_ros.evaluation.flight_plan import plan_table
from yolo_bev_ros.evaluation.recall_by_size import SHIPPED_RECALL, read_recall
from yolo_bev_ros.geo.calibration import from_field_of_view, read_calibration_file, scaled_to
from yolo_bev_ros.message_types import deserialize, serialize
from yolo_bev_ros.notation import iso_time
from yolo_bev_ros.outputs.exports import alerts_geojson
from yolo_bev_ros.outputs.messages import SituationMessages
from yolo_bev_ros.records import Fix, Frame, Origin, Record
from yolo_bev_ros.replay import Replay
from yolo_bev_ros.settings import load_settings, parameter_file
from yolo_bev_ros.ship.nmea.framing import Sentence, framed
from yolo_bev_ros.ship.nmea.log import read_nmea_log
from yolo_bev_ros.sources.bags import BagRecords, open_bag
from yolo_bev_ros.sources.bags.bag import UNDECODABLE
from yolo_bev_ros.sources.messages.images import ImageDecoder
from yolo_bev_ros.sources.recordings import open_recording
from yolo_bev_ros.sources.telemetry_table import write_telemetry
from yolo_bev_ros.sources.video import VideoLink, open_video, read_still
from yolo_bev_ros.sources.video.telemetry import read_samples
from yolo_bev_ros.watch import Watch

SETTINGS = settings_with(video__klv_checksums=False, search__min_person_px=4)
parameter_file.MAX_VALUES = 3000  # or walking alias loops would take most of the time


class Target(NamedTuple):
    file_name: str
    samples: Callable[[Path], Iterable[bytes]]
    read: Callable[[Path], object]


def check(records: Iterable[Record]) -> None:
    for record in records:
        iso_time(record.time_s)
        if isinstance(record, Frame):
            assert record.image.dtype == np.uint8 and record.image.shape[2] == 3, "a frame is not BGR"
        else:
            assert all(math.isfinite(value) for value in astuple(record) if isinstance(value, float)), record


def check_outputs(watch: Watch) -> None:
    alerts_geojson(watch.alerts())
    for _, message in SituationMessages().messages(watch.situation()):
        serialize(message)


def telemetry(path: Path) -> None:
    for sample in read_samples(path, SETTINGS.video, len):
        check(sample.records(sample.date_s or 0.0))


def still(path: Path) -> None:
    check(read_still(path))


def video(path: Path) -> None:
    check(open_video(path, SETTINGS.video))


def nmea(path: Path) -> None:
    rows = (line.split(",") for line in path.read_bytes().decode("ascii", "ignore").splitlines())
    path.write_bytes(b"".join(framed(Sentence(name[:2], name[2:], fields)) for name, *fields in rows))
    check(read_nmea_log(path))
    write_telemetry(path, SETTINGS, io.StringIO(), len)


def bag(path: Path) -> None:
    with open_bag(path) as opened:
        check(BagRecords(opened, SETTINGS))


def metadata_samples(folder: Path) -> list[bytes]:
    samples.bags("folder_mcap", folder=folder)
    return [(folder / "folder_mcap/flight/metadata.yaml").read_bytes()]


def metadata(path: Path) -> None:
    shutil.copy(path.parents[1] / "folder_mcap/flight/flight.mcap", path.parent)
    bag(path)


def replay(path: Path) -> None:
    detector = ScriptedDetector([(4, 2, 8, 6, 0.95)])
    with open_recording(path, SETTINGS) as recording, Replay(recording, SETTINGS, detector) as session:
        session.run(path.with_name("results"))


def image(path: Path) -> None:
    data = path.read_bytes()
    try:
        message = deserialize(data[1:], COMPRESSED if any(data[:1]) else IMAGE)
    except UNDECODABLE:
        raise InputError("DDS would not deliver it") from None
    check([Frame(0.0, ImageDecoder().decode(message))])


def track(path: Path) -> None:
    for each in read_tracks(path, samples.START_S):
        place = each.place_at(samples.START_S)
        assert place is None or Fix(0.0, *place).usable, f"{each} is at {place}"


def coco(path: Path, results: Path | None = None) -> None:
    cv2.imwrite(str(path.with_name("a_0.png")), samples.PIXELS)
    if not results:
        (results := path.with_name("results")).write_bytes(samples.RESULTS)
    annotations = read_coco(path)
    evaluate_results(annotations, results, SETTINGS)
    FrameLabels(CocoLabels.for_model(annotations, ["person"]), samples.PIXELS.shape)(0.0)
    read_sets([path], ["person"])


def coco_results(path: Path) -> None:
    path.with_name("annotations.json").write_bytes(samples.COCO)
    coco(path.with_name("annotations.json"), path)


def recall(path: Path) -> None:
    plan_table(from_field_of_view(70, 1920, 1080), -90, 0.9, 0.8, read_recall(path))


def yolo(path: Path) -> None:
    names, _, labels = path.read_bytes().partition(b"---\n")
    path.write_bytes(names)
    path.with_name("a.txt").write_bytes(labels)
    path.with_name("a.jpg").touch()
    read_sets([path.parent], ["person"])


def calibration(path: Path) -> None:
    lens = scaled_to(read_calibration_file(path), 1280, 720)
    check([lens])
    plan_table(lens, -90, 0.9, 0.8, {"clear": read_recall(SHIPPED_RECALL)["clear"]})


def manifest(path: Path) -> None:
    with zipfile.ZipFile(path.with_name("model"), "w") as archive:
        archive.write(path, path.name)
        archive.writestr("lookout.onnx", b"")
        archive.writestr("detector.onnx", b"")
    levels = read_model(path.with_name("model")).manifest.levels
    assert all(np.isfinite(level.anchors_px).all() for level in levels), levels


def console_command(path: Path) -> None:
    """The video link is never started, so no address is contacted."""
    parse_command(path.read_bytes())
    scene = Scene([Thing(0, 0)], origin=Origin.REPLAY, ship_m=(100, 0))
    with scene.watch as watch:
        scene.fly(0.1)
        command = parse_command(path.read_bytes().replace(b"ALERT", watch.raise_by_hand().id.encode()))
        command.run(Station("fuzz", watch, SETTINGS.console, VideoLink(SETTINGS.video, len, len), None))
        scene.fly(0.1)
        check_outputs(watch)


def incident_log(path: Path) -> None:
    """However damaged its log, a watch must start and go on."""
    try:
        with Watch(settings_with(alerts__log_file=path), detector=ScriptedDetector()) as watch:
            watch.process(Frame(1.9e9, samples.PIXELS))
            check_outputs(watch)
            for alert in watch.alerts():
                watch.history(alert.id)
    except InputError as error:
        raise AssertionError("the watch stopped") from error


def incident_rows(path: Path) -> None:
    alert, datum, corners, *_ = (*path.read_bytes().decode(errors="replace").split("\n"), "", "")
    shutil.copyfile(samples.INCIDENT_LOG, path)
    with closing(sqlite3.connect(path)) as log, log:
        log.execute("UPDATE events SET alert_json = ?, datum_json = ?", (alert, datum))
        log.execute("UPDATE zones SET corners_json = ?", (corners,))
    incident_log(path)


TARGETS = {
    "klv": Target("a.klv", lambda _: [samples.KLV], telemetry),
    "subtitles": Target("a.srt", lambda _: samples.SUBTITLES, telemetry),
    "still": Target("a.jpg", lambda _: map(samples.still, ("JPEG", "PNG", "TIFF", "WEBP")), still),
    "video": Target("a.video", samples.videos, video),
    "nmea": Target("a.log", lambda _: [samples.NMEA], nmea),
    "mcap": Target(
        "a.mcap", lambda at: samples.bags("mcap_unchunked", "folder_mcap", "mcap_zstd", "mcap_lz4", folder=at), bag
    ),
    "ros1": Target("a.bag", lambda at: samples.bags("ros1", "ros1_lz4", folder=at), bag),
    "sqlite": Target("a.db3", lambda at: samples.bags("sqlite", "sqlite_zstd_message", folder=at), bag),
    "bag_metadata": Target("metadata.yaml", metadata_samples, metadata),
    "replay": Target("a.mcap", lambda at: samples.bags("mcap_unchunked", folder=at), replay),
    "image": Target("message", lambda _: samples.images(), image),
    "track_csv": Target("a.csv", lambda _: samples.TRACKS, track),
    "track_gpx": Target("a.gpx", lambda _: samples.GPX, track),
    "coco": Target("annotations.json", lambda _: [samples.COCO], coco),
    "coco_results": Target("results", lambda _: [samples.RESULTS], coco_results),
    "recall": Target("a.json", lambda _: [samples.RECALL], recall),
    "yolo": Target("data.yaml", lambda _: [samples.YOLO], yolo),
    "calibration": Target("a.yaml", lambda _: [samples.CALIBRATION], calibration),
    "parameters": Target("a.yaml", lambda _: [samples.PARAMETERS], load_settings),
    "model_file": Target("a.yolobev", samples.model_file, read_model),
    "manifest": Target("manifest.json", lambda _: [samples.manifest()], manifest),
    "console_command": Target("body", lambda _: samples.COMMANDS, console_command),
    "incident_log": Target("log", lambda _: [samples.INCIDENT_LOG.read_bytes()], incident_log),
    "incident_rows": Target("log", lambda _: [samples.incident_rows()], incident_rows),
}
