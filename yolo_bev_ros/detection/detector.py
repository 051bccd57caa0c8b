"""The one object that turns pictures into boxes."""

import logging
import math
import threading
from contextlib import suppress
from functools import partial

import cv2
import numpy as np

from yolo_bev_ros.detection.boxes import LOWEST_SCORE, OBJECT_FIELD
from yolo_bev_ros.detection.cascade import Cascade
from yolo_bev_ros.detection.leads import find_leads
from yolo_bev_ros.detection.model_file import SHIPPED_MODEL, Manifest, Model, read_model, version_of
from yolo_bev_ros.detection.network import WINDOWS_PER_BATCH, Networks
from yolo_bev_ros.detection.plain_searches import Reader, read_with_yolo_bev, search_sliced, search_whole
from yolo_bev_ros.detection.runtimes import Runtime, on_first_runtime, start_networks
from yolo_bev_ros.detection.ultralytics import UltralyticsModel, read_ultralytics
from yolo_bev_ros.detection.verifier import Verifier
from yolo_bev_ros.detection.verifier.stills import verified
from yolo_bev_ros.detection.windows import WINDOW_PX
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Detections, FloatArray, Image
from yolo_bev_ros.settings.detection import DetectionSettings

MAX_PIXELS = 160_000_000
MAX_SIDE_PX = 32_000

logger = logging.getLogger(__name__)


class Detector:
    """Takes uint8 pictures: BGR, BGRA or grey. Threads may share one, but each video needs its own."""

    def __init__(
        self, settings: DetectionSettings | None = None, model: Model | None = None, networks: Networks | None = None
    ):
        """Given networks stand in for the model's graphs."""
        cv2.setNumThreads(0)  # after each call its threads spin, on the cores that the networks need
        self._settings = settings = settings or DetectionSettings()
        self._lock = threading.Lock()
        self.class_names: tuple[str, ...]
        self.runtime: str
        head, is_from_file = None, model is None
        if not model and settings.model and settings.model.suffix.lower() == ".onnx":
            self._start_ultralytics(read_ultralytics(settings.model, settings.class_map))
        else:
            model = model or read_model(settings.model or SHIPPED_MODEL)
            head = model.manifest.verifier_head
            self._start_own(model, networks)
        self.model_version = version_of(settings.model or SHIPPED_MODEL) if is_from_file else "a model in memory"
        self.verifier = Verifier(settings, head) if settings.verifier else None

    def _start_own(self, model: Model, networks: Networks | None) -> None:
        if self._settings.class_map:
            raise InputError("detection.class_map is for other people's ONNX models; this one has its own classes")
        networks = networks or start_networks(model, self._settings, partial(_try_out, model.manifest))
        self._cascade = Cascade(networks, model.manifest, self._settings)
        self._read: Reader = partial(read_with_yolo_bev, model.manifest, networks.detector)
        self.class_names, self.runtime = model.manifest.class_names, networks.runtime

    def _start_ultralytics(self, model: UltralyticsModel) -> None:
        """It has no lookout, and shrinking a frame erases people, so it slices unless told otherwise."""
        changes: dict[str, object] = {"search": "whole" if self._settings.search == "whole" else "sliced"}
        if model.fixed_size_px:
            changes |= {"whole_side_px": max(model.fixed_size_px), "slice_side_px": min(model.fixed_size_px)}
        self._settings = settings = self._settings.model_copy(update=changes)
        side_px = settings.whole_side_px if settings.search == "whole" else settings.slice_side_px

        def started(runtime: Runtime, threads: int) -> tuple[Reader, str]:
            read = partial(model.read, runtime.load(model.graph, threads, False))
            list(read([np.full((side_px, side_px, 3), 80, np.uint8)]))
            return read, runtime.name

        self._read, runtime_name = on_first_runtime(settings, started)
        self.class_names, self.runtime = model.class_names, f"{runtime_name}, YOLO {model.layout}, {settings.search}"

    def detect(
        self,
        image: Image,
        follow_xyxy: FloatArray | None = None,
        step_s: float = math.inf,
        min_score: float | None = None,
    ) -> Detections:
        """For the frames of a video, in order: the time is bounded by a budget of windows.

        The [N, 4] boxes to follow always get a window, and leads that miss out go first in the next frame.
        Given `step_s`, the time since the last frame, a fast video is searched about ten times a second, and
        its boxes are carried through the frames between.
        """
        found = self._search(_as_bgr(image), follow_xyxy, step_s if step_s > 0 else math.inf)
        return self._at_least(found, min_score)

    def look_ahead(self, image: Image) -> None:
        """Runs the lookout on a coming frame, from another thread than `detect`. The image must not change after."""
        if self._settings.search == "cascade":
            with suppress(Exception):  # `detect` meets the same fault, and raises it
                self._cascade.look_ahead(_as_bgr(image))

    def detect_still(self, image: Image, min_score: float | None = None) -> Detections:
        """For a picture with no next frame: every worthwhile lead gets its window, and people are verified."""
        image = _as_bgr(image)
        found = self._at_least(self._search(image, None, None), LOWEST_SCORE)
        if self.verifier:
            try:
                found = verified(image, found, self.verifier)
            except Exception as error:  # each runtime has its own classes of error
                logger.warning("the verifier failed, so these scores are the search's alone: %s", error)
        return self._at_least(found, min_score)

    def _at_least(self, found: Detections, min_score: float | None) -> Detections:
        """The boxes that score enough, best first."""
        found = found[np.argsort(-found.scores, kind="stable")]
        return found[found.scores >= max(self._settings.min_score if min_score is None else min_score, LOWEST_SCORE)]

    def _search(self, image: Image, follow_xyxy: FloatArray | None, step_s: float | None) -> Detections:
        settings = self._settings
        with self._lock:
            if settings.search == "cascade":
                return self._cascade.search(image, _in_view(follow_xyxy, image.shape), step_s)
            if settings.search == "whole":
                return search_whole(image, self._read, settings.whole_side_px)
            return search_sliced(image, self._read, settings.slice_side_px)


