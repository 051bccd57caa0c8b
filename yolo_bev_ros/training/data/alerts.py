"""Alerts that an operator closed, as a COCO set: each rescue is a person, and each false alarm a picture of nobody."""

import json
import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime, timezone
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import quote

from yolo_bev_ros.alerts.clip_folder import ClipFolder
from yolo_bev_ros.alerts.incident_log import IncidentLog
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import PERSON, Alert, AlertState
from yolo_bev_ros.records.alerts import Box
from yolo_bev_ros.tracking.chips import CHIP_BOXES, CHIP_LEAST_PX, CHIP_PX

USUAL_SPAN_PX = 96
"""Of a chip whose box fills its share, which hides how far it was magnified."""
FRAMES_PER_ALERT = 5
DESCRIPTION = "Alerts from incident logs. Model-labelled; an operator closed each as rescued or as a false alarm."


class _Picture(NamedTuple):
    jpeg: bytes
    size_px: tuple[int, int]
    source_size_px: tuple[int, int]
    box_xyxy: Box
    others_xyxy: Sequence[Box] = ()


def export_alerts(logs: Sequence[Path], folder: Path) -> Counter[AlertState]:
    """Into a new folder. Returns how many of each verdict it holds."""
    alerts = list({alert.id: (alert, log) for log in logs for alert in _read(log) if _teaches(alert)}.values())
    if not alerts:
        raise InputError("no alert with a picture has been closed as rescued or as a false alarm")
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder}: the folder is not empty; choose a new one")
    images: list[dict[str, Any]] = []
    annotations: list[dict[str, Any]] = []
    for alert, log in alerts:
        for number, picture in enumerate(_whole_frames(alert, ClipFolder(log)) or [_chip(alert)]):
            images.append(image := _image(len(images) + 1, alert, number, picture))
            (path := folder / image["file_name"]).parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(picture.jpeg)
            for (left, top, right, bottom), crowd in _labels(alert, picture):
                bbox = [left, top, right - left, bottom - top]
                fields = {"image_id": image["id"], "category_id": 1, "bbox": bbox, "area": bbox[2] * bbox[3]}
                annotations.append({"id": len(annotations) + 1, **fields, "iscrowd": crowd})
    content = {
        "info": {"description": DESCRIPTION},
        "categories": [{"id": 1, "name": PERSON}],
        "images": images,
        "annotations": annotations,
    }
    (folder / "annotations.json").write_text(json.dumps(content, indent=1))
    return Counter(alert.state for alert, _ in alerts)


def _read(log: Path) -> list[Alert]:
    if not log.is_file():
        raise InputError(f"{log}: no such incident log")
    try:
        with closing(IncidentLog(log, read_only=True)) as incidents:
            return [entry.event.alert for entry in incidents.latest()]
    except sqlite3.Error as error:
        raise InputError(f"{log}: cannot read it as an incident log: {error}") from None


def _teaches(alert: Alert) -> bool:
    return alert.state in (AlertState.RESCUED, AlertState.FALSE_ALARM) and bool(alert.chip_jpeg and alert.chip_box_xyxy)


def _whole_frames(alert: Alert, video: ClipFolder) -> list[_Picture]:
    """A few of its video's. None is taught as empty water while someone else may be in it unmarked."""
    frames = [
        (frame.path, labels)
        for frame in video.frames(alert.id)
        if (labels := frame.labels()) and alert.id in labels.alerts
        if alert.state is AlertState.RESCUED or not labels.misses_someone
    ]
    return [
        _Picture(
            path.read_bytes(),
            labels.size_px,
            labels.source_size_px,
            labels.alerts[alert.id],
            [*labels.others, *(box for other_id, box in labels.alerts.items() if other_id != alert.id)],
        )
        for path, labels in frames[:: len(frames) // FRAMES_PER_ALERT or 1][:FRAMES_PER_ALERT]
    ]


def _chip(alert: Alert) -> _Picture:
    left, top, right, bottom = box_xyxy = alert.chip_box_xyxy or (0, 0, 0, 0)
    span_px = CHIP_LEAST_PX if CHIP_BOXES * max(right - left, bottom - top) < CHIP_PX - 1 else USUAL_SPAN_PX
    return _Picture(alert.chip_jpeg, (CHIP_PX, CHIP_PX), (span_px, span_px), box_xyxy)


def _labels(alert: Alert, picture: _Picture) -> list[tuple[Box, int]]:
    """Boxes, with 1 for those to ignore. The operator judged one thing, so nothing else may be taught as water."""
    if alert.state is AlertState.RESCUED:
        return [(picture.box_xyxy, 0), ((0, 0, *picture.size_px), 1)]
    return [(box_xyxy, 1) for box_xyxy in picture.others_xyxy]


def _image(image_id: int, alert: Alert, number: int, picture: _Picture) -> dict[str, Any]:
    return {
        "id": image_id,
        "file_name": f"{alert.state.value}/{quote(alert.id, safe='')}{f'.{number}' if number else ''}.jpg",
        "width": picture.size_px[0],
        "height": picture.size_px[1],
        "source_size": list(picture.source_size_px),
        "group": f"alerts-{datetime.fromtimestamp(alert.first_seen_s, timezone.utc):%Y-%m-%d}",
        "origin": alert.origin.value,
    }
