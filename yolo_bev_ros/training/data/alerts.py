"""Alerts that an operator closed, as a COCO set: each rescue is a person, and each false alarm a picture of nobody."""

import json
import sqlite3
from collections import Counter
from collections.abc import Sequence
from contextlib import closing
from datetime import datetime, timezone
from pathlib import Path
from typing import Any
from urllib.parse import quote

from yolo_bev_ros.alerts.incident_log import IncidentLog
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import PERSON, Alert, AlertState
from yolo_bev_ros.tracking.chips import CHIP_BOXES, CHIP_LEAST_PX, CHIP_PX

USUAL_SPAN_PX = 96
"""Of a chip whose box fills its share, which hides how far it was magnified."""
DESCRIPTION = "Alerts from incident logs. Model-labelled; an operator closed each as rescued or as a false alarm."


def export_alerts(logs: Sequence[Path], folder: Path) -> Counter[AlertState]:
    """Into a new folder. Returns how many of each verdict it holds."""
    alerts = list({alert.id: alert for log in logs for alert in _read(log) if _teaches(alert)}.values())
    if not alerts:
        raise InputError("no alert with a picture has been closed as rescued or as a false alarm")
    if folder.exists() and any(folder.iterdir()):
        raise InputError(f"{folder}: the folder is not empty; choose a new one")
    images = []
    annotations: list[dict[str, Any]] = []
    for image_id, alert in enumerate(alerts, 1):
        images.append(_image(image_id, alert))
        picture = folder / images[-1]["file_name"]
        picture.parent.mkdir(parents=True, exist_ok=True)
        picture.write_bytes(alert.chip_jpeg)
        if alert.state is AlertState.RESCUED and alert.chip_box_xyxy:
            left, top, right, bottom = alert.chip_box_xyxy
            # The operator vouched for one person. Whoever else is in the picture must not be taught as water.
            for bbox, crowd in (([left, top, right - left, bottom - top], 0), ([0, 0, CHIP_PX, CHIP_PX], 1)):
                fields = {"image_id": image_id, "category_id": 1, "bbox": bbox, "area": bbox[2] * bbox[3]}
                annotations.append({"id": len(annotations) + 1, **fields, "iscrowd": crowd})
    content = {
        "info": {"description": DESCRIPTION},
        "categories": [{"id": 1, "name": PERSON}],
        "images": images,
        "annotations": annotations,
    }
    (folder / "annotations.json").write_text(json.dumps(content, indent=1))
    return Counter(alert.state for alert in alerts)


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


def _image(image_id: int, alert: Alert) -> dict[str, Any]:
    left, top, right, bottom = alert.chip_box_xyxy or (0, 0, 0, 0)
    span_px = CHIP_LEAST_PX if CHIP_BOXES * max(right - left, bottom - top) < CHIP_PX - 1 else USUAL_SPAN_PX
    return {
        "id": image_id,
        "file_name": f"{alert.state.value}/{quote(alert.id, safe='')}.jpg",
        "width": CHIP_PX,
        "height": CHIP_PX,
        "source_size": [span_px, span_px],
        "group": f"alerts-{datetime.fromtimestamp(alert.first_seen_s, timezone.utc):%Y-%m-%d}",
        "origin": alert.origin.value,
    }
