"""What a user would otherwise run: YOLO11n trained on the same frames. Ultralytics is AGPL, so it is no dependency."""

import os
from collections.abc import Callable
from functools import cache
from tempfile import gettempdir

import cv2
import numpy as np

from benchmarks.frames import SHARED
from yolo_bev_ros.detection.boxes import LOWEST_SCORE
from yolo_bev_ros.detection.usage_statistics import switch_off_usage_statistics
from yolo_bev_ros.records import Detections, Image

Search = Callable[[Image], Detections]

PEERS = SHARED / "peers"
ONNX_PEER, ONNX_PEER_NAME = PEERS / "yolo11n.onnx", "YOLO11n ONNX, sliced"
STRIDE_PX, SLICE_PX = 32, 640
NMS_IOU = 0.5
PADDING = (114, 114, 114)


def int8_inference() -> Callable[[Image], np.ndarray]:
    """The peer at its fastest: OpenVINO int8 on every core, with a fixed shape and no more padding than it needs."""
    switch_off_usage_statistics()
    import openvino

    core = openvino.Core()

    @cache
    def request_for(shape: tuple[int, ...]) -> "openvino.InferRequest":
        model = core.read_model(PEERS / "yolo11n.int8.xml")
        model.reshape([1, *shape])
        return core.compile_model(model, "CPU", {"PERFORMANCE_HINT": "LATENCY"}).create_infer_request()

    return lambda image: request_for(image.shape).infer(image[None], share_inputs=True, share_outputs=True)[0][0]


def padded(image: Image) -> Image:
    below_px, right_px = (-side_px % STRIDE_PX for side_px in image.shape[:2])
    return cv2.copyMakeBorder(image, 0, below_px, 0, right_px, cv2.BORDER_CONSTANT, value=PADDING)


def int8_peer(class_names: tuple[str, ...], min_score: float = LOWEST_SCORE) -> Search:
    """The int8 peer from pixels to boxes."""
    infer = int8_inference()

    def search(image: Image) -> Detections:
        columns = infer(padded(image))
        rows = columns[:, columns[4:].max(0) > min_score].T.astype(float)
        corners, scores, class_ids = rows[:, :2] - rows[:, 2:4] / 2, rows[:, 4:].max(1), rows[:, 4:].argmax(1)
        found = Detections(np.hstack((corners, corners + rows[:, 2:4])), scores, class_ids, class_names)
        boxes_xywh = np.hstack((corners, rows[:, 2:4])).tolist()
        kept = cv2.dnn.NMSBoxesBatched(boxes_xywh, scores.tolist(), class_ids.tolist(), 0, NMS_IOU)
        return found[np.asarray(kept, np.intp)]

    return search


def sahi_peer(
    class_names: tuple[str, ...], threads: int, device: str = "cpu", min_score: float = LOWEST_SCORE
) -> Search:
    """The peer as most users run it. ImportError without the packages ultralytics and sahi."""
    os.environ.update(YOLO_OFFLINE="1", YOLO_AUTOINSTALL="0", YOLO_VERBOSE="0", YOLO_CONFIG_DIR=gettempdir())
    import torch
    import ultralytics  # noqa: F401  (SAHI would only say that it is missing later)
    from sahi import AutoDetectionModel
    from sahi.predict import get_sliced_prediction

    model = AutoDetectionModel.from_pretrained(
        "ultralytics", model_path=str(PEERS / "yolo11n.pt"), confidence_threshold=min_score, device=device
    )

    def search(image: Image) -> Detections:
        torch.set_num_threads(threads)
        result = get_sliced_prediction(
            cv2.cvtColor(image, cv2.COLOR_BGR2RGB),
            model,
            slice_height=SLICE_PX,
            slice_width=SLICE_PX,
            postprocess_type="NMS",
            postprocess_match_metric="IOU",
            verbose=0,
        )
        found = result.object_prediction_list
        return Detections(
            np.array([each.bbox.to_xyxy() for each in found], float).reshape(-1, 4),
            np.array([each.score.value for each in found], float),
            np.array([each.category.id for each in found], np.int64),
            class_names,
        )

    return search