def check_size(width_px: int, height_px: int) -> None:
    if width_px * height_px > MAX_PIXELS or max(width_px, height_px) > MAX_SIDE_PX:
        raise InputError(
            f"a picture of {width_px} x {height_px} pixels is past the limit of "
            f"{MAX_PIXELS // 1_000_000} megapixels, or {MAX_SIDE_PX} pixels a side"
        )


def _as_bgr(image: Image) -> Image:
    if not isinstance(image, np.ndarray):
        raise InputError(f"expected a picture as a NumPy array, not {type(image).__name__}")
    channels = {2: 1, 3: image.shape[-1]}.get(image.ndim) if image.ndim else None
    if image.dtype != np.uint8 or channels not in (1, 3, 4) or not image.size:
        raise InputError(f"expected a uint8 picture, grey, BGR or BGRA, not {image.dtype} of shape {image.shape}")
    check_size(image.shape[1], image.shape[0])
    image = np.ascontiguousarray(image)
    return image if channels == 3 else cv2.cvtColor(image, cv2.COLOR_GRAY2BGR if channels == 1 else cv2.COLOR_BGRA2BGR)


def _in_view(follow_xyxy: FloatArray | None, shape: tuple[int, ...]) -> FloatArray:
    boxes = np.asarray(() if follow_xyxy is None else follow_xyxy, float).reshape(-1, 4)
    boxes = boxes[np.isfinite(boxes).all(1)]
    return boxes[((boxes[:, 2:] >= 0) & (boxes[:, :2] <= shape[1::-1])).all(1)]


def _try_out(manifest: Manifest, networks: Networks) -> None:
    """Also compiles the detector for windows on every stream, so that the first swimmer does not wait for that."""
    water = np.full((WINDOW_PX, WINDOW_PX, 3), 80, np.uint8)
    find_leads(water[:8, :8], networks.lookout)
    if networks.patch_lookout:
        list(networks.patch_lookout([water]))
    answers = list(networks.detector([water] * WINDOWS_PER_BATCH * networks.detector.streams))
    if not np.isfinite(answers).all():
        raise ValueError("the detector's answer is not a number")
    if answers[0].shape[1] != len(manifest.levels[0].anchors_px) * (OBJECT_FIELD + 1 + len(manifest.class_names)):
        raise ValueError("the detector does not have the classes and anchors that the manifest lists")
