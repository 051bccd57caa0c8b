from contextlib import closing

import numpy as np
import pytest
from typer.testing import CliRunner

from yolo_bev_ros.alerts.clock import ClockReading
from yolo_bev_ros.alerts.incident_log import Entry, IncidentLog
from yolo_bev_ros.alerts.journal import default_log_file
from yolo_bev_ros.alerts.record import Resumable
from yolo_bev_ros.cli import build_app
from yolo_bev_ros.datasets.sets import read_sets
from yolo_bev_ros.detection.class_names import CLASS_NAMES
from yolo_bev_ros.errors import InputError
from yolo_bev_ros.records import Alert, AlertEvent, AlertSighting, AlertState, EventKind, Origin
from yolo_bev_ros.tracking.chips import cut_chip
from yolo_bev_ros.training.data.alerts import export_alerts


def write_log(path, states):
    """Each alert goes through the given states."""
    image = np.zeros((200, 300, 3), np.uint8)
    image[100:108, 150:166] = 255
    jpeg, box = cut_chip(image, np.array([150.0, 100, 166, 108]))
    with closing(IncidentLog(path)) as log:
        for name, own_states in states.items():
            chip = {} if name == "by hand" else {"chip_jpeg": jpeg, "chip_box_xyxy": box}
            for state in own_states:
                alert = Alert(name, Origin.LIVE, state, 1.78e9, 1.78e9, 1.78e9, None, 0.8, **chip)
                seen = (AlertSighting(name, 1.78e9, "", None, jpeg, box),) if chip else ()
                resumable = Resumable(ClockReading(1.78e9), 1.78e9, 1.78e9)
                log.append([Entry(AlertEvent(EventKind.CLOSED, 1.78e9, alert), None, resumable, seen)])


def test_closed_alerts_become_frames_at_the_cameras_own_scale(tmp_path):
    log = default_log_file("/drone1")
    states = {
        "saved": [AlertState.ACTIVE, AlertState.RESCUED],
        "foam": [AlertState.FALSE_ALARM],
        "reopened": [AlertState.FALSE_ALARM, AlertState.ACTIVE],
        "by hand": [AlertState.RESCUED],
    }
    write_log(log, states)
    before = log.read_bytes()
    assert "1 rescued and 1 false" in CliRunner().invoke(build_app(), ["harvest", "--out", f"{tmp_path}/set"]).output
    assert log.read_bytes() == before
    saved, foam = read_sets([tmp_path / "set"], CLASS_NAMES).frames
    assert not foam.boxes
    image, labels = saved.load()
    assert labels.ignored.tolist() == [False, True]
    assert labels.boxes_xyxy[0] == pytest.approx([24, 28, 40, 36])
    assert np.argwhere(image[..., 0] > 127)[[0, -1]].tolist() == [[28, 24], [35, 39]]
    with pytest.raises(InputError, match="not empty"):
        export_alerts([log], tmp_path / "set")


def test_what_is_no_use_is_refused_and_leaves_nothing(tmp_path):
    write_log(tmp_path / "open.sqlite3", {"a": [AlertState.ACTIVE]})
    (tmp_path / "text.sqlite3").write_text("not a database" * 20)
    for name, message in (("open", "no alert"), ("text", "cannot read"), ("absent", "no such")):
        with pytest.raises(InputError, match=message):
            export_alerts([tmp_path / f"{name}.sqlite3"], tmp_path / "set")
    assert not (tmp_path / "set").exists()
