"""A real RTSP server for the tests."""

import json
import os
import shutil
import socket
import subprocess
from pathlib import Path

import pytest
from loopback import free_port, wait_for
from video.making import Sender

PASSWORD = "hunter2secret"
SERVERS = Path(__file__).resolve().parents[2] / ".venv/servers/bin"


class RtspServer:
    """MediaMTX, on loopback only, with a password for readers."""

    def __init__(self, folder):
        self._program = shutil.which("mediamtx", path=f"{os.environ['PATH']}{os.pathsep}{SERVERS}")
        if not self._program:
            pytest.skip("needs the RTSP server mediamtx, from conda-forge")
        self.port, rtp_port = free_port(), free_port(socket.SOCK_DGRAM) // 2 * 2
        self.address = f"rtsp://pilot:{PASSWORD}@127.0.0.1:{self.port}/camera?token={PASSWORD}"
        configuration = dict.fromkeys(("rtmp", "hls", "webrtc", "srt"), False) | {
            "rtspAddress": f"127.0.0.1:{self.port}",
            "rtpAddress": f"127.0.0.1:{rtp_port}",
            "rtcpAddress": f"127.0.0.1:{rtp_port + 1}",
            "rtspTransports": ["tcp", "udp"],
            "authInternalUsers": [
                {"user": "any", "permissions": [{"action": "publish"}]},
                {"user": "pilot", "pass": PASSWORD, "permissions": [{"action": "read"}]},
            ],
            "paths": {"camera": {}},
        }
        self._file = folder / "mediamtx.yml"
        self._file.write_text(json.dumps(configuration))
        self.start()

    def start(self):
        self.process = subprocess.Popen([self._program, self._file], stdout=subprocess.DEVNULL, cwd=self._file.parent)
        wait_for(self._listening)

    def _listening(self):
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", self.port)) == 0

    def sender(self, codec="libx264"):
        return Sender(
            f"rtsp://127.0.0.1:{self.port}/camera", codec=codec, form="rtsp", options={"rtsp_transport": "tcp"}
        )

    def close(self):
        self.process.kill()
        self.process.wait()
