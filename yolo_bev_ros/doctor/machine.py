"""The computer: its detector's speed, its clock and its disk."""

import ctypes
import os
import shutil
import time

from yolo_bev_ros.alerts.journal import default_log_file
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.notation import iso_time
from yolo_bev_ros.records import Check, Level
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.sources.simulator import Scenario, Simulator

TIMED_S, LEAST_FPS = 1.0, 10.0
LEAST_FREE_GB = 1.0
CLOCK_UNSYNCHRONISED = 5


def detector_check(settings: Settings) -> Check:
    """Starts the runtime that the node would, and times it on a simulated 1080p picture."""
    try:
        detector = Detector(settings.detection)
    except InputError as error:
        return Check("detector", Level.ERROR, str(error), {"advice": "correct the detection settings"})
    simulator = Simulator(Scenario(width_px=1920, height_px=1080, seconds=1))
    picture = simulator.picture(simulator.frame_times_s[0])
    detector.detect(picture)
    started_s, frames = time.perf_counter(), 0
    while (elapsed_s := time.perf_counter() - started_s) < TIMED_S:
        detector.detect(picture)
        frames += 1
    message = f"{detector.runtime}, {frames / elapsed_s:.0f} simulated 1080p pictures a second"
    if frames / elapsed_s >= LEAST_FPS:
        return Check("detector", Level.OK, message)
    return Check("detector", Level.WARN, message, {"advice": "stop other programs, or send smaller pictures"})


def clock_check() -> Check:
    """Asks the kernel whether anything keeps its clock right."""
    now = iso_time(time.time())
    adjtimex = getattr(ctypes.CDLL(None), "adjtimex", None)
    if adjtimex and adjtimex(ctypes.create_string_buffer(512)) not in (-1, CLOCK_UNSYNCHRONISED):  # Zeros only read.
        return Check("clock", Level.OK, f"{now}, synchronised")
    advice = "run chrony against the ship's GPS or time server, here and on the aircraft's computer"
    return Check("clock", Level.WARN, f"{now}, not known to be synchronised", {"advice": advice})


def disk_check(settings: Settings, namespace: str) -> Check:
    """Whether the incident log can be written. It writes nothing itself."""
    log_file = (settings.alerts.log_file or default_log_file(namespace)).expanduser().absolute()
    existing = next(path for path in (log_file, *log_file.parents) if os.access(path, os.F_OK))
    free_gb, advice = shutil.disk_usage(existing).free / 1e9, {"advice": "make room, or set alerts.log_file"}
    if not os.access(existing, os.W_OK) or existing.is_dir() == (existing == log_file):
        return Check("disk", Level.ERROR, f"{log_file} cannot be written", {"advice": "set alerts.log_file"})
    message = f"{free_gb:.1f} GB free for {log_file}"
    return Check("disk", Level.OK, message) if free_gb >= LEAST_FREE_GB else Check("disk", Level.WARN, message, advice)
