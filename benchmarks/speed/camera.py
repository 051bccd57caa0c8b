"""The drone's side of DDS. It shares the cores with the node, so it does as little as it can."""

import ctypes
import struct
import threading
import time
from dataclasses import astuple, dataclass

import numpy as np
import psutil

from benchmarks.speed.cases import Case
from benchmarks.speed.footage import IMAGE_TOPIC, endlessly, lap
from benchmarks.speed.processes import peak_mb
from benchmarks.speed.report import Row, Timing
from yolo_bev_ros.message_types import NANOSECONDS, deserialize, serialize
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.ros.harness import Harness
from yolo_bev_ros.ros.wire import qos, subscribe

STAMP_BYTES = slice(4, 12)
"""In a message that starts with a header."""


@dataclass
class Spell:
    """Some seconds of a subscriber's work."""

    length_s: float
    sent: int
    late_ms: list[float]
    boxes: list[int]
    cpu_s: float
    publisher_cpu_s: float
    peak_mb: float | None
    start_s: float | None = None
    ready_s: float | None = None

    def __add__(self, later: "Spell") -> "Spell":
        sums = (mine + its for mine, its in zip(astuple(self)[:-3], astuple(later)[:-3], strict=True))
        return Spell(*sums, later.peak_mb, self.start_s, self.ready_s)

    @property
    def timing(self) -> Timing:
        done = len(self.late_ms)
        return Timing(done / self.length_s, self.late_ms, 1000 * self.cpu_s / max(done, 1), self.peak_mb, self.start_s)

    def cells(self) -> Row:
        return self.timing.cells() | {
            "Ready s": self.ready_s or "",
            "Boxes": round(np.mean(self.boxes or [0])),
            "Sent/s": self.sent / self.length_s,
            "Publisher, of a core": f"{self.publisher_cpu_s / self.length_s:.0%}",
        }


class Camera:
    """A context manager. It flies from entry to exit, and hears the detections."""

    def __init__(self, harness: Harness, case: Case) -> None:
        self._harness, self._case, sent = harness, case, lap(case)
        cdrs = {key: serialize(message) for key, message in {id(each): each for _, _, each in sent}.items()}
        self._lap = [(flown_s, topic, cdrs[id(message)]) for flown_s, topic, message in sent]
        self._stamped = {topic for _, topic, message in sent if hasattr(message, "header")}
        for _, topic, message in sent:
            harness.player.advertise(topic, message.__msgtype__)
        self._sent_s: list[float] = []
        self._heard: list[tuple[float, bytes]] = []
        subscribe(harness.node, Output.DETECTIONS.topic, Output.DETECTIONS.type_name, qos(depth=256), self._hear)
        self._landed, self._thread = threading.Event(), threading.Thread(target=self._fly, daemon=True)

    def __enter__(self) -> "Camera":
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._landed.set()
        self._thread.join()

    def first_answer_s(self, since_s: float) -> float:
        """How long after that moment the first detections were published."""
        return self._harness.wait_for(lambda: [at_s for at_s, _ in self._heard if at_s > since_s])[0] - since_s

    def measure(self, pid: int, length_s: float) -> Spell:
        """Of the images that are stamped in the coming seconds."""
        subscriber = psutil.Process(pid)
        start_s, cpu_s, own_cpu_s = time.time(), -sum(subscriber.cpu_times()[:2]), -time.process_time()
        time.sleep(length_s)
        cpu_s, own_cpu_s = cpu_s + sum(subscriber.cpu_times()[:2]), own_cpu_s + time.process_time()
        end_s = start_s + length_s
        self._harness.wait_for(lambda: self._heard and _stamp_s(self._heard[-1][1]) >= end_s)
        heard = [(at_s, cdr) for at_s, cdr in self._heard if start_s <= _stamp_s(cdr) < end_s]
        late_ms = [1000 * (at_s - _stamp_s(cdr)) for at_s, cdr in heard]
        boxes = [len(deserialize(cdr, Output.DETECTIONS.type_name).detections) for _, cdr in heard[::5]]
        sent = sum(start_s <= stamp_s < end_s for stamp_s in self._sent_s)
        return Spell(length_s, sent, late_ms, boxes, cpu_s, own_cpu_s, peak_mb(pid))

    def _hear(self, cdr: bytes, info: dict[str, int]) -> None:
        self._heard.append((info["source_timestamp"] / NANOSECONDS, cdr))

    def _fly(self) -> None:
        """Each message is stamped with the moment at which it is due, so latency includes any delay in sending."""
        start_s = time.time()
        for flown_s, topic, cdr in endlessly(self._lap):
            due_s = start_s + flown_s
            if self._landed.wait(due_s - time.time()):
                return
            if topic == IMAGE_TOPIC:
                if self._case.encoding != "h264" and time.time() > due_s + 2 / self._case.fps:
                    continue  # as a driver drops what it could not send in time
                self._sent_s.append(due_s)
            if topic in self._stamped:
                _set_stamp(cdr, due_s)
            self._harness.player.publish(topic, cdr)


def _stamp_s(cdr: bytes) -> float:
    whole_s, nanoseconds = struct.unpack("<iI", cdr[STAMP_BYTES])
    return whole_s + nanoseconds / NANOSECONDS


def _set_stamp(cdr: bytes, time_s: float) -> None:
    """In place: rclpy takes only bytes, and making new ones would copy the picture."""
    stamp = struct.pack("<iI", int(time_s), int(time_s % 1 * NANOSECONDS))
    ctypes.memmove(ctypes.cast(cdr, ctypes.c_void_p).value + STAMP_BYTES.start, stamp, len(stamp))
