from scripted import Scene, Thing

from yolo_bev_ros import __version__
from yolo_bev_ros.console.report import report_page
from yolo_bev_ros.console.station import Station
from yolo_bev_ros.records import AlertState
from yolo_bev_ros.watch.command_source import commands_from


def test_sources_versions_and_blind_times_outlast_a_restart_and_are_in_the_report():
    scene = Scene([Thing(0, 0)])
    scene.fly(2)
    (alert,) = scene.alerts
    with commands_from("<b>bridge"):
        scene.watch.acknowledge(alert.id)
    cut_s = scene.time_s
    scene.wait(5)
    scene.fly(1.2)
    scene.watch.set_standby(True)
    scene.fly(1.2)
    scene.watch.close_alert(alert.id, AlertState.RESCUED)
    scene.watch.close()
    scene.start()
    notes = scene.watch.notes()
    commands = [(note.subject, note.text, note.source) for note in notes if note.kind == "command"]
    assert commands == [
        (alert.id, "acknowledge", "<b>bridge"),
        ("", "go on standby", "API"),
        (alert.id, "close", "API"),
    ]
    *_, blind, watching, standby = (note for note in notes if note.kind == "camera")
    assert blind.text.startswith("blind: no frames for") and 2 <= blind.time_s - cut_s <= 4
    assert (watching.text, standby.text) == ("watching", "on standby")
    page = report_page(Station("", scene.watch, scene.watch.settings.console, None, None), scene.alerts).text
    for text in (f"yolo_bev_ros {__version__}; scripted", "&lt;b&gt;bridge", "blind: no frames", "Camera: on standby"):
        assert text in page
