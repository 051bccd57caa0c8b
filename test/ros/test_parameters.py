import ast
import signal
import time
from pathlib import Path

import pytest
from loopback import free_port
from rcl_interfaces.srv import GetParameters, SetParameters
from rclpy.parameter import Parameter, parameter_value_to_python
from ros.flying import ERROR, OK, fly, hover, rows_of, wait_for_check

from yolo_bev_ros.alerts.incident_log import IncidentLog
from yolo_bev_ros.outputs.messages import Output
from yolo_bev_ros.settings import declared

BAD = {
    "alerts.evidence_s": -1.0,
    "camera.delay_s": "soon",
    "camera.calibration_file": "/no/such/calibration.yaml",
    "detection.min_scor": 0.3,
    "inputs.fix_topic": "not a topic",
    "video.address": "/no/such/video.mp4",
    "ship.nmea_out": "pigeon://bridge",
}


def ask(harness, name, service_type, **fields):
    client = harness.node.create_client(service_type, f"detect/{name}")
    harness.wait_for(client.service_is_ready)
    reply = client.call_async(service_type.Request(**fields))
    harness.wait_for(reply.done)
    return reply.result()


def values(harness, *names):
    return list(map(parameter_value_to_python, ask(harness, "get_parameters", GetParameters, names=names).values))


def test_each_bad_parameter_is_named_once_and_the_watch_goes_on_with_an_image_and_a_fix(harness):
    events = harness.listen(Output.ALERT)
    harness.start_node(
        {**BAD, "detection.model": "/no/such/model", "detection.min_score": 0.3, "position.deck_height_m": 3}
    )
    check = wait_for_check(harness, "parameters", ERROR, "did you mean detection.min_score")
    fly(harness, [row for row in rows_of(hover()) if row[0] in ("camera/image", "fix")])
    alert = harness.wait_for(lambda: events)[0]
    assert alert.origin == "live" and alert.position.ellipse_semi_major_m > 20
    for name in (*BAD, "/no/such/model"):
        assert name in check.message
        assert sum(name in line for line in harness.log.splitlines()) == 1
    assert values(harness, "position.deck_height_m", "camera.delay_s", "detection.min_score") == [3.0, 0.0, 0.3]
    change = Parameter("detection.min_score", value=0.5).to_parameter_msg()
    assert not ask(harness, "set_parameters", SetParameters, parameters=[change]).results[0].successful


def test_passwords_reach_neither_parameters_nor_diagnostics_nor_the_log(harness):
    diagnostics, address = harness.listen(Output.DIAGNOSTICS), f"127.0.0.1:{free_port()}"
    harness.start_node(
        {"video.address": f"rtsp://pilot:hunter2@{address}/1", "ship.webhook": f"http://{address}/hunter2"}
    )
    harness.call("raise", drill=True)
    harness.wait_for(lambda: "video link" in harness.log)
    shown = values(harness, "video.address", "ship.webhook")
    assert address in shown[0]
    assert "hunter2" not in f"{shown} {diagnostics} {harness.log}"
    assert wait_for_check(harness, "parameters", OK)


def test_a_file_for_another_node_is_named_octal_is_undone_remapping_works_and_signals_end_it(harness, tmp_path):
    file = tmp_path / "other.yaml"
    file.write_text("yolo_node:\n  ros__parameters:\n    position:\n      deck_height_m: 3.0\n")
    (bearings := tmp_path / "bearings.yaml").write_text(
        "/**:\n  ros__parameters:\n    search: {wind_from_deg: 045, wind_speed_mps: 5}\n    camera.mount_yaw_deg: 045\n"
    )
    arguments = ["--params-file", str(bearings), "-p", "camera.mount_yaw_deg:=37", "-p", "camera.mount_roll_deg:=-010"]
    harness.start_node(
        {"console.enabled": True, "console.port": 0}, [*arguments, "--params-file", str(file), "-r", "fix:=/gps"]
    )
    assert values(harness, "search.wind_from_deg", "camera.mount_yaw_deg", "camera.mount_roll_deg") == [45, 37, -10]
    wait_for_check(harness, "parameters", ERROR, "not under /detect or /**")
    wait_for_check(harness, "inputs", ERROR, "waiting for /gps")
    for number in (signal.SIGINT, signal.SIGINT, signal.SIGTERM) * 3:
        harness.process.send_signal(number)
        time.sleep(0.05)
    assert harness.stop_node() == 0
    assert "Traceback" not in harness.log


def test_a_file_that_ros_cannot_parse_ends_it_with_a_message(harness, tmp_path):
    (tmp_path / "broken.yaml").write_text("/**: [")
    with pytest.raises(ChildProcessError, match="status 2"):
        harness.start_node(arguments=["--params-file", str(tmp_path / "broken.yaml")])
    assert "broken.yaml" in harness.log and "Traceback" not in harness.log


def test_a_gpu_that_is_not_there_ends_it(harness):
    harness.environment["CUDA_VISIBLE_DEVICES"] = ""
    with pytest.raises(ChildProcessError, match="status 2"):
        harness.start_node({"detection.runtime": "gpu"})
    assert "gpu" in harness.log.lower() and "Traceback" not in harness.log


def test_launch_arguments_set_parameters_that_exist():
    source = ast.parse((Path(__file__).resolve().parents[2] / "launch/detect.launch.py").read_text())
    table = next(line.value for line in source.body if isinstance(line, ast.Assign))
    assert {parameter for parameter, _ in ast.literal_eval(table).values()} - declared().keys() == {"use_sim_time"}


def test_wind_and_trims_are_changed_while_running_and_the_log_says_from_where(harness, tmp_path):
    def change(name, value):
        message = Parameter(name, value=value).to_parameter_msg()
        return ask(harness, "set_parameters", SetParameters, parameters=[message]).results[0]

    harness.start_node({"alerts.log_file": str(tmp_path / "log.sqlite3")})
    assert not change("search.wind_speed_mps", -3).successful and not change("camera.delay_s", "soon").successful
    assert change("search.wind_speed_mps", 8).successful
    harness.wait_for(lambda: "not used until both are set" in harness.log)
    assert change("search.wind_from_deg", 270.0).successful and change("camera.pitch_trim_deg", 3).successful
    assert values(harness, "search.wind_speed_mps", "camera.pitch_trim_deg", "camera.delay_s") == [8, 3, 0]
    harness.call("raise")
    log = IncidentLog(tmp_path / "log.sqlite3", read_only=True)
    harness.wait_for(lambda: ("raise by hand", "ROS service") in [note[3:] for note in log.notes()])
    assert ("set search.wind_speed_mps to 8", "ROS parameter") in [note[3:] for note in log.notes()]
    assert "shipped.yolobev (SHA-256 " in log.notes()[0].text
    log.close()
