"""Scores a bag or a video against whichever kind of ground truth the user has."""

import itertools
import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import cache, partial
from pathlib import Path

from yolo_bev_ros.datasets.coco_files import read_coco
from yolo_bev_ros.datasets.coco_labels import CocoLabels, FrameLabels
from yolo_bev_ros.datasets.gps_tracks import GpsTrack, read_tracks, truth_from_tracks
from yolo_bev_ros.datasets.track_times import utc_text
from yolo_bev_ros.datasets.truth_topics import NAMED_AS_TRUTH, BoxTopic, find_truth_topics, fix_tracks
from yolo_bev_ros.detection.class_names import plain, usual_meanings
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.evaluation.flights import Truth, evaluate_recording
from yolo_bev_ros.evaluation.outcome import Evaluation
from yolo_bev_ros.evaluation.ship import MATCH_RADIUS_M
from yolo_bev_ros.records import Frame, Record
from yolo_bev_ros.settings import Settings
from yolo_bev_ros.sources.recordings import Recording
from yolo_bev_ros.sources.truth import SIMULATED_CAMERA_FRAME, TRUTH_TYPE, TruthFrame
from yolo_bev_ros.watch.detectors import detectors_for


@dataclass(frozen=True)
class TruthOptions:
    """With no file and no topic, the bag's own truth topic is looked for."""

    files: Sequence[Path] = ()
    topics: Sequence[str] = ()
    offset_s: float = 0.0
    """How far the truth's clock is ahead of the recording's."""
    utc_offset_h: float | None = None
    first_frame: int = 0
    from_s: float | None = None
    until_s: float | None = None
    """The truth holds only between these seconds of the recording."""
    match_radius_m: float = MATCH_RADIUS_M
    nobody: bool = False
    """Nobody is in the water, so every alert is false."""

    def __post_init__(self) -> None:
        numbers = (self.offset_s, self.utc_offset_h, self.from_s, self.until_s, self.match_radius_m)
        if not all(math.isfinite(number or 0) for number in numbers):
            raise InputError("the truth's offsets, times and radius must be finite numbers")


@dataclass(frozen=True)
class _OpenTruth:
    at: Truth
    description: str
    notes: Callable[[], list[str]] = field(default=list)
    """To be asked at the end."""


def evaluate_trial(
    recording: Recording, options: TruthOptions, settings: Settings, progress: Callable[[], object] = lambda: None
) -> Evaluation:
    if recording.kind == "stream":
        raise InputError(f"{recording.name} is a live stream; record it first")
    first, records = _with_first_frame(recording)
    detectors, covered = detectors_for(settings), 0
    truths = {
        name: _open_truth(recording, own, first, detector.class_names)
        for name, detector in detectors.items()
        if (own := _options_for(name, recording, options))
    }
    description = "; ".join(dict.fromkeys(truth.description for truth in truths.values()))

    def truth_at(camera_id: str, time_s: float) -> TruthFrame | None:
        nonlocal covered
        progress()
        true = truths[camera_id].at(time_s + options.offset_s) if camera_id in truths else None
        flown_s = time_s - first.time_s
        too_early = options.from_s is not None and flown_s < options.from_s
        if true is None or too_early or (options.until_s is not None and flown_s > options.until_s):
            return None
        covered += 1
        return true

    by_camera = {name: partial(truth_at, name) for name in detectors}
    evaluation = evaluate_recording(records, by_camera, settings, detectors, options.match_radius_m)
    if not covered:
        raise InputError(
            f"the truth ({description or 'none was found'}) covers no frame of the recording, which runs from "
            f"{utc_text(evaluation.start_s)} to {utc_text(evaluation.end_s)}; "
            "see --truth-offset, --first-frame and --from"
        )
    evaluation.simulated = _is_simulated(recording)
    about_truth = f"{description}; it covers {covered} of {evaluation.metrics['frames']} frames"
    evaluation.about = {"source": recording.name, "truth": about_truth, **evaluation.about}
    evaluation.notes = [
        *recording.notes,
        *(note for truth in truths.values() for note in truth.notes()),
        *evaluation.notes,
    ]
    return evaluation


