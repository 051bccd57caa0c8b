import re
import subprocess
import sys
import time

from loopback import free_port
from messages.making import fix
from ros.flying import FIX


def test_the_doctor_names_what_arrives_and_what_to_do_about_the_rest(harness, tmp_path):
    (tmp_path / "file").touch()
    settings = [f"ship.webhook=http://127.0.0.1:{free_port()}/", f"alerts.log_file={tmp_path}/file/log"]
    settings += [
        "cameras.drone.inputs.autopilot=generic",
        f"cameras.stern.video.address=rtsp://127.0.0.1:{free_port()}",
    ]
    command = [sys.executable, "-m", "yolo_bev_ros.cli", "doctor", "--seconds", "5", *(f"--set={s}" for s in settings)]
    harness.player.advertise("drone/fix", FIX)
    with subprocess.Popen(command, env=harness.environment, stdout=subprocess.PIPE, text=True) as doctor:
        harness.wait_for(lambda: harness.publish("drone/fix", fix(time.time() - 100)) or doctor.poll() is not None)
        said = doctor.stdout.read()
    assert doctor.returncode == 1
    for pattern in (
        r"detector: .* pictures a second",
        r"ERROR disk: .* cannot be written\n +to do: set alerts.log_file",
        r"ERROR drone: inputs: waiting for /drone/camera/image",
        r"ERROR stern: video link: .*\n +to do: check video.address",
        r"WARN  drone: fix: /drone/fix, [\d.]+ a second, stamped 10\d\.\d+ s before arrival\n +to do: synchronise",
        r"ERROR webhook: .*connection refused.*\n +to do: check ship.webhook",
    ):
        assert re.search(pattern, said), said
