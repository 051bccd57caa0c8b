"""Feeds systemd's watchdog, but only while the watch is alive."""

import os
import socket
import time
from contextlib import suppress

from yolo_bev_ros.ros.newest import longest_job_s

LATEST_SITUATION_S = 5.0
LONGEST_FRAME_S = 120.0
"""The first frame of a size compiles a network. A lost camera is not a reason to restart: the health says that."""


class Watchdog:
    """Does nothing unless systemd has given the process a socket to notify."""

    def __init__(self) -> None:
        address = os.environ.get("NOTIFY_SOCKET", "")
        self._address = f"\0{address[1:]}" if address.startswith("@") else address
        self._situation_s = float("-inf")

    def note_situation(self) -> None:
        """The thread that ticks the watch calls this whenever it has published the situation."""
        self._situation_s = time.monotonic()

    def feed(self) -> None:
        """The thread that takes messages and commands calls this, so all three must be running."""
        is_ticking = time.monotonic() - self._situation_s < LATEST_SITUATION_S
        if self._address and is_ticking and longest_job_s() < LONGEST_FRAME_S:
            with suppress(OSError), socket.socket(socket.AF_UNIX, socket.SOCK_DGRAM) as notifier:
                notifier.sendto(b"READY=1\nWATCHDOG=1", socket.MSG_DONTWAIT, self._address)