def _options_for(camera_id: str, recording: Recording, options: TruthOptions) -> TruthOptions | None:
    """GPS tracks hold for every camera, but boxes only for the one under whose name they lie. None if it has none."""
    if not camera_id or recording.bag is None:
        return options
    if any(path.suffix.lower() == ".json" for path in options.files):
        raise InputError("a COCO file labels one video; with several cameras, use GPS tracks or a topic for each")
    wanted = {name.lstrip("/") for name in options.topics}
    boxes = [
        name
        for name, topic in recording.bag.topics.items()
        if topic.type_name == TRUTH_TYPE and (name.lstrip("/") in wanted if wanted else NAMED_AS_TRUTH.search(name))
    ]
    if options.files or not boxes:
        return options
    own = [name for name in boxes if f"/{camera_id}/" in f"/{name}"]
    return replace(options, topics=own) if own else None


def _with_first_frame(recording: Recording) -> tuple[Frame, Iterator[Record]]:
    records, before = iter(recording), []
    for record in records:
        before.append(record)
        if isinstance(record, Frame):
            return record, itertools.chain(before, records)
    raise InputError("; ".join([f"{recording.name} has no picture that can be read", *recording.notes]))


def _open_truth(recording: Recording, options: TruthOptions, first: Frame, class_names: Sequence[str]) -> _OpenTruth:
    box_files = [path for path in options.files if path.suffix.lower() == ".json"]
    if (box_files and len(options.files) > 1) or sum(map(bool, (options.files, options.topics, options.nobody))) > 1:
        raise InputError("give one kind of truth: a COCO file of boxes, GPS tracks, topics, or --nobody")
    if options.nobody:
        return _OpenTruth(lambda time_s: TruthFrame(time_s, ()), "nobody is in the water")
    if box_files:
        return _from_boxes(box_files[0], options.first_frame, first, class_names)
    if options.files:
        start_s = first.time_s + options.offset_s
        return _from_tracks(
            [each for path in options.files for each in read_tracks(path, start_s, options.utc_offset_h)]
        )
    if recording.bag is None:
        raise InputError(
            f"{recording.name} holds no ground truth; give it with --truth FILE (COCO boxes, GPX or CSV), or --nobody"
        )
    topics = find_truth_topics(recording.bag, list(options.topics))
    if recording.bag.topics[topics[0]].type_name != TRUTH_TYPE:
        return _from_tracks(fix_tracks(recording.bag, topics))
    boxes = BoxTopic(recording.bag, topics[0], cache(partial(_class_name, class_names)))
    return _OpenTruth(boxes, f"{topics[0]}, from {utc_text(boxes.first_s)}")


def _class_name(class_names: Sequence[str], class_id: str) -> str:
    if class_id.isdecimal():
        raise InputError(f"the truth topic has the class_id {class_id!r}; it must be a name, such as person")
    return usual_meanings(class_names).get(plain(class_id), class_id.lower())


def _from_boxes(path: Path, first_frame: int, first: Frame, class_names: Sequence[str]) -> _OpenTruth:
    labels = CocoLabels.for_model(read_coco(path), class_names)
    frames = FrameLabels(labels, first.image.shape, first_frame)

    def notes() -> list[str]:
        unmet = f"{len(frames.waiting)} labelled frames are not in the recording; check --first-frame."
        return labels.notes + [unmet] * bool(frames.waiting)

    numbers = f"frames {min(frames.waiting, default=0)} to {max(frames.waiting, default=0)}"
    return _OpenTruth(frames, f"{path.name}, {numbers}", notes)


def _from_tracks(tracks: list[GpsTrack]) -> _OpenTruth:
    if len({track.name for track in tracks}) < len(tracks):
        raise InputError("two tracks have one name; give each dummy's file a name of its own")
    return _OpenTruth(partial(truth_from_tracks, tracks), "; ".join(map(str, tracks)))


def _is_simulated(recording: Recording) -> bool:
    if recording.bag is None:
        return False
    try:
        images = {name for role, name in recording.topics.items() if role.endswith("image")}
        first_image = recording.bag.decode(next(recording.bag.messages(images)))
        return bool(first_image.header.frame_id == SIMULATED_CAMERA_FRAME)
    except InputError:
        return False
