"""Simulated footage of any length: a short hover played forwards and backwards, so that nothing in it jumps.

The pictures are rendered once, at the case's own rate, and kept as JPEG in the user's cache folder.
"""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cache
from itertools import count, cycle, islice, takewhile
from pathlib import Path
from tempfile import mkdtemp
from typing import TypeVar

import av
import cv2
import numpy as np

from benchmarks.frames import CACHE
from benchmarks.speed.cases import SIZES_PX, Case
from yolo_bev_ros.message_types import Message, header, make
from yolo_bev_ros.outputs.bag_writer import BagWriter
from yolo_bev_ros.records import Frame, Image
from yolo_bev_ros.sources.simulator import Scenario, Simulator, Story
from yolo_bev_ros.sources.simulator.topics import JPEG_QUALITY, topic_and_message
from yolo_bev_ros.sources.truth import SIMULATED_CAMERA_FRAME, TRUTH_TOPIC, truth_message

Item = TypeVar("Item")
Sent = tuple[float, str, Item]
"""Seconds flown, a topic, and a message whose stamp is yet to be set."""

IMAGE_TOPIC = "camera/image"
CLIP_S = 3
PERSON_SHARE_OF_HEIGHT = 25 / 1080
H264_BITS_PER_PIXEL_S = 6
"""12 Mbit/s at 1080p."""
# Seed 3's empty sea gives the median number of false boxes of the first 8 seeds.
# Of the first 14, seed 7 has the most glitter: 1.6% of its pixels are white.
SCENES = {
    "few": {"seed": 3, "people": 8, "sea_state": 0.5},
    "empty": {"seed": 3, "people": 0, "debris": 0, "sea_state": 0.0},
    "glitter": {"seed": 7, "people": 0, "debris": 0, "sea_state": 1.0},
    "crowd": {"seed": 3, "people": 50, "sea_state": 0.5},
}


def pictures(case: Case) -> list[Path]:
    """The files of one lap, in order."""
    folder = _folder(case)
    if not folder.exists():
        folder.parent.mkdir(parents=True, exist_ok=True)
        simulator, unfinished = Simulator(_scenario(case)), Path(mkdtemp(dir=folder.parent))
        for index in range(CLIP_S * case.fps + 1):
            picture = simulator.picture(Scenario.start_s + index / case.fps)
            cv2.imwrite(str(unfinished / f"{index:04}.jpg"), picture, (cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY))
        unfinished.rename(folder)
    return _there_and_back(sorted(folder.glob("*.jpg")))


def images(case: Case) -> Iterator[Image]:
    """Endless."""
    return (cv2.imread(str(file)) for file in cycle(pictures(case)))


def h264_stream(case: Case) -> Path:
    """One lap as a live encoder sends it: no B-frames, and a key frame each second."""
    frame_count, file = len(pictures(case)), _folder(case) / "lap.h264"
    if not file.exists():
        (width_px, height_px), unfinished = SIZES_PX[case.size], file.with_suffix(".partial")
        tuning = {"preset": "veryfast", "tune": "zerolatency", "g": str(case.fps), "sc_threshold": "0"}
        with av.open(unfinished, "w", "h264") as video:
            stream = video.add_stream("h264", case.fps, tuning, width=width_px, height=height_px)
            stream.bit_rate = H264_BITS_PER_PIXEL_S * width_px * height_px
            for image in islice(images(case), frame_count):
                video.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
            video.mux(stream.encode(None))
        unfinished.rename(file)
    return file


def lap(case: Case, with_truth: bool = False) -> list[Sent[Message]]:
    """Each topic of the camera and the drone. A message that is sent on both ways is one object."""
    simulator, forwards = Simulator(_scenario(case)), []
    for record in simulator.sensors.telemetry():
        if published := topic_and_message(record, raw=False):
            forwards.append((round(record.time_s - Scenario.start_s, 4), *published))
    for flown_s in (index / case.fps for index in range(CLIP_S * case.fps + 1) if with_truth):
        truth = simulator.truth(Scenario.start_s + flown_s)
        forwards.append((flown_s, TRUTH_TOPIC, truth_message(truth, SIMULATED_CAMERA_FRAME)))
    backwards = [(2 * CLIP_S - flown_s, *rest) for flown_s, *rest in forwards if 0 < flown_s < CLIP_S]
    camera = [(index / case.fps, IMAGE_TOPIC, message) for index, message in enumerate(_image_messages(case))]
    return sorted(forwards + backwards + camera, key=lambda sent: sent[0])


