"""A GPU against the CPU and beside the peer, on real frames: python -m benchmarks.gpu [cuda | tensorrt]

The video is a real 4K still that slides to and fro, already decoded, under a made-up hover.
"""

import sys
import time
from collections.abc import Callable, Iterable, Sequence
from typing import TypeVar

import cv2
import numpy as np
import onnx
from onnx import TensorProto, helper, numpy_helper

from benchmarks.frames import FRAMES, SHARED
from benchmarks.peers import padded
from yolo_bev_ros.detection import Detector
from yolo_bev_ros.detection.runtimes import RUNTIMES
from yolo_bev_ros.geo.calibration import from_field_of_view
from yolo_bev_ros.model.agreement import Agreement
from yolo_bev_ros.records import Attitude, Fix, Frame, Image, Origin, RelativeAltitude
from yolo_bev_ros.settings import load_settings
from yolo_bev_ros.settings.detection import DetectionSettings
from yolo_bev_ros.watch import Watch

Item = TypeVar("Item")

FPS, VIDEO_FRAMES, WARM_UP_FRAMES, SLIDE_STEPS = 120, 600, 120, 16
STILL_REPEATS = 5


def pictures(name: str) -> list[Image]:
    return [cv2.imread(str(file)) for file in sorted((FRAMES / name / "images").glob("*.jpg"))]


def agreement(runtime: str, images: Sequence[Image]) -> str:
    """With the CPU in fp32, both with the verifier."""
    on_cpu = Detector(DetectionSettings(runtime="openvino", precision="fp32"))
    on_gpu, counts = Detector(DetectionSettings(runtime=runtime)), Agreement()
    for image in images:
        counts.add(on_cpu.detect_still(image), on_gpu.detect_still(image))
    return f"{len(images)} frames, {counts.people} people; {on_gpu.runtime} loses {counts.lost}, adds {counts.added}"


def times_ms(work: Callable[[Item], object], items: Iterable[Item]) -> list[float]:
    elapsed_ms = []
    for item in items:
        started_s = time.perf_counter()
        work(item)
        elapsed_ms.append(1000 * (time.perf_counter() - started_s))
    return elapsed_ms


def on_stills(work: Callable[[Image], object], images: list[Image]) -> list[float]:
    return times_ms(work, images * (1 + STILL_REPEATS))[len(images) :]


def peer_times_ms(runtime: str, images: list[Image]) -> list[float]:
    """Its bare inference in fp16 on the whole frame, which goes up as bytes, as ours does."""
    model = onnx.load(SHARED / "peers" / "yolo11n.onnx")
    for node in model.graph.node:
        node.input[:] = ["planes" if name == "images" else name for name in node.input]
    nodes = [
        helper.make_node("Cast", ["images"], ["levels"], to=TensorProto.FLOAT),
        helper.make_node("Div", ["levels", "white"], ["shares"]),
        helper.make_node("Transpose", ["shares"], ["planes"], perm=(0, 3, 1, 2)),
        *model.graph.node,
    ]
    frame = helper.make_tensor_value_info("images", TensorProto.UINT8, ("batch", "height", "width", 3))
    weights = [*model.graph.initializer, numpy_helper.from_array(np.array(255, np.float32), "white")]
    model.graph.CopyFrom(helper.make_graph(nodes, "peer", [frame], model.graph.output, weights))
    network = RUNTIMES[runtime].load(model.SerializeToString(), 1, True)
    return on_stills(lambda image: list(network([image])), [padded(image) for image in images])


def watch_times_ms(runtime: str, still: Image) -> list[float]:
    """The whole watch with the verifier."""
    slid = [np.roll(still, step, axis=1) for step in range(SLIDE_STEPS)]
    lap = slid + slid[-2:0:-1]
    with Watch(load_settings(overrides={"detection.runtime": runtime}), Origin.SIMULATION) as watch:
        watch.feed(from_field_of_view(70.0, still.shape[1], still.shape[0]))

        def process(index: int) -> None:
            time_s = 1e9 + index / FPS
            for reading in (Fix(time_s, 54, 7), RelativeAltitude(time_s, 40), Attitude(time_s, 0, -90)):
                watch.feed(reading)
            if fault := watch.process(Frame(time_s, lap[index % len(lap)])).model_fault:
                raise RuntimeError(fault)

        elapsed_ms = times_ms(process, range(WARM_UP_FRAMES + VIDEO_FRAMES))[WARM_UP_FRAMES:]
        print(f"({len(watch.latest_result.contacts)} contacts)")
    return elapsed_ms


def show(name: str, elapsed_ms: list[float]) -> None:
    mean_ms, slow_ms = np.mean(elapsed_ms), np.percentile(elapsed_ms, 99)
    print(f"{name:40} {mean_ms:6.2f} ms, 99% {slow_ms:6.2f} ms, {1000 / mean_ms:4.0f} a second", flush=True)


def main(runtime: str = "cuda") -> None:
    stills = pictures("seadronessee-mot")
    print(agreement(runtime, stills + pictures("seadronessee-val")))
    for size, height_px in (("1080p", 1080), ("4K", 2160)):
        images = [image for image in stills if image.shape[0] == height_px]
        show(f"{size} stills, the peer", peer_times_ms(runtime, images))
        for verifier in (False, True):
            detector = Detector(DetectionSettings(runtime=runtime, verifier=verifier))
            show(f"{size} stills, verifier {verifier}", on_stills(detector.detect_still, images))
    show("4K video", watch_times_ms(runtime, images[0]))


if __name__ == "__main__":
    main(*sys.argv[1:])
