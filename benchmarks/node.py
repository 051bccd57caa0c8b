"""The share of a 1080p topic that the node processes, and how late: python -m benchmarks.node

The pictures are the test flight Z30_DJI003 under a made-up hover. They were taken half a second apart, so each is
sent for that long. The publisher, and with --console the browser, share the machine with the node.
"""

import argparse
import time
from collections.abc import Iterator
from contextlib import ExitStack
from dataclasses import dataclass, replace

import cv2
import numpy as np
import psutil

from benchmarks.real_sequences import DEFAULT_HEIGHT_M, FOV_DEG, sequences
from yolo_bev_ros.geo.calibration import from_field_of_view
from yolo_bev_ros.message_types import Message, header, seconds, serialize
from yolo_bev_ros.outputs.messages import Output, image_message, jpeg_message
from yolo_bev_ros.records import Attitude, Fix, RelativeAltitude
from yolo_bev_ros.ros.harness import Harness
from yolo_bev_ros.ros.player import Timed
from yolo_bev_ros.sources.simulator.topics import topic_and_message

SIZE_PX = (1920, 1080)
PICTURE_EVERY_S, TELEMETRY_EVERY_S, WARM_UP_S = 0.5, 0.1, 2.0


@dataclass
class Run:
    sent: int
    late_ms: np.ndarray
    node_cpu_s: float

    def __str__(self) -> str:
        done, (median_ms, p95_ms) = len(self.late_ms), np.percentile(self.late_ms, (50, 95))
        return (
            f"{done} of {self.sent} frames ({done / self.sent:.1%}); image to detections {median_ms:.0f} ms, "
            f"95% within {p95_ms:.0f} ms; node CPU {1000 * self.node_cpu_s / done:.1f} ms a frame"
        )


def hover(time_s: float) -> dict[str, Message]:
    lens, height = from_field_of_view(FOV_DEG, *SIZE_PX), RelativeAltitude(time_s, DEFAULT_HEIGHT_M)
    return dict(
        topic_and_message(each, raw=True) for each in (lens, height, Fix(time_s, 54, 7), Attitude(time_s, 0, -90))
    )


def flight(images: list[Message], fps: float, length_s: float) -> Iterator[Timed]:
    """Each image is stamped with the moment at which it is due, so its latency includes any delay in sending."""
    start_s, telemetry_s = time.time(), 0.0
    for flown_s in np.arange(0, length_s, 1 / fps).tolist():
        time_s = start_s + flown_s
        if flown_s >= telemetry_s:
            telemetry_s += TELEMETRY_EVERY_S
            yield from ((topic, time_s, serialize(message)) for topic, message in hover(time_s).items())
        image = images[int(flown_s / PICTURE_EVERY_S) % len(images)]
        yield "camera/image", time_s, serialize(replace(image, header=header(time_s)))


def measure(images: list[Message], options: argparse.Namespace, with_page: bool = False) -> Run:
    with Harness() as harness, ExitStack() as browsing:
        detections = harness.listen(Output.DETECTIONS)
        harness.start_node({"position.deck_height_m": 0, "console.enabled": options.console, "console.port": 0})
        harness.connect({topic: each.__msgtype__ for topic, each in {**hover(0), "camera/image": images[0]}.items()})
        harness.player.play(flight(images, options.fps, WARM_UP_S))
        if with_page:
            from benchmarks.browser import chromium

            page = browsing.enter_context(chromium()).new_page(viewport={"width": 1920, "height": 1080})
            page.goto(harness.log.partition("console: ")[2].split()[0])
            page.click("h1")  # lets the alarm sound
        harness.player.play(flight(images, options.fps, WARM_UP_S))
        node, start_s = psutil.Process(harness.process.pid), time.time()
        cpu_before_s = sum(node.cpu_times()[:2])
        harness.player.play(flight(images, options.fps, options.seconds))
        cpu_s = sum(node.cpu_times()[:2]) - cpu_before_s
        time.sleep(0.5)
    stamps_s = np.array([seconds(message.header.stamp) for message in detections])
    late_s = (np.array(detections.arrivals_s) - stamps_s)[stamps_s >= start_s]
    return Run(len(np.arange(0, options.seconds, 1 / options.fps)), 1000 * late_s, cpu_s)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--fps", type=float, default=30.0)
    parser.add_argument("--seconds", type=float, default=20.0)
    parser.add_argument("--console", action="store_true", help="compare the page open in Chromium with closed, on JPEG")
    options = parser.parse_args()
    frames = next(images for (_, clip), images in sequences().items() if "Z30_DJI003" in clip)
    shown = frames[: int(options.seconds / PICTURE_EVERY_S)]
    pictures = [cv2.resize(cv2.imread(str(frame["path"])), SIZE_PX) for frame in shown]
    jpegs = [jpeg_message(picture, header(0)) for picture in pictures]
    if options.console:
        closed, opened = measure(jpegs, options), measure(jpegs, options, with_page=True)
        print(f"page closed: {closed}\npage open:   {opened}")
        print(f"frame rate kept: {len(opened.late_ms) / len(closed.late_ms):.0%}")
    else:
        print(f"raw:  {measure([image_message(picture, header(0)) for picture in pictures], options)}")
        print(f"JPEG: {measure(jpegs, options)}")


if __name__ == "__main__":
    main()
