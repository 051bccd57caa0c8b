"""The cost of reading 1080p video, and how soon a silent link is reported.

python -m benchmarks.video_link
"""

import itertools
import socket
import tempfile
import threading
import time
from pathlib import Path

import av
import cv2
import numpy as np

from yolo_bev_ros.records import Check, Level
from yolo_bev_ros.settings.video import VideoSettings
from yolo_bev_ros.sources.video import VideoLink, open_video

RATE, FRAMES, BITS_PER_SECOND = 30, 90, 8_000_000
PASSES = 4
LIMIT_S = 2.0


def write_clip(path: Path, codec: str) -> Path:
    """Drifting texture under noise, which uses the whole bit rate as a sea does."""
    random = np.random.default_rng(0)
    texture = cv2.resize(random.integers(40, 200, (200, 300, 3), np.uint8), (2400, 1400), interpolation=cv2.INTER_CUBIC)
    noise = random.integers(0, 12, (1200, 1920, 3), np.uint8)
    with av.open(str(path), "w") as container:
        tuning = {"preset": "veryfast" if codec == "libx264" else "ultrafast", "g": str(RATE)}
        tuning |= {"x265-params": "log-level=none"} if codec == "libx265" else {}
        stream = container.add_stream(codec, RATE, tuning, width=1920, height=1080)
        stream.codec_context.bit_rate = BITS_PER_SECOND
        for number in range(FRAMES):
            image = texture[number : number + 1080, 3 * number : 3 * number + 1920] + noise[number * 37 % 120 :][:1080]
            container.mux(stream.encode(av.VideoFrame.from_ndarray(image, "bgr24")))
        container.mux(stream.encode(None))
    return path


def time_reading(path: Path) -> str:
    wall_s, processor_s = time.perf_counter(), time.process_time()
    count = sum(1 for _ in itertools.chain.from_iterable(open_video(path) for _ in range(PASSES)))
    wall_s, processor_s = time.perf_counter() - wall_s, time.process_time() - processor_s
    rate_mbps = path.stat().st_size * 8 / (FRAMES / RATE) / 1e6
    return (
        f"{rate_mbps:.1f} Mbit/s: {count / wall_s:.0f} frames/s, {1000 * processor_s / count:.1f} ms of processor each"
    )


def seconds_to_report_silence(clip: Path) -> float:
    with socket.socket(type=socket.SOCK_DGRAM) as probe:
        probe.bind(("127.0.0.1", 0))
        address = f"udp://127.0.0.1:{probe.getsockname()[1]}"
    checks: list[Check] = []
    failed = threading.Event()

    def on_check(check: Check) -> None:
        if check.level is Level.ERROR and any(earlier.level is Level.OK for earlier in checks):
            failed.set()
        checks.append(check)

    link = VideoLink(VideoSettings(address=address), lambda record: None, on_check)
    link.start()
    time.sleep(0.5)
    with av.open(str(clip)) as source, av.open(f"{address}?pkt_size=1316", "w", format="mpegts") as sender:
        stream = sender.add_stream_from_template(source.streams.video[0])
        for packet in itertools.islice(source.demux(), FRAMES):
            time.sleep(1 / RATE)
            packet.stream = stream
            sender.mux(packet)
    silent_s = time.perf_counter()
    failed.wait(10)
    reported_s = time.perf_counter()
    link.stop()
    return reported_s - silent_s


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        clips = {name: write_clip(Path(folder) / f"{name}.mp4", f"libx{name[2:]}") for name in ("H.264", "H.265")}
        for name, clip in clips.items():
            print(f"1080p {name} to BGR, {time_reading(clip)}")
        delay_s = seconds_to_report_silence(clips["H.264"])
    print(f"A silent UDP link is reported after {delay_s:.2f} s")
    if delay_s > LIMIT_S:
        raise SystemExit(f"that is over {LIMIT_S} s")


if __name__ == "__main__":
    main()