def endlessly(one_lap: Sequence[Sent[Item]]) -> Iterator[Sent[Item]]:
    return ((2 * CLIP_S * laps + flown_s, topic, item) for laps in count() for flown_s, topic, item in one_lap)


def write_bag(case: Case, frame_count: int, folder: Path, with_truth: bool) -> Path:
    end_s = (frame_count - 0.5) / case.fps
    with BagWriter(folder / "bag") as bag:
        for flown_s, topic, message in takewhile(lambda sent: sent[0] < end_s, endlessly(lap(case, with_truth))):
            time_s = Scenario.start_s + flown_s
            if hasattr(message, "header"):
                message = replace(message, header=header(time_s, message.header.frame_id))
            bag.write(topic, time_s, message)
    return folder / "bag"


def write_files(case: Case, frame_count: int, folder: Path) -> Path:
    """An MP4 file, or a folder of BMP or JPEG pictures."""
    if case.encoding == "h264":
        return _write_mp4(case, frame_count, folder / "flight.mp4")
    (folder := folder / "pictures").mkdir()
    for index, file in enumerate(islice(cycle(pictures(case)), frame_count)):
        if case.encoding == "raw":
            cv2.imwrite(str(folder / f"{index:06}.bmp"), cv2.imread(str(file)))
        else:
            (folder / f"{index:06}.jpg").write_bytes(file.read_bytes())
    return folder


def _write_mp4(case: Case, frame_count: int, file: Path) -> Path:
    with av.open(h264_stream(case)) as source, av.open(file, "w") as video:
        stream = video.add_stream_from_template(source.streams.video[0])
        for index, data in enumerate(islice(cycle(_h264_packets(case)), frame_count)):
            packet = av.Packet(data)
            packet.stream, packet.time_base, packet.is_keyframe = stream, Fraction(1, case.fps), index % case.fps == 0
            packet.pts, packet.dts, packet.duration = index, index, 1
            video.mux(packet)
    return file


def _h264_packets(case: Case) -> list[bytes]:
    with av.open(h264_stream(case)) as video:
        return [bytes(packet) for packet in video.demux() if packet.size]


def _image_messages(case: Case) -> list[Message]:
    def compressed(data: bytes) -> Message:
        fields = {
            "header": header(0, SIMULATED_CAMERA_FRAME),
            "format": case.encoding,
            "data": np.frombuffer(data, np.uint8),
        }
        return make("sensor_msgs/msg/CompressedImage", **fields)

    @cache
    def of_file(file: Path) -> Message:
        if case.encoding == "raw":
            return topic_and_message(Frame(0, cv2.imread(str(file))), raw=True)[1]
        return compressed(file.read_bytes())

    return list(map(compressed, _h264_packets(case)) if case.encoding == "h264" else map(of_file, pictures(case)))


def _there_and_back(items: list[Item]) -> list[Item]:
    return items + items[-2:0:-1]


def _scenario(case: Case) -> Scenario:
    width_px, height_px = SIZES_PX[case.size]
    camera = {"width_px": width_px, "height_px": height_px, "person_px": PERSON_SHARE_OF_HEIGHT * height_px}
    return Scenario(story=Story.CROWD, seconds=CLIP_S, fps=case.fps, **camera, **SCENES[case.sea])


def _folder(case: Case) -> Path:
    key = hashlib.sha256(repr(_scenario(case)).encode()).hexdigest()[:12]
    return CACHE.with_name("footage") / f"{case.size}-{case.fps}-{case.sea}-{key}"
